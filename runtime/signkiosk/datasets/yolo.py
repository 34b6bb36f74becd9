"""YOLO's layout: a list of class names, and for each picture a text file of boxes."""

from functools import cache
from pathlib import Path

import yaml

from signkiosk.arrays import Box
from signkiosk.datasets.folder_names import part_of
from signkiosk.datasets.samples import DataSet, Sample
from signkiosk.errors import DataError, InputError
from signkiosk.media.pictures import upright_size
from signkiosk.text_files import read_text

YAML_SUFFIXES = (".yaml", ".yml")

_NAME_LISTS = ("classes.txt", "obj.names", "_darknet.labels")
_MAX_BYTES = 2**20
_LEVELS_ABOVE = 2  # `test/images` may be named alone
_OVERHANG = 0.5  # of the picture's side: further out, the numbers are pixels
_BOX_NUMBERS = 4


def find_label_files(pictures: list[Path]) -> dict[Path, Path]:
    """For each picture that has one: in `labels` where the picture is in `images`, or else beside it."""
    found = {}
    for picture in pictures:
        parts = picture.absolute().with_suffix(".txt").parts
        places = [
            Path(*parts[:at], name, *parts[at + 1 :])
            for at in reversed(range(len(parts)))
            if parts[at].lower() == "images"
            for name in ("labels", "Labels")
        ]
        if label_file := next(filter(Path.is_file, [*places, Path(*parts)]), None):
            found[picture] = label_file
    return found


def read_yolo(root: Path, pictures: list[Path], config: Path | None = None) -> DataSet | None:
    """None unless most of the pictures have a label file and a list of names. `config` is the list to use."""
    label_files = find_label_files(pictures)
    if 2 * len(label_files) <= len(pictures):
        return None
    above = [root.absolute(), *root.absolute().parents][: _LEVELS_ABOVE + 1]

    @cache
    def names_for(folder: Path) -> dict[int, str] | None:
        return _names_in([config] if config else _name_files(folder)) or (
            None if config or folder == above[-1] or folder == folder.parent else names_for(folder.parent)
        )

    if not all(names_for(file.parent) for file in label_files.values()):
        return None
    data = DataSet()
    for picture in pictures:
        try:
            if not (file := label_files.get(picture)):
                raise InputError(picture, "has no YOLO label file")
            part = part_of(picture.relative_to(root).parts[:-1])
            objects = _objects(file, names_for(file.parent) or {}, upright_size(picture))
            data.samples += [Sample(picture, label, box=box, part=part) for label, box in objects or [(None, None)]]
        except InputError as error:
            data.faults.append(error)
    if empty := sum(sample.label is None for sample in data.samples):
        data.notes.append(f'{root}: {empty:,} pictures with an empty label file are examples of "no sign"')
    return data.one_sign_each()


def _name_files(folder: Path) -> list[Path]:
    configs = sorted(path for suffix in YAML_SUFFIXES for path in folder.glob(f"[!.]*{suffix}"))
    return [*configs, *filter(Path.is_file, (folder / name for name in _NAME_LISTS))]


def _names_in(files: list[Path]) -> dict[int, str] | None:
    """Class names by number, from those of the files that have any. They must agree."""
    lists = {file: names for file in files if (names := _read_names(file))}
    first = next(iter(lists), None)
    for file, names in lists.items():
        if first and names != lists[first]:
            raise DataError(file.parent, f"{first.name} and {file.name} list different classes; keep one of them")
    return lists[first] if first else None


def _read_names(file: Path) -> dict[int, str] | None:
    text = read_text(file, _MAX_BYTES)
    if file.suffix.lower() not in YAML_SUFFIXES:
        return dict(enumerate(text.strip().splitlines()))
    if "names" not in text:
        return None
    try:
        # This loader leaves every value as text. Others would make booleans of the signs yes and no.
        config = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise DataError(file, f"is not valid YAML: {error}") from error
    if not isinstance(config, dict) or "names" not in config:
        return None
    if "kpt_shape" in config:
        raise DataError(file, "describes YOLO's pose layout, which is not read; export the set with boxes alone")
    names = config["names"]
    numbered = {str(number): name for number, name in enumerate(names)} if isinstance(names, list) else names
    if not isinstance(numbered, dict) or not all(n.isdecimal() and isinstance(v, str) for n, v in numbered.items()):
        raise DataError(file, "names must list the classes, as in: names: [a, b]")
    return {int(number): name for number, name in numbered.items()}


def _objects(file: Path, names: dict[int, str], size: tuple[int, int]) -> list[tuple[str | None, Box | None]]:
    objects: list[tuple[str | None, Box | None]] = []
    for number, line in enumerate(read_text(file, _MAX_BYTES).splitlines(), 1):
        if not line.strip():
            continue
        try:
            index, *numbers = (float(word.replace(",", ".")) for word in line.split())
            box = _box(numbers, size)
        except ValueError as error:
            form = "a class's number, then a box's centre, width and height from 0 to 1"
            raise DataError(file, f"line {number}: a YOLO label is {form}, not {line[:60]!r}") from error
        if index not in names:
            raise DataError(file, f"line {number}: the class {index:g} is not among the {len(names)} names")
        objects.append((names[int(index)], box))
    return objects


def _box(numbers: list[float], size: tuple[int, int]) -> Box:
    """From a centre and a size, perhaps with a score after them, or from the corners of an outline."""
    if len(numbers) < _BOX_NUMBERS or not all(-_OVERHANG <= number <= 1 + _OVERHANG for number in numbers):
        raise ValueError
    if len(numbers) <= _BOX_NUMBERS + 1:
        x, y, width, height = numbers[:_BOX_NUMBERS]
        xs, ys = [x - width / 2, x + width / 2], [y - height / 2, y + height / 2]
    else:
        xs, ys = numbers[::2], numbers[1::2]
    (left, right), (top, bottom) = _in_pixels(xs, size[0]), _in_pixels(ys, size[1])
    return left, top, right, bottom


def _in_pixels(shares: list[float], side: int) -> tuple[int, int]:
    start = min(max(round(min(shares) * side), 0), side - 1)
    return start, min(max(round(max(shares) * side), start + 1), side)
