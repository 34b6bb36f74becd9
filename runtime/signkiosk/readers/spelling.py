"""Read fingerspelling as a movement, with the sequence reader of a `letters` file."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from signkiosk.arrays import Array, Inputs
from signkiosk.extractors.letters import SpeltClip
from signkiosk.head import Guess, Prediction
from signkiosk.labels import DELETE, SPACE, label_key
from signkiosk.modelfile import HEAD, SPELLER
from signkiosk.preprocess import spelling
from signkiosk.readers.base import CHOICES, Candidate, Reader, ReaderSetup, Retraction
from signkiosk.spelling.decoding import Decoder, Letter
from signkiosk.spelling.fusion import held_poses
from signkiosk.tracking.records import FRAME, is_poorly_seen

_READ_EVERY_S, _READ_SELDOM_S = 0.09, 0.19  # seldom in a long hold, and while a hand spells nothing
_WINDOW_S = 2.5  # what is read while the hand is up; all of a passage is read again when it ends
_CONTEXT_S = 1.0  # at the start of the window, where a letter may be the rest of an older one
_FIRST_LETTER_S = 0.5  # from the rise of a hand, in which one is likeliest to come
_LOWERED_AFTER_S = 0.6
_LONGEST_PASSAGE_S = 60.0
_ALREADY_HELD_S = 0.3
_ONGOING_S = 0.25  # since the end of a letter that is still being made
_ASK_AFTER_S = 0.8  # of a hold that might be one of several letters
_CLEAR_LETTER = 0.8  # the confidence that a letter needs if the hand is gloved, backlit or in grey


@dataclass(eq=False)
class _Passage:
    """What is spelt between the rise of a hand and its fall."""

    since: float
    """Letters that start before this belong to an earlier passage."""
    shown: list[Letter] = field(default_factory=list)
    """Those that were given out while the hand was up."""
    final: list[Letter] | None = None
    """The reading of the whole, once it has ended."""


class _Source(NamedTuple):
    """A candidate's evidence."""

    passage: _Passage
    place: int
    """In the passage's `shown`."""


