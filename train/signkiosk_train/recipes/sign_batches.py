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
_RESTING_PLACE, _RESTING_SPREAD = (0.5, 2.7, 0), (0.5, 0.35, 0)  # widths of the face, for the left hand
_EDGE_FRAMES = 2  # a clip with fewer outside its stroke shows no relaxed hand
_PASSING_SHARE = 0.35  # of idle hands: those that only rise or fall, and do not wander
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
        """Hands that only rise, fall, or do both, and relaxed ones that wander and beat time as in talking."""
        chosen, end = self._edges[rng.integers(len(self._edges), size=count)].T
        rest, stroke = self._pool.spans[chosen, end, None], self._pool.strokes[chosen, end, None]
        passing = rng.random((count, 1)) < _PASSING_SHARE
        phase = np.pi * (rng.integers(2, size=(count, 1)) + rng.integers(1, 3, (count, 1)) * uneven_pace(count, rng))
        reach = np.where(passing, rng.uniform(0.5, 1, (count, 1)), rng.uniform(0, 0.5, (count, 1)))
        frames = rest + (stroke - rest) * reach * (1 - np.cos(phase)) / 2
        points, present = self._pool.at(chosen, frames, self._pool.left_leads[chosen] > 0)
        return points + (wandering(count, rng) * ~passing[..., None, None])[..., None, :].astype(np.float32), present


def wandering(count: int, rng: np.random.Generator) -> Array:
    """(count, STEPS, 2, 3): smooth paths of two hands in widths of the face, which often mirror each other."""
    cycles, offsets = rng.uniform(0, (0.6, 1.5, 3.5), (count, 1, 3)), rng.random((count, 1, 3))
    waves = np.sin(2 * np.pi * (cycles * np.linspace(0, 1, STEPS)[:, None] + offsets)) * (0.5, 0.25, 0.1)
    sizes = rng.normal(0, (0.8, 1, 0), (count, 3, 2, 3)) * rng.uniform(0.1, 1.3, (count, 1, 1, 1))
    together = rng.random(count) < 0.5
    sizes[together, :, 1] = sizes[together, :, 0] * shapes.MIRROR
    paths: Array = np.einsum("nsw,nwhc->nshc", waves, sizes) + rng.normal((0, -0.6, 0), (0, 0.6, 0), (count, 1, 1, 3))
    return paths


def random_body_and_viewpoint(points: Array, present: Array, rng: np.random.Generator) -> Array:
    """(n, steps, 2, 21, 3) with other fingers, turns of the wrist, vigour, build and camera."""
    count, steps = present.shape[:2]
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

    # The fingers of one moment are changed, and all moments get that change, which is several times faster.
    middle = points[:, steps // 2, None]
    changed = (points + (with_other_fingers(middle, *finger_changes(rng, (count, 1, 2), 0.1)) - middle)) @ turn
    changed += (offset.reshape(-1, 3) @ _FOR_EACH_LANDMARK).reshape(changed.shape)
    return np.asarray(changed)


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


def _in_view(points: Array, rng: np.random.Generator) -> Array:
    """(n, steps, 2). A near camera's picture ends at the chest, but shows the hand that signs."""
    heights = points[..., 9, 1]
    edge = np.maximum(rng.uniform(1.5, 3, len(points)), np.median(heights[..., 0], 1) + 0.3)
    edge[rng.random(len(points)) > _CLOSE_CAMERA_SHARE] = np.inf
    in_view: Array = heights < edge[:, None, None]
    return in_view


def without_lapses(count: int, rng: np.random.Generator) -> Array:
    """(count, STEPS, 2). Either hand may go unseen for a stretch."""
    first = rng.integers(-3, STEPS, (count, 1, 2))
    last = first + rng.integers(1, 9, (count, 1, 2)) * (rng.random((count, 1, 2)) < _LAPSE_SHARE)
    steps = np.arange(STEPS)[:, None]
    seen: Array = (steps < first) | (steps >= last)
    return seen
