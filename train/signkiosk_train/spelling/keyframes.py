"""Key poses in time, and a hand's way through them."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from signkiosk.arrays import Array
from signkiosk.preprocess.spelling import RATE
from signkiosk_train.spelling import poses

UNKNOWN, BLANK, IDLE = -1, -2, -3
"""In place of the label that a step shows: not known, between letters, and no spelling at all."""

# Shares of the way from a key to the next.
_SHOWN_WITHIN, _SHOWN_WITHIN_IF_FLUENT, _BLANK_BEYOND = 0.2, 0.3, 0.33


class Utterance(NamedTuple):
    """A hand from its rise to its fall, at `RATE`."""

    points: Array
    """(steps, 21, 3) of a right hand."""
    seen: Array
    """(steps,) bool."""
    text: list[int]
    shown: Array
    """(steps,): the label that each step shows, or `UNKNOWN`, `BLANK` or `IDLE`."""


class Key(NamedTuple):
    """One pose that the hand passes through."""

    wait: float
    """Seconds since the key before."""
    pose: Array
    shown: int
    continues: bool
    """Whether it is part of the same letter as the key before."""


def animate(keys: list[Key], text: list[int], spread_s: float, fluent: bool, rng: np.random.Generator) -> Utterance:
    """Each finger leads or lags by about `spread_s`, and smoothing makes a quick hand fall short of its keys."""
    key_poses, times = np.stack([key.pose for key in keys]), np.cumsum([0, *(key.wait for key in keys[1:])])
    steps = np.arange(max(round(times[-1] * RATE) + 1, 2 * len(text))) / RATE
    leads = rng.normal(0, spread_s, (len(keys), poses.FINGERS + 1))
    leads = gaussian_filter1d(leads[np.searchsorted(times, steps).clip(max=len(keys) - 1)], 1.5, 0)
    positions = np.interp(steps[:, None] + leads, times, range(len(keys)))
    path = gaussian_filter1d(_eased(key_poses, positions), rng.uniform(0.2, 0.8), 0, mode="nearest")

    # The keys come from many hands, so their bones' lengths are drawn toward those of one.
    of_palm, key_lengths = positions[:, -1], poses.bone_lengths(key_poses)
    lengths = gaussian_filter1d(key_lengths[of_palm.round().astype(int)], 1.5, 0, mode="nearest")
    lengths += (key_lengths[rng.integers(len(keys))] - lengths) * rng.uniform(0.3, 1)
    return Utterance(poses.to_points(path, lengths), np.ones(len(steps), bool), text, _shown(keys, of_palm, fluent))


def _eased(key_poses: Array, positions: Array) -> Array:
    """(steps, poses.WIDTH) at `positions` among the keys, which are (steps, each finger and then the palm)."""
    positions = poses.by_finger(positions[:, :-1], positions[:, -1:])
    before, share, columns = positions.astype(int), positions % 1, np.arange(poses.WIDTH)
    start, end = key_poses[before, columns], key_poses[np.minimum(before + 1, len(key_poses) - 1), columns]
    eased: Array = start + (end - start) * share * share * (3 - 2 * share)
    return eased


def _shown(keys: list[Key], positions: Array, fluent: bool) -> Array:
    """A letter all through its hold, and blank between letters. Where a fluent hand changes, CTC decides."""
    nearest = positions.round().astype(int)
    shown, continues = np.array([key.shown for key in keys])[nearest], np.array([key.continues for key in keys])
    away = np.abs(positions - nearest) * ~continues[np.ceil(positions).astype(int)]
    between = np.where((shown == BLANK) | ((away > _BLANK_BEYOND) & (not fluent)), BLANK, UNKNOWN)
    return np.where(away < (_SHOWN_WITHIN_IF_FLUENT if fluent else _SHOWN_WITHIN), shown, between)
