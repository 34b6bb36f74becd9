"""What a stream reports."""

from dataclasses import dataclass
from typing import Literal

from signkiosk.head import Guess
from signkiosk.perception import Problem
from signkiosk.readers.base import Candidate

type EventKind = Literal[
    "sign", "word", "answer", "not_understood", "undo", "clear",
    "arrive", "leave", "camera_lost", "camera_back", "staff",
]  # fmt: skip

type Reason = Literal["unsure", "not_on_list", "wrong_length"] | Problem


@dataclass(frozen=True)
class Event:
    """Something that happened in a stream. Times are seconds of stream time."""

    event: EventKind
    time: float
    """When it was decided."""
    label: str | None = None
    """The sign, the word's text, the answer, or the text that an undo took back."""
    confidence: float | None = None
    start: float | None = None
    end: float | None = None
    top: tuple[Guess, ...] = ()
    """The best guesses first."""
    reason: Reason | None = None
    """Why something was not understood."""

    @classmethod
    def about(cls, kind: EventKind, time: float, found: Candidate, reason: Reason | None = None) -> Event:
        """An event that reports a letter, a sign or a word."""
        guessed = found.prediction
        return cls(kind, time, guessed.label, guessed.confidence, found.start, found.end, guessed.top, reason)

    def summary(self) -> str:
        """A few words for people to read, such as "sign book 93%"."""
        what = self.label or (self.reason or "").replace("_", " ")
        if self.label and self.confidence is not None:
            what += f" {self.confidence:.0%}"
        return f"{self.event.replace('_', ' ')} {what}".rstrip()

    def as_json(self) -> dict[str, object]:
        """As it is on standard output and on the socket."""
        numbers = {"confidence": self.confidence, "start": self.start, "end": self.end, "time": self.time}
        record: dict[str, object] = {"event": self.event}
        if self.label is not None:
            record["label"] = self.label
        record |= {key: round(float(number), 3) for key, number in numbers.items() if number is not None}
        if self.event in ("answer", "not_understood"):
            record["top"] = [guess.as_json() for guess in self.top]
        if self.reason:
            record["reason"] = self.reason
        return record
