"""Corrections to the best path, for what lasts too long or too briefly for the network to judge.

Each changes `path`, the output at each condensed step, in place. `counts` are the steps' lengths.
"""

from collections.abc import Collection, Iterator
from itertools import groupby, pairwise

import numpy as np

from signkiosk.arrays import Array
from signkiosk.preprocess.spelling import RATE

_MOST_STEPS_INTO_J = 6
_LONG_HOLD_S, _PASSING_SHARE, _MOST_PASSING = 1.2, 0.4, 2  # a share of the shorter hold, and a number of shapes
_CLEAR_LETTER, _CLEAR_BREAK = 0.85, 0.2  # probabilities that a step is not blank
_RESTING_SPEED, _REST_S = 2.0, 0.15  # palm lengths a second
_SLIDE_PALMS, _LONGEST_SLIDE_S = 0.8, 0.6


def runs(path: Array) -> list[slice]:
    """The stretches that have one value."""
    return [slice(*ends) for ends in pairwise([0, *np.flatnonzero(np.diff(path)) + 1, len(path)])]


def join_j(path: Array, i: int, j: int, blank: int) -> None:
    """A j begins as an i, which learners hold for longer than the reader looks ahead."""
    for before, step in reversed(list(pairwise(np.flatnonzero(path != blank)))):
        if (path[before], path[step]) == (i, j) and step - before <= _MOST_STEPS_INTO_J:
            path[before:step] = j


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


def mark_doubles(path: Array, presence: Array, blank: int) -> None:
    """Two of a letter in a row are a clear letter, a clear break and a clear letter again, and anything else is one.

    The break is brief, so Viterbi's costs and the bias against blank would hide it.
    """
    for label, whole in _stretches(path, blank):
        path[whole] = label
        for before, after in pairwise(whole.start + np.flatnonzero(presence[whole] > _CLEAR_LETTER)):
            if presence[before:after].min() < _CLEAR_BREAK:
                path[before + 1 : after] = blank


def mark_slides(path: Array, counts: Array, moves: Array, traced: Collection[int], blank: int) -> None:
    """A letter that rests, slides sideways and rests again is double."""
    for run in runs(path):
        if path[run.start] != blank and path[run.start] not in traced:
            for before, after in pairwise(_rests(counts[run], moves[run])):
                slide = slice(run.start + before.stop, run.start + after.start)
                right, down = np.abs(moves[slide].sum(0))
                if right > max(_SLIDE_PALMS, down) and counts[slide].sum() <= _LONGEST_SLIDE_S * RATE:
                    path[slide] = blank


def _stretches(path: Array, blank: int) -> Iterator[tuple[int, slice]]:
    """Each label, and the steps from its first to its last before another label."""
    for label, group in groupby(np.flatnonzero(path != blank).tolist(), path.tolist().__getitem__):
        steps = list(group)
        yield label, slice(steps[0], steps[-1] + 1)


def _rests(counts: Array, moves: Array) -> list[slice]:
    slow = np.hypot(*moves.T) * RATE / counts < _RESTING_SPEED
    return [run for run in runs(slow) if slow[run.start] and counts[run].sum() >= _REST_S * RATE]
