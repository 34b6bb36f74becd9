"""The 21 landmarks of one hand, from a region that holds it.

Landmark 0 is the wrist. Then come four for each finger from the thumb on, from its base to its tip.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.sessions import Graphs
from signkiosk.tracking import shapes
from signkiosk.tracking.colour import toned
from signkiosk.tracking.detector import Detection
from signkiosk.tracking.roi import RotatedRoi, angle_of, warp_crop

SIZE = 224
EMBEDDING_WIDTH = 512

_MIDDLE = (SIZE / 2, SIZE / 2, 0)
_STEADY = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]  # no fingertips, which would make the region pulse
_SAME_HAND = 0.085


@dataclass(frozen=True, eq=False)
class Hand:
    points: Array
    """(21, 3) in pixels of the picture. Depth is from the wrist, and grows away from the camera."""
    world: Array
    """(21, 3) in metres from the hand's centre, along the picture's axes."""
    presence: float
    """How sure the network is that this is a hand."""
    handedness: float
    """How sure it is that the hand looks like a right one. A mirror turns that round."""
    embedding: Array
    """(512,) the network's pooled features of the crop, or of its mirror image. Zeros from a graph without them."""

    @cached_property
    def roi(self) -> RotatedRoi:
        """Where the network likes this hand to lie: upright, with its steady part half as wide as the region."""
        flat = self.points[:, :2]
        angle = angle_of((flat[5] + flat[13]) / 4 + flat[9] / 2 - flat[0])
        turn = RotatedRoi(0, 0, 0, angle).turn
        upright = flat[_STEADY] @ turn.T
        low, high = upright.min(0), upright.max(0)
        x, y = ((low + high) / 2 - (0, 0.1 * (high - low)[1])) @ turn
        return RotatedRoi(x, y, max(2 * (high - low).max(), 1.0), angle)

    def gap(self, other: "Hand") -> float:
        """The mean distance between their landmarks, in sides of the larger region."""
        pixels = np.linalg.norm(self.points[:, :2] - other.points[:, :2], axis=1).mean()
        return float(pixels / max(self.roi.side, other.roi.side))

    def is_same(self, other: "Hand") -> bool:
        return self.gap(other) < _SAME_HAND

    def averaged(self, other: "Hand") -> "Hand":
        points, world = (self.points + other.points) / 2, (self.world + other.world) / 2
        handedness = (self.handedness + other.handedness) / 2
        return Hand(points, world, max(self.presence, other.presence), handedness, self.embedding)

    def covers(self, palm: Detection) -> bool:
        centre = shapes.centre(self.points)[:2]
        return bool(np.hypot(*(centre - palm.keys[:5].mean(0))) < 0.4 * palm.side)


def around_palm(palm: Detection) -> RotatedRoi:
    """A region that holds the whole hand. Key point 0 is the wrist, and 2 the middle finger's base."""
    angle = angle_of(palm.keys[2] - palm.keys[0])
    return RotatedRoi(
        palm.x + palm.side / 2 * np.sin(angle), palm.y - palm.side / 2 * np.cos(angle), 2.6 * palm.side, angle
    )


def locate(graphs: Graphs, picture: Picture, region: RotatedRoi, *, tone: Array | None = None) -> Hand:
    pixels = toned(warp_crop(picture, region, SIZE), tone)
    points, presence, right, world, *embedding = graphs.run("hand", {"pixels": pixels[None]})
    return _placed(
        region, points.reshape(21, 3) - _MIDDLE, world.reshape(21, 3), presence.item(), right.item(), embedding
    )


def locate_mirrored(graphs: Graphs, picture: Picture, region: RotatedRoi) -> Hand:
    """`locate`, by way of the region's mirror image, in which the network makes other errors."""
    pixels = cv2.flip(warp_crop(picture, region, SIZE), 1)
    points, presence, right, world, *embedding = graphs.run("hand", {"pixels": pixels[None]})
    points = (points.reshape(21, 3) - _MIDDLE) * shapes.MIRROR
    return _placed(region, points, world.reshape(21, 3) * shapes.MIRROR, presence.item(), 1 - right.item(), embedding)


def _placed(
    region: RotatedRoi, points: Array, world: Array, presence: float, right: float, embedding: list[Array]
) -> Hand:
    """From the network's pixels about the region's middle, and along its axes."""
    points = points * (region.side / SIZE)
    points[:, :2] = points[:, :2] @ region.turn + (region.x, region.y)
    world[:, :2] = world[:, :2] @ region.turn
    return Hand(points, world, presence, right, embedding[0][0] if embedding else np.zeros(EMBEDDING_WIDTH))


def roi_error(used: RotatedRoi, hand: Hand) -> float:
    """How far the region that was looked at is from the one that the hand asks for. Over 1, look again."""
    wanted = hand.roi
    turned = abs((wanted.angle - used.angle + np.pi) % (2 * np.pi) - np.pi)
    return float(max(used.distance(wanted) / 0.12, abs(np.log(used.side / wanted.side)) / 0.3, turned / 0.5))
