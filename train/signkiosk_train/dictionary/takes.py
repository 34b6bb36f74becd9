"""Followed clips, pooled so that a whole batch is cut from them in a few array operations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from signkiosk.arrays import Array
from signkiosk.preprocess import movements, signs


class Take(NamedTuple):
    """One clip's hands: the right, then the left."""

    times: Array
    points: Array
    """(frames, 2, 21, 3) in widths of the face, with gaps filled and the depth corrected."""
    present: Array
    """(frames, 2)"""
    span: Array
    """The first and last frame between the resting ends. Like those of the stroke, they may be fractions."""
    stroke: Array
    left_lead: float

    @classmethod
    def of(cls, records: Array) -> Take:
        """From (frames,) of `FRAME` with a hand in some."""
        times, movement = records["time"].copy(), movements.follow(records)
        span = movements.signing_span(times, movement)
        stroke = signs.stroke_span(times, movement, span)
        lead = movements.stack([movement.at(times, np.linspace(*span, signs.STEPS))]).left_lead()[0]
        in_frames = np.interp([span, stroke], times, np.arange(len(times)))
        return cls(times, signs.with_depth(movement.points), movement.present, in_frames[0], in_frames[1], lead)


class TakePool:
    """Many takes in one array."""

    def __init__(self, takes: Sequence[Take]) -> None:
        self.lengths = np.array([len(take.times) for take in takes])
        self.spans, self.strokes = np.stack([take.span for take in takes]), np.stack([take.stroke for take in takes])
        self.left_leads = np.array([take.left_lead for take in takes])
        self._firsts = self.lengths.cumsum() - self.lengths
        self._points = np.concatenate([take.points for take in takes]).reshape(-1, 21, 3)
        self._present = np.concatenate([take.present for take in takes]).ravel()

    def at(self, chosen: Array, frames: Array, mirrored: Array) -> tuple[Array, Array]:
        """Points (n, steps, 2, 21, 3) and presence (n, steps, 2) of (n,) takes, interpolated at (n, steps) frames."""
        last = self.lengths[chosen, None] - 1
        frames = frames.clip(0, last)
        share, sides = (frames % 1).astype(np.float32)[..., None], np.where(mirrored[:, None, None], [1, 0], [0, 1])
        before, after = (
            2 * (self._firsts[chosen, None] + whole.astype(int))[..., None] + sides
            for whole in (np.floor(frames), np.ceil(frames))
        )
        points, change = self._points.take(before, 0), self._points.take(after, 0)
        change -= points
        change *= share[..., None, None]
        points += change
        points[mirrored, ..., 0] *= -1
        return points, self._present[before] + (self._present[after] - self._present[before]) * share
