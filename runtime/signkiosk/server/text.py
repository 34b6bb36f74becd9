"""The words on the visitor's page, and an operator's translation of them."""

import difflib
import tomllib
from pathlib import Path

from signkiosk.datasets.text import read_text
from signkiosk.errors import DataError

ENGLISH = Path(__file__).with_name("page") / "text.toml"

_MAX_BYTES = 2**20


def read_page_text(translation: Path | None) -> dict[str, str]:
    """The English text, with whatever the translation gives in its place. Raises `DataError`."""
    english = tomllib.loads(read_text(ENGLISH))
    if translation is None:
        return english
    try:
        given = tomllib.loads(read_text(translation, _MAX_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise DataError(translation, f'each line must be like done = "Done": {error}') from error
    for key, text in given.items():
        if key not in english:
            near = "".join(f"; did you mean {name}?" for name in difflib.get_close_matches(key, english, 1))
            raise DataError(translation, f"the page has no text named {key!r}{near}")
        if not (isinstance(text, str) and text.strip()):
            raise DataError(translation, f"{key} must be text in quotes, and not blank")
    if given.get("direction", "ltr") not in ("ltr", "rtl"):
        raise DataError(translation, 'direction must be "ltr" or "rtl"')
    return english | given
