"""Find which layout a data set has, and read it."""

import re
import stat
from dataclasses import replace
from pathlib import Path

from signkiosk.datasets.folder_names import part_of
from signkiosk.datasets.folders import read_folders
from signkiosk.datasets.foreign import refuse_foreign_layout
from signkiosk.datasets.samples import RECORDING_NAME, DataSet, Sample
from signkiosk.datasets.table import ROBOFLOW_BOXES, ROBOFLOW_CLASSES, read_table
from signkiosk.datasets.wlasl import read_wlasl
from signkiosk.datasets.yolo import YAML_SUFFIXES, read_yolo
from signkiosk.errors import DataError
from signkiosk.labels import label_key
from signkiosk.media.files import MEDIA_SUFFIXES, PICTURE_SUFFIXES, files_under, is_litter

_LABEL_TABLE = "labels.csv"
_ROBOFLOW_README = "README.dataset.txt"
_ROBOFLOW_TERMS = re.compile(r"^(?:https://\S+|License: .+)$", re.MULTILINE)


def read_layout(source: Path, glosses: int | None) -> DataSet:
    """A folder, or the file that describes a data set."""
    index = _find_index(source)
    if index is None:
        return _nothing_as_no_sign(source, _read_folder(source))
    try:
        if index.suffix.lower() == ".json":
            return read_wlasl(index, glosses)
        data = _read_config(index) if index.suffix.lower() in YAML_SUFFIXES else read_table(index)
    except DataError:
        refuse_foreign_layout([index])
        raise
    return _nothing_as_no_sign(source, data)


def _find_index(source: Path) -> Path | None:
    """The label table or WLASL's JSON, looked for through wrapping folders."""
    if not stat.S_ISDIR(source.stat().st_mode):
        if source.suffix.lower() not in (".csv", ".tsv", ".txt", ".json", *YAML_SUFFIXES):
            archive = "; unpack it first" if source.suffix.lower() in (".zip", ".tar", ".gz", ".rar", ".7z") else ""
            raise DataError(source, f"is not a folder, a CSV table, YOLO's data.yaml or WLASL's JSON{archive}")
        return source
    entries = sorted(entry for entry in source.iterdir() if not is_litter(entry.name))
    indexes = [entry for entry in entries if entry.name.lower() == _LABEL_TABLE] or [
        entry for entry in entries if "wlasl" in entry.name.lower() and entry.suffix.lower() == ".json"
    ]
    if len(indexes) > 1:
        raise DataError(source, f"holds both {indexes[0].name} and {indexes[1].name}; name the one to use")
    if indexes:
        return indexes[0]
    folders = [entry for entry in entries if entry.is_dir()]
    return _find_index(folders[0]) if len(folders) == 1 else None


def _read_config(config: Path) -> DataSet:
    files = list(files_under(config.parent))
    if not (data := read_yolo(config.parent, _pictures(files), config)):
        raise DataError(config, "is not YOLO's data.yaml, with the classes as names and labelled pictures beside it")
    return _with_roboflow_terms(data, files)


def _read_folder(root: Path) -> DataSet:
    files = list(files_under(root))
    data = _read_tables(root, files) or read_yolo(root, _pictures(files)) or _read_class_folders(root, files)
    return _with_roboflow_terms(data, files)


def _read_tables(root: Path, files: list[Path]) -> DataSet | None:
    """Roboflow's tables, or a label table in each split's folder."""
    joined = None
    for table in (path for path in files if path.name.lower() in (ROBOFLOW_CLASSES, ROBOFLOW_BOXES, _LABEL_TABLE)):
        part = part_of(table.relative_to(root).parts[:-1])
        if part or table.name.lower() != _LABEL_TABLE:
            data, joined = read_table(table), joined or DataSet()
            joined.samples += [replace(sample, part=sample.part or part) for sample in data.samples]
            joined.faults += data.faults
    return joined


def _read_class_folders(root: Path, files: list[Path]) -> DataSet:
    """Class folders may hold other tools' annotations too, so those count only where folders give no classes."""
    try:
        data = read_folders(root, [path for path in files if path.suffix.lower() in MEDIA_SUFFIXES])
    except DataError:
        refuse_foreign_layout(files)
        raise
    if len(data.labels) < 2:
        refuse_foreign_layout(files)
    return data


def _pictures(files: list[Path]) -> list[Path]:
    return [path for path in files if path.suffix.lower() in PICTURE_SUFFIXES]


def _with_roboflow_terms(data: DataSet, files: list[Path]) -> DataSet:
    for readme in (path for path in files if path.name == _ROBOFLOW_README):
        if lines := _ROBOFLOW_TERMS.findall(readme.read_text(encoding="utf-8-sig", errors="replace")):
            data.terms[str(readme.parent)] = "; ".join(lines)
    return data


def _nothing_as_no_sign(source: Path, data: DataSet) -> DataSet:
    """Downloaded sets call their empty scenes `nothing`. The recorder has a button for those, so there it is a word."""

    def is_empty_scene(sample: Sample) -> bool:
        return label_key(sample.label or "") == "nothing" and not RECORDING_NAME.match(sample.path.name)

    if any(map(is_empty_scene, data.samples)):
        data.samples = [replace(sample, label=None) if is_empty_scene(sample) else sample for sample in data.samples]
        data.notes.append(f'{source}: the class nothing holds examples of "no sign"')
    return data
