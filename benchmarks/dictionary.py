"""Score `dictionary` and its menus: `python -m benchmarks.dictionary val|test [--ship]`."""

import sys
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

import signkiosk
from benchmarks import encoders, wlasl
from benchmarks.common import DATA, save, tally
from signkiosk.arrays import Array
from signkiosk.directions import MenuDecider
from signkiosk.manifest import Accuracy
from signkiosk.media.files import media_files
from signkiosk.media.pictures import read_picture
from signkiosk.preprocess.signs import STEPS
from signkiosk_train.recipes.sign_batches import wandering

MENU_SIZES, DRAWS, OTHERS = (12, 30), 5, 30

type Scored = list[tuple[str, Array | None]]
"""Each clip's gloss and logits, which are None if no hand was seen."""


def logits_of(model: signkiosk.Model, clips: Sequence[wlasl.Clip]) -> Scored:
    return [(clip.gloss, model.head.logits(clip.records()) if clip.takes else None) for clip in clips]


def whole_dictionary(model: signkiosk.Model, clips: Scored, name: str) -> list[Accuracy]:
    answers = [(gloss, model.head.predict(logits)) for gloss, logits in clips]
    return [
        tally([gloss in dict(answer.top[:1]) for gloss, answer in answers], f"{name}, top-1 of all labels"),
        tally([gloss in dict(answer.top) for gloss, answer in answers], f"{name}, top-5"),
        tally([answer.label == gloss for gloss, answer in answers], f"{name}, right at the default threshold"),
        tally([answer.label not in (gloss, None) for gloss, answer in answers], f"{name}, wrong at that threshold"),
    ]


def menus(model: signkiosk.Model, glosses: Sequence[str], size: int, clips: Scored, idle: list[Array]) -> dict:
    """Each draw deals all the glosses into menus, so each clip is on one menu. The clips recur between the draws."""
    rng, tallies, by_gloss = np.random.default_rng(size), defaultdict(list), defaultdict(list)
    for gloss, logits in clips:
        by_gloss[gloss].append(logits)
    for _ in range(DRAWS):
        dealt = rng.permutation(glosses).tolist()
        for first in range(0, len(dealt), size):
            menu = (dealt + dealt)[first : first + size]  # the last one is filled up, and scored on its own part
            decider = MenuDecider(model.manifest, menu)
            for gloss in dealt[first : first + size]:
                answers = [decider.predict(logits).label for logits in by_gloss[gloss]]
                tallies["right"] += [answer == gloss for answer in answers]
                tallies["wrong"] += [answer not in (gloss, None) for answer in answers]
            others = [logits for gloss, logits in clips if gloss not in menu]
            for name, rows in (("answers to other signs", others), ("answers to idle hands", idle)):
                chosen = rng.permutation(len(rows))[: max(OTHERS, 40 * len(rows) // len(glosses))]
                tallies[name] += [decider.predict(rows[index]).label is not None for index in chosen]
    result = {name: round(float(np.mean(values)), 4) for name, values in tallies.items()}
    print(size, result, flush=True)
    return {"clips": len(clips), "threshold": decider.thresholds.predict, **result}


def idle_hands(model: signkiosk.Model) -> list[Array]:
    """Logits of real hands that are not signing, from stills, moved along made-up paths for 1.6 s."""
    rng, found = np.random.default_rng(0), []
    for path in media_files(DATA / "idle_hands"):
        records = model.extractor.observe([(read_picture(path), 0.0)]).repeat(STEPS)
        if model.extractor.sees_hand(records) and (width := records["face"][0, 2]):
            paths = wandering(1, rng)[0]
            records["time"] = np.arange(STEPS) / model.extractor.rate
            records["hands"]["points"] += (width * (paths - paths.mean(0)))[:, :, None]
            found.append(model.head.logits(records))
    return found


def main(part: str) -> None:
    name = {"val": "open-set", "test": "final"}[part]
    model = encoders.load(name, "dictionary")
    theirs, ours = (
        [clip for clip in clips if clip.split == part and clip.gloss in model.labels]
        for clips in (wlasl.landmarks(), wlasl.videos())
    )
    shared = {clip.video_id for clip in theirs} & {clip.video_id for clip in ours}
    landmarks, videos, idle = logits_of(model, theirs), logits_of(model, ours), idle_hands(model)
    scores = whole_dictionary(model, landmarks, f"wlasl2000's {part} split")
    results = {"wlasl2000": scores, "wlasl100": whole_dictionary(model, videos, f"WLASL-100's {part} split")}

    # An encoder that never saw our tracker's output shows whether the two trackers' landmarks mean the same.
    unadapted = encoders.load("landmarks", "dictionary")
    for tracker, clips in (("MediaPipe", theirs), ("our tracker", ours)):
        both = logits_of(unadapted, [c for c in clips if c.video_id in shared and c.gloss in unadapted.labels])
        results[f"trained on MediaPipe's landmarks alone, read by {tracker}"] = whole_dictionary(
            unadapted, both, tracker
        )[0]

    words = [gloss for gloss in wlasl.words() if gloss in model.labels]
    for size in MENU_SIZES:
        results[f"menus of {size} from all glosses, wlasl2000"] = menus(model, model.labels, size, landmarks, idle)
        results[f"menus of {size} from WLASL-100, videos"] = menus(model, words, size, videos, idle)
    results["words, against wlasl2000's other glosses"] = menus(
        model, words, len(words), videos + [(gloss, row) for gloss, row in landmarks if gloss not in words], idle
    )
    results["idle hands"] = tally(
        [model.head.predict(row).label is not None for row in idle], "answered, of all labels"
    )
    results["thresholds"] = encoders.thresholds()
    results["training"] = {stage: encoders.facts(stage) for stage in dict.fromkeys(["landmarks", "open-set", name])}
    save(f"dictionary-{part}", results)
    if part == "test":
        encoders.ship("dictionary", scores[:3])


if __name__ == "__main__":
    main(sys.argv[1])
