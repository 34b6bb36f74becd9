"""The contract between a reader and the session."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from signkiosk.arrays import Array
from signkiosk.extractors.base import Extractor
from signkiosk.head import Guess, Head, Prediction
from signkiosk.manifest import Manifest
from signkiosk.readers.step import Step
from signkiosk.spelling.decoding import held_evidence
from signkiosk.spelling.lexicon import lexicon_of

CHOICES = 3
"""How many guesses a candidate has for the visitor to pick from."""


@dataclass(frozen=True)
class Candidate:
    """A letter or a sign that a reader has found. Times are seconds of stream time."""

    prediction: Prediction
    """With no label, it is signing that was not understood, and the visitor may pick from `top`."""
    start: float
    end: float
    evidence: Any = field(default=None, compare=False, repr=False)
    """Whatever the reader needs to score this letter again as part of a word, such as its frames' likelihoods.

    It is None for a letter that is certain: one that the visitor picked, or that stands in a finished word's text.
    """

    @property
    def label(self) -> str:
        """Empty if it was not understood."""
        return self.prediction.label or ""


@dataclass(frozen=True)
class Retraction:
    """A reader takes back its last letters, which the candidates after this may replace."""

    since: float
    """The letters of the open word that start at this time or later."""


@dataclass(frozen=True)
class ReaderSetup:
    """All that a reader is made from."""

    manifest: Manifest
    extractor: Extractor
    """Its `graphs` are all those of the model file."""
    head: Head
    """Narrowed to the labels that the step allows."""
    step: Step = field(default_factory=Step)


class Reader(ABC):
    """Finds letters or signs in one stream's records, for one step.

    It keeps no text. The session owns the letters of a word, and hands back those that undo and picks have left.
    """

    rate: float
    """The frames a second that it wants. It gets fewer from a slow camera or machine."""

    def __init__(self, setup: ReaderSetup) -> None:
        self.setup = setup
        entries = setup.step.entries
        self._lexicon = lexicon_of(entries, tuple(setup.manifest.labels)) if entries else None

    @abstractmethod
    def read(self, record: Any) -> Sequence[Candidate | Retraction]:
        """What this `FRAME` or `PixelRecord` completes. Times rise until `reset`."""

    @abstractmethod
    def flush(self) -> Sequence[Candidate | Retraction]:
        """What is under way, now that the word or the source ends. More records may follow."""

    @abstractmethod
    def reset(self) -> None:
        """Forget a half-seen sign, as frames were lost. The word may go on."""

    def read_clip(self, records: Any) -> Sequence[Candidate | Retraction]:
        """All that a new reader finds in a whole clip's records."""
        return [*(found for record in records for found in self.read(record)), *self.flush()]

    def commit(self) -> None:  # noqa: B027 - only a reader that revises needs it
        """The visitor has edited the word, or it has ended: never retract or repeat the letters given so far."""

    @property
    @abstractmethod
    def active(self) -> bool:
        """Whether the visitor is making or holding a sign. A word does not end by itself meanwhile."""

    @abstractmethod
    def guess(self) -> Prediction:
        """What the hands seem to show now, for the screen."""

    def transcribe(self, letters: Sequence[Candidate]) -> Guess:
        """A word's final text, which may differ from its letters. The screen shows it, so it ignores the list."""
        text = "".join(letter.label for letter in letters).strip()
        return Guess(text, min(letter.prediction.confidence for letter in letters))

    def match(self, letters: Sequence[Candidate], top: int = 5) -> Prediction:
        """The entry of the step's list that was spelt, or no label."""
        assert self._lexicon is not None
        return self._lexicon.match(np.concatenate(self.evidence(letters)), top)

    def evidence(self, letters: Sequence[Candidate]) -> list[Array]:
        """For each letter, (rows, labels + 1) CTC probabilities. Here they are its guesses, and then a blank."""
        labels = self.setup.manifest.labels
        twins = {one: other for pair in self.setup.manifest.twins for one, other in (pair, pair[::-1])}
        found = []
        for letter in letters:
            guesses = dict(letter.prediction.top or [(letter.label, 1.0)])
            shown = np.array([guesses.get(label, 0) + guesses.get(twins.get(label, ""), 0) for label in labels])
            found.append(held_evidence(shown))
        return found
