"""The records of `Motion`, as the video paper's head reads them: the hand network is its frozen backbone."""

from typing import ClassVar

from signkiosk.arrays import Array, Inputs
from signkiosk.extractors.motion import Motion
from signkiosk.preprocess import hand_crops
from signkiosk.tracking.landmarks import EMBEDDING_WIDTH


class HandCrops(Motion):
    """Also gives its head the pooled features of each hand's crop."""

    settings: ClassVar = {**Motion.settings, "embedding": EMBEDDING_WIDTH}

    @staticmethod
    def encode(observation: Array) -> Inputs:
        return hand_crops.encode(observation)
