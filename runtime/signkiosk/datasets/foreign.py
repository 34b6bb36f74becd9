"""Layouts that are not read, so that a refusal can name them."""

import re
from collections.abc import Iterable
from pathlib import Path

from signkiosk.errors import DataError

_OPENING_BYTES = 2**16
_FILES_OF_A_KIND = 8
_MARKS = (
    ("Create ML", ".json", rb'"coordinates"\s*:'),
    ("LabelMe", ".json", rb'"shapes"\s*:'),
    ("COCO", ".json", rb'"(categories|annotations|file_name|image_id)"\s*:'),
    ("Pascal VOC", ".xml", rb"<annotation[\s>]"),
    ("CVAT", ".xml", rb"<annotations[\s>]"),
    ("TFRecord", ".tfrecord", rb""),
    ("Parquet", ".parquet", rb"PAR1"),
    ("Sign Language MNIST, with pixels in a table", ".csv", rb"label,pixel1,"),
    ("YOLO for Keras", ".txt", rb"\.(jpe?g|png) \d+,\d+,\d+,\d+,\d+"),
    ("YOLO, but without data.yaml or classes.txt", ".txt", rb"\A\d+( +[01]?\.\d+){4}"),
)
"""A layout's name, the suffix of a file that shows it, and what that file's opening holds."""


def refuse_foreign_layout(files: Iterable[Path]) -> None:
    """Raises `DataError` if one of the files belongs to such a layout."""
    files = list(files)
    for layout, suffix, mark in _MARKS:
        for path in [path for path in files if path.suffix.lower() == suffix and path.is_file()][:_FILES_OF_A_KIND]:
            with path.open("rb") as file:
                if re.search(mark, file.read(_OPENING_BYTES)):
                    remedy = "get the set as class folders, as YOLO with its data.yaml, or as Roboflow's CSV"
                    raise DataError(path, f"the layout is {layout}, which is not read; {remedy}")
