"""Join letters into a word at a pause."""

from signkiosk.live.events import Event

_PAUSE = 1.2  # seconds
_LONGEST = 64


class Spelling:
    def __init__(self) -> None:
        self._letters: list[Event] = []
        self._active = 0.0

    def see(self, events: list[Event], now: float, *, holding: bool) -> list[Event]:
        letters = [event for event in events if event.event == "sign" and len(event.label or "") == 1]
        self._letters += letters
        if letters or holding:
            self._active = now
        return self.end(now) if now - self._active > _PAUSE or len(self._letters) >= _LONGEST else []

    def undo(self) -> None:
        self._letters = self._letters[:-1]

    def end(self, now: float) -> list[Event]:
        letters, self._letters = self._letters, []
        if not letters:
            return []
        word = "".join(letter.label or "" for letter in letters)
        confidence = min(letter.confidence or 0 for letter in letters)
        return [Event("word", now, word, confidence, letters[0].start, letters[-1].end)]
