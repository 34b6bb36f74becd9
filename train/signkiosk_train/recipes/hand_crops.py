"""Augmentation for `words-hands`. Timing, bodies and angles vary; the embeddings vary only with the mirrored clip."""

import numpy as np

from signkiosk.arrays import Array, Inputs
from signkiosk.extractors import ExtractorClass
from signkiosk.preprocess import hand_crops, movements
from signkiosk.preprocess.hand_crops import Crops
from signkiosk_train.recipes.recipe import BatchSampler, Examples
from signkiosk_train.recipes.sign_batches import random_body_and_viewpoint, uneven_pace, without_lapses

_CUT_INTO_SPAN = -0.05, 0.22  # the range of each end's cut, in lengths of the span
_LEAD_NOISE = 0.2  # in the units of `Movement.left_lead`


class HandCropBatches(BatchSampler):
    """Each example is the clip or its mirrored copy, cut a little early or late and played at an uneven pace."""

    def __init__(self, examples: Examples, extractor: ExtractorClass) -> None:
        super().__init__(examples, extractor)
        self._copies = [
            [Crops.of(one) for one in copies if extractor.sees_hand(one)] for copies in examples.observations
        ]

    def batch(self, chosen: Array, rng: np.random.Generator) -> tuple[Inputs, Array]:
        count = len(chosen)
        clips = [copies[rng.integers(len(copies))] for copies in (self._copies[index] for index in chosen)]
        spans = np.array([clip.span for clip in clips])
        cuts = spans + np.diff(spans) * rng.uniform(*_CUT_INTO_SPAN, (count, 2)) * (1, -1)
        moments = cuts[:, :1] + np.diff(cuts) * uneven_pace(count, rng)
        cut, embeddings = zip(*map(Crops.at, clips, moments, strict=True), strict=True)
        signs = movements.stack(list(cut))
        signs = signs._replace(
            points=random_body_and_viewpoint(signs.points, signs.present, rng),
            present=signs.present * without_lapses(count, rng),
        )
        left_leads = signs.left_lead() > rng.logistic(0, _LEAD_NOISE, count)
        return hand_crops.features(signs, np.stack(embeddings), left_leads), self.examples.targets[chosen]
