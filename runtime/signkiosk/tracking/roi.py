"""Regions of interest, which are rotated squares of a picture, and the pixels in them."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from signkiosk.arrays import Array, Box, Picture
from signkiosk.media.scaling import resize


class RotatedRoi(NamedTuple):
    """A square region of interest: its centre and side in pixels."""

    x: float
    y: float
    side: float
    angle: float = 0.0
    """Radians clockwise from upright."""

    @property
    def turn(self) -> Array:
        """(2, 2): row vectors times this go from the region's axes to the picture's."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return np.array([[cos, sin], [-sin, cos]])

    def box(self, reach: float, picture: Picture) -> Box:
        """The upright square that reaches `reach` sides from the centre, cut to the picture but never empty."""
        half = reach * self.side
        height, width = picture.shape[:2]
        left, top = min(max(int(self.x - half), 0), width - 1), min(max(int(self.y - half), 0), height - 1)
        return left, top, min(max(int(self.x + half), left + 1), width), min(max(int(self.y + half), top + 1), height)

    def distance(self, other: RotatedRoi) -> float:
        """Between the centres, in mean sides."""
        return math.hypot(self.x - other.x, self.y - other.y) * 2 / (self.side + other.side)


def angle_of(right: float, down: float) -> float:
    """Radians clockwise from straight up."""
    return math.atan2(right, -down)


def warp_crop(picture: Picture, roi: RotatedRoi, size: int) -> Picture:
    """(size, size, 3): the region, upright. Past the picture's edge it is black."""
    x, y, step_x, step_y = roi.x, roi.y, roi.side / size, roi.side / size
    if step_x > 1.8:  # a warp alone would skip pixels, so shrink the part that is needed first
        left, top, right, bottom = roi.box(0.72, picture)
        width, height = math.ceil((right - left) / step_x), math.ceil((bottom - top) / step_y)
        picture = resize(picture[top:bottom, left:right], width, height)
        shrink_x, shrink_y = width / (right - left), height / (bottom - top)
        x, y, step_x, step_y = (x - left) * shrink_x, (y - top) * shrink_y, step_x * shrink_x, step_y * shrink_y
    # Coordinates put a pixel's centre at 0.5; OpenCV's put it at 0.
    cos, sin, middle = math.cos(roi.angle), math.sin(roi.angle), (size - 1) / 2
    across = step_x * cos, -step_x * sin, x - 0.5 - step_x * (cos - sin) * middle
    down = step_y * sin, step_y * cos, y - 0.5 - step_y * (sin + cos) * middle
    warp = np.array([across, down])
    return cv2.warpAffine(picture, warp, (size, size), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
