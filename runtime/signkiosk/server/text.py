"""The words on the visitor's page, and an operator's translation of them."""

import difflib
from pathlib import Path

from signkiosk.errors import DataError
from signkiosk.text_files import read_toml

ENGLISH = Path(__file__).with_name("page") / "text.toml"

_EXAMPLE = 'done = "Done"'


def read_page_text(translation: Path | None) -> dict[str, str]:
    """The English text, with whatever the translation gives in its place. Raises `DataError`."""
    english = read_toml(ENGLISH, _EXAMPLE)
    if translation is None:
        return english
    given = read_toml(translation, _EXAMPLE)
    for key, text in given.items():
        if key not in english:
            near = "".join(f"; did you mean {name}?" for name in difflib.get_close_matches(key, english, 1))
            raise DataError(translation, f"the page has no text named {key!r}{near}")
        if not (isinstance(text, str) and text.strip()):
            raise DataError(translation, f"{key} must be text in quotes, and not blank")
    if given.get("direction", "ltr") not in ("ltr", "rtl"):
        raise DataError(translation, 'direction must be "ltr" or "rtl"')
    return english | given
