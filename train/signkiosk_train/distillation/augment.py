"""Harder crops for the student: badly framed, and with another hand, room, light and camera."""

import math

import cv2
import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.tracking.colour import in_colour
from signkiosk.tracking.landmarks import CROP_SIZES, SMALL
from signkiosk.tracking.roi import RotatedRoi
from signkiosk_train.distillation.crops import MARGIN, SIZE
from signkiosk_train.recipes.lighting import desaturate, lay_on, relight

_SIDE = CROP_SIZES[SMALL]
_GRAIN = np.random.default_rng(0).standard_normal((2 * _SIDE, 2 * _SIDE, 3), np.float32)


def reframed(crop: Array, strength: float, mirrored: bool, rng: np.random.Generator) -> tuple[Array, Array]:
    """(128, 128, 4) pixels of one `CROP`, and its `HAND` as it lies in them.

    At `strength` 1 the region is about as wrong as one that comes from a palm, or lags a fast hand.
    """
    angle, zoom, right, down = rng.normal((0, -0.03, 0, 0), (0.33, 0.17, 0.085, 0.085)) * strength
    turn = np.array([[math.cos(angle), math.sin(angle), 0], [-math.sin(angle), math.cos(angle), 0], [0, 0, 1]])
    turn[:2, :2] += rng.normal(0, 0.05, (2, 2))  # other proportions, and a slanted view
    turn[0] *= -1 if mirrored else 1
    hand = crop["hand"].copy()
    hand["points"] = hand["points"] @ turn * math.exp(zoom) + (right, down, 0)
    hand["world"] = hand["world"] @ turn
    hand["handedness"] = 1 - hand["handedness"] if mirrored else hand["handedness"]

    linear = turn[:2, :2].T * math.exp(zoom) * _SIDE * MARGIN / SIZE
    offset = (_SIDE - 1) / 2 + _SIDE * np.array([right, down]) - linear.sum(1) * (SIZE - 1) / 2
    warp = np.column_stack([linear, offset])
    return cv2.warpAffine(crop["pixels"], warp, (_SIDE, _SIDE), borderMode=cv2.BORDER_REPLICATE), hand


def degraded(pixels: Array, scene: Array, rng: np.random.Generator) -> Picture:
    """From BGR with a mask. `scene` is the pixels of a crop without a hand."""
    picture, mask = cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR), pixels[..., 3]
    room = _clutter(scene, rng) if rng.random() < 0.45 else picture
    kind = rng.random()
    if kind < 0.07:
        hand, room = _in_infrared(picture, rng.uniform(0.3, 0.8), 1.1), _in_infrared(room, 1, rng.uniform(0.1, 0.8))
    elif kind < 0.17:
        hand = _gloved(picture, mask, rng)
    elif kind < 0.22:  # against the light
        hand = cv2.convertScaleAbs(picture, alpha=rng.uniform(0.15, 0.5), beta=rng.uniform(0, 40))
        room = cv2.convertScaleAbs(room, alpha=rng.uniform(0.2, 2), beta=rng.uniform(60, 250))
    elif kind < 0.45:
        hand = relight(cv2.convertScaleAbs(picture, alpha=rng.uniform(0.35, 1)), rng, 0.5)
    else:
        hand = picture
    picture = picture if hand is room else lay_on(room, hand, mask)
    return _through_camera(in_colour(picture), rng)


def cut_by_frame(picture: Picture, rng: np.random.Generator) -> Picture:
    """Black beyond the edges of a frame that ends near the hand, on one side or, in a close-up, on all."""
    reaches = rng.uniform(0.24, 0.48, 4) + (rng.random() < 0.6) * rng.permutation([0, 1, 1, 1])
    left, top, right, bottom = reaches * (-1, -1, 1, 1)
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    frame = (corners @ RotatedRoi(0, 0, 0, rng.normal(0, 0.4)).turn + 0.5) * _SIDE
    inside = cv2.fillConvexPoly(np.zeros((_SIDE, _SIDE), np.uint8), frame.astype(np.int32), 1)
    return picture * inside[..., None]


def _clutter(scene: Array, rng: np.random.Generator) -> Picture:
    """A scene at any scale, repeated by reflection."""
    warp = cv2.getRotationMatrix2D((SIZE / 2, SIZE / 2), rng.uniform(-180, 180), math.exp(rng.normal(-0.6, 0.45)))
    part = cv2.warpAffine(scene, warp, (_SIDE, _SIDE), borderMode=cv2.BORDER_REFLECT)
    return relight(cv2.cvtColor(part, cv2.COLOR_BGRA2BGR), rng)


def _in_infrared(picture: Picture, gamma: float, gain: float) -> Picture:
    curve = np.minimum(255 * gain * np.linspace(0, 1, 256) ** gamma, 255).astype(np.uint8)
    return cv2.LUT(desaturate(picture, 1), curve)


def _gloved(picture: Picture, mask: Array, rng: np.random.Generator) -> Picture:
    """The hand's shading, in any colour."""
    colour = 0.3 * rng.uniform(25, 230) + 0.7 * rng.uniform(0, 230, (3, 1))
    return cv2.transform(picture, colour * np.ones(3) / (sum(cv2.mean(picture, mask)[:3]) + 10))


def _through_camera(picture: Picture, rng: np.random.Generator) -> Picture:
    """Other light, glare, defocus, motion blur and grain."""
    picture = relight(desaturate(picture, rng.normal(0.1, 0.25)), rng, 0.8)
    if rng.random() < 0.2:
        glare = rng.uniform(0, 60)
        picture = cv2.convertScaleAbs(picture, alpha=rng.uniform(0.3, 0.8), beta=glare)
    if rng.random() < 0.3:
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.5, 1.8))
    if rng.random() < 0.12:
        right, down = rng.integers(-4, 5, 2).tolist()
        streak = cv2.line(np.zeros((9, 9), np.float32), (4 - right, 4 - down), (4 + right, 4 + down), 1)
        picture = cv2.filter2D(picture, -1, streak / streak.sum())
    if rng.random() < 0.4:
        top, left = rng.integers(0, _SIDE, 2)
        side = round(_SIDE * rng.uniform(0.35, 1))  # a crop may be enlarged, and its grain with it
        grain = cv2.resize(_GRAIN[top : top + side, left : left + side], (_SIDE, _SIDE))
        picture = cv2.addWeighted(picture, 1, grain, rng.uniform(1, 4.5) ** 2, 0, dtype=cv2.CV_8U)
    return picture
