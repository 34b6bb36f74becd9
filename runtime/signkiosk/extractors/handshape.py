"""The landmarks of the hands in one picture."""

from collections.abc import Callable
from typing import ClassVar

from signkiosk.arrays import Array, Inputs, Picture
from signkiosk.extractors.base import PictureExtractor
from signkiosk.preprocess import poses
from signkiosk.tracking.records import hand_records
from signkiosk.tracking.stills import find_hands


class Handshape(PictureExtractor):
    """Runs the tracker's still-picture search."""

    graph_names = ("palm", "hand", "face")
    enough_pixels = 720
    settings: ClassVar = {"order": "BGR", "hands": 2, "landmarks": 21}

    def observe(self, picture: Picture) -> Array:
        """(2,) of `HAND`."""
        return hand_records(find_hands(self.graphs, picture))

    def observe_until(self, picture: Picture, is_clear: Callable[[Array], bool]) -> Array:
        return hand_records(find_hands(self.graphs, picture, lambda hand: is_clear(hand_records([hand]))))

    @staticmethod
    def sees_hand(observation: Array) -> bool:
        return bool(observation["presence"].any())

    @staticmethod
    def encode(observation: Array) -> Inputs:
        return poses.features(poses.with_mirror_image(observation))
