"""Look for one person's palms in a video, only where and when the picture has changed."""

import math

import cv2
import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.sessions import Graphs
from signkiosk.tracking import change
from signkiosk.tracking.config import CONFIG
from signkiosk.tracking.detector import Detection, detect
from signkiosk.tracking.roi import RotatedRoi

_LARGEST_LOOK = 208  # the side of the square with as many pixels as the detector gets at most
_FACELESS_LOOK = 168
_FEWEST_CELLS = 4
_PROMPT_SEARCHES = 2  # one at each scale


class PalmSearch:
    """Remembers the picture as it was last searched."""

    def __init__(self, graphs: Graphs) -> None:
        self._graphs = graphs
        self._searched: Picture | None = None
        self._time = self._sweep_time = self._wide_time = -math.inf
        self._followed = self._fruitless = 0
        """How many hands were followed at the last search, and how many searches have not changed that."""

    def palms(
        self,
        picture: Picture,
        thumbnail: Picture,
        time: float,
        face: RotatedRoi | None,
        followed: list[RotatedRoi],
        lost: list[RotatedRoi],
        tone: Array | None,
    ) -> list[Detection]:
        """`followed` are the person's hands in this frame, and `lost` those that the frame before still had."""
        if lost or len(followed) != self._followed:
            self._followed, self._fruitless = len(followed), 0
        if not lost and time - self._time < self._interval():
            return []
        self._time = time
        height, width = picture.shape[:2]
        cell = width / thumbnail.shape[1]
        area = self._search_area(thumbnail, time, cell, face, followed, lost)
        if cv2.countNonZero(area) < _FEWEST_CELLS:
            return []
        self._searched = thumbnail

        # With no hand in sight, looks take turns: one scale finds what another misses, and a glove needs recolouring.
        turn = 0 if followed else self._fruitless
        self._fruitless += 1
        closer, recolour = bool(face) and turn % 2 == 1, turn % 4 == 2
        x, y, columns, rows = (cell * value for value in cv2.boundingRect(area))
        if face:
            scale = (CONFIG.closer_face_px if closer else CONFIG.search_face_px) / face.side
        else:  # with nothing to tell the scale, we zoom in on what moved
            scale = _FACELESS_LOOK / max(columns, rows, max(width, height) / 4)
        left, right = _widened(x, x + columns, scale, width)
        top, bottom = _widened(y, y + rows, scale, height)
        scale = min(scale, _LARGEST_LOOK / math.sqrt((right - left) * (bottom - top)))
        score = CONFIG.doubtful_palm_score if closer else CONFIG.palm_score
        box = left, top, right, bottom
        return detect(self._graphs, "palm", picture, scale, score, within=box, tone=tone, recolour=recolour)

    def _interval(self) -> float:
        """The seconds from the last search to the next."""
        if self._followed:
            return min(CONFIG.search_interval_s * max(self._fruitless, 1), CONFIG.longest_other_hand_interval_s)
        return CONFIG.search_interval_s if self._fruitless >= _PROMPT_SEARCHES else 0.0

    def _search_area(
        self,
        thumbnail: Picture,
        time: float,
        cell: float,
        face: RotatedRoi | None,
        followed: list[RotatedRoi],
        lost: list[RotatedRoi],
    ) -> Array:
        """A mask of the thumbnail's cells, each `cell` pixels wide, in which a new hand may be."""
        first = self._searched is None
        if self._searched is None or time - self._sweep_time >= CONFIG.sweep_interval_s:
            area, self._sweep_time = np.full(thumbnail.shape[:2], 255, np.uint8), time
        else:
            area = change.mask(self._searched, thumbnail)
            if face:  # lips and eyes move all the time, and a hand reaches the face from somewhere else
                _paint(area, face, 0.75, cell, 0)
        for roi in followed:
            _paint(area, roi, 0.4, cell, 0)
        for roi in lost:
            _paint(area, roi, 0.5, cell, 255)
        # Now and then we look beyond the person's reach, as the face may be on a poster.
        if face and (first or followed or lost or time - self._wide_time < CONFIG.wide_search_interval_s):
            reach = np.zeros_like(area)
            _paint(reach, face, CONFIG.lowest_sign_faces, cell, 255)
            area &= reach
        else:
            self._wide_time = time
        return area


def _paint(mask: Array, roi: RotatedRoi, reach: float, cell: float, value: int) -> None:
    """Fill the square that reaches `reach` sides from the region's centre."""
    x, y, half = roi.x / cell, roi.y / cell, reach * roi.side / cell
    cv2.rectangle(mask, (round(x - half), round(y - half)), (round(x + half), round(y + half)), value, cv2.FILLED)


def _widened(start: float, end: float, scale: float, limit: int) -> tuple[int, int]:
    """With context for the detector, to a whole number of its 32-pixel blocks, and inside the picture."""
    length = min(int(max(math.ceil(((end - start) * scale + 24) / 32), 3) * 32 / scale), limit)
    first = min(max(round((start + end - length) / 2), 0), limit - length)
    return first, first + length
