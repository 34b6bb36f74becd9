"""Crops of hands, and of what passes for hands, as Google's own networks find them in pictures and clips."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from signkiosk import drawn
from signkiosk.arrays import Array, Picture
from signkiosk.media.clips import read_frames
from signkiosk.media.files import CLIP_SUFFIXES
from signkiosk.media.pacing import Pacer
from signkiosk.media.pictures import read_picture
from signkiosk.sessions import Graphs
from signkiosk.tracking import shapes
from signkiosk.tracking.colour import in_colour
from signkiosk.tracking.detector import detect
from signkiosk.tracking.landmarks import Hand, around_palm
from signkiosk.tracking.records import HAND, hand_records
from signkiosk.tracking.roi import RotatedRoi, warp_crop
from signkiosk.tracking.stills import find_hands
from signkiosk.tracking.tracker import TrackedFrame, Tracker
from signkiosk_export.pretrained import pretrained_graphs
from signkiosk_train.workers import Workers

SIZE = 192
MARGIN = 1.35
"""A crop is this many times as wide as the hand's region, so that augmentation can move within it."""

_FRAMES_A_SECOND = 12.5
_MIN_PRESENCE = 0.7
_FALSE_PALM_SCORE = 0.1
_FINGER_WIDTH = SIZE // 12  # pixels
_FILES_A_TASK = 16


CROP = np.dtype([("pixels", "u1", (SIZE, SIZE, 4)), ("hand", HAND)])
"""BGR with a mask of the hand, and the full network's reading: `points` in sides of the region, from its centre."""


class Crops(NamedTuple):
    """(n,) of `CROP` each."""

    from_clips: Array
    from_pictures: Array
    negatives: Array


def collect(with_hands: Sequence[Path], scenes: Sequence[Path], workers: Workers) -> Crops:
    """`with_hands` are pictures and clips, and `scenes` are pictures that show no hand. No label is read."""
    files = [(path, False) for path in with_hands] + [(path, True) for path in scenes]
    tasks = [(files[first : first + _FILES_A_TASK], first) for first in range(0, len(files), _FILES_A_TASK)]
    parts = [*workers.map(_crops_of_files, tasks), _drawn_hands()]
    return Crops(*(np.concatenate(kind) for kind in zip(*parts, strict=True)))


@cache
def _graphs() -> Graphs:
    cv2.setNumThreads(1)  # each core has a process of its own
    return Graphs(pretrained_graphs(("palm", "hand", "face")), threads=1)


def _crops_of_files(files: list[tuple[Path, bool]], seed: int) -> Crops:
    rng = np.random.default_rng(seed)
    from_clips: list[Array] = []
    from_pictures: list[Array] = []
    negatives: list[Array] = []
    for path, is_scene in files:
        if is_scene:
            negatives += _scene_crops(read_picture(path), rng)
        elif path.suffix.lower() in CLIP_SUFFIXES:
            tracker = Tracker(_graphs())
            frames = read_frames(path, wanted=Pacer(_FRAMES_A_SECOND).due)
            tracked = [(picture, tracker.track(picture, time)) for picture, time in frames]
            for (_, before), (picture, frame) in itertools.pairwise(tracked):
                from_clips += _hand_crops(picture, _read_anew(frame, before))
            for picture, frame in (tracked[0], tracked[-1]):  # the hands rest then, so none is missed near the face
                negatives += _head_crops(picture, frame, rng)
        else:
            picture = read_picture(path)
            from_pictures += _hand_crops(in_colour(picture), find_hands(_graphs(), picture))
    return Crops(*map(_stacked, (from_clips, from_pictures, negatives)))


def _read_anew(frame: TrackedFrame, before: TrackedFrame) -> Iterator[Hand]:
    """The hands on which the network ran in this frame."""
    for hand in frame.hands.values():
        if not any(np.array_equal(hand.embedding, other.embedding) for other in before.hands.values()):
            yield hand


