"""What the visitor has said so far."""

from collections import deque
from dataclasses import replace

from signkiosk.live.events import Event

_KEPT = 200  # signs


class Transcript:
    def __init__(self) -> None:
        self._signs: deque[tuple[str, bool]] = deque(maxlen=_KEPT)
        """Each label, and whether it continues a word that is being spelt."""
        self._spelling = False
        self.unsure: Event | None = None
        """The sign that was not understood, while the visitor can still pick from its guesses."""

    @property
    def text(self) -> str:
        return "".join(label if joined else f" {label}" for label, joined in self._signs).strip()

    def apply(self, event: Event) -> None:
        if event.event == "sign" and event.label:
            is_letter = len(event.label) == 1
            self._signs.append((event.label, is_letter and self._spelling))
            self._spelling, self.unsure = is_letter, None
        elif event.event == "not_understood":
            self.unsure = event
        elif event.event == "word":
            self._spelling = False
        elif event.event == "leave":
            self._signs.clear()
            self._spelling, self.unsure = False, None

    def undo(self, time: float) -> Event | None:
        """Take back the open question if there is one, else the last sign."""
        if self.unsure or not self._signs:
            self.unsure = None
            return None
        label, self._spelling = self._signs.pop()
        return Event("undo", time, label)

    def pick(self, label: str, time: float) -> Event | None:
        """The sign that the visitor meant, if it is one of the guesses."""
        if self.unsure is None or label not in (guess.label for guess in self.unsure.top):
            return None
        return replace(self.unsure, event="sign", time=time, label=label, confidence=1.0)
