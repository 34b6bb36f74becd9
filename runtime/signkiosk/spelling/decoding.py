"""From the sequence reader's logits to letters, each with the evidence that a lexicon scores."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from signkiosk.arrays import Array
from signkiosk.decision import Guess, Prediction
from signkiosk.preprocess.spelling import RATE, HandPath, palm_moves
from signkiosk.scoring import softmax
from signkiosk.spelling import path_rules
from signkiosk.spelling.fusion import HeldPoses
from signkiosk.spelling.orthography import Orthography

# In nats. They were chosen on the design signers that docs/spelling.md names.
_LETTER_COST, _DIGIT_COST = 2.6, 4.1  # of beginning one; beside letters, a digit is the rarer
_BLANK_BIAS = 4.0  # the reader sees real hands less clearly than synthetic ones, and then leans to blank
_IDLE_BIAS = 2.5
_FLOOR = 1e-3  # of a probability, so that one step cannot rule a letter out
_NUMBER_PRIOR, _MOST_FROM_A_TWIN = -4.0, 2.5  # for a word made only of twins, such as 2020 or vovo

_FUSION_POWER = 0.7  # of the product of the reader's and the head's probabilities, whose errors are not independent
_HEAD_TEMPERATURE, _HEAD_FLOOR = 0.7, 0.01

_PACE_REACH_S = 1.2
_FULL_WEIGHT_PACE, _PACE_POWER = 4, 2  # at this many letters a second, each step is fresh evidence
_LEAST_WEIGHT = 0.05
_HELD_S = 0.7
# The share of its probability that a row of evidence spreads over all labels, as the reader can be sure and wrong.
_QUICK_DOUBT, _HELD_DOUBT = 0.02, 2e-7
_HELD_POWER = 3  # of its probabilities, as a held letter is seen at leisure
_SKIPPED_DOUBT = 0.3  # that a quick letter is followed by one which left no trace
_GUESSES = 5


class Letter(NamedTuple):
    """One that was read. Times are seconds."""

    prediction: Prediction
    start: float
    end: float
    evidence: Array
    """(rows, labels + 1): CTC's probabilities from the letter before to this one. The last column is blank."""

    @property
    def label(self) -> str:
        return self.prediction.label or ""


class Decoder:
    """For one allow list. Twins are read as one sign, and the rest of the word says which is meant."""

    def __init__(self, labels: Sequence[str], allowed: Iterable[str], twins: Iterable[tuple[str, str]]) -> None:
        self._labels, permitted = labels, set(allowed)
        place = {label: index for index, label in enumerate(labels)}
        blank = len(labels)
        column = np.array([place[label] if label in permitted else blank for label in labels] + [blank])
        self._digit_twins: dict[int, int] = {}
        """By the letter's index, where both are allowed."""
        for pair in twins:
            letter, digit = (place[label] for label in sorted(pair, key=str.isdecimal))
            if blank not in column[[letter, digit]]:
                self._digit_twins[letter] = digit
            column[[letter, digit]] = column[letter] if column[letter] != blank else column[digit]
        self._index = Orthography(labels).index
        self._merge = np.eye(blank + 1)[column]
        self._traced = [self._index[name] for name in "jz" if name in self._index]
        self._still = np.setdiff1d(column, [*self._traced, blank])
        digits = np.array([label.isdecimal() for label in labels])
        has_letters = any(not label.isdecimal() for label in permitted)
        self._costs = np.append(np.where(digits & has_letters, _DIGIT_COST, _LETTER_COST), 0)

    def letters(
        self, logits: Array, hand: HandPath, counts: Array, first_time: float, held: HeldPoses | None = None
    ) -> list[Letter]:
        """From the reader's (steps, labels + 2) logits for a condensed `hand`, whose steps have these `counts`."""
        own = softmax(logits[:, :-1].astype(float))
        merged = own @ self._merge
        if held:
            by_head = softmax(held.logits[:, : len(self._labels)], _HEAD_TEMPERATURE) @ self._merge[:-1]
            still = np.ix_(held.steps, self._still)
            merged[still] = _fused(merged[still], by_head[:, self._still])
        spelling = (1 - np.tanh((logits[:, -1:] - _IDLE_BIAS) / 2)) / 2
        merged[:, -1] *= np.exp(-_BLANK_BIAS)
        merged *= spelling / merged.sum(1, keepdims=True)
        merged[:, -1:] += 1 - spelling
        if (merged[:, -1] > 0.5).all():
            return []
        weights = _weights(merged[:, :-1], counts)
        path = _best_path(np.log(merged + _FLOOR) * weights[:, None], self._costs)
        self._correct(path, 1 - own[:, -1], hand, counts)
        times = first_time + np.append(0, counts.cumsum()) / RATE

        runs = path_rules.runs(path)
        spelt = [run for run in runs if path[run.start] < len(self._labels)]
        as_number = self._is_number([path[run.start] for run in spelt], [own[run].mean(0) for run in spelt])
        letters: list[Letter] = []
        rows: list[Array] = []
        for run in runs:
            rows.append(self._evidence(merged[run], weights[run], counts[run], letter=run in spelt))
            if run in spelt:
                prediction = self._prediction(np.average(merged[run], 0, counts[run]), path[run.start], as_number)
                letters.append(Letter(prediction, times[run.start], times[run.stop] - 1 / RATE, np.concatenate(rows)))
                rows = []
        if letters and rows:
            letters[-1] = letters[-1]._replace(evidence=np.concatenate([letters[-1].evidence, *rows]))
        return letters

    def _correct(self, path: Array, presence: Array, hand: HandPath, counts: Array) -> None:
        moves = palm_moves(hand)
        blank, traced = len(self._labels), self._traced
        if self._index.keys() >= {"i", "j"}:
            path_rules.join_j(path, self._index["i"], self._index["j"], blank)
        if "z" in self._index:
            path_rules.join_z(path, counts, self._index["z"], blank)
        path_rules.drop_passing(path, counts, blank)
        path_rules.drop_waving(path, counts, moves, traced, blank)
        path_rules.mark_doubles(path, presence, traced, blank)
        path_rules.mark_slides(path, counts, moves, traced, blank)
        path_rules.mark_absences(path, counts, hand.seen, blank)

    def _is_number(self, spelt: list[int], probabilities: list[Array]) -> bool:
        """Whether twins are digits here: the other signs are mostly digits or, if there are none, they look it."""
        if plain := [self._labels[index].isdecimal() for index in spelt if index not in self._digit_twins]:
            return 2 * sum(plain) > len(plain)
        odds = [
            (own[self._digit_twins[i]] + 1e-9) / (own[i] + 1e-9) for i, own in zip(spelt, probabilities, strict=True)
        ]
        return bool(_NUMBER_PRIOR + np.log(odds).clip(max=_MOST_FROM_A_TWIN).sum() > 0)

    def _prediction(self, probabilities: Array, chosen: int, as_number: bool) -> Prediction:
        others = [index for index in np.argsort(-probabilities[:-1]) if index != chosen and probabilities[index] > 0]
        guesses = tuple(
            Guess(
                self._labels[self._digit_twins.get(index, index) if as_number else index], float(probabilities[index])
            )
            for index in [chosen, *others][:_GUESSES]
        )
        return Prediction(*guesses[0], guesses, looks_like_signing=True)

    def _evidence(self, probabilities: Array, weights: Array, counts: Array, *, letter: bool) -> Array:
        """One run of the best path. A hold is one observation however long it lasts, so it becomes one row."""
        if letter and counts.sum() >= _HELD_S * RATE:
            rows = _doubted(_normalised(np.average(probabilities, 0, counts)[None] ** _HELD_POWER), _HELD_DOUBT)
        else:
            starts = np.flatnonzero(np.diff(np.floor(weights.cumsum() - weights), prepend=-1))
            rows = _doubted(_normalised(np.add.reduceat(probabilities, starts)), _QUICK_DOUBT)
            if letter:
                rows = np.vstack([rows, _doubted(np.eye(rows.shape[1])[-1:], _SKIPPED_DOUBT)])
        rows[:, list(self._digit_twins.values())] = rows[:, list(self._digit_twins)]
        return rows


