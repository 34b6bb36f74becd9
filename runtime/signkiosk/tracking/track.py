"""One followed hand."""

import math
from dataclasses import replace

import numpy as np

from signkiosk.arrays import Picture
from signkiosk.tracking import change, flow
from signkiosk.tracking.config import CONFIG
from signkiosk.tracking.landmarks import Hand, roi_error
from signkiosk.tracking.roi import RotatedRoi

_MOMENTUM, _LONGEST_GUESS_S = 0.6, 0.15


class Track:
    """A hand, where it is heading, and how it looked when its landmarks were last found."""

    def __init__(self, identity: int, hand: Hand, picture: Picture, time: float) -> None:
        self.identity, self.hand, self.time = identity, hand, time
        self.patch = change.patch(picture, hand.roi)
        self.refined = False
        """Whether the landmarks came from a region that earlier landmarks chose, which makes them precise."""
        self.examined: Picture | None = None
        """The patch when the hand was last found afresh, as in a still picture."""
        self.still_since, self.examined_time = time, -math.inf
        self._velocity = np.zeros(2)
        self._surroundings = flow.surroundings(picture, hand)
        self._read_time = time

    def expected_roi(self, picture: Picture, time: float) -> RotatedRoi:
        """Where optical flow says that the hand has gone."""
        roi = self.hand.roi
        guess = _MOMENTUM * self._velocity * min(time - self.time, _LONGEST_GUESS_S)
        right, down = flow.shift(self._surroundings, picture, self.hand, guess).tolist()
        return roi._replace(x=roi.x + right, y=roi.y + down)

    def keep(self, time: float) -> None:
        """The hand is as it was."""
        self.time, self._velocity = time, np.zeros(2)

    def update(self, hand: Hand, picture: Picture, time: float) -> None:
        """The hand's landmarks were found anew."""
        self.refined, self._read_time = roi_error(self.hand.roi, hand) < 1, time
        self.patch = change.patch(picture, hand.roi)
        self._move(hand, picture, time)

    def propagate_by_flow(self, to: RotatedRoi, picture: Picture, time: float, *, leading: bool) -> bool:
        """Shift the landmarks with a hand that was read of late and has kept its shape. Returns whether it did."""
        recent = time - self._read_time < (CONFIG.leading_carry_s if leading else CONFIG.carry_s)
        levels = CONFIG.leading_alike_levels if leading else CONFIG.alike_levels
        if not (recent and self.refined and self.hand.is_sure and change.is_alike(self.patch, picture, to, levels)):
            return False
        shift = np.array([to.x - self.hand.roi.x, to.y - self.hand.roi.y, 0], np.float32)
        self._move(replace(self.hand, points=self.hand.points + shift), picture, time)
        return True

    def _move(self, hand: Hand, picture: Picture, time: float) -> None:
        self._velocity = np.subtract(hand.roi[:2], self.hand.roi[:2]) / max(time - self.time, 1e-3)
        if hand.distance(self.hand) > CONFIG.agreement_rois / 2:
            self.still_since = time
        self.hand, self.time, self._surroundings = hand, time, flow.surroundings(picture, hand)
