"""Data sets whose folders and file names carry the labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from signkiosk.datasets.folder_names import are_signers, is_numbered, is_signer, is_storage, part_named, sign_likeness
from signkiosk.datasets.samples import RECORDING_NAME, DataSet, Part, Sample
from signkiosk.errors import DataError, InputError
from signkiosk.labels import label_key

_MASSEY_NAME = re.compile(r"(?P<signer>hand\d+)_(?P<label>[a-z0-9])_[a-z]+_seg_", re.IGNORECASE)
_MASSEY_TERMS = "Barczak, Reyes, Abastillas, Piccio and Susnjak, Massey University, 2011; no licence stated"
_LABEL_IN_NAME = re.compile(r"(?P<label>.+?)[\W_]*\d*[\W_]*(test|val|valid|train)?[\W_]*\d*[\W_]*", re.IGNORECASE)
_SIGNERS_FOLDER, _CLASSES_FOLDER = "signers", "classes"


@dataclass
class _File:
    path: Path
    folders: list[str]
    """Those above it that are not yet explained, outermost first. In the end the first is its class."""
    signer: str | None
    part: Part | None = None


def read_folders(root: Path, paths: list[Path]) -> DataSet:
    """`[SPLIT/][SIGNER/]LABEL/**/FILE`, under any number of wrapping folders, or Massey's names in any folders."""
    data = DataSet()
    files = [_File(path, list(path.relative_to(root).parts[:-1]), _signer_in_name(path)) for path in paths]
    wrapper = _unwrap(files) or root.resolve().name
    if _take_splits(files, depth=0) or _take_splits(files, depth=1):
        wrapper = _unwrap(files) or wrapper
    if _label_massey_files(files):
        data.terms[root.resolve().name], data.sign_language = _MASSEY_TERMS, "ASL"
    # The recorder files its recordings under their class, whatever that is called.
    if wrapper.lower() != _CLASSES_FOLDER and not any(RECORDING_NAME.match(path.name) for path in paths):
        data.notes += _take_signers(root, files, declared=wrapper.lower() == _SIGNERS_FOLDER)
        data.notes += _check_classes(root, files)
    classes = {label_key(name): name for name in _names(files, 0)}
    for file in files:
        if label := file.folders[0] if file.folders else _label_in_name(file, classes):
            data.samples.append(Sample(file.path, label, file.signer, part=file.part))
        else:
            data.faults.append(InputError(file.path, "has no label: it is not in a class's folder"))
    return data


def _unwrap(files: list[_File]) -> str | None:
    """Drop the folders that hold everything, and name the last. A stray picture beside one does not count."""
    wrapper = None
    while len(names := _names(files, 0)) == 1 and _mostly_below(files, 0):
        (wrapper,) = names
        for file in files:
            file.part = (file.part or part_named(wrapper)) if file.folders else file.part
            del file.folders[:1]
    return wrapper


def _take_splits(files: list[_File], depth: int) -> bool:
    """If most files are in split folders at that depth, give them their part. The rest are then in no class."""
    splits = {name: group for name, group in _groups(files, depth).items() if part_named(name)}
    has_classes = depth > 0 or any(_mostly_below(group, 0) for group in splits.values())
    if 2 * sum(map(len, splits.values())) <= len(files) or not has_classes:
        return False
    for file in files:
        if len(file.folders) > depth and file.folders[depth] in splits:
            file.part = part_named(file.folders.pop(depth))
        elif depth == 0:
            file.folders, file.part = [], None
    for name, group in splits.items():
        # Unpacking gives `asl_test/asl_test/`, and many sets have `train/images/`.
        while len(inner := _names(group, depth)) == 1 and (inner == {name} or is_storage(min(inner))):
            for file in group:
                del file.folders[depth : depth + 1]
    return True


def _label_massey_files(files: list[_File]) -> bool:
    """Massey's own download has a folder for each part of the archive, with every class in it."""
    named = [(file, name["label"]) for file in files if (name := _MASSEY_NAME.match(file.path.name))]
    labels: dict[Path, set[str]] = defaultdict(set)
    folders = _names((file for file, _ in named), 0)
    for file, label in named:
        labels[file.path.parent].add(label)
    sorted_by_class = all(len(found) == 1 for found in labels.values()) and not any(map(is_storage, folders))
    for file, label in named:
        file.folders = file.folders[:1] if sorted_by_class and file.folders else [label]
    return bool(named)


