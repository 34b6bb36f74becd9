"""Read labelled data in any supported layout, for training and for `evaluate`."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from signkiosk.datasets.folders import read_folders
from signkiosk.datasets.samples import DataSet, Sample
from signkiosk.datasets.table import read_table
from signkiosk.datasets.wlasl import read_wlasl
from signkiosk.errors import DataError
from signkiosk.labels import is_legible, label_key, means_no_sign, tidy
from signkiosk.media.files import is_litter, media_files

__all__ = ["DataSet", "Sample", "read_data"]


def read_data(sources: Iterable[Path], no_sign: Iterable[Path] = (), glosses: int | None = None) -> DataSet:
    """Join data sets into one. Every file under a `no_sign` folder is an example of "no sign"."""
    joined = DataSet()
    spellings: dict[str, str] = {}
    signers: dict[str, str] = {}
    respelt: dict[str, str] = {}
    for source, labelled in [*((path, True) for path in sources), *((path, False) for path in no_sign)]:
        data = _read_one(source, labelled, glosses)
        name = (source if source.is_dir() else source.parent).resolve().name
        for sample in data.samples:
            label = None
            if sample.label is not None and not means_no_sign(sample.label):
                label = spellings.setdefault(label_key(sample.label), tidy(sample.label))
                if not is_legible(label):
                    raise DataError(source, f"the label {sample.label!r} is blank or holds control characters")
                if label != tidy(sample.label):
                    respelt[tidy(sample.label)] = label
            signer = sample.signer and signers.setdefault(label_key(sample.signer), sample.signer)
            joined.samples.append(replace(sample, label=label, signer=signer, origin=name))
        joined.faults += data.faults
        joined.missing += data.missing
        joined.terms[name] = next(iter(data.terms.values()), "not stated")
        joined.sign_language = joined.sign_language or data.sign_language
    if respelt:
        pairs = ", ".join(f"{other} = {label}" for other, label in respelt.items())
        joined.notes.append(f"labels that differ only in case are joined: {pairs}")
    return joined


def _read_one(source: Path, labelled: bool, glosses: int | None) -> DataSet:
    try:
        if not labelled:
            data = DataSet([Sample(path, None) for path in media_files(source)])
        elif (index := _find_index(source)) is None:
            data = read_folders(source)
        elif index.suffix.lower() == ".json":
            data = read_wlasl(index, glosses)
        else:
            data = read_table(index)
    except OSError as error:
        raise DataError(error.filename or source, str(error.strerror).lower()) from error
    if not data.samples:
        first = f", as {data.faults[0]}" if data.faults else ""
        raise DataError(source, f"holds no labelled pictures or clips{first}")
    return data


def _find_index(source: Path) -> Path | None:
    """The label table or WLASL's JSON, looked for through wrapping folders."""
    if not source.is_dir():
        if source.exists() and source.suffix.lower() not in (".csv", ".tsv", ".txt", ".json"):
            raise DataError(source, "is not a folder, a CSV table or WLASL's JSON")
        return source
    entries = sorted(entry for entry in source.iterdir() if not is_litter(entry.name))
    indexes = [entry for entry in entries if entry.name.lower() == "labels.csv"] or [
        entry for entry in entries if "wlasl" in entry.name.lower() and entry.suffix.lower() == ".json"
    ]
    if len(indexes) > 1:
        raise DataError(source, f"holds both {indexes[0].name} and {indexes[1].name}; name the one to use")
    if indexes:
        return indexes[0]
    folders = [entry for entry in entries if entry.is_dir()]
    return _find_index(folders[0]) if len(folders) == 1 else None
