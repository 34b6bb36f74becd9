"""The run folder: its settings, and the results of each fold."""

import json
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from signkiosk import atomic
from signkiosk.arrays import Array
from signkiosk.errors import DataError
from signkiosk.manifest import TrackerName
from signkiosk.media.files import is_litter
from signkiosk_export.trained import SETTINGS
from signkiosk_train.recipes import RECIPES
from signkiosk_train.recipes.recipe import Setting
from signkiosk_train.splits import Split

FORMAT = 2
METRICS, REPORT = "metrics.json", "report.html"
READINGS = "readings.json"
"""In a fold's folder: what its sequence reader read in each held-out clip."""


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
    hyperparameters: dict[str, Setting] = {}
    """Every setting that `--set` can change. Format 1 had the recipe's own, and did not list them."""
    tracker: TrackerName = "original"
    code_fingerprint: str = ""
    """Of the code and pretrained networks that make the features, the batches and the network."""


class FoldResult(NamedTuple):
    """What a finished fold leaves beside its network."""

    logits: Array
    """(held-out samples, outputs). NaN where no hand was seen."""
    curve: Array
    """(epochs, 5), as `fit` gives it."""
    parameters: int
    device: str

    def save(self, folder: Path) -> None:
        """Atomically. It marks the fold as finished."""
        with atomic.replacing(folder / "result.npz") as scratch:
            np.savez(scratch, **self._asdict())

    @classmethod
    def open(cls, folder: Path) -> FoldResult | None:
        """None until the fold is finished."""
        if not (folder / "result.npz").exists():
            return None
        with np.load(folder / "result.npz") as saved:
            return cls(saved["logits"], saved["curve"], int(saved["parameters"]), str(saved["device"]))


def start_or_resume(run: Path, settings: Settings) -> Settings | None:
    """Start a run in a new or empty folder, or return the settings with which the very same command began one."""
    if not (run / SETTINGS).exists():
        if run.exists() and not (run.is_dir() and all(is_litter(entry.name) for entry in run.iterdir())):
            raise DataError(run, "exists and is not a run folder; choose another --out")
        write_json(run / SETTINGS, settings)
        return None
    try:
        earlier = msgspec.json.decode((run / SETTINGS).read_bytes(), type=Settings)
    except msgspec.DecodeError as error:
        raise DataError(run / SETTINGS, f"is damaged: {error}") from error
    if changes := _changes(earlier, settings):
        raise DataError(run, f"holds a run with {', '.join(changes)}; choose another --out")
    return earlier


def _changes(earlier: Settings, requested: Settings) -> list[str]:
    """What the earlier run had, wherever a user now asks for something else."""
    changes = [
        f"{name} {'unset' if getattr(earlier, name) is None else getattr(earlier, name)}"
        for name in ("recipe", "split", "folds", "epochs", "seed", "tracker")
        if getattr(earlier, name) != getattr(requested, name)
    ]
    if earlier.recipe == requested.recipe:
        had = earlier.hyperparameters or RECIPES[earlier.recipe].settings
        changes += [f"{key} {value}" for key, value in had.items() if requested.hyperparameters.get(key) != value]
    if (earlier.labels, earlier.data_fingerprint) != (requested.labels, requested.data_fingerprint):
        changes.append("other data")
    return changes


def write_json(path: Path, content: object) -> None:
    """Indented, and atomically."""
    atomic.write(path, f"{json.dumps(msgspec.to_builtins(content), indent=2)}\n".encode())
