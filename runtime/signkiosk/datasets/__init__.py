"""Read labelled data in any supported layout, for training and for `evaluate`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from signkiosk.datasets.layouts import read_layout
from signkiosk.datasets.samples import DataSet, Sample
from signkiosk.errors import DataError
from signkiosk.labels import is_legible, label_key, means_no_sign, tidy
from signkiosk.media.files import media_files

__all__ = ["DataSet", "Sample", "read_data"]

_NO_TERMS = "not stated"


def read_data(sources: Iterable[Path], no_sign: Iterable[Path] = (), glosses: int | None = None) -> DataSet:
    """Join data sets into one. Every file under a `no_sign` folder is an example of "no sign", and of no class."""
    unlabelled = [(folder, _read_one(folder, _read_no_sign)) for folder in no_sign]
    labelled = [(source, _read_one(source, partial(read_layout, glosses=glosses))) for source in sources]
    if unlabelled:
        taken = {sample.path.resolve() for _, data in unlabelled for sample in data.samples}
        for _, data in labelled:
            data.samples = [sample for sample in data.samples if sample.path.resolve() not in taken]
    return _join(labelled + unlabelled)


def _read_no_sign(folder: Path) -> DataSet:
    return DataSet([Sample(path, None) for path in media_files(folder)])


def _read_one(source: Path, read: Callable[[Path], DataSet]) -> DataSet:
    try:
        data = read(source)
    except OSError as error:
        raise DataError(error.filename or source, str(error.strerror).lower()) from error
    if not data.samples:
        first = f", as {data.faults[0]}" if data.faults else ""
        raise DataError(source, f"holds no labelled pictures or clips{first}")
    return data


def _join(sets: list[tuple[Path, DataSet]]) -> DataSet:
    """With one spelling for each label and each signer: the first that is met."""
    joined = DataSet()
    spellings: dict[str, str] = {}
    signers: dict[str, str] = {}
    respelt: dict[str, str] = {}
    folders = [(source if source.is_dir() else source.parent).resolve() for source, _ in sets]
    terms: dict[str, list[str]] = {}
    for (source, data), folder in zip(sets, folders, strict=True):
        name = _distinct_name(folder, folders)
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
        joined.notes += data.notes
        terms.setdefault(name, []).extend(data.terms.values())
        joined.sign_language = joined.sign_language or data.sign_language
    joined.terms = {name: "; ".join(dict.fromkeys(stated)) or _NO_TERMS for name, stated in terms.items()}
    if respelt:
        pairs = ", ".join(f"{other} = {label}" for other, label in respelt.items())
        joined.notes.append(f"labels that differ only in case are joined: {pairs}")
    return joined


def _distinct_name(folder: Path, folders: list[Path]) -> str:
    """Its name, with as many of the folders above it as tell it from the others."""
    length = 1
    while any(other != folder and other.parts[-length:] == folder.parts[-length:] for other in folders):
        length += 1
    return "/".join(folder.parts[-length:])
