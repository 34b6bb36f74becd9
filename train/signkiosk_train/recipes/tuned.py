"""`train --from FILE`: fine-tune the sign encoder of a `words` or `dictionary` file on other signs."""

import hashlib
from pathlib import Path

import msgspec
import numpy as np

from signkiosk.arrays import Array, Inputs
from signkiosk.errors import ModelError
from signkiosk.extractors import ExtractorClass
from signkiosk.manifest import Calibration
from signkiosk.modelfile import HEAD, SPOTTER, read_model
from signkiosk_train.dictionary.takes import Take
from signkiosk_train.recipes.augment import mirrored_clip
from signkiosk_train.recipes.recipe import BatchSampler, Examples, Recipe, Start
from signkiosk_train.recipes.sign_batches import SignBatches

_NO_SIGN_SHARE = 0.06


def tuned_recipe(path: Path) -> Recipe:
    """Its name tells which file it starts from, so that no run is resumed from another."""
    manifest, graphs = read_model(path)
    if not manifest.directions:
        cause = "has no sign encoder to start from; use a words or dictionary file of this release, or `teach`"
        raise ModelError(path, cause)
    digest = hashlib.sha256(graphs[HEAD] + manifest.directions.values).hexdigest()[:8]
    return Recipe(
        f"{manifest.recipe}-{digest}-tuned",
        "signs",
        "tuned:tuned",
        epochs=12,
        hyperparameters={"learning_rate": 2e-4},
        min_steps=80,
        sampler=TunedSigns,
        augment_clip=mirrored_clip,
        uncalibrated=Calibration(predict=0.3),
        invents_no_sign=True,
        start=Start(msgspec.structs.replace(manifest, sketches={}), graphs[HEAD], {SPOTTER: graphs[SPOTTER]}),
    )


class TunedSigns(BatchSampler):
    """The augmentation with which the encoder was first trained."""

    def __init__(self, examples: Examples, extractor: ExtractorClass) -> None:
        super().__init__(examples, extractor)
        takes = [[Take.of(one) for one in copies if extractor.sees_hand(one)] for copies in examples.observations]
        self._copies = np.array(list(map(len, takes)))
        self._batches = SignBatches([take for copies in takes for take in copies])

    def batch(self, chosen: Array, rng: np.random.Generator) -> tuple[Inputs, Array]:
        takes = self._copies.cumsum()[chosen] - 1 - rng.integers(self._copies[chosen])
        idle = rng.binomial(len(chosen), _NO_SIGN_SHARE) * self._batches.has_idle_hands
        targets = np.r_[self.examples.targets[chosen], [self.examples.no_sign] * idle].astype(int)
        return self._batches.batch(takes, idle, rng), targets
