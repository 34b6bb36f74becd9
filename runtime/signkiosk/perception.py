"""From a frame to a record for the readers, and to what the session needs to know of the visitor.

Models that track hands get landmark records. The papers' models have no tracker, so they get the pixels.
"""

import math
from typing import Any, Literal, NamedTuple, Protocol

import cv2
import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.sessions import Graphs
from signkiosk.tracking import change, shapes
from signkiosk.tracking.config import CONFIG
from signkiosk.tracking.records import frame_record
from signkiosk.tracking.roi import RotatedRoi
from signkiosk.tracking.tracker import TrackedFrame, Tracker

_NEAR_FACE = 0.09  # of the frame's shorter side; a smaller face is passing by
_DARK_LEVEL = 50  # of 255, for the brightest tenth of the frame
_BLACK_LEVEL = 25  # the same, where hands may be there and not be found
_SMALL_PALM_PX = 18
_CLIPPED_LANDMARKS = 4  # of a hand's 21
_FINGER_IN_PALMS = 0.6  # up to its last joint
_COLOUR_BINS = 4  # for each channel

type Problem = Literal["too_dark", "too_far", "hand_out_of_view"]


class Appearance(NamedTuple):
    """What tells one visitor from the next. It is too coarse to identify anyone."""

    face: RotatedRoi
    histogram: Array
    """(64,): the shares of colours on the chest."""


class Presence(NamedTuple):
    """Who is in one frame."""

    someone: bool
    """Enough for a visitor to stay."""
    surely_someone: bool
    """Enough for a visitor to arrive."""
    moved: bool
    """Whether the picture changed since the frame before."""
    from_motion: bool = False
    """True without a tracker, where somebody who keeps still cannot be seen."""
    appearance: Appearance | None = None
    """Given only when a face has just been detected."""
    problem: Problem | None = None
    """What would keep a sign in this frame from being read."""
    hands_rest: bool = False
    """Whether hands are seen, but so low that they may not be signing."""


class PixelRecord(NamedTuple):
    """What the papers' pixel models get in place of landmarks."""

    time: float
    picture: Picture
    """The caller's own buffer, which it may reuse."""
    thumbnail: Picture


class Perceived(NamedTuple):
    """All that is made of one frame."""

    record: Any
    """One `FRAME`, or a `PixelRecord`."""
    presence: Presence
    hands: list[Array]
    """(21, 2) pixels each, to draw."""


class Perception(Protocol):
    """Holds one video's state. Frames are of one size, with rising times in seconds."""

    def perceive(self, picture: Picture, time: float) -> Perceived: ...


def raised_hands(record: Array, lowest: float = CONFIG.lowest_sign_faces) -> Array:
    """(0 to 2,) of `HAND`: those of one `FRAME` that are under `lowest` widths of the face below its centre."""
    _, face_y, face_width = record["face"]
    line = face_y + lowest * face_width if face_width else math.inf
    hands = record["hands"]
    raised: Array = hands[(hands["presence"] > 0) & (shapes.centre(hands["points"])[:, 1] < line)]
    return raised


class HandPerception:
    """Landmark records from the tracker."""

    def __init__(self, graphs: Graphs) -> None:
        self._tracker = Tracker(graphs)
        self._face: RotatedRoi | None = None

    def perceive(self, picture: Picture, time: float) -> Perceived:
        tracked = self._tracker.track(picture, time)
        record = frame_record(tracked)
        raised = raised_hands(record)
        sure_hand = bool((raised["presence"] > CONFIG.sure_presence).any())
        near_face = tracked.face is not None and tracked.face.side > _NEAR_FACE * min(picture.shape[:2])
        presence = Presence(
            someone=sure_hand or near_face,
            surely_someone=sure_hand or (near_face and tracked.sure_of_face),
            moved=tracked.moved,
            appearance=self._new_appearance(picture, tracked) if near_face else None,
            problem=problem_with(picture, raised["points"]),
            hands_rest=len(raised) > 0 and not len(raised_hands(record, CONFIG.waist_faces)),
        )
        return Perceived(record, presence, [hand.points[:, :2] for hand in tracked.hands.values()])

    def _new_appearance(self, picture: Picture, tracked: TrackedFrame) -> Appearance | None:
        """Between detections the tracker repeats a face, whose owner may have gone."""
        detected, self._face = tracked.face != self._face, tracked.face
        return appearance(picture, tracked.face) if detected and tracked.face and tracked.sure_of_face else None


class PixelPerception:
    """Pixel records. Anything that moves is taken for a visitor."""

    def __init__(self, graphs: Graphs) -> None:
        self._previous: Picture | None = None

    def perceive(self, picture: Picture, time: float) -> Perceived:
        thumbnail = change.thumbnail(picture).copy()
        moved = self._previous is not None and bool(change.mask(self._previous, thumbnail).any())
        self._previous = thumbnail
        presence = Presence(moved, moved, moved, from_motion=True, problem="too_dark" if _is_dark(picture) else None)
        return Perceived(PixelRecord(time, picture, thumbnail), presence, [])


def appearance(picture: Picture, face: RotatedRoi) -> Appearance | None:
    """None if the chest is out of the picture."""
    corners = face.x - face.side, face.y + 0.9 * face.side, face.x + face.side, face.y + 2.4 * face.side
    left, top, right, bottom = (max(round(edge), 0) for edge in corners)
    chest = picture[top:bottom, left:right]
    if min(chest.shape[:2]) < face.side / 3:
        return None
    colours = cv2.resize(chest, (16, 12), interpolation=cv2.INTER_NEAREST).reshape(-1, 3)
    # Each colour is shared between the nearest bins, so that a slight change of light moves little.
    weights = (1 - np.abs(colours[..., None] / 255 * (_COLOUR_BINS - 1) - np.arange(_COLOUR_BINS))).clip(0)
    histogram = np.einsum("ni,nj,nk->ijk", *weights.transpose(1, 0, 2)).ravel()
    return Appearance(face, histogram / len(colours))


def problem_with(picture: Picture, points: Array) -> Problem | None:
    """What would keep these hands, (n, 21, 3) in pixels, from being read."""
    if _is_dark(picture, _DARK_LEVEL if len(points) else _BLACK_LEVEL):
        return "too_dark"
    if not len(points):
        return None
    if shapes.size(points).max() < _SMALL_PALM_PX:
        return "too_far"

    def outside(places: Array) -> Array:
        return np.asarray(((places[..., :2] < 0) | (places[..., :2] > picture.shape[1::-1])).any(-1))

    # The networks fold fingers that the edge cuts off, so we also ask where a straight one would be.
    straight_finger = points[:, 9] + _FINGER_IN_PALMS * (points[:, 9] - points[:, 0])
    clipped = outside(points).sum(-1).max() >= _CLIPPED_LANDMARKS or outside(straight_finger).any()
    return "hand_out_of_view" if clipped else None


def _is_dark(picture: Picture, level: int = _DARK_LEVEL) -> bool:
    sample = picture[:: len(picture) // 16 + 1, :: picture.shape[1] // 16 + 1]
    return int(np.count_nonzero(sample > level)) < sample.size / 10
