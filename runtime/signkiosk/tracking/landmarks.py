"""The 21 landmarks of one hand, from a region of interest that holds it.

Landmark 0 is the wrist. Then come four for each finger from the thumb on, from its base to its tip.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.sessions import Graphs
from signkiosk.tracking import shapes
from signkiosk.tracking.colour import is_gloved, recoloured, toned
from signkiosk.tracking.config import CONFIG
from signkiosk.tracking.detector import Detection
from signkiosk.tracking.roi import RotatedRoi, angle_of, warp_crop

FULL, SMALL = "hand", "hand_small"
"""The graphs' names. A model on Google's networks alone has only the full one."""
CROP_SIZES = {FULL: 224, SMALL: 128}
OUTPUT_SIZE = 224
"""Both networks give landmarks in pixels of a crop of this size."""
EMBEDDING_WIDTH = 512

_CROP_CENTRE = np.array([OUTPUT_SIZE / 2, OUTPUT_SIZE / 2, 0], np.float32)
_STEADY = np.array([0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18])  # no fingertips, which would make the region pulse
_PALM_AXIS = np.array([-1, 0.25, 0.5, 0.25]) @ np.eye(21)[[0, 5, 9, 13]]  # from the wrist to the knuckles
_WORTH_A_SECOND_LOOK = 0.1  # presence
_POOR_FIT, _AT_THE_EDGE = 0.8, 2.0  # of `roi_error`
_WIDER = 1.15
_WITHIN = 0.3  # of a region's side, from its centre
_WORSE = 0.1  # a drop in presence that shows that the first look was the better one


@dataclass(frozen=True, eq=False)
class Hand:
    """One hand in one picture."""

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
    by_full: bool = False
    """Whether the full network gave the embedding. The small one's is only like it."""

    @cached_property
    def roi(self) -> RotatedRoi:
        """Where the network likes this hand to lie: upright, with its steady part half as wide as the region."""
        angle = angle_of(*(_PALM_AXIS @ self.points[:, :2]).tolist())
        turn = RotatedRoi(0, 0, 0, angle).turn
        across, down = (turn @ self.points[_STEADY, :2].T).tolist()
        width, height = max(across) - min(across), max(down) - min(down)
        x, y = ((min(across) + width / 2, min(down) + 0.4 * height) @ turn).tolist()
        return RotatedRoi(x, y, max(2 * width, 2 * height, 1.0), angle)

    @property
    def is_sure(self) -> bool:
        return self.presence > CONFIG.sure_presence

    def distance(self, other: Hand) -> float:
        """The mean distance between their landmarks, in sides of the larger region."""
        pixels = sum(math.hypot(x, y) for x, y, _ in (self.points - other.points).tolist()) / 21
        return pixels / max(self.roi.side, other.roi.side)

    def is_same(self, other: Hand) -> bool:
        """Whether both are of one hand."""
        return self.distance(other) < CONFIG.same_hand_rois

    def is_part_of(self, other: Hand, largest_ratio: float) -> bool:
        """Whether this is only a finger or two of the `other`, which is surer, and larger by at least that ratio."""
        as_sure = other.is_sure or other.presence > self.presence
        within = math.dist(self.roi[:2], other.roi[:2]) < _WITHIN * other.roi.side
        return as_sure and self.roi.side < largest_ratio * other.roi.side and within

    def is_worse_than(self, other: Hand) -> bool:
        """Whether the network is clearly less sure of this look."""
        return self.presence < other.presence - _WORSE

    def confirms(self, other: Hand) -> bool:
        """Whether two looks at a hand say the same."""
        return self.distance(other) < CONFIG.agreement_rois and abs(self.handedness - other.handedness) < 0.5

    def averaged(self, other: Hand) -> Hand:
        """The mean of two looks, with this one's embedding."""
        points, world = (self.points + other.points) / 2, (self.world + other.world) / 2
        handedness = (self.handedness + other.handedness) / 2
        return Hand(points, world, max(self.presence, other.presence), handedness, self.embedding, self.by_full)

    def covers(self, palm: Detection) -> bool:
        """Whether the palm is this hand's."""
        centre = shapes.centre(self.points)[:2]
        return bool(np.hypot(*(centre - palm.keys[:5].mean(0))) < 0.4 * palm.side)


type Suffices = Callable[[Hand], bool]
"""Says whether the small network's landmarks already tell a caller enough."""


def around_palm(palm: Detection) -> RotatedRoi:
    """A region that holds the whole hand. Key point 0 is the wrist, and 2 the middle finger's base."""
    angle = angle_of(*(palm.keys[2] - palm.keys[0]).tolist())
    return RotatedRoi(
        palm.x + palm.side / 2 * math.sin(angle), palm.y - palm.side / 2 * math.cos(angle), 2.6 * palm.side, angle
    )


