"""What a run's finished folds add up to."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from signkiosk.arrays import Array
from signkiosk.labels import NO_SIGN
from signkiosk.manifest import Accuracy, Calibration, DataCredit, Manifest
from signkiosk.scoring import accuracy
from signkiosk_export.trained import FINAL, Trained
from signkiosk_train import metrics
from signkiosk_train.calibration import calibrate
from signkiosk_train.observations import Observations
from signkiosk_train.recipes.recipe import Recipe
from signkiosk_train.run_folder import FoldResult, Settings
from signkiosk_train.sketches import sketches
from signkiosk_train.splits import Fold
from signkiosk_train.survey import Survey

_PROBES = 400


@dataclass(frozen=True)
class Outcome:
    recipe: Recipe
    settings: Settings
    survey: Survey
    targets: Array
    """The right output for each of the survey's items."""
    folds: list[Fold]
    results: dict[str, FoldResult]
    """By name, for the folds that are finished."""

    @property
    def names(self) -> list[str]:
        """Of each output, and last of `NO_HAND`."""
        return [*self.settings.labels, NO_SIGN, "no hand"]

    @property
    def scored(self) -> list[Fold]:
        return [fold for fold in self.folds if fold.held_out and fold.name in self.results]

    @property
    def headline(self) -> list[Fold]:
        """The folds behind the headline figure: all of them, or the last of the official split."""
        return self.scored[-1:] if self.settings.split == "official" else self.scored

    @property
    def _latest(self) -> FoldResult:
        return list(self.results.values())[-1]

    def answers(self, folds: list[Fold]) -> tuple[Array, Array]:
        """Targets and answers for the held-out samples of `folds`."""
        logits, targets = self._pooled(folds)
        answered = metrics.answers(logits)
        no_sign = len(self.settings.labels)
        return targets, np.where((answered == metrics.NO_HAND) & (targets == no_sign), no_sign, answered)

    def summary(self) -> metrics.Metrics:
        targets, answered = self.answers(self.headline)
        return metrics.Metrics(
            recipe=self.recipe.name,
            parameters=self._latest.parameters,
            device=", ".join(sorted({result.device for result in self.results.values()})),
            accuracy=self._accuracy(),
            folds=[metrics.scores(self.title(fold), *self.answers([fold])) for fold in self.scored],
            recall_by_class=metrics.recall_by_class(targets, answered, self.names),
            most_confused=metrics.most_confused(targets, answered, self.names),
            findings=self.survey.findings(self.settings.folds),
        )

    def trained(self) -> Trained:
        """What export needs beside the network."""
        items = self.survey.items
        seen = [index for index in self.folds[-1].train if items[index].has_hand]
        chosen = np.random.default_rng(self.settings.seed).permutation(seen)[:_PROBES]
        probes = [copies[0] for copies in Observations([items[index].observations for index in chosen])]
        return Trained(self._manifest(), probes, self.targets[chosen])

    def _manifest(self) -> Manifest:
        data = self.survey.data
        trained_on = [self.survey.items[index] for index in self.folds[-1].train]
        origins = Counter(item.sample.origin for item in trained_on)
        return Manifest(
            recipe=self.recipe.name,
            extractor=self.recipe.extractor_name,
            preprocessing=self.recipe.extractor.settings,
            sign_language=data.sign_language or "not stated",
            labels=self.settings.labels,
            no_sign_output=self._latest.logits.shape[1] > len(self.settings.labels),
            thresholds=self._calibration(),
            parameters=self._latest.parameters,
            data=[DataCredit(name, count, data.terms[name]) for name, count in origins.items()],
            accuracy=self._accuracy(),
            sketches=sketches(self.recipe, trained_on),
        )

    @staticmethod
    def title(fold: Fold) -> str:
        return "test" if fold.name == FINAL and fold.held_out else fold.name

    def _accuracy(self) -> list[Accuracy]:
        if not self.headline:
            return []
        targets, answered = self.answers(self.headline)
        signs = targets < len(self.settings.labels)
        method = self._method(self.headline)
        parts = ((signs, method), (~signs, f'"no sign" on examples of it, {method}'))
        return [accuracy(int((targets == answered)[of].sum()), int(of.sum()), how) for of, how in parts if of.any()]

    def _calibration(self) -> Calibration:
        """Folds that another release's network trained say nothing of this one's confidence."""
        alike = {name for name, result in self.results.items() if result.parameters == self._latest.parameters}
        folds = [fold for fold in self.scored if fold.name in alike - {FINAL}]
        found = calibrate(*self._pooled(folds), len(self.settings.labels), self._method(folds)) if folds else None
        return found or self.recipe.uncalibrated

    def _method(self, folds: list[Fold]) -> str:
        if self.settings.split == "official":
            return f"official {self.title(folds[0])} split, which may share signers with training"
        planned = len(self.folds) - 1
        count = f"{planned}-fold" if len(folds) == planned else f"{len(folds)} of {planned} folds"
        if self.settings.split == "random":
            return f"random {count}, not by signer, which flatters"
        unnamed = sum(bool(item.sample.label and not item.sample.signer) for item in self.survey.items)
        return f"{count} by signer" + (f", but for {unnamed:,} samples that name none" if unnamed else "")

    def _pooled(self, folds: list[Fold]) -> tuple[Array, Array]:
        if not folds:
            return np.zeros((0, 1)), np.zeros(0, int)
        logits = np.concatenate([self.results[fold.name].logits for fold in folds])
        return logits, self.targets[[index for fold in folds for index in fold.held_out]]
