"""The extractors of `letters`: the hands in a picture for its head, and in every frame for its sequence reader."""

from typing import ClassVar

from signkiosk.arrays import Array, Inputs
from signkiosk.extractors.handshape import Handshape
from signkiosk.extractors.motion import Motion
from signkiosk.preprocess import poses, spelling


class Letters(Handshape):
    """As `Handshape`, whose heads read a flattened hand, but with the landmarks' true depth."""

    settings: ClassVar = Handshape.settings | {"depth": float(spelling.TRUE_DEPTH[2]), "steps_a_second": spelling.RATE}

    @staticmethod
    def encode(observation: Array) -> Inputs:
        return poses.features(poses.with_mirror_image(spelling.with_true_depth(observation)))


class SpeltClip(Motion):
    """Follows the hands at a camera's full rate, as a fluent letter lasts for four frames."""

    rate = 30
