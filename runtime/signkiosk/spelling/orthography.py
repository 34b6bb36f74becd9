"""Which signs spell a piece of text."""

import unicodedata
from collections.abc import Sequence

from signkiosk.labels import DELETE, SPACE, label_key

type Word = tuple[int, ...]
"""Indices of labels."""

# Letters that Unicode does not take apart into a plain letter and an accent.
_PLAIN = {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ħ": "h", "\u0131": "i"}


class Orthography:
    """Of one alphabet. A label may have several characters, such as ch, or an accent, such as ñ."""

    def __init__(self, labels: Sequence[str]) -> None:
        self.index = {key: index for index, key in enumerate(map(label_key, labels)) if key not in (SPACE, DELETE)}
        self._longest = max(map(len, self.index), default=1)

    def spell(self, text: str) -> Word:
        """Without case, spaces, punctuation, and accents that have no sign. Empty if a letter has none."""
        word: list[int] = []
        text = label_key(text)
        while text:
            for length in range(self._longest, 0, -1):
                if (label := self.index.get(text[:length])) is not None:
                    word.append(label)
                    text = text[length:]
                    break
            else:
                if (plain := _plain(text[0])) == text[0]:
                    return ()
                text = plain + text[1:]
        return tuple(word)


def edit_distance(one: Sequence[object], other: Sequence[object]) -> int:
    """Levenshtein's: the fewest letters to add, drop or change."""
    row = list(range(len(other) + 1))
    for letter in one:
        diagonal, row[0] = row[0], row[0] + 1
        for place, theirs in enumerate(other, 1):
            diagonal, row[place] = row[place], min(row[place] + 1, row[place - 1] + 1, diagonal + (letter != theirs))
    return row[-1]


def _plain(character: str) -> str:
    """Modifier letters, such as the Hawaiian okina, are written for apostrophes."""
    parts = _PLAIN.get(character) or unicodedata.normalize("NFKD", character).casefold()
    return "".join(part for part in parts if part.isalnum() and unicodedata.category(part) != "Lm")
