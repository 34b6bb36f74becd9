"""Where the picture has changed. A kiosk is idle most of the day, and this is all that runs then."""

import math

import cv2
import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.media.scaling import resize
from signkiosk.tracking.config import CONFIG
from signkiosk.tracking.roi import RotatedRoi

_CELL = 8  # pixels, unless that gives too few cells or too many
_FEWEST_CELLS, _MOST_CELLS = 80 * 60, 240 * 135
_PATCH = 20
_SPECK = np.ones((2, 2), np.uint8)


def thumbnail(picture: Picture) -> Picture:
    """The picture in cells of about 8 pixels."""
    height, width = picture.shape[:2]
    cells = min(max(width * height / _CELL**2, _FEWEST_CELLS), _MOST_CELLS)
    shrink = math.sqrt(cells / (width * height))
    return resize(picture, max(round(width * shrink), 2), max(round(height * shrink), 2))


def mask(before: Picture, after: Picture) -> Array:
    """A uint8 mask of the thumbnails' size, without single specks."""
    still = cv2.inRange(cv2.absdiff(before, after), (0, 0, 0), (CONFIG.change_levels,) * 3)
    return cv2.erode(cv2.bitwise_not(still), _SPECK)


def patch(picture: Picture, roi: RotatedRoi) -> Picture:
    """The middle of a hand's region, in cells about as wide as a finger."""
    left, top, right, bottom = roi.box(0.4, picture)
    return resize(picture[top:bottom, left:right], _PATCH, _PATCH)


def is_alike(before: Picture, picture: Picture, roi: RotatedRoi, levels: int = CONFIG.alike_levels) -> bool:
    """Whether a hand that has moved to `roi` has about the shape of its patch from `before`."""
    return cv2.norm(before, patch(picture, roi), cv2.NORM_L2SQR) <= before.size * levels**2


def is_unchanged(before: Picture, picture: Picture, roi: RotatedRoi, *, resting: bool) -> bool:
    """Whether a hand still looks like its patch from `before`. A resting one may fidget."""
    after = patch(picture, roi)
    if resting:
        return cv2.norm(before, after, cv2.NORM_L1) <= before.size * CONFIG.change_levels / 2
    return cv2.norm(before, after, cv2.NORM_INF) <= CONFIG.change_levels
