"""What the sequence reader of `letters` reads: the shape and motion of the spelling hand, at a fixed rate."""

from typing import NamedTuple

import numpy as np

from signkiosk.arrays import Array
from signkiosk.preprocess.signs import DEPTH_SCALE
from signkiosk.tracking import shapes
from signkiosk.tracking.config import CONFIG

RATE = 20
"""Steps a second. At eight letters a second, a letter still has two or three."""
MARGIN = 4
"""Steps without a hand at both ends of what is read, so that a clip's edges look like a hand that comes and goes."""
TRUE_DEPTH = np.array([1, 1, DEPTH_SCALE], np.float32)
"""Scales the landmark network's picture landmarks so that depth is in pixels too: its `normalize_z` is 0.4."""

_TIPS = [4, 8, 12, 16, 20]
_TRACING = [8, 20]  # the fingertips that draw z and j
WIDTH = shapes.WIDTH + 20 * 3 + 2 * (1 + len(_TRACING)) + 1 + len(_TIPS) + 2

LONGEST_GROUP = 8
"""Steps of a still hand that become one."""
_MOTION_LAG = 4  # steps over which motion is measured, and for which it keeps the steps after it apart
_MOVED = 0.3  # palm lengths by which a fingertip must move in that time for each step to count
_LONGEST_GAP_S = 0.26  # a hand that the tracker lost for no longer is interpolated
_CHOICE_REACH_S = 0.6  # to either side of a frame, in choosing between two hands
_HEIGHT_COUNTS_TO = 2.0  # palm lengths above the other hand
_FULL_ACTIVITY = 3.0  # palm lengths a second, of the fingertips about the palm
_CLEAR_PRESENCE, _CLEAR_SHARE = 0.95, 1 / 3  # of its frames; scenery that passes for a hand is seldom so clear
_PRESENCE_POWER = 12  # a finger that passes for a hand has a presence of about 0.9, and jitters as if it were busy
_LARGEST_HAND_IN_FACES = 1.5  # a palm longer than this is much nearer than the face, which then says nothing of rest


class HandPath(NamedTuple):
    """One hand at `RATE`, mirrored if need be so that it looks like a right one."""

    points: Array
    """(..., steps, 21, 3) with true depth, in any unit."""
    seen: Array
    """(..., steps) bool."""


def with_true_depth(hands: Array) -> Array:
    """A copy of records of `HAND`."""
    corrected = hands.copy()
    corrected["points"] *= TRUE_DEPTH
    return corrected


def spelling_hand(records: Array) -> HandPath:
    """From (frames,) of `FRAME`. Its first step is `MARGIN` steps before the first frame."""
    first, last = records["time"][[0, -1]]
    times = first + np.arange(-MARGIN, round((last - first) * RATE) + 1 + MARGIN) / RATE
    frames, slots = spelling_frames(records)
    if not len(frames):
        return HandPath(np.zeros((len(times), 21, 3), np.float32), np.zeros(len(times), bool))
    points, chosen = records["hands"]["points"][frames, slots] * TRUE_DEPTH, records["identities"][frames, slots]
    votes = records["hands"]["handedness"][frames, slots] - 0.5
    for identity in np.unique(chosen):
        if votes[chosen == identity].sum() < 0:
            points[chosen == identity] *= shapes.MIRROR
    path = resampled(records["time"][frames], points, times)
    frame_before = np.searchsorted(records["time"][frames], times, "right") - 1
    return path._replace(seen=path.seen | _held_until_next(frames, points)[frame_before])


def spelling_frames(records: Array) -> tuple[Array, Array]:
    """The frames in which the spelling hand is seen, and its slot in each."""
    identities, presence = np.where(is_raised(records), records["identities"], -1), records["hands"]["presence"]
    for identity in set(identities.ravel().tolist()) - {-1}:
        if (presence[identities == identity] > _CLEAR_PRESENCE).mean() < _CLEAR_SHARE:
            identities[identities == identity] = -1
    return _choose(records["time"], records["hands"]["points"] * TRUE_DEPTH, identities, presence)


def is_raised(records: Array) -> Array:
    """(..., 2) from (...) of `FRAME`: which hands are seen, and not resting at the waist."""
    points, face = records["hands"]["points"], records["face"][..., None, :]
    near = shapes.size(points) > _LARGEST_HAND_IN_FACES * face[..., 2]
    high = shapes.centre(points)[..., 1] < face[..., 1] + CONFIG.waist_faces * face[..., 2]
    raised: Array = (records["hands"]["presence"] > 0) & (near | high)
    return raised


def resampled(seen_at: Array, points: Array, times: Array) -> HandPath:
    """(frames, 21, 3), seen at rising seconds, interpolated at `times`."""
    position = np.interp(times, seen_at, np.arange(len(seen_at)))
    before = position.astype(int)
    after, share = np.minimum(before + 1, len(seen_at) - 1), (position - before).astype(np.float32)
    between = points[before] + (points[after] - points[before]) * share[:, None, None]
    gap = np.minimum(np.abs(times - seen_at[before]), np.abs(times - seen_at[after]))
    bridged = (share > 0) & (seen_at[after] - seen_at[before] <= _LONGEST_GAP_S)
    return HandPath(between, bridged | (gap < 0.6 / RATE))


def nearest(seen_at: Array, times: Array) -> Array:
    """For each of `times`, the index of the nearest among rising seconds."""
    indices: Array = np.interp(times, seen_at, np.arange(len(seen_at))).round().astype(int)
    return indices


