"""Clips joined into streams for the sign spotter: after pauses, by hard cuts, and stroke to stroke."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from signkiosk.arrays import Array
from signkiosk.preprocess import spotting
from signkiosk.preprocess.movements import Movement
from signkiosk.preprocess.signs import DEPTH_SCALE
from signkiosk.tracking import shapes
from signkiosk.tracking.config import CONFIG
from signkiosk_train.dictionary.takes import Take

RATE = 12.5
_SIGNS_IN_A_STREAM = 8
_FLUENT_SHARE = 0.55  # of joins: those where the hands go from one stroke straight to the next
_HESITANT_SHARE = 0.3  # of those: the hands stop on either side of the way, and the tracker may lose them on it
_TRANSITION_SPEED = (2.0, 5.0)  # widths of the face a second
_LOST_FRAME_SHARE = 0.03
_JITTER = 0.012  # widths of the face
_GLITCH_SHARE, _GLITCH = 0.04, 0.08  # of a hand's frames, whose landmarks are off by about this many widths of the face
_FALSE_HAND_SHARE = 0.25  # of streams: something that keeps still passes for a hand while one is missing


class Frames(NamedTuple):
    """Part of a stream, at `RATE`."""

    points: Array
    """(frames, 2, 21, 3), as in a `Take`."""
    present: Array
    inside: Array
    """(frames,): whether each lies in a stroke."""

    def held(self, index: int, count: int) -> Frames:
        """One frame repeated, outside any stroke."""
        return Frames(self.points[[index] * count], self.present[[index] * count], np.zeros(count, bool))


def join(takes: Sequence[Take], rng: np.random.Generator, fluent_share: float = _FLUENT_SHARE) -> list[Frames]:
    """One part of a stream for each take, with what leads into it."""
    fluent = np.r_[False, rng.random(len(takes) - 1) < fluent_share, False]
    hesitant = fluent & (rng.random(len(fluent)) < _HESITANT_SHARE)
    parts: list[Frames] = []
    for index, take in enumerate(takes):
        ends = slice(index, index + 2)
        sign = _cut(take, fluent[index], fluent[index + 1], rng)
        before = [_transition(parts[-1], sign, rng)] if fluent[index] else []
        if hesitant[index] and rng.random() < 0.6:
            before = [_jump(before[0], rng)]
        waiting = hesitant[ends] | (rng.random(2) < np.where(fluent[ends], (0.03, 0.2), 0.4))
        waits = rng.integers(2, 13, 2) * waiting
        parts.append(concatenate([*before, sign.held(0, waits[0]), sign, sign.held(-1, waits[1])]))
    return parts


def concatenate(parts: Sequence[Frames]) -> Frames:
    """One after the other."""
    return Frames(*map(np.concatenate, zip(*parts, strict=True)))


def streams(takes: Sequence[Take], signers: Sequence[str], rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """The spotter's features and targets, for streams of one signer each that hold every take once."""
    by_signer = defaultdict(list)
    for index in rng.permutation(len(takes)):
        by_signer[signers[index]].append(takes[index])
    for theirs in by_signer.values():
        for first in range(0, len(theirs), _SIGNS_IN_A_STREAM):
            points, present, inside = concatenate(join(theirs[first : first + _SIGNS_IN_A_STREAM], rng))
            points = points * rng.lognormal(0, 0.12) + rng.normal(0, (0.15, 0.15, 0))
            points, seen = _as_tracked(points, present > 0.5, rng)
            yield spotting.features(np.arange(len(inside)) / RATE, points, seen), inside


def _as_tracked(points: Array, seen: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """With a tracker's depth, jitter, glitches, lapses and false hands."""
    seen = seen & (points[..., 9, 1] < rng.uniform(2.2, 4))  # in the picture
    if rng.random() < _FALSE_HAND_SHARE:
        side, hand = rng.integers(2), points[rng.integers(len(points)), 0]
        points[~seen[:, side], side] = hand - shapes.centre(hand) + rng.normal((0, 2, 0), (0.7, 0.6, 0))
        seen[:, side] |= np.sin(rng.normal(0, 0.3, len(seen)).cumsum()) > 0
    glitches = rng.random(seen.shape) < 2 * _GLITCH_SHARE * rng.random()
    spread = np.where(glitches, _GLITCH, _JITTER) * rng.random()
    points = (points + spread[..., None, None] * rng.standard_normal(points.shape, np.float32)) / (1, 1, DEPTH_SCALE)
    return points.astype(np.float32), seen & (rng.random(seen.shape) > _LOST_FRAME_SHARE * rng.random())


def _cut(take: Take, fluent_in: bool, fluent_out: bool, rng: np.random.Generator) -> Frames:
    """At another speed. An end that is not fluent keeps some or all of the clip's rest."""
    ends, fluent = np.array([0, len(take.times) - 1]), np.array([fluent_in, fluent_out])
    rest = take.span + (ends - take.span) * np.minimum(rng.uniform(0, 2, 2), 1)
    start, end = np.interp(np.where(fluent, take.stroke, rest), np.arange(len(take.times)), take.times)
    moments = np.arange(start, end + 0.5 / RATE, rng.lognormal(0.05, 0.2) / RATE)
    frames = np.interp(moments, take.times, np.arange(len(take.times)))
    sign = Movement(take.points, take.present, take.present).at(take.times, moments)
    inside = (frames > take.stroke[0] - 0.5) & (frames < take.stroke[1] + 0.5)
    inside[0] &= fluent_in  # so that even a hard cut has a frame between two strokes
    inside[-1] &= fluent_out
    return Frames(sign.points, sign.present, inside)


def _jump(transition: Frames, rng: np.random.Generator) -> Frames:
    """A few of its frames, out of order."""
    frames = rng.permutation(len(transition.inside))[: rng.integers(4)]
    return Frames(*(part[frames] for part in transition))


def _transition(before: Frames, after: Frames, rng: np.random.Generator) -> Frames:
    """The hands ease from one pose to the next. One that only one sign uses comes from rest, or goes to it."""
    ends, seen = np.stack([before.points[-1], after.points[0]]), np.stack([before.present[-1], after.present[0]]) > 0.5
    resting = ends[::-1].copy()
    resting[..., 1] += (CONFIG.waist_faces + 0.5 - shapes.centre(resting)[..., 1:2]).clip(0)
    ends = np.where(seen[..., None, None], ends, resting)
    distance = (shapes.length(np.diff(shapes.centre(ends), axis=0)) * seen.any(0)).max()
    count = int(np.clip(1 + RATE * distance / rng.uniform(*_TRANSITION_SPEED) + rng.random(), 2, 6))
    eased = (1 - np.cos(np.linspace(0, np.pi, count + 2)[1:-1]))[:, None, None, None] / 2
    bow = np.sin(np.pi * eased) * rng.normal((0, 0.1, 0), (0.1, 0.15, 0), (2, 1, 3))
    points = ends[0] + (ends[1] - ends[0]) * eased + bow
    return Frames(points.astype(np.float32), np.tile(seen.any(0), (count, 1)), np.zeros(count, bool))
