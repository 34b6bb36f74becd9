"""A whole run: check the data, cross-validate, train the final model, and report."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from signkiosk.datasets import DataSet
from signkiosk.errors import DataError, UsageError
from signkiosk.tracking.landmarks import SMALL
from signkiosk_export.trained import FINAL
from signkiosk_train import run_folder, splits
from signkiosk_train.folds import Job
from signkiosk_train.observations import cache_key
from signkiosk_train.outcome import Outcome
from signkiosk_train.recipes.recipe import Recipe
from signkiosk_train.report import write_report
from signkiosk_train.run_folder import FoldResult, Settings
from signkiosk_train.source_digest import Name, members, source_digest
from signkiosk_train.spelling.plan import plan_spellers
from signkiosk_train.splits import Fold, Split
from signkiosk_train.survey import Item, Survey, survey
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
    tracked_clips: Sequence[Item] = (),
) -> Outcome:
    """Train into `run`, or finish what is there. `stop_after` that many folds leaves the rest for later.

    `tracked_clips` are more spelt clips for a sequence reader, of which only the landmarks are at hand.
    """
    workers = workers or Workers()
    if folds == 1 or folds < 0:
        raise UsageError("--folds must be 2 or more, or 0 for the final model alone")
    surveyed = _checked(data, recipe, folds, workers)
    surveyed.clips += tracked_clips
    items, labels = surveyed.items, surveyed.labels
    split = split or splits.default_split(items)
    plan = splits.plan(items, split, folds, seed)
    settings = Settings(
        recipe=recipe.name, split=split, folds=folds, epochs=epochs, seed=seed, labels=labels,
        data_fingerprint=surveyed.fingerprint, hyperparameters=recipe.settings,
        tracker=recipe.tracker if SMALL in recipe.graph_names else "original",
        code_fingerprint=_code_fingerprint(recipe),
    )  # fmt: skip
    earlier = run_folder.start_or_resume(run, settings)
    output = {label: index for index, label in enumerate([*labels, None])}
    targets = np.array([output[item.sample.label] for item in items])
    job = Job(run.absolute(), recipe, settings, items, targets, plan_spellers(recipe, surveyed, plan, split, epochs))
    if earlier and earlier.code_fingerprint != settings.code_fingerprint:
        outcome = _outcome(job, surveyed, plan)
        if _unfinished(run, plan[:stop_after]) or len({fold.parameters for fold in outcome.results.values()}) > 1:
            raise DataError(run, "was begun by another release, whose folds would not match; choose another --out")
        log.info("%s was trained by another release, and is left as it is", run)
        return outcome
    if earlier:
        log.info("resuming %s", run)
    try:
        with FileLock(run / ".lock", timeout=0):
            for leftover in run.rglob(".partial-*"):  # of a process that was killed
                leftover.unlink(missing_ok=True)
            for fold in workers.map(job.train, zip(_unfinished(run, plan[:stop_after])), gpu=True):
                log.info("%s is trained", fold.name)
            outcome = _outcome(job, surveyed, plan)
            _write_results(run, outcome)
    except Timeout as error:
        raise DataError(run, "another `train` is writing to this folder") from error
    return outcome


def _code_fingerprint(recipe: Recipe) -> str:
    """All folds of a run share it, so that their scores and calibration speak for its final model."""
    roots = [Name(*recipe.design_path.split(":")), Name.of(recipe.sampler), *members(recipe.extractor, ["encode"])]
    if recipe.speller_epochs:
        roots.append(Name("signkiosk_train.spelling.fitting", "_fit"))
    return cache_key(recipe) + source_digest(roots)[:16]


def _unfinished(run: Path, folds: list[Fold]) -> list[Fold]:
    return [fold for fold in folds if FoldResult.open(run / fold.name) is None]


def _outcome(job: Job, surveyed: Survey, plan: list[Fold]) -> Outcome:
    results = {fold.name: result for fold in plan if (result := FoldResult.open(job.run / fold.name))}
    return Outcome(job.recipe, job.settings, surveyed, job.targets, plan, results, job.spellers, job.run)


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
