"""The extractors of `letters`: the hands in a picture for its head, and in every frame for its sequence reader."""

from collections.abc import Iterable
from typing import ClassVar

import numpy as np

from signkiosk.arrays import Array, Inputs
from signkiosk.extractors.handshape import Handshape
from signkiosk.extractors.motion import Motion
from signkiosk.media.clips import Frame
from signkiosk.preprocess import poses, spelling
from signkiosk.tracking.records import frame_record
from signkiosk.tracking.tracker import Tracker


class Letters(Handshape):
    """As `Handshape`, whose heads read a flattened hand, but with true depth and the full network's features."""

    settings: ClassVar = Handshape.settings | {"depth": float(spelling.TRUE_DEPTH[2]), "steps_a_second": spelling.RATE}

    @staticmethod
    def encode(observation: Array) -> Inputs:
        return poses.features_with_embeddings(poses.with_mirror_image(spelling.with_true_depth(observation)))


class SpeltClip(Motion):
    """Follows the hands at a camera's full rate, as a fluent letter lasts for four frames."""

    rate = 30

    def observe(self, frames: Iterable[Frame]) -> Array:
        """As a stream sees them. A speller keeps too still to be told from a bystander over the whole clip."""
        tracker = Tracker(self.graphs)
        return np.stack([frame_record(tracker.track(*frame)) for frame in frames])
