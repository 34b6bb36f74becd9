"""When two spellings are one label."""

import unicodedata

NO_SIGN = "no sign"


def tidy(text: str) -> str:
    """Composed, as macOS stores names decomposed, and with single spaces."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def label_key(label: str) -> str:
    """Equal for spellings of one sign: signs have no upper and lower case."""
    return tidy(label).casefold()


def means_no_sign(label: str) -> bool:
    return label_key(label).replace("-", " ").replace("_", " ") == NO_SIGN


def is_legible(label: str) -> bool:
    """Control characters would steer a terminal. Joiners, which Persian and emoji need, are allowed."""
    return bool(label.strip()) and not any(unicodedata.category(char) in ("Cc", "Cs") for char in label)
