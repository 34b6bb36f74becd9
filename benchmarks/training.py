"""Train and export for a benchmark. Finished runs are found again, so a benchmark can be stopped and repeated."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.common import RUNS
from signkiosk.datasets import DataSet, Sample
from signkiosk_export.trained import FINAL, NETWORK
from signkiosk_train.outcome import Outcome
from signkiosk_train.recipes import RECIPES
from signkiosk_train.training import train
from signkiosk_train.workers import Workers

WORKERS = Workers(int(os.environ.get("JOBS", 0)) or None)


class Run:
    def __init__(self, name: str, data: DataSet, recipe: str, **settings: Any) -> None:
        self.folder = RUNS / name
        self.outcome: Outcome = train(data, RECIPES[recipe], self.folder, workers=WORKERS, **settings)

    def export(self, fold: str = FINAL, *, calibrated_on_itself: bool = False) -> Path:
        """A fold's model file. It is calibrated on the other folds, not on the samples that will score it."""
        from signkiosk_export.exporting import export_network

        hidden = None if fold == FINAL or calibrated_on_itself else fold
        folds = [one._replace(held_out=[]) if one.name == hidden else one for one in self.outcome.folds]
        path = self.folder / f"{fold}.signkiosk"
        export_network(self.folder / fold / NETWORK, replace(self.outcome, folds=folds).trained(), path)
        return path

    def folds(self) -> list[tuple[Path, list[Sample]]]:
        """Each fold's model file and held-out samples."""
        items = self.outcome.survey.items
        return [(self.export(fold.name), [items[i].sample for i in fold.held_out]) for fold in self.outcome.scored]