def fastest_network(graphs: Graphs) -> str:
    """The name of the small network if the model has it, else of the full one."""
    return SMALL if SMALL in graphs else FULL


def locate(
    graphs: Graphs,
    network: str,
    picture: Picture,
    roi: RotatedRoi,
    *,
    tone: Array | None = None,
    mirrored: bool = False,
    recolour: bool = False,
) -> Hand:
    """One run of a network. In the `mirrored` crop it makes other errors. To `recolour` makes a glove look bare."""
    crop = toned(warp_crop(picture, roi, CROP_SIZES[network]), tone)
    crop = recoloured(crop) if recolour else crop
    pixels = cv2.flip(crop, 1) if mirrored else crop
    points, presence, handedness, world, *embedding = graphs.run(network, {"pixels": pixels[None]})
    axes = np.eye(3, dtype=np.float32)
    axes[:2, :2] = roi.turn
    if mirrored:
        axes[0], handedness = -axes[0], 1 - handedness
    centre = np.array([roi.x, roi.y, 0], np.float32)
    return Hand(
        points=(points.reshape(21, 3) - _CROP_CENTRE) @ axes * np.float32(roi.side / OUTPUT_SIZE) + centre,
        world=world.reshape(21, 3) @ axes,
        presence=presence.item(),
        handedness=handedness.item(),
        embedding=embedding[0][0] if embedding else np.zeros(EMBEDDING_WIDTH, np.float32),
        by_full=network == FULL,
    )


def follow_landmarks(graphs: Graphs, picture: Picture, roi: RotatedRoi, tone: Array | None = None) -> Hand:
    """Quick landmarks, for each frame."""
    return _fit_roi(graphs, picture, roi, tone, _AT_THE_EDGE)


def full_network_agrees(graphs: Graphs, picture: Picture, hand: Hand, tone: Array | None = None) -> bool:
    """Whether it sees a hand there too. It has met far more things that are none, but no gloves."""
    if not hand.by_full:
        hand = locate(graphs, FULL, picture, hand.roi, tone=tone, recolour=is_gloved(picture, hand.roi))
    return hand.presence > CONFIG.doubtful_presence


def _fit_roi(graphs: Graphs, picture: Picture, roi: RotatedRoi, tone: Array | None, tolerance: float) -> Hand:
    """Locate a hand with the fastest network, and again from its own landmarks if `roi_error` is over `tolerance`."""
    network = fastest_network(graphs)
    hand = locate(graphs, network, picture, roi, tone=tone)
    if hand.presence > _WORTH_A_SECOND_LOOK and roi_error(roi, hand) > tolerance:
        again = locate(graphs, network, picture, hand.roi, tone=tone)
        return hand if again.is_worse_than(hand) else again
    return hand


def refine_landmarks(
    graphs: Graphs, picture: Picture, roi: RotatedRoi, tone: Array | None = None, suffices: Suffices | None = None
) -> Hand:
    """The most precise landmarks, for a pose that decides a letter: the full network's, in a region that fits.

    The small network's stand for a glove, where they suffice, and where only it is sure. A third look
    settles a difference between the two. With no small network the full one looks twice, the second time in
    a mirror, and looks that agree are averaged.
    """
    first = _fit_roi(graphs, picture, roi, tone, _POOR_FIT)
    twice = SMALL not in graphs
    if first.presence < _WORTH_A_SECOND_LOOK:
        return first
    # Only the small network has been shown faces, ears and gloves.
    if not twice and (first.presence < CONFIG.follow_presence or is_gloved(picture, first.roi)):
        return first
    if not twice and suffices and first.presence > CONFIG.certain_presence and suffices(first):
        return first
    last = locate(graphs, FULL, picture, first.roi, tone=tone, mirrored=twice)
    if last.is_worse_than(first):
        return first if twice or first.is_sure else last
    if twice:
        return last.averaged(first) if first.is_sure and last.confirms(first) else last
    if last.confirms(first):
        return last
    wider = first.roi._replace(side=_WIDER * first.roi.side)
    other = locate(graphs, FULL, picture, wider, tone=tone, mirrored=True, recolour=True)
    return last if other.is_worse_than(last) else min(last, other, key=first.distance)


def roi_error(used: RotatedRoi, hand: Hand) -> float:
    """How far the region that was looked at is from the one that the hand asks for. Under 1 is a good fit."""
    ideal = hand.roi
    turned = abs((ideal.angle - used.angle + math.pi) % (2 * math.pi) - math.pi)
    return max(used.distance(ideal) / 0.12, abs(math.log(used.side / ideal.side)) / 0.3, turned / 0.5)
