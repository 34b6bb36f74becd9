"""Batches for the sign encoder: other timing, bodies, angles and framing, a tracker's lapses, and idle hands."""

from collections.abc import Sequence

import numpy as np

from signkiosk.arrays import Array, Inputs
from signkiosk.preprocess.signs import STEPS
from signkiosk.tracking import shapes
from signkiosk_train.dictionary.takes import Take, TakePool
from signkiosk_train.recipes.geometry import finger_changes, viewpoints, with_other_fingers

_BEYOND_SPAN, _INTO_STROKE = 0.05, 0.15  # how far a cut may reach, in their lengths
_RESTING_HAND_SHARE, _LAPSE_SHARE, _CLOSE_CAMERA_SHARE, _NO_FACE_SHARE = 0.25, 0.35, 0.1, 0.03
_RESTING_PLACE, _RESTING_SPREAD = (0.4, 2.65, 0), (0.8, 0.4, 0)  # widths of the face, for the left hand
_SWAPPED_SHARE, _WRONG_HAND_SHARE = 0.06, 0.03  # right and left are mistaken for a stretch, or all through
_ONE_HAND_SHARE = 0.06  # the second hand is never found, as when the two touch
_DEPTH_RANGE = (0.7, 1.15)  # our tracker's depth is about 0.8 of MediaPipe's
_LARGEST_JITTER = 0.04  # widths of the face
_EDGE_FRAMES = 2  # a clip with fewer outside its stroke shows no relaxed hand
_IDLE_KINDS = (0.25, 0.3, 0.3, 0.15)  # the shares of those that `_idle_hands` lists
_IDLE_LIFT = (0, -0.6, 0)  # widths of the face, from where a relaxed hand was seen
_FOR_EACH_LANDMARK = np.tile(np.eye(3, dtype=np.float32), 21)  # NumPy broadcasts slowly over an axis of 3


