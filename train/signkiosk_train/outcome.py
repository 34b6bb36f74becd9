"""What a run's finished folds add up to."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from signkiosk.arrays import Array
from signkiosk.decision import Decider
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
from signkiosk_train.spelling.plan import SpellerPlan
from signkiosk_train.splits import Fold
from signkiosk_train.survey import Survey

_PROBES = 400


@dataclass(frozen=True)
class Outcome:
    """A run's scores and manifest, from the held-out logits of its finished folds."""

    recipe: Recipe
    settings: Settings
    survey: Survey
    targets: Array
    """The right output for each of the survey's items."""
    folds: list[Fold]
    results: dict[str, FoldResult]
    """By name, for the folds that are finished."""
    spellers: SpellerPlan | None = None
    run: Path = Path()

    @property
    def names(self) -> list[str]:
        """Of each output, and last of `NO_HAND`."""
        return [*self.settings.labels, NO_SIGN, "no hand"]

    @cached_property
    def scored(self) -> list[Fold]:
        """The finished folds that hold out some sign which they also trained on."""
        finished = (fold for fold in self.folds if fold.name in self.results)
        return [fold for fold in finished if self._is_sign(self._held_out([fold])[1]).any()]

    @property
    def headline(self) -> list[Fold]:
        """The folds behind the headline figure: all of them, or the last of the official split."""
        return self.scored[-1:] if self.settings.split == "official" else self.scored

    @staticmethod
    def title(fold: Fold) -> str:
        """A fold's name in reports."""
        return "test" if fold.name == FINAL and fold.held_out else fold.name

    def answers(self, folds: list[Fold]) -> tuple[Array, Array]:
        """Targets and the runtime's answers for the held-out samples of `folds`, as indices into `names`."""
        answered = [answer for fold in folds for answer in self._answers[fold.name]]
        return self._held_out(folds)[1], np.array(answered, int)

    def is_top1(self, folds: list[Fold]) -> Array:
        """For each held-out sign of `folds`, whether its label was the likeliest, however unsure."""
        logits, targets = self._held_out(folds)
        right: Array = ~np.isnan(logits[:, 0]) & (logits[:, : len(self.settings.labels)].argmax(1) == targets)
        return right[self._is_sign(targets)]

    def summary(self) -> metrics.Metrics:
        """What `metrics.json` and the report hold."""
        targets, answered = self.answers(self.headline)
        recall = metrics.recall_by_class(targets, answered, self.names)
        tried = any(fold.held_out for fold in self.folds)
        return metrics.Metrics(
            recipe=self.recipe.name,
            parameters=self._latest.parameters,
            device=", ".join(sorted({result.device for result in self.results.values()})),
            accuracy=self._accuracy(),
            top1=self._top1(),
            folds=[self._scores(fold) for fold in self.scored],
            recall_by_class=recall,
            not_tested=[label for label in self.settings.labels if label not in recall] if tried else [],
            most_confused=metrics.most_confused(targets, answered, self.names),
            findings=self.survey.findings(self.settings.folds),
        )

    def trained(self, fold_name: str = FINAL) -> Trained:
        """What export needs beside that fold's network."""
        items = self.survey.items
        seen = [index for index in self.folds[-1].train if items[index].has_hand]
        chosen = np.random.default_rng(self.settings.seed).permutation(seen)[:_PROBES]
        probes = [copies[0] for copies in Observations([items[index].observations for index in chosen])]
        drawn = sketches(self.recipe, [items[index] for index in self.folds[-1].train])
        manifest = msgspec.structs.replace(self._manifest(fold_name), accuracy=self._accuracy(), sketches=drawn)
        return Trained(manifest, probes, self.targets[chosen], self.recipe.start.graphs if self.recipe.start else {})

    @property
    def _latest(self) -> FoldResult:
        return list(self.results.values())[-1]

    def _manifest(self, fold_name: str) -> Manifest:
        """Of one fold's network, without its scores. Neither its own samples nor a test set calibrate it."""
        data = self.survey.data
        origins = Counter(self.survey.items[index].sample.origin for index in self.folds[-1].train)
        origins.update(clip.sample.origin for clip in (self.spellers.training(self.folds[-1]) if self.spellers else []))
        inherited = self.recipe.start.manifest.data if self.recipe.start else []
        return Manifest(
            recipe=self.recipe.name,
            extractor=self.recipe.extractor_name,
            preprocessing=self.recipe.extractor.settings,
            tracker=self.settings.tracker,
            sign_language=data.sign_language or "not stated",
            labels=self.settings.labels,
            no_sign_output=self._latest.logits.shape[1] > len(self.settings.labels),
            thresholds=self._calibration([fold for fold in self.scored if fold.name not in (fold_name, FINAL)]),
            parameters=self._latest.parameters,
            data=inherited + [DataCredit(name, count, data.terms[name]) for name, count in origins.items()],
            accuracy=[],
        )

    def _calibration(self, folds: list[Fold]) -> Calibration:
        found = calibrate(*self._held_out(folds), len(self.settings.labels), self._method(folds)) if folds else None
        return found or self.recipe.uncalibrated

    @cached_property
    def _answers(self) -> dict[str, list[int]]:
        return {fold.name: list(self._decide(fold)) for fold in self.scored}

    def _decide(self, fold: Fold) -> Iterator[int]:
        decider, no_sign = Decider(self._manifest(fold.name)), len(self.settings.labels)
        outputs = {label: index for index, label in enumerate([*self.settings.labels, None])}
        for logits, target in zip(*self._held_out([fold]), strict=True):
            if np.isnan(logits[0]):
                yield no_sign if target == no_sign else metrics.NO_HAND
            else:
                yield outputs[decider.predict(logits, top=1).label]

    def _scores(self, fold: Fold) -> metrics.Scores:
        targets, answered = self.answers([fold])
        signs = self._is_sign(targets)
        return metrics.scores(self.title(fold), targets[signs], answered[signs])

    def _accuracy(self) -> list[Accuracy]:
        if not self.headline:
            return []
        targets, answered = self.answers(self.headline)
        signs, method = self._is_sign(targets), self._method(self.headline)
        parts = ((signs, method), (~signs, f'"no sign" on examples of it, {method}'))
        scores = [accuracy(int((targets == answered)[of].sum()), int(of.sum()), how) for of, how in parts if of.any()]
        return scores + (self.spellers.accuracy(self.run, self.headline, self.settings.labels) if self.spellers else [])

    def _top1(self) -> Accuracy | None:
        if not self.headline:
            return None
        right = self.is_top1(self.headline)
        return accuracy(int(right.sum()), len(right), f"top-1, {self._method(self.headline)}")

    def _method(self, folds: list[Fold]) -> str:
        planned = len(self.folds) - 1
        count = f"{planned}-fold" if len(folds) == planned else f"{len(folds)} of {planned} folds"
        unnamed = sum(bool(item.sample.label and not item.sample.signer) for item in self.survey.items)
        method = {
            "official": f"official {self.title(folds[0])} split, which may share signers with training",
            "random": f"random {count}, not by signer, which flatters",
            "signer": f"{count} by signer" + (f", but for {unnamed:,} samples that name none" if unnamed else ""),
        }[self.settings.split]
        untested = sum(int((~self._is_testable(fold)).sum()) for fold in folds)
        if untested:
            return f"{method}; {untested:,} samples are not tested, as their fold never saw their sign"
        return method

    def _is_sign(self, targets: Array) -> Array:
        return targets < len(self.settings.labels)

    def _is_testable(self, fold: Fold) -> Array:
        """For each held-out sample, whether the fold's network could have learnt its answer."""
        targets = self.targets[fold.held_out]
        testable: Array = np.isin(targets, self.targets[fold.train]) | ~self._is_sign(targets)
        return testable

    def _held_out(self, folds: list[Fold]) -> tuple[Array, Array]:
        """(samples, outputs) logits and (samples,) targets of the testable samples that `folds` held out."""
        if not folds:
            return np.zeros((0, 1)), np.zeros(0, int)
        logits = [self.results[fold.name].logits[self._is_testable(fold)] for fold in folds]
        targets = [self.targets[fold.held_out][self._is_testable(fold)] for fold in folds]
        return np.concatenate(logits), np.concatenate(targets)
