"""Score `words` on WLASL-100: `python -m benchmarks.words official|changed|signers`."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import cv2
import numpy as np

from benchmarks import encoders, wlasl
from benchmarks.common import DATA, reported, save, tally
from signkiosk.decision import Prediction
from signkiosk.manifest import Accuracy
from signkiosk.media.clips import Frame, read_frames
from signkiosk.media.pacing import Pacer


def mirrored(frames: list[Frame]) -> Iterator[Frame]:
    return (Frame(cv2.flip(picture, 1), time) for picture, time in frames)


def at_rate(rate: int, frames: list[Frame]) -> Iterator[Frame]:
    for time in np.arange(0, frames[-1].time, 1 / rate).tolist():
        yield Frame(min(frames, key=lambda frame: abs(frame.time - time)).picture, time)


def off_centre(frames: list[Frame]) -> Iterator[Frame]:
    for picture, time in frames:
        large = cv2.resize(picture, (640, 640))
        yield Frame(cv2.copyMakeBorder(large, 80, 0, 600, 40, cv2.BORDER_CONSTANT, value=(96, 96, 96)), time)


CHANGES: dict[str, Callable[[list[Frame]], Iterable[Frame]]] = {
    "mirrored": mirrored,
    "at 15 frames/s": partial(at_rate, 15),
    "at 30 frames/s": partial(at_rate, 30),
    "off-centre in 1280x720": off_centre,
}


def scored(predictions: list[Prediction], glosses: list[str], method: str) -> list[Accuracy]:
    """As the runtime answers, where a refusal is an error; then the likeliest label, as papers count."""
    pairs = list(zip(predictions, glosses, strict=True))
    return [
        tally([prediction.label == gloss for prediction, gloss in pairs], method),
        tally([gloss in dict(prediction.top[:1]) for prediction, gloss in pairs], f"{method}, top-1"),
    ]


def official() -> None:
    model, method = encoders.export("final", "words"), "WLASL-100's official test split"
    answers = reported("evaluate", model, DATA / "wlasl100", "--part", "test", "--per-sample")["answers"]
    scores = [tally([answer["right"] for answer in answers], method)]
    for count in (1, 5):
        in_top = [answer["expected"] in [guess["label"] for guess in answer["top"][:count]] for answer in answers]
        scores.append(tally(in_top, f"{method}, top-{count}"))
    save("words-official", scores)
    encoders.ship("words", scores)


def changed() -> None:
    """The test clips, resampled or reframed after decoding."""
    model, scores = encoders.load("final", "words"), []
    test = [clip for clip in wlasl.videos() if clip.split == "test"]
    for name, change in CHANGES.items():
        predictions = []
        for clip in test:
            pacer = Pacer(model.extractor.rate)
            frames = (frame for frame in change(list(read_frames(clip.item.sample.path))) if pacer.due(frame.time))
            predictions.append(model.classify(model.extractor.observe(frames)))
        scores += scored(predictions, [clip.gloss for clip in test], f"the test split {name}")
    save("words-changed", scores)


def signers() -> None:
    """The exported files read the tracker's cached output, which is what `predict` would compute again."""
    clips, predictions, folds = [], [], []
    for name in encoders.FOLDS:
        model, theirs = encoders.load(name, "words"), [clip for clip in wlasl.videos() if clip.fold == name]
        answers = [model.classify(clip.records()) for clip in theirs]
        folds += scored(answers, [clip.gloss for clip in theirs], name)
        clips, predictions = clips + theirs, predictions + answers
    glosses = [clip.gloss for clip in clips]
    wrong = [(gloss, p.top[0].label) for gloss, p in zip(glosses, predictions, strict=True) if p.top]
    wrong = [(gloss, guess) for gloss, guess in wrong if gloss != guess]
    errors, counts = Counter(gloss for gloss, _ in wrong), Counter(glosses)
    recall = {gloss: round(1 - errors[gloss] / count, 2) for gloss, count in counts.items()}
    results = {
        "scores": scored(predictions, glosses, "WLASL-100, 5-fold by signer"),
        "folds": folds,
        "confused": dict(Counter(f"{gloss} as {guess}" for gloss, guess in wrong).most_common(10)),
        "weakest, top-1": dict(sorted(recall.items(), key=lambda entry: entry[1])[:10]),
        "training": {name: encoders.facts(name) for name in encoders.FOLDS},
    }
    save("words-signers", results)


if __name__ == "__main__":
    {"official": official, "changed": changed, "signers": signers}[sys.argv[1]]()