class SpellingReader(Reader):
    """Gives each letter once two readings in a row agree on it, and a word's final text from a reading of it all."""

    rate = SpeltClip.rate

    def __init__(self, setup: ReaderSetup) -> None:
        super().__init__(setup)
        self._graphs = setup.extractor.graphs.with_threads(1)
        self._decoder = Decoder(setup.manifest.labels, setup.head.labels, setup.manifest.twins)
        self._passage = _Passage(-np.inf)
        self._records = self._buffer = np.zeros(0, FRAME)
        self._first_time: float | None = None
        self.reset()

    def reset(self) -> None:
        self._end_passage()
        self._passage.since, self._records = -np.inf, self._buffer[:0]
        self._latest: list[Letter] = []
        self._time = self._raised = self._next_reading = -np.inf

    def commit(self) -> None:
        self._end_passage()

    @property
    def active(self) -> bool:
        return bool(self._latest) and self._time - self._latest[-1].end < _ONGOING_S + _READ_SELDOM_S

    def guess(self) -> Prediction:
        return self._latest[-1].prediction if self.active else Prediction(None, 0.0)

    def read(self, record: Any) -> Sequence[Candidate | Retraction]:
        self._time = float(record["time"])
        self._first_time = self._time if self._first_time is None else self._first_time
        if record["hands"]["presence"].any() and spelling.is_raised(record).any():
            self._raised = self._time
        elif not len(self._records):
            return []
        elif self._time - self._raised > _LOWERED_AFTER_S:
            rest = self.flush()
            self._records, self._latest = self._buffer[:0], []
            return rest
        self._keep(record)
        if self._time - self._records["time"][0] > _LONGEST_PASSAGE_S:
            return self.flush()
        return self._read_window() if self._time >= self._next_reading else []

    def flush(self) -> Sequence[Candidate]:
        passage = self._passage
        self._end_passage()
        return [self._show(passage, letter) for letter in _following(passage.final or [], passage.shown)]

    def read_clip(self, records: Any) -> Sequence[Candidate]:
        passage = _Passage(-np.inf, final=self._whole_reading(records))
        return [self._show(passage, letter) for letter in passage.final or []]

    def transcribe(self, letters: Sequence[Candidate]) -> Guess:
        return super().transcribe([Candidate(*letter[:3]) for letter in self._final(letters)])

    def evidence(self, letters: Sequence[Candidate]) -> list[Array]:
        return [letter.evidence for letter in self._final(letters)]

    def _keep(self, record: Array) -> None:
        """Only a passage with letters in it needs more than the window."""
        if len(self._records) == len(self._buffer):
            kept = self._records if self._passage.shown else self._window()
            self._buffer = np.concatenate([kept, np.zeros(len(kept) + 1, FRAME)])
            self._records = kept
        self._buffer[len(self._records)] = record
        self._records = self._buffer[: len(self._records) + 1]

    def _window(self) -> Array:
        return self._records[np.searchsorted(self._records["time"], self._time - _WINDOW_S) :]

    def _letters(self, records: Array) -> list[Letter]:
        path, counts = spelling.condensed(spelling.spelling_hand(records))
        if not path.seen.any():
            return []
        logits = self._graphs.run(SPELLER, {"steps": spelling.features(path, counts)[None]})[0][0]
        first, last = records["time"][[0, -1]].tolist()
        held = held_poses(records, counts, self._run_head)
        letters = self._decoder.letters(logits, path, counts, first - spelling.MARGIN / spelling.RATE, held)
        # A pose that the hand already had in the first frame began no later than that.
        held_until = first + _ALREADY_HELD_S * (first == self._first_time)
        return [
            letter._replace(
                start=first if letter.start <= held_until and not place else float(np.clip(letter.start, first, last)),
                end=float(np.clip(letter.end, first, last)),
            )
            for place, letter in enumerate(letters)
        ]

    def _run_head(self, inputs: Inputs) -> Array:
        return self._graphs.run(HEAD, inputs)[0]

    def _whole_reading(self, records: Array) -> list[Letter]:
        """None at all if one is in doubt, as the word without it would be another word."""
        letters, least = self._letters(records), _least_confidence(records)
        return letters if all(letter.prediction.confidence >= least for letter in letters) else []

    def _read_window(self) -> list[Candidate | Retraction]:
        passage, window = self._passage, self._window()
        before, least = self._latest, _least_confidence(window)
        self._latest = [letter for letter in self._letters(window) if letter.prediction.confidence >= least]
        since = max(passage.since, window["time"][0] + _CONTEXT_S if len(window) < len(self._records) else -np.inf)
        firm = [letter for letter in self._latest if letter.start > since and _recurs(letter, before)]
        found: list[Candidate | Retraction] = [*self._revise_last(firm, before)]
        for letter in _following(firm, passage.shown):
            if not (self._is_ongoing(letter) and self._is_ambiguous(letter)):
                found.append(self._show(passage, letter))
            elif letter.end - letter.start >= _ASK_AFTER_S:
                found.append(self._ask(letter))
        last = passage.shown[-1] if passage.shown else None
        holding = last and self._is_ongoing(last) and last.end - last.start > _ASK_AFTER_S
        silent = not self._latest and self._time - window["time"][0] > _FIRST_LETTER_S
        self._next_reading = self._time + (_READ_SELDOM_S if holding or silent else _READ_EVERY_S)
        return found

    def _revise_last(self, firm: list[Letter], before: list[Letter]) -> list[Retraction]:
        """Extend the last letter while it is held, or take it back if it has become another, as an i becomes a j."""
        if not (shown := self._passage.shown):
            return []
        last = shown[-1]
        if same := next((letter for letter in self._latest if _recurs(letter, [last])), None):
            shown[-1] = last._replace(end=max(last.end, same.end))
        elif not _recurs(last, before):
            instead = _following(firm, shown[:-1])
            if instead and instead[0].start <= last.start + _ONGOING_S and instead[0].end > last.end:
                return [Retraction(shown.pop().start)]
        return []

    def _is_ambiguous(self, letter: Letter) -> bool:
        """Never for a list, which is scored with all of a letter's guesses and must not lose the letter."""
        if self.setup.step.entries:
            return False
        of_all_guesses = sum(guess.confidence for guess in letter.prediction.top)
        return letter.prediction.confidence < self.setup.head.thresholds.stream * of_all_guesses

    def _ask(self, letter: Letter) -> Candidate:
        """Offer choices. The passage ends before this letter, which is left out unless the visitor picks one."""
        self._end_passage(before=(letter.start + letter.end) / 2)
        choices = replace(letter.prediction, label=None, top=letter.prediction.top[:CHOICES])
        return Candidate(choices, letter.start, letter.end)

    def _is_ongoing(self, letter: Letter) -> bool:
        return self._time - letter.end < 1.5 / spelling.RATE

    def _show(self, passage: _Passage, letter: Letter) -> Candidate:
        passage.shown.append(letter)
        return Candidate(letter.prediction, letter.start, letter.end, _Source(passage, len(passage.shown) - 1))

    def _end_passage(self, before: float = np.inf) -> None:
        """The last records stay, so that a pose which is still held is not taken for a new one."""
        if not len(self._records):
            return
        letters, since = self._whole_reading(self._records), self._passage.since
        self._passage.final = [letter for letter in letters if letter.start > since and letter.end < before]
        self._passage = _Passage(self._time)
        self._records = self._buffer = self._window()

    def _final(self, letters: Sequence[Candidate]) -> list[Letter]:
        """A passage's final reading replaces its letters, unless the visitor has edited them."""
        final: list[Letter] = []
        for passage, group in groupby(letters, lambda letter: letter.evidence and letter.evidence.passage):
            standing = list(group)
            if passage is None:
                final += [Letter(c.prediction, c.start, c.end, *Reader.evidence(self, [c])) for c in standing]
                continue
            places = [letter.evidence.place for letter in standing]
            reading = _following(passage.final or [], passage.shown[: places[0]])
            edits = any(label_key(letter.label) in (SPACE, DELETE) for letter in reading)
            whole = places == list(range(places[0], len(passage.shown)))
            final += reading if whole and reading and not edits else [passage.shown[place] for place in places]
        return final


def _least_confidence(records: Array) -> float:
    return _CLEAR_LETTER if is_poorly_seen(records) else 0.0


def _recurs(letter: Letter, others: Sequence[Letter]) -> bool:
    """Whether another reading has the same label at the same time."""
    slack = 1 / spelling.RATE
    return any(
        o.label == letter.label and o.start - slack <= letter.end and letter.start - slack <= o.end for o in others
    )


def _following(letters: Sequence[Letter], shown: Sequence[Letter]) -> list[Letter]:
    """Those that come after the last of `shown`, and are not that one again."""
    if not shown:
        return list(letters)
    last = shown[-1]
    again = next((letter for letter in letters if _recurs(letter, [last])), None)
    return [letter for letter in letters if letter.start > (again.start if again else (last.start + last.end) / 2)]
