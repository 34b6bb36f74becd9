"""The networks learnt from colour pictures in fair light. These bring other pictures nearer to that."""

import cv2
import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.tracking.roi import RotatedRoi

_SKIN = np.array([0.68, 0.78, 1.0])
_USUAL_RED = 185
_LEVELS = np.arange(256)[:, None]


def in_colour(picture: Picture) -> Picture:
    """A grey picture gets the tint of skin. Any other is returned as it is."""
    sample = _sample(picture)
    is_grey = cv2.norm(sample[:, 0], sample[:, 2], cv2.NORM_INF) <= 2
    return _mapped(picture, _LEVELS * _SKIN) if is_grey else picture


def evened(picture: Picture, lift: float = 1.0) -> Picture:
    """Exposed for mid-grey, or brighter with a `lift` under 1, and in mildly warm light."""
    sample = _sample(picture)
    peaks = np.maximum(np.percentile(sample, 99, axis=0), 16)
    middle = np.clip(np.mean(sample / peaks), 0.05, 0.95)
    curve = np.minimum(_LEVELS / peaks, 1) ** np.clip(lift * np.log(0.5) / np.log(middle), 0.4, 1.5)
    return _mapped(picture, 255 * curve * _SKIN**0.7)


def tone_for(picture: Picture, face: RotatedRoi) -> Array:
    """(256,) uint8: the curve that makes this face, and so its owner's hands, about as bright as is usual."""
    left, top, right, bottom = face.box(0.3, picture)
    red = np.clip(np.median(_sample(picture[top:bottom, left:right])[:, 2]), 20, 240)
    gamma = np.clip(np.log(_USUAL_RED / 255) / np.log(red / 255), 0.45, 1.3)
    curve: Array = 255 * (_LEVELS.ravel() / 255) ** gamma
    return curve.astype(np.uint8)


def toned(picture: Picture, tone: Array | None) -> Picture:
    return picture if tone is None else cv2.LUT(picture, tone)


def _sample(picture: Picture) -> Array:
    return picture[:: len(picture) // 32 + 1, :: picture.shape[1] // 32 + 1].reshape(-1, 3)


def _mapped(picture: Picture, curves: Array) -> Picture:
    return cv2.LUT(picture, curves.astype(np.uint8)[None])