def condensed(path: HandPath) -> tuple[HandPath, Array]:
    """With the steps of a still hand averaged in groups, and the number of steps in each group.

    A hold of seconds becomes a few steps, so that one network reads every pace. No group depends on later steps.
    """
    steps = np.arange(len(path.seen))
    tips = path.points[:, _TIPS, :2]
    tips = (tips + tips[np.maximum(steps - 1, 0)]) / 2
    earlier = np.maximum(steps - _MOTION_LAG, 0)
    moved = shapes.length(tips - tips[earlier]).max(1) / shapes.size(path.points)
    changed = path.seen != np.append(~path.seen[0], path.seen[:-1])
    motion = np.where(changed, 1, np.square(moved / _MOVED) * path.seen)
    recent = motion[np.maximum(steps[:, None] - np.arange(_MOTION_LAG), 0)].max(1)
    counted = np.floor(recent.clip(1 / LONGEST_GROUP, 1).astype(float).cumsum())
    starts = np.flatnonzero(np.diff(counted, prepend=-1))
    counts = np.diff(starts, append=len(steps))
    means = np.add.reduceat(path.points, starts) / counts[:, None, None].astype(np.float32)
    return HandPath(means, path.seen[starts]), counts


def features(path: HandPath, counts: Array) -> Array:
    """(..., steps, WIDTH) of a condensed path. Where no hand is seen, all but the step's length are 0."""
    size, shape = shapes.size(path.points), shapes.normalised(path.points)
    own = shapes.unit(shapes.bones(shapes.in_own_axes(shape)))
    followed = np.concatenate([shapes.centre(path.points)[..., None, :], path.points[..., _TRACING, :]], -2)
    axis = path.seen.ndim - 1

    def rate_of(values: Array) -> Array:
        change: Array = np.diff(values, axis=axis, prepend=values.take([0], axis))
        return change

    velocities = rate_of(followed[..., :2]).reshape(*size.shape, -1) / size[..., None]
    growth, reshaping = rate_of(np.log(size))[..., None], shapes.length(rate_of(shape[..., _TIPS, :]))
    continued = path.seen & np.roll(path.seen, 1, axis)
    motion = np.arcsinh(np.concatenate([velocities, growth, reshaping], -1) * RATE / 2) * continued[..., None]
    parts = [shapes.describe(shape), own.reshape(*size.shape, -1), 2 * motion, np.ones_like(growth)]
    described = np.concatenate(parts, -1, dtype=np.float32) * path.seen[..., None]
    return np.concatenate([described, 2 * np.log(counts)[..., None]], -1, dtype=np.float32)


def palm_moves(path: HandPath) -> Array:
    """(steps, 2): how far the palm has moved across the picture since the step before, in palm lengths."""
    centres = shapes.centre(path.points)[:, :2]
    moves: Array = np.diff(centres, axis=0, prepend=centres[:1]) / shapes.size(path.points)[:, None]
    return moves


def _held_until_next(frames: Array, points: Array) -> Array:
    """(frames,): whether the very next frame shows the same pose. A camera that stalls has not seen the hand leave."""
    moved = shapes.length(np.diff(points[:, _TIPS, :2], axis=0)).max(1) / shapes.size(points[1:])
    return np.append((np.diff(frames) == 1) & (moved < _MOVED), False)


def _choose(times: Array, points: Array, identities: Array, presence: Array) -> tuple[Array, Array]:
    """Frames and slots of the higher, busier and surer hand."""
    present = identities >= 0
    known = np.unique(identities[present])
    if len(known) < 2:
        frames, slots = np.nonzero(present)
        return frames, slots
    height = -shapes.centre(points)[..., 1]
    above = (height - height[:, ::-1]) / shapes.size(points).max(1, keepdims=True)
    merit = 1 + np.where(present[:, ::-1], above, _HEIGHT_COUNTS_TO / 2).clip(0, _HEIGHT_COUNTS_TO)
    tips = shapes.normalised(points)[..., _TIPS, :2]
    around = np.zeros_like(merit)
    for identity in known:
        frames, slots = own = np.nonzero(identities == identity)
        speed = shapes.length(np.diff(tips[own], axis=0)).mean(-1) / np.maximum(np.diff(times[frames]), 1e-3)
        merit[frames[1:], slots[1:]] += 2 * np.minimum(speed / _FULL_ACTIVITY, 2)
        total = np.cumulative_sum(merit[own] * presence[own] ** _PRESENCE_POWER, dtype=float, include_initial=True)
        first, last = np.searchsorted(times[frames], [times[frames] - _CHOICE_REACH_S, times[frames] + _CHOICE_REACH_S])
        around[own] = total[last] - total[first]
    slots = around.argmax(1)
    chosen = identities[np.arange(len(slots)), slots]
    frames = np.flatnonzero((chosen >= 0) & ~_stands_in(times, chosen, present[:, 0] & present[:, 1]))
    return frames, slots[frames]


def _stands_in(times: Array, chosen: Array, both: Array) -> Array:
    """(frames,): where the other hand is all that is seen, just before or after the spelling hand won against it."""
    contests = np.flatnonzero(both)
    if not len(contests):
        return np.zeros(len(times), bool)
    contest = contests[nearest(times[contests], times)]
    stands_in: Array = (chosen != chosen[contest]) & (np.abs(times - times[contest]) < _CHOICE_REACH_S)
    return stands_in
