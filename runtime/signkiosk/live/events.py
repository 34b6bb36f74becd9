"""What a stream reports."""

from dataclasses import dataclass
from typing import Literal

from signkiosk.head import Guess, Prediction

Kind = Literal[
    "sign", "not_understood", "word", "arrive", "leave", "camera_lost", "camera_back", "undo", "staff",
]  # fmt: skip


@dataclass(frozen=True)
class Event:
    """Times are seconds of stream time."""

    event: Kind
    time: float
    """When it was decided."""
    label: str | None = None
    """The sign, or for a "word" the letters that spell it."""
    confidence: float | None = None
    start: float | None = None
    end: float | None = None
    top: tuple[Guess, ...] = ()

    @classmethod
    def of(cls, prediction: Prediction, start: float, end: float, time: float) -> "Event":
        kind: Kind = "sign" if prediction.label else "not_understood"
        return cls(kind, time, prediction.label, prediction.confidence, start, end, prediction.top)

    def as_json(self) -> dict[str, object]:
        numbers = {"confidence": self.confidence, "start": self.start, "end": self.end, "time": self.time}
        record: dict[str, object] = {"event": self.event}
        if self.label is not None:
            record["label"] = self.label
        record |= {key: round(float(number), 3) for key, number in numbers.items() if number is not None}
        if self.event == "not_understood":
            record["top"] = [guess.as_json() for guess in self.top]
        return record
