"""Look for new palms in a video, only where and when the picture has changed."""

import math

import cv2
import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.sessions import Graphs
from signkiosk.tracking import change
from signkiosk.tracking.detector import Detection, detect
from signkiosk.tracking.faces import REST_LINE
from signkiosk.tracking.roi import RotatedRoi

SWEEP_SECONDS = 2.0
"""A still scene is searched this often, in case a hand was missed as it came."""

_WIDE_SECONDS = 0.6
_OTHER_HAND_SECONDS = 0.12  # between looks for a second hand, which most signs never bring
_LARGEST_LOOK = 208  # the side of the square with as many pixels as the detector gets at most
_FEWEST_CELLS = 4
# The width of the signer's face in the detector's pixels, and the least score of a palm. A signer who moves
# with no hand in sight gets the closer look on every other frame, as one scale finds what another misses.
_USUAL, _CLOSER = (34, 0.38), (48, 0.2)


class PalmSearch:
    def __init__(self, graphs: Graphs) -> None:
        self._graphs = graphs
        self._searched: Picture | None = None
        self._time = self._sweep_time = self._wide_time = -math.inf
        self._closer = False

    def palms(
        self,
        picture: Picture,
        small: Picture,
        time: float,
        faces: list[RotatedRoi],
        followed: list[RotatedRoi],
        lost: list[RotatedRoi],
        tone: Array | None,
    ) -> list[Detection]:
        """`small` is the picture's thumbnail, and `faces` are of those who may be signing."""
        if followed and not lost and time - self._time < _OTHER_HAND_SECONDS:
            return []
        self._time = time
        height, width = picture.shape[:2]
        cell = width / small.shape[1]
        first = self._searched is None
        if self._searched is None or time - self._sweep_time >= SWEEP_SECONDS:
            wanted, self._sweep_time = np.full(small.shape[:2], 255, np.uint8), time
        else:
            wanted = change.mask(self._searched, small)
        for region in followed:
            _paint(wanted, region, 0.4, cell, 0)
        for region in lost:
            _paint(wanted, region, 0.5, cell, 255)
        # Now and then we look beyond the signer's reach, as the only face may be on a poster.
        if first or followed or lost or time - self._wide_time < _WIDE_SECONDS:
            wanted &= _reach(wanted.shape, faces, cell)
        else:
            self._wide_time = time
        if cv2.countNonZero(wanted) < _FEWEST_CELLS:
            return []
        self._searched = small
        self._closer = bool(faces) and not followed and not self._closer
        face_pixels, threshold = _CLOSER if self._closer else _USUAL

        x, y, columns, rows = (cell * value for value in cv2.boundingRect(wanted))
        # Without a face to tell the scale, we zoom in on what moved.
        scale = face_pixels / faces[0].side if faces else 168 / max(columns, rows, max(width, height) / 4)
        left, right = _widened(x, x + columns, scale, width)
        top, bottom = _widened(y, y + rows, scale, height)
        scale = min(scale, _LARGEST_LOOK / math.sqrt((right - left) * (bottom - top)))
        box = left, top, right, bottom
        return detect(self._graphs, "palm", picture, scale, threshold, within=box, tone=tone)


def _reach(shape: tuple[int, ...], faces: list[RotatedRoi], cell: float) -> Array:
    """A mask of where these people's hands can be while they sign."""
    mask = np.full(shape, 0 if faces else 255, np.uint8)
    for face in faces:
        _paint(mask, face, REST_LINE + 0.4, cell, 255)
    return mask


def _paint(mask: Array, region: RotatedRoi, reach: float, cell: float, value: int) -> None:
    """Fill the square that reaches `reach` sides from the region's centre."""
    x, y, half = region.x / cell, region.y / cell, reach * region.side / cell
    cv2.rectangle(mask, (round(x - half), round(y - half)), (round(x + half), round(y + half)), value, cv2.FILLED)


def _widened(start: float, end: float, scale: float, limit: int) -> tuple[int, int]:
    """With context for the detector, to a whole number of its 32-pixel blocks, and inside the picture."""
    length = min(int(max(math.ceil(((end - start) * scale + 24) / 32), 3) * 32 / scale), limit)
    first = min(max(round((start + end - length) / 2), 0), limit - length)
    return first, first + length
