"""Data sets whose folders and file names carry the labels."""

import re
from pathlib import Path

from signkiosk.datasets.samples import PART_NAMES, DataSet, Sample
from signkiosk.errors import InputError
from signkiosk.media.files import media_files

_MASSEY_NAME = re.compile(r"(?P<signer>hand\d+)_(?P<label>[a-z0-9])_[a-z]+_seg_", re.IGNORECASE)
_RECORDING_NAME = re.compile(r"(?P<signer>.+)@\d{8}-\d{6}")
_MASSEY_TERMS = "Barczak, Reyes, Abastillas, Piccio and Susnjak, Massey University, 2011; no licence stated"


def read_folders(root: Path) -> DataSet:
    """`[PART/]LABEL/**/FILE`, under any number of wrapping folders, or Massey's names in any folders."""
    data = DataSet()
    files = list(media_files(root))
    routes = [path.relative_to(root).parts[:-1] for path in files]
    # One stray picture beside the wrapping folder must not turn that folder into a class.
    while len(tops := {route[0] for route in routes if route}) == 1 and _mostly_deeper(routes):
        if min(tops).lower() in PART_NAMES:
            break
        routes = [route[1:] for route in routes]
    has_parts = all(top.lower() in PART_NAMES for top in tops) and _mostly_deeper(routes)
    # Massey's own download has a folder for each part of the archive, with every class in it.
    sorted_by_class = all(len(labels) == 1 for labels in _massey_labels_by_folder(files).values())
    for path, route in zip(files, routes, strict=True):
        part = PART_NAMES[route[0].lower()] if has_parts and route else None
        folders = route[has_parts:]
        massey = _MASSEY_NAME.match(path.name)
        named = massey or _RECORDING_NAME.match(path.name)
        signer = named["signer"] if named else None
        if massey:
            data.terms[root.resolve().name], data.sign_language = _MASSEY_TERMS, "ASL"
        if massey and not (sorted_by_class and folders):
            data.samples.append(Sample(path, massey["label"], signer, part=part))
        elif folders:
            data.samples.append(Sample(path, folders[0], signer, part=part))
        else:
            data.faults.append(InputError(path, "has no label: it is not in a class's folder"))
    return data


def _mostly_deeper(routes: list[tuple[str, ...]]) -> bool:
    return 2 * sum(len(route) > 1 for route in routes) > len(routes)


def _massey_labels_by_folder(files: list[Path]) -> dict[Path, set[str]]:
    found: dict[Path, set[str]] = {}
    for path in files:
        if name := _MASSEY_NAME.match(path.name):
            found.setdefault(path.parent, set()).add(name["label"])
    return found
