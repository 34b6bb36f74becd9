"""The landmarks of the hands in one picture."""

from collections.abc import Callable
from typing import ClassVar

from signkiosk.arrays import Array, Inputs, Picture
from signkiosk.extractors.base import PictureExtractor
from signkiosk.preprocess import poses
from signkiosk.tracking.records import hand_records, hands_in
from signkiosk.tracking.stills import find_hands, in_a_mirror, is_hard_to_see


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

    def second_look(self, picture: Picture, observation: Array) -> Array | None:
        hands = hands_in(observation)
        if not any(is_hard_to_see(picture, hand) for hand in hands):
            return None
        return hand_records(in_a_mirror(self.graphs, picture, hand) for hand in hands)

    @staticmethod
    def sees_hand(observation: Array) -> bool:
        return bool(observation["presence"].any())

    @staticmethod
    def encode(observation: Array) -> Inputs:
        return poses.features(poses.with_mirror_image(observation))
