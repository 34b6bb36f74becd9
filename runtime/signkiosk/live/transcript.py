"""What the visitor has said so far."""

from collections import deque
from dataclasses import replace

from signkiosk.head import Guess, Prediction
from signkiosk.readers.base import Candidate

MAX_WORDS = 200
"""Older ones drop off the start."""


class Transcript:
    """Finished words, and the letters of the one that is open. A whole sign is a word of one piece."""

    def __init__(self) -> None:
        self._words: deque[list[Candidate]] = deque(maxlen=MAX_WORDS)
        self.letters: list[Candidate] = []

    @property
    def text(self) -> str:
        """The words, with a space between each two."""
        return " ".join(_joined(word) for word in (*self._words, self.letters) if word)

    def add_word(self, sign: Candidate) -> None:
        """Add a whole sign."""
        self._words.append([sign])

    def close_word(self, final: Guess) -> None:
        """Finish the open word with its final text. Where that differs, its characters become the letters."""
        letters, self.letters = self.letters, []
        if final.label != _joined(letters):
            whole = Candidate(Prediction(None, 0.0), letters[0].start, letters[-1].end)
            letters = [replace(whole, prediction=Prediction(char, final.confidence)) for char in final.label]
        if letters:
            self._words.append(letters)

    def undo(self) -> str | None:
        """Take back the last letter or sign, and return it. A finished word is opened again."""
        if not self.letters and self._words:
            self.letters = self._words.pop()
        return self.letters.pop().label if self.letters else None


def _joined(letters: list[Candidate]) -> str:
    return "".join(letter.label for letter in letters)
