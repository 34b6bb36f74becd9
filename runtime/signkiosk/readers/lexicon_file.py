"""The lexicon of `load`, `predict` and `--lexicon`: a list, or a file with an entry on each line."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from signkiosk.datasets.text import read_text
from signkiosk.errors import DataError, UsageError
from signkiosk.readers.step import checked_list

_MAX_BYTES = 8 * 2**20
_COLUMNS = re.compile(r"[\t;]\s*[^\s;]")  # a comma may be part of a name


def read_lexicon(lexicon: str | os.PathLike[str] | Iterable[str] | None) -> tuple[str, ...]:
    """The entries, of which None has none. Raises `DataError` for a file, and `UsageError` for a list."""
    if not isinstance(lexicon, str | os.PathLike):
        return () if lexicon is None else checked_list("lexicon", lexicon)
    path = Path(lexicon)
    try:
        lines = read_text(path, _MAX_BYTES).splitlines()
        if any("\0" in line for line in lines):
            raise DataError(path, "is not UTF-8 text; save it as UTF-8")
        if columns := [number for number, line in enumerate(lines, 1) if _COLUMNS.search(line.strip())]:
            raise DataError(path, f"line {columns[0]} has several columns; put only the entry on each line")
        return checked_list("the lexicon", filter(None, map(_unquoted, lines)))
    except OSError as error:
        raise DataError(path, str(error.strerror).lower()) from error
    except UsageError as error:
        raise DataError(path, str(error)) from error


def _unquoted(line: str) -> str:
    """A spreadsheet quotes a cell such as `Smith, Jo`."""
    line = line.strip()
    quoted = len(line) > 1 and line[0] == line[-1] == '"'
    return line[1:-1].replace('""', '"') if quoted else line
