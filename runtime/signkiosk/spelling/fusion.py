"""Late fusion: the head for pictures names each held pose, from the full hand network's features.

It errs on other hands than the sequence reader does. It knows only the charts' handshapes, so quick letters go without.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from signkiosk.arrays import Array, Inputs
from signkiosk.preprocess import poses, spelling
from signkiosk.tracking.records import HAND

_REACH_S = 0.6  # from a frame that the full hand network read, to the steps that it stands for


class HeldPoses(NamedTuple):
    """What the head makes of some of the sequence reader's steps."""

    steps: Array
    """Their indices."""
    logits: Array
    """(len(steps), outputs)"""


def held_poses(records: Array, counts: Array, head: Callable[[Inputs], Array]) -> HeldPoses | None:
    """For (frames,) of `FRAME`, whose condensed steps have these `counts`. `head` gives a batch's logits."""
    frames, slots = spelling.spelling_frames(records)
    by_full = records["hands"]["by_full"][frames, slots]
    if not by_full.any():
        return None
    times, hands = records["time"][frames[by_full]], records["hands"][frames[by_full], slots[by_full]]
    middles = records["time"][0] + (counts.cumsum() - counts / 2 - spelling.MARGIN) / spelling.RATE
    nearest = spelling.nearest(times, middles)
    steps = np.flatnonzero(np.abs(times[nearest] - middles) < _REACH_S)
    distinct, places = np.unique(nearest[steps], return_inverse=True)
    alone = np.zeros((len(distinct), 2), HAND)
    alone[:, 0] = spelling.with_true_depth(hands[distinct])
    return HeldPoses(steps, head(poses.features_with_embeddings(alone))[places])
