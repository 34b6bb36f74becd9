"""Hard scenes: right, wrong and no answer. `python -m benchmarks.scenes [words|letters|spelling]`"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

import signkiosk
from benchmarks import encoders, spelling, staging
from benchmarks.common import data_set, save, saved
from benchmarks.letters import asl_run
from signkiosk.arrays import Picture
from signkiosk.datasets import Sample
from signkiosk.extractors.letters import SpeltClip
from signkiosk.media.clips import Frame
from signkiosk.media.pictures import read_picture
from signkiosk.tracking.tracker import Tracker

LIGHT_AND_DISTANCE = {
    "dim light": staging.dim,
    "back light": staging.back_light,
    "far": staging.far,
    "gloves": staging.gloves,
    "infrared": staging.infrared,
}
CLIP_SCENES = {
    "alone": staging.alone,
    "beside a still person with raised hands": staging.still_bystander,
    "beside a larger person": staging.larger_bystander,
    "beside a farther person who signs too": staging.farther_signer,
    "seated": staging.seated,
    **LIGHT_AND_DISTANCE,
}
PICTURE_SCENES = {"alone": staging.alone, "beside a farther person who signs too": staging.farther_signer}


def val_clips() -> tuple[signkiosk.Model, list[Sample]]:
    """A `words` that was trained on the train split alone, and the val clips of its glosses."""
    model = encoders.load("open-set", "words")
    return model, [s for s in data_set("wlasl100").samples if s.part == "val" and s.label in model.labels]


@cache
def _folds() -> list[tuple[Path, list[Sample]]]:
    return asl_run().folds()


def held_out_pictures(origin: str) -> Iterator[tuple[signkiosk.Model, list[Sample]]]:
    """Each fold of `letters`, with its held-out letters of one data set, but not those that tuned the tracker."""
    for path, held_out in _folds():
        if samples := [s for s in held_out if s.origin == origin and not s.signer.startswith("c")]:
            yield signkiosk.load(path, allow="a-z", threads=1), samples


def outcome(answer: str | None, label: str | None) -> str:
    return "no answer" if answer is None else "right" if answer == label else "wrong"


def words(model: signkiosk.Model, samples: Sequence[Sample]) -> dict[str, Counter[str]]:
    clips = [list(model.extractor.read(sample.path)) for sample in samples]
    counts = {name: Counter() for name in CLIP_SCENES}
    for index, (sample, clip) in enumerate(zip(samples, clips, strict=True)):
        others = (other % len(clips) for other in range(index + 7, index + len(clips)))
        bystander = clips[next(other for other in others if samples[other].signer != sample.signer)]
        pictures, times = zip(*clip, strict=True)
        for name, stage in CLIP_SCENES.items():
            staged = stage(pictures, [frame.picture for frame in bystander], np.random.default_rng(index))
            answer = model.classify(model.extractor.observe(map(Frame, staged, times, strict=True))).label
            counts[name][outcome(answer, sample.label)] += 1
    return counts


def letters() -> dict[str, Counter[str]]:
    scenes, rng = PICTURE_SCENES | LIGHT_AND_DISTANCE, np.random.default_rng(0)
    counts = {name: Counter() for name in scenes}
    for model, samples in held_out_pictures("webcam_letters"):
        for index in range(0, len(samples), 4):
            picture, bystander = (read_picture(samples[index - back].path) for back in (0, 57))
            for name, stage in scenes.items():
                (staged,) = stage([picture], [bystander], rng)
                counts[name][outcome(model.predict(staged).label, samples[index].label)] += 1
    return counts


def spelt() -> dict[str, Counter[str]]:
    """Every third clip of a single letter, of those that played no part in the design."""
    scenes = {"alone": staging.alone} | LIGHT_AND_DISTANCE
    counts = {name: Counter() for name in scenes}
    for index, one in enumerate([one for one in spelling.readings() if one.pace == "single" and not one.design][::3]):
        extractor = SpeltClip(one.recogniser.graphs)
        pictures, times = zip(*extractor.read(one.sample.path), strict=True)
        for name, stage in scenes.items():
            staged = stage(pictures, (), np.random.default_rng(index))
            records = extractor.observe(map(Frame, staged, times, strict=True))
            counts[name][outcome(spelling.read(one.recogniser, records)[1] or None, one.truth)] += 1
    return counts


def heads(model: signkiosk.Model, samples: Sequence[Sample]) -> Iterator[Picture]:
    """The head and shoulders in each clip's first frame, unless the whole frame shows a hand that reaches them."""
    for sample in samples:
        picture = next(iter(model.extractor.read(sample.path))).picture
        tracked = Tracker(model.graphs).track(picture, 0)
        if tracked.face:
            left, top, right, bottom = tracked.face.box(1.3, picture)
            if all(hand.points[:, 1].min() > bottom for hand in tracked.hands.values()):
                yield picture[top:bottom, left:right]


@cache
def unseen_val_clips() -> tuple[signkiosk.Model, list[Sample]]:
    """`val_clips`, less those on which the tracker was designed: 2, 8, 14 and so on."""
    model, val = val_clips()
    designed_on = set([sample for sample in data_set("wlasl100").samples if sample.part == "val"][2::6])
    return model, [sample for sample in val if sample not in designed_on]


def main(parts: Sequence[str]) -> None:
    results = {}
    if "words" in parts:
        model, val = unseen_val_clips()
        results["words"] = words(model, val[::2])
    if "letters" in parts:
        reader, _ = next(held_out_pictures("webcam_letters"))
        named = Counter(outcome(reader.predict(head).label, None) for head in heads(*unseen_val_clips()))
        results["letters"] = letters() | {"head and shoulders": named}
    if "spelling" in parts:
        results["spelling"] = spelt()
    print(results)
    save("scenes", saved("scenes") | results)


if __name__ == "__main__":
    main(sys.argv[1:] or ["words", "letters", "spelling"])
