"""Train and export for a benchmark. Finished runs are found again, so a benchmark can be stopped and repeated."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchmarks.common import RUNS
from signkiosk.datasets import DataSet, Sample
from signkiosk_export.trained import FINAL, NETWORK
from signkiosk_train.outcome import Outcome
from signkiosk_train.recipes import RECIPES
from signkiosk_train.recipes.overrides import with_overrides
from signkiosk_train.training import train
from signkiosk_train.workers import Workers

WORKERS = Workers(int(os.environ.get("JOBS", 0)) or None)


class Run:
    def __init__(self, name: str, data: DataSet, recipe: str, overrides: Iterable[str] = (), **settings: Any) -> None:
        self.folder = RUNS / name
        chosen = with_overrides(RECIPES[recipe], overrides)
        self.outcome: Outcome = train(data, chosen, self.folder, workers=WORKERS, **settings)

    def export(self, fold: str = FINAL, *, calibrated_on_itself: bool = False) -> Path:
        """A fold's model file. It is calibrated on the other folds, not on the samples that will score it."""
        from signkiosk_export.exporting import export_network

        trained = self.outcome.trained(FINAL if calibrated_on_itself else fold)
        path = self.folder / f"{fold}.signkiosk"
        export_network(self.folder / fold / NETWORK, trained, path)
        return path

    def folds(self) -> list[tuple[Path, list[Sample]]]:
        """Each fold's model file and held-out samples."""
        items = self.outcome.survey.items
        return [(self.export(fold.name), [items[i].sample for i in fold.held_out]) for fold in self.outcome.scored]