class SignBatches:
    """Cuts and augments takes. It has no state, so several threads may use it."""

    def __init__(self, takes: Sequence[Take]) -> None:
        self._pool = pool = TakePool(takes)
        self._edges = np.argwhere(np.abs(pool.spans - pool.strokes) >= _EDGE_FRAMES)

    @property
    def has_idle_hands(self) -> bool:
        """Whether any take shows hands that rise from rest or fall to it."""
        return bool(len(self._edges))

    def batch(self, chosen: Array, idle: int, rng: np.random.Generator) -> Inputs:
        """The `chosen` takes, and after them `idle` examples of "no sign"."""
        parts = [self._signs(chosen, rng), *([self._idle_hands(idle, rng)] if idle else [])]
        points, present = map(np.concatenate, zip(*parts, strict=True))
        _add_resting_hands(points, present, rng)
        points = random_body_and_viewpoint(points, present, rng)
        present = present * _in_view(points, rng) * without_lapses(len(points), rng)
        _add_tracking_errors(points, present, rng)
        return {"points": points, "present": present.astype(np.float32)}

    def _signs(self, chosen: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """Cut anywhere from the resting ends to just inside the stroke, at an uneven pace."""
        spans, strokes, inward = self._pool.spans[chosen], self._pool.strokes[chosen], np.array([1, -1])
        outermost = spans - inward * _BEYOND_SPAN * np.diff(spans)
        innermost = strokes + inward * _INTO_STROKE * np.diff(strokes)
        cuts = outermost + (innermost - outermost) * rng.random(spans.shape)
        mirrored = self._pool.left_leads[chosen] > rng.logistic(0, 0.2, len(chosen))
        return self._pool.at(chosen, cuts[:, :1] + np.diff(cuts) * uneven_pace(len(chosen), rng), mirrored)

    def _idle_hands(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Of four kinds: hands that only rise or fall, relaxed ones that wander and beat time as in talking, ones that
        do so in the shape of some sign, and ones that take up a pose and hesitate.
        """
        chosen, end = self._edges[rng.integers(len(self._edges), size=count)].T
        rest, stroke = self._pool.spans[chosen, end, None], self._pool.strokes[chosen, end, None]
        passing, _, shaped, hesitating = rng.multinomial(1, _IDLE_KINDS, count).T[..., None].astype(bool)
        phase = np.pi * (rng.integers(2, size=(count, 1)) + rng.integers(1, 3, (count, 1)) * uneven_pace(count, rng))
        reach = np.where(passing, rng.uniform(0.5, 1, (count, 1)), rng.uniform(0, 0.5, (count, 1))) * ~hesitating
        start = np.where(shaped | hesitating, rng.uniform(*self._pool.strokes[chosen].T)[:, None], rest)
        frames = start + (stroke - rest) * reach * (1 - np.cos(phase)) / 2
        points, present = self._pool.at(chosen, frames, self._pool.left_leads[chosen] > 0)
        settling = np.exp(-np.arange(STEPS) / rng.uniform(0.5, 2.5, (count, 1)))
        strength = np.where(hesitating, settling, ~passing)[..., None, None]
        paths = (wandering(count, rng) - shaped[..., None, None] * _IDLE_LIFT) * strength
        return points + paths[..., None, :].astype(np.float32), present


def wandering(count: int, rng: np.random.Generator) -> Array:
    """(count, STEPS, 2, 3): smooth paths of two hands in widths of the face, which often mirror each other."""
    cycles, offsets = rng.uniform(0, (0.6, 1.5, 3.5), (count, 1, 3)), rng.random((count, 1, 3))
    waves = np.sin(2 * np.pi * (cycles * np.linspace(0, 1, STEPS)[:, None] + offsets)) * (0.5, 0.25, 0.1)
    sizes = rng.normal(0, (0.8, 1, 0), (count, 3, 2, 3)) * rng.uniform(0.1, 1.3, (count, 1, 1, 1))
    together = rng.random(count) < 0.5
    sizes[together, :, 1] = sizes[together, :, 0] * shapes.MIRROR
    paths: Array = np.einsum("nsw,nwhc->nshc", waves, sizes) + rng.normal(_IDLE_LIFT, (0, 0.6, 0), (count, 1, 1, 3))
    return paths


def random_body_and_viewpoint(points: Array, present: Array, rng: np.random.Generator) -> Array:
    """(n, steps, 2, 21, 3) with other fingers, turns of the wrist, vigour, build and camera."""
    count = len(points)
    centre, seen = shapes.centre(points), present[..., None]
    usual = (centre * seen).sum((1, 2), keepdims=True) / (seen.sum((1, 2), keepdims=True) + 1e-3)
    vigour, build, hand_size = (rng.lognormal(0, spread, (count, 1, 1, 1)) for spread in (0.2, 0.1, 0.06))
    camera = viewpoints(rng, count, (10, 16, 7), 0.08)[:, None]
    shift = rng.normal(0, (0.2, 0.13, 0), (count, 1, 1, 3)) + rng.normal(0, (0.05, 0.05, 0), (count, 1, 2, 3))
    shift[rng.random(count) < _NO_FACE_SHARE] *= 4
    place = ((usual + (centre - usual) * vigour) @ camera + shift) * build
    wrists = viewpoints(rng, 2 * count, (10, 10, 9), 0.06).reshape(count, 2, 3, 3)
    turn = (camera @ wrists * hand_size * build).astype(np.float32)[:, None]
    offset = place.astype(np.float32) - (centre[..., None, :] @ turn)[..., 0, :]

    changed = (points + _finger_shifts(points, 0.1, rng)) @ turn
    changed += (offset.reshape(-1, 3) @ _FOR_EACH_LANDMARK).reshape(changed.shape)
    return np.asarray(changed)


def _finger_shifts(points: Array, amount: float, rng: np.random.Generator) -> Array:
    """(n, 1, 2, 21, 3). The fingers of one moment are changed, for all to get that change, which is much faster."""
    middle = points[:, points.shape[1] // 2, None]
    shifts: Array = with_other_fingers(middle, *finger_changes(rng, (len(points), 1, 2), amount)) - middle
    return shifts


def uneven_pace(count: int, rng: np.random.Generator) -> Array:
    """(count, STEPS), each rising from 0 to 1."""
    knots = np.maximum(1 - np.abs(np.linspace(0, 3, STEPS) - np.arange(4)[:, None]), 0)
    elapsed = (np.exp(rng.normal(0, 0.35, (count, 4))) @ knots).cumsum(1)
    pace: Array = (elapsed - elapsed[:, :1]) / (elapsed[:, -1:] - elapsed[:, :1])
    return pace


def _add_resting_hands(points: Array, present: Array, rng: np.random.Generator) -> None:
    """A one-handed sign is the same sign when the other hand is in view, at the belly or the side."""
    rows = np.flatnonzero((present[..., 1].mean(1) < 0.15) & (rng.random(len(points)) < _RESTING_HAND_SHARE))
    others = rng.integers(len(points), size=len(rows))
    hands = points[others, 0, 0] * shapes.MIRROR
    shifts = rng.normal(_RESTING_PLACE, _RESTING_SPREAD, (len(rows), 3)) - shapes.centre(hands)
    points[rows, :, 1], present[rows, :, 1] = (hands + shifts[:, None])[:, None], present[others, :1, 0]


def _add_tracking_errors(points: Array, present: Array, rng: np.random.Generator) -> None:
    """Those in which two trackers differ, so that a sign learnt through one is known through the other."""
    count = len(points)
    points += _finger_shifts(points, 0.08, rng) * np.linspace(-1, 1, STEPS, dtype=np.float32)[:, None, None, None]
    jitter = rng.uniform(0, _LARGEST_JITTER, (count, 1, 1, 1, 1)).astype(np.float32)
    points += jitter * (2 * rng.random(points.shape, np.float32) - 1)
    points[..., 2] *= rng.uniform(*_DEPTH_RANGE, (count, 1, 1, 1)).astype(np.float32)
    points[rng.random(count) < _WRONG_HAND_SHARE, ..., 0] *= -1
    present[(rng.random(count) < _ONE_HAND_SHARE) & (present[..., 0].mean(1) > 0.5), :, 1] = 0
    swapped = _stretches((count, 1), _SWAPPED_SHARE, rng)[..., 0]
    points[swapped], present[swapped] = points[swapped, ::-1], present[swapped, ::-1]


def _in_view(points: Array, rng: np.random.Generator) -> Array:
    """(n, steps, 2). A near camera's picture ends at the chest, but shows the hand that signs."""
    heights = points[..., 9, 1]
    edge = np.maximum(rng.uniform(1.5, 3, len(points)), np.median(heights[..., 0], 1) + 0.3)
    edge[rng.random(len(points)) > _CLOSE_CAMERA_SHARE] = np.inf
    in_view: Array = heights < edge[:, None, None]
    return in_view


def without_lapses(count: int, rng: np.random.Generator) -> Array:
    """(count, STEPS, 2). Either hand may go unseen for a stretch."""
    return ~_stretches((count, 2), _LAPSE_SHARE, rng)


def _stretches(shape: tuple[int, int], share: float, rng: np.random.Generator) -> Array:
    """(shape[0], STEPS, shape[1]): true for a few steps on end, in that share of cases."""
    first = rng.integers(-3, STEPS, shape)
    last = first + rng.integers(1, 9, shape) * (rng.random(shape) < share)
    steps = np.arange(STEPS)[:, None]
    within: Array = (steps >= first[:, None]) & (steps < last[:, None])
    return within
