"""Where a hand has gone since its landmarks were found. Signing hands turn too sharply for their speed to tell."""

import cv2
import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.tracking.landmarks import Hand
from signkiosk.tracking.roi import RotatedRoi, warp_crop

_SIZE = 64  # pixels across twice the hand's region
_WINDOW, _LEVELS = (13, 13), 2
_FEWEST_POINTS = 4


def surroundings(picture: Picture, hand: Hand) -> Array:
    """(64, 64) grey."""
    x, y, side, _ = hand.roi
    return cv2.cvtColor(warp_crop(picture, RotatedRoi(x, y, 2 * side), _SIZE), cv2.COLOR_BGR2GRAY)


def shift(before: Array, picture: Picture, hand: Hand, guess: Array) -> Array:
    """(2,) pixels: the median optical flow at every second landmark, from their surroundings `before`."""
    scale = _SIZE / (2 * hand.roi.side)
    points = ((hand.points[::2, :2] - hand.roi[:2]) * scale + _SIZE / 2).astype(np.float32)
    after, expected = surroundings(picture, hand), (points + guess * scale).astype(np.float32)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, expected, winSize=_WINDOW, maxLevel=_LEVELS, flags=cv2.OPTFLOW_USE_INITIAL_FLOW
    )
    flows = np.sort((moved - points)[found.ravel() > 0], 0)
    return flows[len(flows) // 2] / scale if len(flows) >= _FEWEST_POINTS else guess
