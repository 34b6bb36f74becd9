"""The run folder: its settings, and the results of each fold."""

import json
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from signkiosk import atomic
from signkiosk.arrays import Array
from signkiosk.errors import DataError
from signkiosk.media.files import is_litter
from signkiosk_train.splits import Split

FORMAT = 1
SETTINGS, METRICS, REPORT = "settings.json", "metrics.json", "report.html"


class Settings(msgspec.Struct, kw_only=True):
    """All that decides a run's results."""

    format: int = FORMAT
    recipe: str
    split: Split
    folds: int
    epochs: int | None
    seed: int
    labels: list[str]
    data_fingerprint: str


class FoldResult(NamedTuple):
    logits: Array
    """(held-out samples, outputs). NaN where no hand was seen."""
    curve: Array
    parameters: int
    device: str

    def save(self, folder: Path) -> None:
        with atomic.replacing(folder / "result.npz") as scratch:
            np.savez(scratch, **self._asdict())

    @classmethod
    def open(cls, folder: Path) -> "FoldResult | None":
        """None until the fold is finished."""
        if not (folder / "result.npz").exists():
            return None
        with np.load(folder / "result.npz") as saved:
            return cls(saved["logits"], saved["curve"], int(saved["parameters"]), str(saved["device"]))


def claim(run: Path, settings: Settings) -> bool:
    """Start a run in a new or empty folder, or resume the very same run. True if it is resumed."""
    if not (run / SETTINGS).exists():
        if run.exists() and not (run.is_dir() and all(is_litter(entry.name) for entry in run.iterdir())):
            raise DataError(run, "exists and is not a run folder; choose another --out")
        write_json(run / SETTINGS, settings)
        return False
    try:
        earlier = msgspec.json.decode((run / SETTINGS).read_bytes(), type=Settings)
    except msgspec.DecodeError as error:
        raise DataError(run / SETTINGS, f"is damaged: {error}") from error
    changes = [
        "other data" if name in ("labels", "data_fingerprint") else f"{name} {getattr(earlier, name) or 'unset'}"
        for name in settings.__struct_fields__
        if getattr(earlier, name) != getattr(settings, name)
    ]
    if changes:
        raise DataError(run, f"holds a run with {', '.join(dict.fromkeys(changes))}; choose another --out")
    return True


def write_json(path: Path, content: object) -> None:
    atomic.write(path, f"{json.dumps(msgspec.to_builtins(content), indent=2)}\n".encode())
