"""Strings of digits, joined from real stills of a signer whom the sequence reader never saw. No clip has any."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

import signkiosk
from benchmarks.common import tally
from benchmarks.training import Run
from signkiosk.arrays import Array
from signkiosk.manifest import Accuracy
from signkiosk.preprocess.spelling import nearest
from signkiosk.readers.spelt_files import spelt_text
from signkiosk.readers.step import Step
from signkiosk.tracking import shapes
from signkiosk.tracking.records import FRAME

_STRINGS, _DIGITS = 50, 4  # for each signer, and in each string
_RATE, _CHANGE_S, _HOLDS_S = 30, 0.2, (0.2, 1.0)
_SLIDE_PALMS = 1.2


def scores(run: Run) -> list[Accuracy]:
    right, rng = defaultdict(list), np.random.default_rng(0)
    for model, stills in _held_out_stills(run):
        for _ in range(_STRINGS):
            text = "".join(map(str, rng.integers(10, size=_DIGITS)))
            records = _joined(text, stills, rng)
            for name, step in {"in a `digits` step": Step.of(digits=_DIGITS), "with no step": Step()}.items():
                reader = model.recognisers[0].reader(step)
                right[name].append(spelt_text(reader, reader.read_clip(records)).label == text)
    return [tally(each, f"{_DIGITS} digits joined from stills, whole, {name}") for name, each in right.items()]


def _held_out_stills(run: Run) -> Iterator[tuple[signkiosk.Model, dict[str, list[Array]]]]:
    """For each of Massey's signers whose fold has a reader: that fold, and the hands of each digit."""
    for fold in filter(run.outcome.spellers.trains, run.outcome.scored):
        by_signer = defaultdict(lambda: defaultdict(list))
        for item in (run.outcome.survey.items[index] for index in fold.held_out):
            if item.sample.origin == "massey" and item.sample.label.isdigit() and item.has_hand:
                by_signer[item.sample.signer][item.sample.label].append(np.load(item.observations)[0, 0])
        for stills in by_signer.values():
            yield signkiosk.load(run.export(fold.name), threads=1), stills


def _joined(text: str, stills: dict[str, list[Array]], rng: np.random.Generator) -> Array:
    """(frames,) of `FRAME`. The landmarks move straight from one hold to the next, and a double digit slides."""
    hands = [stills[digit][rng.integers(len(stills[digit]))] for digit in text]
    slides = np.cumsum([before == digit for before, digit in zip(" " + text, text, strict=False)]) * _SLIDE_PALMS
    keys = shapes.normalised(np.stack([hand["points"] for hand in hands])) + slides[:, None, None] * (1, 0, 0)
    times = np.cumsum([0, *[rng.uniform(*_HOLDS_S), _CHANGE_S] * len(text)])[:-1]
    records = np.zeros(int(times[-1] * _RATE), FRAME)
    records["time"], records["identities"] = np.arange(len(records)) / _RATE, (0, -1)
    records["hands"][:, 0] = np.stack(hands)[nearest(times, records["time"]) // 2]
    path = np.apply_along_axis(lambda values: np.interp(records["time"], times, values), 0, keys.repeat(2, 0))
    records["hands"]["points"][:, 0] = 60 * path
    return records
