"""The clips of `wlasl2000` that help a sequence reader: single letters, spelt words, and signs that are neither."""

import numpy as np

from benchmarks.common import DATA, RUNS
from signkiosk import atomic
from signkiosk.datasets import Sample
from signkiosk_train.dictionary.landmark_set import LandmarkClip, read_landmark_set
from signkiosk_train.survey import Item

NAME = "wlasl2000"
TERMS = "Li, Rodriguez, Yu and Li, WACV 2020; C-UDA 1.0, no commercial use"

# Model-labelled: earlier readers found these letters in the clips, and the texts follow the glosses' usual spelling.
_ALWAYS_SPELT = {gloss: gloss for gloss in ("april", "asl", "bank", "bus", "dvd", "july", "june", "ok", "or", "tv")} | {
    "adjective": "adj", "adverb": "adv", "apartment": "apt", "august": "aug", "december": "dec", "february": "feb",
    "florida": "fla", "high school": "hs", "january": "jan", "november": "nov", "october": "oct", "pennsylvania": "pa",
    "september": "sept", "television": "tv",
}  # fmt: skip
_SPELT_IN_FULL = """
01265 01991 04601 05095 08170 08341 09238 20837 22627 34862 34864 34872 39442 39444 39453 51709 56199 59765 59768 69418
"""
_SPELT_OTHERWISE = {"41900": "penn", "57266": "tvtv", "61368": "veg"}
_SHORTEST_UNSPELT = 7  # letters of a gloss; shorter ones are the likelier to be spelt
_EVERY = 8  # of the signs that remain


def training_clips() -> list[Item]:
    """From the train and val splits. No fold holds them out."""
    clips = [clip for clip in read_landmark_set(DATA / NAME) if clip.split != "test" and clip.points.any()]
    signs = _signs([clip for clip in clips if not _text(clip)])[::_EVERY]
    return [_item(clip, _text(clip)) for clip in [*filter(_text, clips), *signs]]


def test_signs() -> list[LandmarkClip]:
    """Signs of the test split, in which hands rise, sign and fall, and spell nothing."""
    return _signs([clip for clip in read_landmark_set(DATA / NAME) if clip.split == "test" and clip.points.any()])


def glosses() -> list[str]:
    """Those that are one word of four letters or more."""
    every = {clip.gloss for clip in read_landmark_set(DATA / NAME)}
    return sorted(gloss for gloss in every if gloss.isalpha() and len(gloss) >= 4)


def _text(clip: LandmarkClip) -> str | None:
    if len(clip.gloss) == 1 or clip.video_id in _SPELT_IN_FULL.split():
        return clip.gloss
    return _SPELT_OTHERWISE.get(clip.video_id) or _ALWAYS_SPELT.get(clip.gloss)


def _signs(clips: list[LandmarkClip]) -> list[LandmarkClip]:
    return [clip for clip in clips if len(clip.gloss) >= _SHORTEST_UNSPELT]


def _item(clip: LandmarkClip, text: str | None) -> Item:
    file = (RUNS / "wlasl-spelling" / f"{clip.video_id}.npy").absolute()
    if not file.exists():
        with atomic.replacing(file) as scratch:
            np.save(scratch, clip.records()[None])
    sample = Sample(file, text, f"wlasl{clip.signer}", part="train", origin=NAME)
    return Item(sample, clip.video_id, file, has_hand=True)