def held_evidence(probabilities: Array) -> Array:
    """(2, labels + 1): a letter with these probabilities, and then a blank. All zeros, as of a space, give blanks."""
    letter = np.append(probabilities, not probabilities.any())
    return _doubted(np.stack([letter / letter.sum(), np.eye(len(letter))[-1]]), _HELD_DOUBT)


def _fused(by_reader: Array, by_head: Array) -> Array:
    """Scaled to the reader's sum, so that the head has a say in which letter a step shows, and none in whether."""
    product = (by_reader * (by_head + _HEAD_FLOOR)) ** _FUSION_POWER
    fused: Array = _normalised(product) * by_reader.sum(1, keepdims=True)
    return fused


def _normalised(rows: Array) -> Array:
    shares: Array = rows / rows.sum(1, keepdims=True)
    return shares


def _doubted(rows: Array, doubt: float) -> Array:
    spread: Array = (1 - doubt) * rows + doubt / rows.shape[1]
    return spread


def _weights(probabilities: Array, counts: Array) -> Array:
    """(steps,) from the labels' probabilities. Where letters come slowly, a flicker must last longer to be one."""
    times = counts.cumsum() / RATE
    first, last = np.searchsorted(times, [times - _PACE_REACH_S, times + _PACE_REACH_S])
    # The pace counts different letters that are seen clearly, so that a flicker between two does not raise it.
    clearest = np.maximum.reduceat(np.pad(probabilities, ((0, 1), (0, 0))), np.column_stack([first, last]).ravel())[::2]
    seconds = np.append(0, (probabilities.sum(1) * counts).cumsum()) / RATE
    pace = np.square(clearest).sum(1) / (seconds[last] - seconds[first] + 1 / RATE)
    weights: Array = ((pace / _FULL_WEIGHT_PACE) ** _PACE_POWER).clip(_LEAST_WEIGHT) * np.sqrt(counts)
    return weights.clip(max=1)


def _best_path(log_probabilities: Array, costs: Array) -> Array:
    """(steps,): Viterbi's output at each step, where a change to an output has its cost. It starts from blank."""
    scores = np.where(costs > 0, -np.inf, 0)
    stays, leaders = np.empty(log_probabilities.shape, bool), []
    for step, row in enumerate(log_probabilities):
        leaders.append(scores.argmax())
        changed = scores[leaders[-1]] - costs
        stays[step] = scores >= changed
        scores = np.maximum(scores, changed) + row
    path = [scores.argmax()]
    for step in range(len(leaders) - 1, 0, -1):
        path.append(path[-1] if stays[step, path[-1]] else leaders[step])
    return np.array(path[::-1])
