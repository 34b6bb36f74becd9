"""The clips of `wlasl2000` that help a sequence reader: single letters, spelt words, and signs that are neither."""

import numpy as np

from benchmarks.common import DATA, RUNS
from signkiosk import atomic
from signkiosk.datasets import Sample
from signkiosk_train.dictionary.landmark_set import LandmarkClip, read_landmark_set
from signkiosk_train.survey import Item

NAME = "wlasl2000"
TERMS = "Li, Rodriguez, Yu and Li, WACV 2020; C-UDA 1.0, no commercial use"

# Model-labelled: in these clips an early reader, trained on no WLASL, found the letters of the gloss.
_SPELT_IDS = """
01991 03155 03156 03158 03634 03635 03638 03642 04601 04972 04974 05095 08170 08352 09238 18070 18071 18073 20837 31301
31306 31350 31353 34862 34864 34872 39442 39444 39453 39583 39589 39596 40239 40240 40242 59765 59768 60075 69418
"""
_SHORTEST_UNSPELT = 7  # letters of a gloss; shorter ones are the likelier to be spelt
_EVERY = 8  # of the signs that remain


def training_clips() -> list[Item]:
    """From the train and val splits. No fold holds them out."""
    clips = [clip for clip in read_landmark_set(DATA / NAME) if clip.split != "test" and clip.points.any()]
    spelt = [clip for clip in clips if len(clip.gloss) == 1 or clip.video_id in _SPELT_IDS.split()]
    signs = _signs(clips)[::_EVERY]
    return [_item(clip, clip.gloss) for clip in spelt] + [_item(clip, None) for clip in signs]


def test_signs() -> list[LandmarkClip]:
    """Signs of the test split, in which hands rise, sign and fall, and spell nothing."""
    return _signs([clip for clip in read_landmark_set(DATA / NAME) if clip.split == "test" and clip.points.any()])


def glosses() -> list[str]:
    """Those that are one word of four letters or more."""
    every = {clip.gloss for clip in read_landmark_set(DATA / NAME)}
    return sorted(gloss for gloss in every if gloss.isalpha() and len(gloss) >= 4)


def _signs(clips: list[LandmarkClip]) -> list[LandmarkClip]:
    return [clip for clip in clips if len(clip.gloss) >= _SHORTEST_UNSPELT]


def _item(clip: LandmarkClip, text: str | None) -> Item:
    file = (RUNS / "wlasl-spelling" / f"{clip.video_id}.npy").absolute()
    if not file.exists():
        with atomic.replacing(file) as scratch:
            np.save(scratch, clip.records()[None])
    sample = Sample(file, text, f"wlasl{clip.signer}", part="train", origin=NAME)
    return Item(sample, clip.video_id, file, has_hand=True)