def _drawn_hands() -> Crops:
    """The demo and `bench` show these."""
    pictures = [drawn.draw(sign, wrist=(0.5, 0.75), palm=palm) for sign in drawn.SIGNS for palm in (0.2, 0.25, 0.3)]
    crops = [crop for picture in pictures for crop in _hand_crops(picture, find_hands(_graphs(), picture))]
    return Crops(_stacked([]), _stacked(crops * 4), _stacked([]))


def _stacked(crops: list[Array]) -> Array:
    return np.array(crops, CROP)


def _hand_crops(picture: Picture, hands: Iterable[Hand]) -> Iterator[Array]:
    for hand in hands:
        if hand.presence > _MIN_PRESENCE:
            roi = hand.roi._replace(side=MARGIN * hand.roi.side)
            crop = warp_crop(picture, roi, SIZE)
            (upright, _), axes = hand_records([hand]), np.eye(3)
            axes[:2, :2] = roi.turn.T
            upright["points"] = (hand.points - (roi.x, roi.y, 0)) @ axes / hand.roi.side
            upright["world"] = hand.world @ axes
            mask = _hand_mask(crop, (upright["points"][:, :2] / MARGIN + 0.5) * SIZE)
            yield np.array((np.dstack([crop, mask]), upright), CROP)


def _hand_mask(crop: Picture, points: Array) -> Array:
    """(SIZE, SIZE) uint8: the bones, and near them whatever has their colours more than the background's."""
    bones = np.zeros((SIZE, SIZE), np.uint8)
    fingers = [points[[0, *range(base, base + 4)]].astype(np.int32) for base in range(1, 21, 4)]
    cv2.polylines(bones, fingers, False, 255, _FINGER_WIDTH // 3)
    cv2.fillConvexPoly(bones, cv2.convexHull(points[[1, *shapes.PALM]].astype(np.int32)), 255)
    near = cv2.dilate(bones, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * _FINGER_WIDTH,) * 2))
    forearm = np.array([points[0], 4 * points[0] - 3 * points[9]], np.int32)
    cv2.polylines(near, [forearm], False, 255, 4 * _FINGER_WIDTH)

    bins = (crop // 20).astype(np.intp) @ (169, 13, 1)
    on_hand, around = (np.bincount(bins[part], minlength=13**3) / (part.sum() + 1) for part in (bones > 0, near == 0))
    alike = (on_hand > 0.5 * around)[bins].astype(np.uint8) * 255
    mask: Array = cv2.blur(cv2.medianBlur(bones | (alike & near), 5), (3, 3))
    return mask


def _head_crops(picture: Picture, frame: TrackedFrame, rng: np.random.Generator) -> Iterator[Array]:
    """Faces, ears, necks and collars."""
    if (face := frame.face) is None:
        return
    for _ in range(3):
        x, y = face[:2] + rng.normal((0, 0.2), (0.35, 0.5)) * face.side
        roi = RotatedRoi(x, y, face.side * rng.uniform(0.7, 2.4), rng.normal(0, 1.2))
        if all(hand.roi.distance(roi) > 0.9 for hand in frame.hands.values()):
            yield _negative(picture, roi)


def _scene_crops(scene: Picture, rng: np.random.Generator) -> Iterator[Array]:
    """What the palm detector half takes for palms, and other parts at random."""
    height, width = scene.shape[:2]
    for palm in detect(_graphs(), "palm", scene, 256 / width, _FALSE_PALM_SCORE):
        yield _negative(scene, around_palm(palm))
    for x, y, side, angle in rng.uniform((0.4, 0.4, 0.3, -0.5), (0.6, 0.6, 0.7, 0.5), (4, 4)):
        yield _negative(scene, RotatedRoi(x * width, y * height, side * height, angle))


def _negative(picture: Picture, roi: RotatedRoi) -> Array:
    """With a round mask, or any blob of skin in clutter would be a hand."""
    crop = warp_crop(picture, roi._replace(side=MARGIN * roi.side), SIZE)
    mask = cv2.circle(np.zeros((SIZE, SIZE), np.uint8), (SIZE // 2, SIZE // 2), SIZE // 5, 255, cv2.FILLED)
    return np.array((np.dstack([crop, cv2.blur(mask, (5, 5))]), np.zeros((), HAND)), CROP)
