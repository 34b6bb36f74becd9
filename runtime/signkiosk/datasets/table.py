"""`labels.csv`, as people type it and spreadsheets save it."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from signkiosk.arrays import Box
from signkiosk.datasets.samples import PART_NAMES, DataSet, Sample
from signkiosk.errors import DataError, InputError
from signkiosk.labels import label_key, tidy

MAX_BYTES = 100 * 2**20

_EDGES = ("left", "top", "right", "bottom")
_COLUMNS = ("path", "label", "signer", "split", *_EDGES)
_SYNONYMS = {"file": "path", "filename": "path", "file name": "path", "class": "label", "gloss": "label"}
_HEADER_WITHIN = 20  # rows
_PIXELS = re.compile(r"(-?\d{1,6})(?:[.,](?:\d{1,2}|\d{4,}))?")  # 1,240 is ambiguous


def read_table(table: Path) -> DataSet:
    data = DataSet()
    for line, row in _rows(table):
        try:
            sample = _sample(table.parent, row)
        except ValueError as error:
            raise DataError(table, f"line {line}: {error}") from error
        if path := _existing(sample.path):
            data.samples.append(replace(sample, path=path))
        else:
            data.faults.append(InputError(sample.path, f"is listed on line {line} of {table.name} but missing"))
    return data


def _rows(table: Path) -> Iterator[tuple[int, dict[str, str]]]:
    if table.stat().st_size > MAX_BYTES:
        raise DataError(table, f"is over the limit of {MAX_BYTES // 2**20} MB")
    try:
        text = table.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise DataError(table, 'is not UTF-8 text; save it as "CSV UTF-8"') from error
    try:
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for cells in islice(reader, _HEADER_WITHIN):
                header = [_SYNONYMS.get(key := label_key(cell), key) for cell in cells]
                if {"path", "label"} <= set(header):
                    if twice := [name for name in _COLUMNS if header.count(name) > 1]:
                        raise DataError(table, f"line {reader.line_num}: two columns give the {twice[0]}")
                    for row in reader:
                        if any(map(str.strip, row[len(header) :])):
                            raise DataError(table, f"line {reader.line_num}: more cells than the header has")
                        if any(map(str.strip, row)) and row != cells:
                            yield reader.line_num, dict(zip(header, map(str.strip, row), strict=False))
                    return
    except csv.Error as error:
        raise DataError(table, f"line {reader.line_num}: {error}") from error
    raise DataError(table, "has no header row with the columns path and label")


def _sample(folder: Path, row: dict[str, str]) -> Sample:
    for column in ("path", "label"):
        if not row.get(column):
            raise ValueError(f"the {column} is empty")
    if "\n" in row["path"] + row["label"] + row.get("signer", ""):
        raise ValueError("a cell runs over several lines; a quotation mark is probably not closed")
    split = row.get("split", "").lower()
    if split and split not in PART_NAMES:
        raise ValueError(f"the split {split!r} is not train, val or test")
    path = folder / row["path"].replace("\\", "/")
    return Sample(path, row["label"], tidy(row.get("signer", "")) or None, _box(row), part=PART_NAMES.get(split))


def _box(row: dict[str, str]) -> Box | None:
    if not any(row.get(edge) for edge in _EDGES):
        return None
    edges = []
    for edge in _EDGES:
        if not (number := _PIXELS.fullmatch(row.get(edge, ""))):
            raise ValueError(f"{edge} is {row.get(edge, '')!r}; write a whole number of pixels, such as 1240")
        edges.append(max(int(number[1]), 0))
    left, top, right, bottom = edges
    if right <= left or bottom <= top:
        raise ValueError("the hand box is empty: right must exceed left, and bottom must exceed top")
    return left, top, right, bottom


def _existing(path: Path) -> Path | None:
    """macOS decomposes accented letters in names, so a table and its files may spell them differently."""
    spellings = (str(path), unicodedata.normalize("NFC", str(path)), unicodedata.normalize("NFD", str(path)))
    return next(map(Path, filter(os.path.isfile, spellings)), None)
