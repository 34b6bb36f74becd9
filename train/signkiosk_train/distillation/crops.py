"""Crops of hands, and of what passes for hands. The tracker proposes them, and the full network labels them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from signkiosk import atomic, drawn
from signkiosk.arrays import Array, Picture
from signkiosk.media.clips import read_frames
from signkiosk.media.files import CLIP_SUFFIXES
from signkiosk.media.pacing import Pacer
from signkiosk.media.pictures import read_picture
from signkiosk.sessions import Graphs
from signkiosk.tracking import shapes
from signkiosk.tracking.colour import in_colour
from signkiosk.tracking.detector import detect
from signkiosk.tracking.landmarks import FULL, SMALL, Hand, around_palm, locate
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
_MAX_NEGATIVE_PRESENCE = 0.15  # the full network's
_MIN_HARD_PRESENCE = 0.15  # the small network's, for a hard negative
_CLEAR_OF_HANDS_ROIS = 0.75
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
    hard_negatives: Array
    """What the small network, as it ships, half takes for hands."""


def collect(with_hands: Sequence[Path], scenes: Sequence[Path], folder: Path, workers: Workers) -> Crops:
    """`with_hands` are pictures and clips, and `scenes` are pictures that show no hand. No label is read.

    The crops are kept in `folder`, and mapped from there.
    """
    paths = [folder / f"{kind}.crops" for kind in Crops._fields]
    if not all(path.exists() for path in paths):
        files = [(path, False) for path in with_hands] + [(path, True) for path in scenes]
        tasks = [(files[first : first + _FILES_A_TASK], first) for first in range(0, len(files), _FILES_A_TASK)]
        with ExitStack() as stack:
            outs = [stack.enter_context(stack.enter_context(atomic.replacing(path)).open("wb")) for path in paths]
            for part in workers.map(_crops_of_files, tasks):
                for crops, out in zip(part, outs, strict=True):
                    crops.tofile(out)
            _drawn_hands().tofile(outs[Crops._fields.index("from_pictures")])
    return Crops(*(np.memmap(path, CROP, "r") if path.stat().st_size else np.zeros(0, CROP) for path in paths))


@cache
def _graphs() -> Graphs:
    cv2.setNumThreads(1)  # each core has a process of its own
    return Graphs(pretrained_graphs(("palm", FULL, SMALL, "face")), threads=1)


def _crops_of_files(files: list[tuple[Path, bool]], seed: int) -> Crops:
    rng = np.random.default_rng(seed)
    from_clips: list[Array] = []
    from_pictures: list[Array] = []
    negatives: list[Array] = []
    hard_negatives: list[Array] = []
    for path, is_scene in files:
        if is_scene:
            scene = read_picture(path)
            negatives += [_negative(scene, roi) for roi in _random_rois(scene, 4, rng)]
            mistaken = _mistaken_rois(scene, [*_false_palms(scene), *_random_rois(scene, 8, rng)])
            hard_negatives += [_negative(scene, roi) for roi in mistaken]
        elif path.suffix.lower() in CLIP_SUFFIXES:
            for index, (picture, frame) in enumerate(_tracked(path)):
                hands, rejected = _labelled(picture, frame.hands.values())
                from_clips += [_hand_crop(picture, hand) for hand in hands]
                body = [roi for roi in _body_rois(frame, rng) if _is_clear(roi, hands)] if index % 4 == 0 else []
                negatives += [_negative(picture, roi) for roi in body[:1] if _shows_no_hand(picture, roi)]
                off_hands = [roi for roi in _mistaken_rois(picture, body) if _is_clear(roi, hands)]
                rejected += [roi for roi in off_hands if _shows_no_hand(picture, roi)]
                hard_negatives += [_negative(picture, roi) for roi in rejected]
        else:
            from_pictures += _picture_crops(in_colour(read_picture(path)))
    return Crops(*(np.array(kind, CROP) for kind in (from_clips, from_pictures, negatives, hard_negatives)))


def _tracked(clip: Path) -> list[tuple[Picture, TrackedFrame]]:
    """Every second tracked frame, as neighbours are much alike."""
    tracker, frames = Tracker(_graphs()), read_frames(clip, wanted=Pacer(_FRAMES_A_SECOND).due)
    return [(picture, tracker.track(picture, time)) for picture, time in frames][::2]


def _labelled(picture: Picture, proposed: Iterable[Hand]) -> tuple[list[Hand], list[RotatedRoi]]:
    """The hands on which two looks of the full network agree, and the regions in which neither sees one."""
    hands, rejected = [], []
    for roi in (hand.roi for hand in proposed):
        plain, mirrored = (locate(_graphs(), FULL, picture, roi, mirrored=flip) for flip in (False, True))
        presence = max(plain.presence, mirrored.presence)
        if presence > _MIN_PRESENCE and plain.is_same(mirrored):
            hands.append(plain.averaged(mirrored))
        elif presence < _MAX_NEGATIVE_PRESENCE:
            rejected.append(roi)
    return hands, rejected


def _picture_crops(picture: Picture) -> list[Array]:
    return [_hand_crop(picture, hand) for hand in _labelled(picture, find_hands(_graphs(), picture))[0]]


def _drawn_hands() -> Array:
    """The demo and `bench` show these."""
    pictures = [drawn.draw(sign, wrist=(0.5, 0.75), palm=palm) for sign in drawn.SIGNS for palm in (0.2, 0.25, 0.3)]
    return np.array([crop for picture in pictures for crop in _picture_crops(picture)] * 4, CROP)


def _hand_crop(picture: Picture, hand: Hand) -> Array:
    roi = hand.roi._replace(side=MARGIN * hand.roi.side)
    crop = warp_crop(picture, roi, SIZE)
    (upright, _), axes = hand_records([hand]), np.eye(3)
    axes[:2, :2] = roi.turn.T
    upright["points"] = (hand.points - (roi.x, roi.y, 0)) @ axes / hand.roi.side
    upright["world"] = hand.world @ axes
    mask = _hand_mask(crop, (upright["points"][:, :2] / MARGIN + 0.5) * SIZE)
    return np.array((np.dstack([crop, mask]), upright), CROP)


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


def _body_rois(frame: TrackedFrame, rng: np.random.Generator) -> Iterator[RotatedRoi]:
    """On the face, an ear or the neck, on the chest, and on each forearm."""
    if face := frame.face:
        for centre, spread in (((0, 0.2), (0.35, 0.5)), ((0, 1.8), (0.9, 0.7))):
            x, y = face[:2] + rng.normal(centre, spread) * face.side
            yield RotatedRoi(x, y, face.side * rng.uniform(0.7, 2.4), rng.normal(0, 1.2))
    for roi in (hand.roi for hand in frame.hands.values()):
        x, y = roi[:2] + rng.normal((0, 1), (0.15, 0.15)) @ roi.turn * roi.side
        yield RotatedRoi(x, y, roi.side * rng.uniform(0.6, 1.1), roi.angle + rng.normal(0, 0.4))


def _random_rois(scene: Picture, count: int, rng: np.random.Generator) -> Iterator[RotatedRoi]:
    height, width = scene.shape[:2]
    for x, y, side, angle in rng.uniform((0.25, 0.25, 0.2, -2), (0.75, 0.75, 0.8, 2), (count, 4)):
        yield RotatedRoi(x * width, y * height, side * height, angle)


def _false_palms(scene: Picture) -> Iterator[RotatedRoi]:
    for width in (128, 256):
        yield from map(around_palm, detect(_graphs(), "palm", scene, width / scene.shape[1], _FALSE_PALM_SCORE))


def _mistaken_rois(picture: Picture, starts: Iterable[RotatedRoi]) -> Iterator[RotatedRoi]:
    """Where the small network half sees a hand, once it has moved each region as it would in following one."""
    for start in starts:
        hand = locate(_graphs(), SMALL, picture, roi := locate(_graphs(), SMALL, picture, start).roi)
        if hand.presence > _MIN_HARD_PRESENCE:
            yield roi


def _is_clear(roi: RotatedRoi, hands: Iterable[Hand]) -> bool:
    return all(hand.roi.distance(roi) > _CLEAR_OF_HANDS_ROIS for hand in hands)


def _shows_no_hand(picture: Picture, roi: RotatedRoi) -> bool:
    return locate(_graphs(), FULL, picture, roi).presence < _MAX_NEGATIVE_PRESENCE


def _negative(picture: Picture, roi: RotatedRoi) -> Array:
    """With a round mask, or any blob of skin in clutter would be a hand."""
    crop = warp_crop(picture, roi._replace(side=MARGIN * roi.side), SIZE)
    mask = cv2.circle(np.zeros((SIZE, SIZE), np.uint8), (SIZE // 2, SIZE // 2), SIZE // 5, 255, cv2.FILLED)
    return np.array((np.dstack([crop, cv2.blur(mask, (5, 5))]), np.zeros((), HAND)), CROP)
