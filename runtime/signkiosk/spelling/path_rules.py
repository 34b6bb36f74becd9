"""Corrections to the best path, for what lasts too long or too briefly for the network to judge.

Each changes `path`, the output at each condensed step, in place. `counts` are the steps' lengths.
"""

from collections.abc import Collection, Iterator
from itertools import groupby, pairwise

import numpy as np

from signkiosk.arrays import Array
from signkiosk.preprocess.spelling import RATE

_MOST_STEPS_INTO_J = 6
_SLOW_Z_S, _BRIEF_BESIDE_Z = 1.3, 0.3  # the latter is a share of its time
_LONG_HOLD_S, _PASSING_SHARE, _MOST_PASSING = 1.2, 0.4, 2  # a share of the shorter hold, and a number of shapes
_CLEAR_LETTER, _CLEAR_BREAK = 0.85, 0.35  # probabilities of not being blank: at a step, and on average
_LONGEST_LAPSE_S = 0.45
_RESTING_SPEED, _REST_S = 2.0, 0.15  # palm lengths a second
_SLIDE_PALMS, _BOUNCE_PALMS, _LONGEST_SLIDE_S = 0.8, 0.4, 0.6


def runs(path: Array) -> list[slice]:
    """The stretches that have one value."""
    return [slice(*ends) for ends in pairwise([0, *np.flatnonzero(np.diff(path)) + 1, len(path)])]


def join_j(path: Array, i: int, j: int, blank: int) -> None:
    """A j begins as an i, which learners hold for longer than the reader looks ahead."""
    for before, step in reversed(list(pairwise(np.flatnonzero(path != blank)))):
        if (path[before], path[step]) == (i, j) and step - before <= _MOST_STEPS_INTO_J:
            path[before:step] = j


def join_z(path: Array, counts: Array, z: int, blank: int) -> None:
    """A finger that points at the camera is tracked badly, so a slow z takes in the far briefer letters around it."""
    traced = max((counts[whole].sum() for label, whole in _stretches(path, blank) if label == z), default=0)
    if traced < _SLOW_Z_S * RATE:
        return

    def is_own_letter(run: slice) -> bool:
        return bool(path[run.start] not in (z, blank) and counts[run].sum() >= _BRIEF_BESIDE_Z * traced)

    for group in [list(group) for own, group in groupby(runs(path), is_own_letter) if not own]:
        steps = path[group[0].start : group[-1].stop]
        if z in steps:
            steps[steps != blank] = z


def drop_passing(path: Array, counts: Array, blank: int) -> None:
    """Between two long holds, a learner's hand passes through shapes that look like letters."""
    letters = [(run, counts[run].sum() / RATE) for run in runs(path) if path[run.start] != blank]
    holds = [place for place, (_, seconds) in enumerate(letters) if seconds >= _LONG_HOLD_S]
    for first, last in pairwise(holds):
        between, brief = letters[first + 1 : last], _PASSING_SHARE * min(letters[first][1], letters[last][1])
        if len(between) <= _MOST_PASSING:
            for run in (run for run, seconds in between if seconds < brief):
                path[run] = blank


def drop_waving(path: Array, counts: Array, moves: Array, traced: Collection[int], blank: int) -> None:
    """A hand that keeps one shape and never rests spells nothing. `moves` are its palm's, (steps, 2) palm lengths."""
    stretches = list(_stretches(path, blank))
    if len(stretches) == 1 and (label := stretches[0][0]) not in traced:
        whole = stretches[0][1]
        if not _rests(counts[whole], moves[whole]):
            path[path == label] = blank


def mark_doubles(path: Array, presence: Array, traced: Collection[int], blank: int) -> None:
    """Two of a letter in a row are a clear letter, a clear break and a clear letter again, and anything else is one.

    The break is brief, so Viterbi's costs and the bias against blank would hide it.
    """
    for label, whole in _stretches(path, blank):
        path[whole] = label
        for before, after in pairwise(whole.start + np.flatnonzero(presence[whole] > _CLEAR_LETTER)):
            if label not in traced and after > before + 1 and presence[before + 1 : after].mean() < _CLEAR_BREAK:
                path[before + 1 : after] = blank


def mark_slides(path: Array, counts: Array, moves: Array, traced: Collection[int], blank: int) -> None:
    """A letter that rests, slides sideways or bounces, and rests again is double."""
    for run in runs(path):
        if path[run.start] != blank and path[run.start] not in traced:
            for before, after in pairwise(_rests(counts[run], moves[run])):
                slide = slice(run.start + before.stop, run.start + after.start)
                if counts[slide].sum() <= _LONGEST_SLIDE_S * RATE and _slides_or_bounces(moves[slide]):
                    path[slide] = blank


def mark_absences(path: Array, counts: Array, seen: Array, blank: int) -> None:
    """A hand that was away for longer than the tracker's lapses last has ended its letter."""
    for run in runs(seen):
        if not seen[run.start] and counts[run].sum() >= _LONGEST_LAPSE_S * RATE:
            path[run] = blank


def _slides_or_bounces(moves: Array) -> bool:
    places = moves.cumsum(0)
    (right, down), away = np.abs(places[-1]), np.hypot(*places.T)
    return bool(right > max(_SLIDE_PALMS, down) or away.max() > _BOUNCE_PALMS + away[-1])


def _stretches(path: Array, blank: int) -> Iterator[tuple[int, slice]]:
    """Each label, and the steps from its first to its last before another label."""
    for label, group in groupby(np.flatnonzero(path != blank).tolist(), path.tolist().__getitem__):
        steps = list(group)
        yield label, slice(steps[0], steps[-1] + 1)


def _rests(counts: Array, moves: Array) -> list[slice]:
    slow = np.hypot(*moves.T) * RATE / counts < _RESTING_SPEED
    return [run for run in runs(slow) if slow[run.start] and counts[run].sum() >= _REST_S * RATE]
