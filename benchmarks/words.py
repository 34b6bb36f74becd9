"""Train `words`, and score exported files on WLASL-100: `python -m benchmarks.words official|signers`."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import cv2
import numpy as np

import signkiosk
from benchmarks.common import data_set, save, ship, tally
from benchmarks.training import Run
from signkiosk.evaluation import evaluate
from signkiosk.media.clips import Frame, read_frames
from signkiosk.media.pacing import Pacer
from signkiosk_export.shipped import HEADS
from signkiosk_train.observations import Observations


def official_run() -> Run:
    """Its final model is the one that ships."""
    return Run("words", data_set("wlasl100"), "words", split="official")


def signers_run() -> Run:
    return Run("words-signers", data_set("wlasl100"), "words", split="signer", stop_after=5)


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


def official() -> None:
    run = official_run()
    model = signkiosk.load(path := run.export(), threads=1)
    test = [sample for sample in run.outcome.survey.data.samples if sample.part == "test"]
    results = list(evaluate(model, test))
    scores = [
        tally([result.is_right for result in results], "WLASL-100's official test split"),
        tally([result.is_in_top for result in results], "the same, in the top 5"),
    ]
    for name, change in CHANGES.items():
        right = []
        for sample in test:
            pacer = Pacer(model.extractor.rate)
            frames = (frame for frame in change(list(read_frames(sample.path))) if pacer.due(frame.time))
            right.append(model.classify(model.extractor.observe(frames)).label == sample.label)
        scores.append(tally(right, f"the test split {name}"))
    save("words-official", scores)
    ship(path, HEADS["words"], scores)


def signers() -> None:
    """The exported heads read the tracker's cached output, which is what `predict` would compute again."""
    run = signers_run()
    files = {item.sample: item.observations for item in run.outcome.survey.items}
    pairs = []
    for path, held_out in run.folds():
        model = signkiosk.load(path)
        pairs += [(s.label, model.classify(Observations([files[s]])[0][0]).label) for s in held_out]
    confused = Counter(f"{label} as {answer}" for label, answer in pairs if label != answer)
    recall = run.outcome.summary().recall_by_class
    results = {
        "score": tally([label == answer for label, answer in pairs], "WLASL-100, 5-fold by signer"),
        "confused": dict(confused.most_common(10)),
        "weakest": dict(sorted(recall.items(), key=lambda entry: entry[1])[:10]),
    }
    save("words-signers", results)


if __name__ == "__main__":
    {"official": official, "signers": signers}[sys.argv[1]]()
