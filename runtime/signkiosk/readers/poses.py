"""Poses, and how far one is from another: of hands for the landmark models, of pixels for the papers' models."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol

import cv2
import numpy as np

from signkiosk.arrays import Array
from signkiosk.extractors import backbone
from signkiosk.extractors.pixels import Pixels
from signkiosk.media.scaling import resize
from signkiosk.perception import PixelRecord, raised_hands
from signkiosk.tracking import change, shapes
from signkiosk.tracking.config import CONFIG
from signkiosk.tracking.records import HAND

# The share of the picture that a hand covers.
_HAND_IN_CLOSE_UP, _HAND_IN_WHOLE_FRAME = 0.15, 0.015


class PoseFrame(NamedTuple):
    """One record, as the readers that work by pose and motion need it."""

    time: float
    pose: Array | None
    """(hands, 21, 3) landmarks, or a thumbnail. None while no hand is raised."""
    observe: Callable[[], Array]
    """This frame's part of an observation. It may be costly, so it is made only if asked for."""
    sure: bool = True
    """Whether the pose is surely of a hand."""


class PoseDistance(NamedTuple):
    """In sizes of a hand."""

    translation: float
    deformation: float


class Poses(Protocol):
    """One way to get poses from records, and to compare them."""

    def frame(self, record: Any) -> PoseFrame: ...

    def distance(self, pose: Array, other: Array) -> PoseDistance: ...


class ClipPoses(Poses, Protocol):
    """The same, for a head that reads clips."""

    def join(self, frames: Sequence[PoseFrame]) -> Array:
        """The observation of a clip."""


class _Landmarks:
    def distance(self, pose: Array, other: Array) -> PoseDistance:
        """Each hand against the nearest in the other pose, so that a second hand's flicker is no change."""
        pose, other = sorted((pose, other), key=len)
        shifts = (pose[:, None] - other) * (1, 1, 0) / shapes.size(pose)[:, None, None, None]
        shifts = shifts[np.arange(len(pose)), shapes.length(shifts).mean(-1).argmin(1)]
        palms = shapes.centre(shifts)
        return PoseDistance(shapes.length(palms).max(), shapes.length(shifts - palms[:, None]).max())

    @staticmethod
    def _frame(record: Array, raised: Array, observation: Array) -> PoseFrame:
        sure = bool((raised["presence"] > CONFIG.sure_presence).any())
        return PoseFrame(float(record["time"]), raised["points"] if len(raised) else None, lambda: observation, sure)


class HandshapePoses(_Landmarks):
    """The head reads the raised hands of one frame."""

    def frame(self, record: Array) -> PoseFrame:
        raised, hands = raised_hands(record, CONFIG.waist_faces), np.zeros(2, HAND)
        hands[: len(raised)] = raised
        return self._frame(record, raised, hands)


class MotionPoses(_Landmarks):
    """The head reads whole records."""

    def frame(self, record: Array) -> PoseFrame:
        return self._frame(record, raised_hands(record), record)

    def join(self, frames: Sequence[PoseFrame]) -> Array:
        return np.stack([frame.observe() for frame in frames])


class CloseUpPoses:
    """The head reads a picture that one hand fills."""

    def __init__(self, extractor: Pixels) -> None:
        self._extractor = extractor

    def frame(self, record: PixelRecord) -> PoseFrame:
        close_up = self._extractor.observe(record.picture).copy()
        return PoseFrame(record.time, record.thumbnail, lambda: close_up)

    def distance(self, pose: Array, other: Array) -> PoseDistance:
        return PoseDistance(0.0, _changed_share(pose, other) / _HAND_IN_CLOSE_UP)


class WholeFramePoses:
    """The head reads the backbone's features of whole frames."""

    def __init__(self, extractor: backbone.Backbone) -> None:
        self._extractor = extractor

    def frame(self, record: PixelRecord) -> PoseFrame:
        picture = resize(record.picture, backbone.SIZE, backbone.SIZE).copy()
        return PoseFrame(record.time, record.thumbnail, cache(lambda: self._extractor.embed([picture])[0]))

    def distance(self, pose: Array, other: Array) -> PoseDistance:
        return PoseDistance(0.0, _changed_share(pose, other) / _HAND_IN_WHOLE_FRAME)

    def join(self, frames: Sequence[PoseFrame]) -> Array:
        times = np.array([frame.time for frame in frames])
        return np.stack([frames[index].observe() for index in backbone.spread(times)])


def _changed_share(thumbnail: Array, other: Array) -> float:
    changed = change.mask(thumbnail, other)
    return cv2.countNonZero(changed) / changed.size
