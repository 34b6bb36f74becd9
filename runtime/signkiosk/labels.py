"""When two spellings are one label, and when two labels are one sign."""

import difflib
import unicodedata
from collections.abc import Iterable

NO_SIGN = "no sign"
SPACE, DELETE = "space", "del"
"""Labels with which an alphabet edits the text."""

_ASL_NAMES = ("asl", "ase", "american sign language")
_ASL_TWINS = (("0", "o"), ("1", "d"), ("2", "v"), ("6", "w"), ("9", "f"))


def tidy(text: str) -> str:
    """Composed, as macOS stores names decomposed, and with single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def label_key(label: str) -> str:
    """Equal for spellings of one sign: signs have no upper and lower case."""
    return tidy(label).casefold()


def search_labels(labels: Iterable[str], text: str) -> list[str]:
    """Those that hold `text` or are spelt nearly like it, the most alike first."""
    known, wanted = {label_key(label): label for label in labels}, label_key(text)
    found = {key for key in known if wanted in key} | set(difflib.get_close_matches(wanted, known, 8, cutoff=0.7))
    return [
        known[key] for key in sorted(found, key=lambda key: (-difflib.SequenceMatcher(None, key, wanted).ratio(), key))
    ]


def means_no_sign(label: str) -> bool:
    """Whether a label is "no sign", as a folder or a table may spell it."""
    return label_key(label).replace("-", " ").replace("_", " ") == NO_SIGN


def is_alphabet(labels: Iterable[str]) -> bool:
    """Whether still signs with these labels join into words. Poses such as "stop" and "hello" do not."""
    keys = set(map(label_key, labels))
    return bool(keys & {SPACE, DELETE}) or 2 * sum(len(key) == 1 for key in keys) >= len(keys)


def is_legible(label: str) -> bool:
    """Control characters would steer a terminal. Joiners, which Persian and emoji need, are allowed."""
    return bool(label.strip()) and not any(unicodedata.category(char) in ("Cc", "Cs") for char in label)


def known_twins(sign_language: str, labels: Iterable[str]) -> list[tuple[str, str]]:
    """The pairs among `labels` that a sign language tells apart by context alone."""
    spellings = {label_key(label): label for label in labels}
    pairs = _ASL_TWINS if label_key(sign_language) in _ASL_NAMES else ()
    return [(spellings[one], spellings[other]) for one, other in pairs if one in spellings and other in spellings]