def _take_signers(root: Path, files: list[_File], *, declared: bool) -> list[str]:
    """Where there are two levels of folders, find which holds the classes, and say what was found."""
    if not _mostly_below(files, 0):
        return []
    outer, inner = _names(files, 0), _names(files, 1)
    if declared or _inner_are_classes(root, files):
        for file in files:
            if file.folders:
                file.signer = file.folders.pop(0)
        return [f"{root}: read as SIGNER/LABEL/, with the signers {_listed(outer)}"]
    if are_signers(inner):
        for file in files:
            file.signer = file.folders[1] if len(file.folders) > 1 else file.signer
        return [f"{root}: read as LABEL/SIGNER/, with the signers {_listed(inner)}"]
    return [f"{root}: the classes are {_listed(outer)}, and not the folders in them ({_listed(inner)})"]


def _inner_are_classes(root: Path, files: list[_File]) -> bool:
    """True for `SIGNER/LABEL/`, False for `LABEL/**/`. Refuses what is neither, or could be either."""
    outer, inner = _names(files, 0), _names(files, 1)
    if all(is_signer(name) or is_numbered(name) or is_storage(name) for name in inner):
        return False
    if are_signers(outer):
        return True
    recurring = Counter(label_key(name) for group in _groups(files, 0).values() for name in _names(group, 1))
    is_grid = len(recurring) > 1 and 2 * sum(count > 1 for count in recurring.values()) >= len(recurring)
    are_signs = sign_likeness(inner) > sign_likeness(outer)
    if are_signs and is_grid and not any(map(is_storage, outer)):
        return True
    if are_signs or all(map(is_storage, outer)):
        raise DataError(root, f"holds several data sets ({_listed(outer)}); name the folder of each one to use")
    if is_grid and sign_likeness(inner) == sign_likeness(outer) and len(inner) >= len(outer):
        raise DataError(
            root,
            f"could be SIGNER/LABEL/ or LABEL/SIGNER/, with {_listed(inner)} inside {_listed(outer)}; to say what the "
            f"outer folders are, move them into one named {_SIGNERS_FOLDER} or {_CLASSES_FOLDER}",
        )
    return False


def _check_classes(root: Path, files: list[_File]) -> list[str]:
    """Refuse folders that are plainly no classes, and name the doubtful: `train` and `test` are also glosses."""
    groups = _groups(files, 0)
    flat = {name for name, group in groups.items() if not _mostly_below(group, 0)}
    for name in groups.keys() - flat:
        if len(_names(groups[name], 1) & flat) > 1:
            raise DataError(root, f"its folder {name} holds the classes again; move that out, or name it alone")
    doubtful = {name for name in groups if is_storage(name) or is_signer(name)}
    if 2 * len(doubtful) > len(groups):
        cause = f"the folders {_listed(doubtful)} do not look like classes"
        remedy = "sort the files into a folder for each class, or name a table with the columns path and label"
        raise DataError(root, f"{cause}; {remedy}. If they are classes, move them into {_CLASSES_FOLDER}/")
    return [f"{root}: these folders are taken for classes too: {_listed(doubtful)}"] if doubtful else []


def _signer_in_name(path: Path) -> str | None:
    name = _MASSEY_NAME.match(path.name) or RECORDING_NAME.match(path.name)
    return name["signer"] if name else None


def _label_in_name(file: _File, classes: dict[str, str]) -> str | None:
    """A split without class folders, as on Kaggle, may hold `A_test.jpg`. A number alone may be a serial one."""
    name = _LABEL_IN_NAME.fullmatch(file.path.stem) if file.part else None
    return classes.get(label_key(name["label"])) if name and not name["label"].isdecimal() else None


def _groups(files: Iterable[_File], depth: int) -> dict[str, list[_File]]:
    groups = defaultdict(list)
    for file in files:
        if len(file.folders) > depth:
            groups[file.folders[depth]].append(file)
    return groups


def _names(files: Iterable[_File], depth: int) -> set[str]:
    return set(_groups(files, depth))


def _mostly_below(files: list[_File], depth: int) -> bool:
    """Whether most of the files lie in further folders under those at that depth."""
    return 2 * sum(len(file.folders) > depth + 1 for file in files) > len(files)


def _listed(names: set[str]) -> str:
    first = sorted(names)[:5]
    return ", ".join(first) + (f" and {len(names) - len(first)} more" if len(names) > len(first) else "")
