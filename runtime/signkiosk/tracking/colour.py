"""The networks learnt from colour pictures in fair light. These bring other pictures nearer to that."""

import math

import cv2
import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.tracking.config import CONFIG
from signkiosk.tracking.roi import RotatedRoi

_SKIN = np.array([0.68, 0.78, 1.0])
_GREY_WEIGHTS = np.array([[0.6, 0.3, 0.1]])  # blue counts most: it is the usual glove, and the least part of skin
_NOT_SKIN = 1.4
_BACKLIT_PALM, _BLOWN_OUT = 90, 240  # of 255: the palm's red, and the brightest tenth of the picture
_GAIN_STEP, _MAX_GAIN = 1.3, 8.0
_LEVELS = np.arange(256)[:, None]


class AutoGain:
    """Amplifies a dim video. The gain changes seldom and in steps, as each change looks like motion."""

    def __init__(self) -> None:
        self._gain, self._time = 1.0, -math.inf

    def apply(self, picture: Picture, time: float) -> Picture:
        """The picture itself if it is bright enough, else an amplified copy."""
        if time - self._time >= CONFIG.face_interval_s:
            self._time = time
            highlight = max(float(np.percentile(_sample(picture).max(1), 99)), 1)
            gain = min(CONFIG.usual_highlight_levels / highlight, _MAX_GAIN) if highlight < CONFIG.dim_levels else 1
            if not 1 / _GAIN_STEP < gain / self._gain < _GAIN_STEP:
                self._gain = gain
        if self._gain == 1:
            return picture
        return cv2.GaussianBlur(cv2.convertScaleAbs(picture, alpha=self._gain), (3, 3), 0)  # against amplified noise


def recoloured(picture: Picture) -> Picture:
    """Everything in the tint of skin, so that a gloved hand looks like a bare one."""
    return cv2.transform(picture, _SKIN[:, None] * _GREY_WEIGHTS)


def palm_colour(picture: Picture, hand: RotatedRoi) -> tuple[float, float, float]:
    """The mean blue, green and red in the middle of a hand's region."""
    left, top, right, bottom = hand.box(0.12, picture)
    blue, green, red, _ = cv2.mean(picture[top:bottom, left:right])
    return blue, green, red


def is_gloved(picture: Picture, hand: RotatedRoi) -> bool:
    """Whether the palm is far bluer or greener than skin is in any light."""
    blue, green, red = palm_colour(picture, hand)
    return max(blue, green) > _NOT_SKIN * red


def is_backlit(picture: Picture, hand: RotatedRoi) -> bool:
    """Whether the palm is dark and the background blown out. Dark skin in fair light is not."""
    _, _, red = palm_colour(picture, hand)
    return red < _BACKLIT_PALM and bool(np.percentile(_sample(picture).min(1), 90) > _BLOWN_OUT)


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
    gamma = np.clip(np.log(CONFIG.usual_face_levels / 255) / np.log(red / 255), 0.45, 1.3)
    curve: Array = 255 * (_LEVELS.ravel() / 255) ** gamma
    return curve.astype(np.uint8)


def toned(picture: Picture, tone: Array | None) -> Picture:
    """Through the curve of `tone_for`, if there is one."""
    return picture if tone is None else cv2.LUT(picture, tone)


def _sample(picture: Picture) -> Array:
    return picture[:: len(picture) // 32 + 1, :: picture.shape[1] // 32 + 1].reshape(-1, 3)


def _mapped(picture: Picture, curves: Array) -> Picture:
    return cv2.LUT(picture, curves.astype(np.uint8)[None])
