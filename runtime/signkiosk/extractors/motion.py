"""The landmarks of the hands, and the place of the face, all through a clip."""

from collections.abc import Iterable
from typing import ClassVar

from signkiosk.arrays import Array, Inputs
from signkiosk.extractors.base import ClipExtractor
from signkiosk.media.clips import Frame
from signkiosk.preprocess import movements
from signkiosk.tracking.records import clip_records
from signkiosk.tracking.tracker import Tracker


class Motion(ClipExtractor):
    """Runs the tracker over a clip."""

    graph_names = ("palm", "hand", "face")
    rate = 12.5
    settings: ClassVar = {"order": "BGR", "hands": 2, "landmarks": 21, "rate": rate, "steps": movements.STEPS}

    def observe(self, frames: Iterable[Frame]) -> Array:
        """(frames,) of `FRAME`."""
        tracker = Tracker(self.graphs)
        return clip_records([tracker.track(*frame) for frame in frames])

    @staticmethod
    def sees_hand(observation: Array) -> bool:
        return bool(observation["hands"]["presence"].any())

    @staticmethod
    def encode(observation: Array) -> Inputs:
        return movements.encode(observation)
