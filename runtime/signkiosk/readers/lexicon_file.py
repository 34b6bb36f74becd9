"""The lexicon of `load`, `predict` and `--lexicon`: a list, or a file with an entry on each line."""

import csv
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from signkiosk.errors import DataError, UsageError
from signkiosk.readers.step import checked_list
from signkiosk.text_files import read_text

_MAX_BYTES = 8 * 2**20


def read_lexicon(lexicon: str | os.PathLike[str] | Iterable[str] | None) -> tuple[str, ...]:
    """The entries, of which None has none. Raises `DataError` for a file, and `UsageError` for a list."""
    if not isinstance(lexicon, str | os.PathLike):
        return () if lexicon is None else checked_list("lexicon", lexicon)
    try:
        return checked_list("the lexicon", _entries(Path(lexicon)))
    except UsageError as error:
        raise DataError(lexicon, str(error)) from error


def _entries(path: Path) -> Iterator[str]:
    """A spreadsheet's one column. Outside a CSV file, a comma is part of a name such as `Smith, Jo`."""
    text = read_text(path, _MAX_BYTES)
    separators = "\t;," if path.suffix.lower() == ".csv" else "\t;"
    separator = next((one for one in separators if one in text), "\t")
    for number, line in enumerate(text.splitlines(), 1):
        try:
            (row,) = csv.reader([line.strip()], delimiter=separator, strict=True)
        except csv.Error as error:
            raise DataError(path, f"line {number}: quotation marks must enclose the whole entry") from error
        cells = [cell for cell in row if cell.strip()]
        if len(cells) > 1:
            raise DataError(path, f"line {number} has several columns; keep only the entry, or put it in quotes")
        yield from cells
