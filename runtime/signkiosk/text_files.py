"""Text, TOML and tables, as people type them and spreadsheets save them."""

import csv
import io
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from signkiosk.errors import DataError

MAX_BYTES = 100 * 2**20

_MAX_TOML_BYTES = 2**20
_HEADER_WITHIN = 20  # rows


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    """UTF-8, with or without a BOM. Raises `DataError`."""
    choice = '"CSV UTF-8"' if path.suffix.lower() == ".csv" else "UTF-8"
    not_utf8 = DataError(path, f"is not UTF-8 text; save it as {choice}")
    try:
        if path.stat().st_size > max_bytes:
            raise DataError(path, f"is over the limit of {max_bytes // 2**20} MB")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise DataError(path, str(error.strerror).lower()) from error
    except UnicodeDecodeError as error:
        raise not_utf8 from error
    if "\0" in text:  # UTF-16 without a BOM decodes as UTF-8
        raise not_utf8
    return text


def read_toml(path: Path, example: str) -> dict[str, Any]:
    """`example` is a right line, which an error shows."""
    try:
        return tomllib.loads(read_text(path, _MAX_TOML_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise DataError(path, f"is not TOML: {error}; write lines such as {example}, with text in quotes") from error


def read_rows(
    table: Path, column: Callable[[str], str | None], required: tuple[str, ...]
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and its cells by column. `column` names a header's cell, or gives None to ignore it."""
    text = read_text(table)
    try:
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for cells in islice(reader, _HEADER_WITHIN):
                header = [column(cell) for cell in cells]
                if not set(required) <= set(header):
                    continue
                if twice := [name for name, count in Counter(header).items() if name and count > 1]:
                    raise DataError(table, f"line {reader.line_num}: two columns give the {twice[0]}")
                for row in reader:
                    if any(map(str.strip, row[len(header) :])):
                        raise DataError(table, f"line {reader.line_num}: more cells than the header has")
                    if any(map(str.strip, row)) and row != cells:
                        padded = zip(header, row + [""] * len(header), strict=False)
                        yield reader.line_num, {name: cell.strip() for name, cell in padded if name}
                return
    except csv.Error as error:
        raise DataError(table, f"line {reader.line_num}: {error}") from error
    raise DataError(table, f"has no header row with {' and '.join(required)}")
