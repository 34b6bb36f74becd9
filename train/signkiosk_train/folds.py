"""Train one fold and store its result. This is the unit of work that a worker gets."""

import threading
from dataclasses import dataclass
from pathlib import Path

import cv2

from signkiosk import atomic
from signkiosk.arrays import Array
from signkiosk_export.trained import FINAL, NETWORK
from signkiosk_train.observations import Observations
from signkiosk_train.recipes.recipe import Examples, Recipe
from signkiosk_train.run_folder import FoldResult, Settings
from signkiosk_train.spelling.plan import SpellerPlan
from signkiosk_train.splits import Fold
from signkiosk_train.survey import Item

_ONE_AT_A_TIME = threading.Lock()  # Keras's seeds are global, and a Dask worker may have several threads


@dataclass(frozen=True)
class Job:
    """All that a worker needs to train any fold of a run."""

    run: Path
    recipe: Recipe
    settings: Settings
    items: list[Item]
    targets: Array
    spellers: SpellerPlan | None = None

    def train(self, fold: Fold) -> Fold:
        """Write the fold's network and result into the run folder."""
        with _ONE_AT_A_TIME:
            self._train(fold)
        return fold

    def _train(self, fold: Fold) -> None:
        from signkiosk_train.acceleration import device_name
        from signkiosk_train.fitting import fit, predict
        from signkiosk_train.spelling.fitting import train_speller

        cv2.setNumThreads(1)  # batches are too small to share out
        folder, labels = self.run / fold.name, len(self.settings.labels)
        no_sign = labels if self.recipe.invents_no_sign or labels in self.targets else None

        def examples(indices: list[int]) -> Examples:
            return Examples(Observations([self.items[i].observations for i in indices]), self.targets[indices], no_sign)

        seen, held_out = examples([i for i in fold.train if self.items[i].has_hand]), examples(fold.held_out)
        checkpoint = folder / "checkpoint.npz"
        # The final model's held-out part is a test set. It is scored once, and not watched.
        watched = None if fold.name == FINAL else held_out
        outputs = labels + (no_sign is not None)
        network, curve = fit(self.recipe, seen, watched, outputs, self.settings.epochs, self.settings.seed, checkpoint)
        with atomic.replacing(folder / NETWORK) as scratch:
            network.save(scratch)
        logits = predict(self.recipe, network, held_out.observations)
        if self.spellers and self.spellers.trains(fold):
            stills = [self.items[i] for i in fold.train]
            train_speller(self.spellers, fold, stills, network, self.settings.labels, self.settings.seed, folder)
        FoldResult(logits, curve, network.count_params(), device_name()).save(folder)
        checkpoint.unlink(missing_ok=True)
