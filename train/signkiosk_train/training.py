"""A whole run: check the data, cross-validate, train the final model, and report."""

import logging
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from signkiosk.datasets import DataSet
from signkiosk.errors import DataError, UsageError
from signkiosk_export.trained import FINAL
from signkiosk_train import run_folder, splits
from signkiosk_train.folds import Job
from signkiosk_train.outcome import Outcome
from signkiosk_train.recipes.recipe import Recipe
from signkiosk_train.report import write_report
from signkiosk_train.run_folder import FoldResult, Settings
from signkiosk_train.splits import Split
from signkiosk_train.survey import Survey, survey
from signkiosk_train.workers import Workers

log = logging.getLogger(__name__)


def train(
    data: DataSet,
    recipe: Recipe,
    run: Path,
    *,
    folds: int = 5,
    split: Split | None = None,
    epochs: int | None = None,
    seed: int = 0,
    stop_after: int | None = None,
    workers: Workers | None = None,
) -> Outcome:
    """Train into `run`, or finish what is there. `stop_after` that many folds leaves the rest for later."""
    workers = workers or Workers()
    if folds == 1 or folds < 0:
        raise UsageError("--folds must be 2 or more, or 0 for the final model alone")
    surveyed = _checked(data, recipe, folds, workers)
    items, labels = surveyed.items, surveyed.labels
    split = split or splits.default_split(items)
    plan = splits.plan(items, split, folds, seed)
    settings = Settings(
        recipe=recipe.name, split=split, folds=folds, epochs=epochs, seed=seed, labels=labels,
        data_fingerprint=surveyed.fingerprint,
    )  # fmt: skip
    if run_folder.claim(run, settings):
        log.info("resuming %s", run)
    output = {label: index for index, label in enumerate([*labels, None])}
    job = Job(run.absolute(), recipe, settings, items, np.array([output[item.sample.label] for item in items]))
    try:
        with FileLock(run / ".lock", timeout=0):
            for leftover in run.rglob(".partial-*"):  # of a process that was killed
                leftover.unlink(missing_ok=True)
            todo = [(fold,) for fold in plan[:stop_after] if FoldResult.open(run / fold.name) is None]
            for fold in workers.map(job.train, todo, gpu=True):
                log.info("%s is trained", fold.name)
            results = {fold.name: result for fold in plan if (result := FoldResult.open(run / fold.name))}
            outcome = Outcome(recipe, settings, surveyed, job.targets, plan, results)
            _write_results(run, outcome)
    except Timeout as error:
        raise DataError(run, "another `train` is writing to this folder") from error
    return outcome


def _checked(data: DataSet, recipe: Recipe, folds: int, workers: Workers) -> Survey:
    surveyed = survey(data, recipe, workers)
    for fault in surveyed.faults:
        log.error("%s", fault)
    for line in surveyed.notes + surveyed.brief(folds):
        log.info("%s", line)
    classes = {item.sample.label for item in surveyed.items if item.has_hand}
    if len(classes) < 2:
        cause = f"{recipe.name} needs two or more classes with readable samples that show a hand"
        raise DataError(", ".join(data.terms), f"{cause}, and found {len(classes)}")
    return surveyed


def _write_results(run: Path, outcome: Outcome) -> None:
    if FINAL in outcome.results:
        outcome.trained().save(run)
    run_folder.write_json(run / run_folder.METRICS, outcome.summary())
    write_report(run, outcome)
