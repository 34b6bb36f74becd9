"""Label tables: `labels.csv`, and Roboflow's `_classes.csv` and `_annotations.csv`."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from signkiosk.arrays import Box
from signkiosk.datasets.samples import PART_NAMES, DataSet, Sample
from signkiosk.errors import DataError, InputError
from signkiosk.labels import label_key, tidy
from signkiosk.media.clips import WHOLE
from signkiosk.text_files import read_rows

ROBOFLOW_CLASSES, ROBOFLOW_BOXES = "_classes.csv", "_annotations.csv"

_EDGES = ("left", "top", "right", "bottom")
_SIGNERS = ("signer", "signer id", "participant id")  # the first that a row has counts
_COLUMNS = {
    **{name: name for name in ("path", "label", "split", "start", "end", *_SIGNERS, *_EDGES)},
    **dict.fromkeys(("file", "filename", "file name"), "path"),
    **dict.fromkeys(("class", "gloss"), "label"),
}
_BOX_COLUMNS = _COLUMNS | dict(zip(("xmin", "ymin", "xmax", "ymax"), _EDGES, strict=True))
_FILENAME, _UNLABELLED = "filename", "Unlabeled"
_PIXELS = re.compile(r"(-?\d{1,6})(?:[.,](?:\d{1,2}|\d{4,}))?")  # 1,240 is ambiguous
_SECONDS = re.compile(r"(?![1-9]\d{0,2},\d{3}$)(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d\d?)?")  # not 1,240 either
_AS_FLOAT = re.compile(r"^(\d+)[.,]0$")  # as pandas writes whole numbers in a column with gaps
_FLAG = re.compile(r"([01])(?:[.,]0*)?")


def read_table(table: Path) -> DataSet:
    """The table's name tells its kind. Any but Roboflow's two is read as `labels.csv` is."""
    if table.name.lower() == ROBOFLOW_CLASSES:
        return _collect(table, read_rows(table, _class_column, (_FILENAME,)), _flagged_samples).one_sign_each()
    has_boxes = table.name.lower() == ROBOFLOW_BOXES
    columns = _BOX_COLUMNS if has_boxes else _COLUMNS
    rows = read_rows(table, lambda cell: columns.get(label_key(cell.replace("_", " "))), ("path", "label"))
    data = _collect(table, rows, lambda row: [_sample(row)])
    return data.one_sign_each() if has_boxes else data


def _collect(
    table: Path, rows: Iterable[tuple[int, dict[str, str]]], parse: Callable[[dict[str, str]], list[Sample]]
) -> DataSet:
    data = DataSet()
    for line, row in rows:
        try:
            samples = parse(row)
        except ValueError as error:
            raise DataError(table, f"line {line}: {error}") from error
        listed = table.parent / str(samples[0].path).replace("\\", "/")
        if not (path := _existing(listed)):
            data.faults.append(InputError(listed, f"is listed on line {line} of {table.name} but missing"))
        elif samples[0].label is None:
            data.faults.append(InputError(path, f"has no class on line {line} of {table.name}"))
        else:
            data.samples += [replace(sample, path=path) for sample in samples]
    return data


def _sample(row: dict[str, str]) -> Sample:
    for column in ("path", "label"):
        if not row[column]:
            raise ValueError(f"the {column} is empty")
    signer = _AS_FLOAT.sub(r"\1", next(filter(None, map(row.get, _SIGNERS)), ""))
    if "\n" in row["path"] + row["label"] + signer:
        raise ValueError("a cell runs over several lines; a quotation mark is probably not closed")
    split = row.get("split", "").lower()
    if split and split not in PART_NAMES:
        raise ValueError(f"the split {split!r} is not train, val or test")
    return Sample(Path(row["path"]), row["label"], tidy(signer) or None, _box(row), _span(row), PART_NAMES.get(split))


def _span(row: dict[str, str]) -> tuple[float, float]:
    ends = []
    for column, default in zip(("start", "end"), WHOLE, strict=True):
        if (text := row.get(column)) and not _SECONDS.fullmatch(text):
            raise ValueError(f"{column} is {text!r}; write seconds from the clip's start, such as 12.5")
        ends.append(float(text.replace(",", ".")) if text else default)
    start, end = ends
    if end <= start:
        raise ValueError("the end must be after the start")
    return start, end


def _class_column(cell: str) -> str | None:
    return _FILENAME if label_key(cell) == _FILENAME else tidy(cell) or None


def _flagged_samples(row: dict[str, str]) -> list[Sample]:
    """A sample for each class whose column holds 1, or one without a label."""
    path = Path(row.pop(_FILENAME))
    samples = []
    for label, cell in row.items():
        if not (flag := _FLAG.fullmatch(cell)):
            raise ValueError(f"the column {label!r} holds {cell!r}, where a class's column holds 0 or 1")
        if flag[1] == "1" and label != _UNLABELLED:
            samples.append(Sample(path, label))
    return samples or [Sample(path, None)]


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
