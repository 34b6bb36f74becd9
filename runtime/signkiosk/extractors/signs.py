"""The records of `Motion`, as the sign encoder reads them."""

from typing import ClassVar

from signkiosk.arrays import Array, Inputs
from signkiosk.extractors.motion import Motion
from signkiosk.preprocess import signs


class Signs(Motion):
    """Needs neither the world landmarks nor the hand network's features, which most of its training data lacks."""

    settings: ClassVar = {**Motion.settings, "steps": signs.STEPS}

    @staticmethod
    def encode(observation: Array) -> Inputs:
        return signs.encode(observation)
