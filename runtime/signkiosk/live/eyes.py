"""Reduce a frame to a glimpse: is someone there, are hands up, and how far is this pose from another?

With a tracker the answers come from hands. The papers' models have none, so theirs come from pixels.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.extractors import backbone
from signkiosk.extractors.base import Extractor
from signkiosk.extractors.handshape import Handshape
from signkiosk.extractors.pixels import Pixels
from signkiosk.media.scaling import resize
from signkiosk.tracking import change, shapes
from signkiosk.tracking.faces import REST_LINE
from signkiosk.tracking.records import frame_record, hand_records
from signkiosk.tracking.tracker import Tracker

_SURE = 0.92
_LOWEST_SIGN = REST_LINE + 0.4  # some words are signed at the waist, but no letters
_VISITORS_FACE = 0.09  # of the frame's shorter side; a smaller face is passing by


class Difference(NamedTuple):
    """In sizes of a hand."""

    moved: float
    reshaped: float


@dataclass(frozen=True)
class Glimpse:
    time: float
    someone: bool
    moved: bool
    pose: Array | None
    """None while no hand is raised."""
    observe: Callable[[], Array]
    """This frame's part of an observation. It may be costly, so it is made only if asked for."""
    hands: Sequence[Array] = ()
    """(21, 2) pixels each, to draw."""
    sure: bool = True
    """Whether the pose is surely of a hand. The tracker clings to what it follows, be it a knee or an ear."""
    surely_someone: bool = True
    """It takes this to arrive, but only `someone` to stay."""


class Eyes(Protocol):
    def look(self, picture: Picture, time: float) -> Glimpse: ...

    def compare(self, pose: Array, other: Array) -> Difference: ...

    def join(self, glimpses: Sequence[Glimpse]) -> Array:
        """The observation of a clip."""


def eyes_for(extractor: Extractor) -> Eyes:
    return PixelEyes(extractor) if isinstance(extractor, Pixels | backbone.Backbone) else HandEyes(extractor)


class HandEyes:
    def __init__(self, extractor: Extractor) -> None:
        self._stills = isinstance(extractor, Handshape)
        self._tracker = Tracker(extractor.graphs, held=self._stills)

    def look(self, picture: Picture, time: float) -> Glimpse:
        tracked = self._tracker.track(picture, time)
        face, hands = tracked.face, list(tracked.hands.values())
        line = REST_LINE if self._stills else _LOWEST_SIGN
        rest = face.y + line * face.side if face else math.inf
        raised = [hand for hand in hands if shapes.centre(hand.points)[1] < rest]
        sure = any(hand.presence > _SURE for hand in raised)
        near = face is not None and face.side > _VISITORS_FACE * min(picture.shape[:2])
        return Glimpse(
            time,
            sure=sure,
            someone=sure or near,
            surely_someone=sure or (near and tracked.sure_of_face),
            moved=tracked.moved,
            pose=np.stack([hand.points for hand in raised]) if raised else None,
            observe=partial(hand_records, raised) if self._stills else partial(frame_record, tracked),
            hands=[hand.points[:, :2] for hand in hands],
        )

    def compare(self, pose: Array, other: Array) -> Difference:
        """Each hand against the nearest in the other pose, so that a second hand's flicker is no change."""
        pose, other = sorted((pose, other), key=len)
        shifts = (pose[:, None] - other) * (1, 1, 0) / shapes.size(pose)[:, None, None, None]
        shifts = shifts[np.arange(len(pose)), shapes.length(shifts).mean(-1).argmin(1)]
        palms = shapes.centre(shifts)
        return Difference(shapes.length(palms).max(), shapes.length(shifts - palms[:, None]).max())

    def join(self, glimpses: Sequence[Glimpse]) -> Array:
        return np.stack([glimpse.observe() for glimpse in glimpses])


class PixelEyes:
    def __init__(self, extractor: Pixels | backbone.Backbone) -> None:
        self._extractor = extractor
        self._previous: Picture | None = None

    def look(self, picture: Picture, time: float) -> Glimpse:
        small, extractor = change.thumbnail(picture), self._extractor
        moved = self._previous is not None and bool(change.mask(self._previous, small).any())
        self._previous = small
        if isinstance(extractor, Pixels):
            close_up = extractor.observe(picture).copy()  # the caller may reuse its buffer
            return Glimpse(time, moved, moved, small, lambda: close_up)
        frame = resize(picture, backbone.SIZE, backbone.SIZE).copy()
        return Glimpse(time, moved, moved, small, cache(lambda: extractor.embed([frame])[0]))

    def compare(self, pose: Array, other: Array) -> Difference:
        changed = cv2.countNonZero(change.mask(pose, other)) / (pose.size / 3)
        hand = 0.15 if isinstance(self._extractor, Pixels) else 0.015  # the share of the picture that one covers
        return Difference(0.0, changed / hand)

    def join(self, glimpses: Sequence[Glimpse]) -> Array:
        return np.stack([glimpses[i].observe() for i in backbone.spread(np.array([g.time for g in glimpses]))])
