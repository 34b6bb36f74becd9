"""One followed hand."""

from dataclasses import dataclass, replace

import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.tracking import change, flow
from signkiosk.tracking.landmarks import Hand, roi_error
from signkiosk.tracking.roi import RotatedRoi

_SURE = 0.9


@dataclass
class Track:
    identity: int
    hand: Hand
    time: float
    velocity: Array
    patch: Picture
    """The hand's region, tiny, as it was when the landmarks were found."""
    surroundings: Array
    """For optical flow, as they were when the hand last moved."""
    refined: bool = False
    """Whether the landmarks came from a region that earlier landmarks chose, which makes them precise."""
    propagated: bool = False
    """Whether they were only shifted along with the hand, since they were found."""
    examined: Picture | None = None
    """The hand's patch when it was last looked at afresh, as in a still picture."""

    def expected(self, picture: Picture, time: float) -> RotatedRoi:
        region, guess = self.hand.roi, 0.6 * self.velocity * min(time - self.time, 0.15)
        x, y = flow.shift(self.surroundings, picture, self.hand, guess) + region[:2]
        return region._replace(x=x, y=y)

    def move(self, hand: Hand, picture: Picture, time: float) -> None:
        self.refined, self.propagated = roi_error(self.hand.roi, hand) < 1, False
        self.patch = change.patch(picture, hand.roi)
        self._become(hand, picture, time)

    def propagate_by_flow(self, to: RotatedRoi, picture: Picture, time: float) -> bool:
        """Shift the landmarks with a hand that has kept its shape, but not twice in a row. Returns whether it did."""
        trusted = self.refined and not self.propagated and self.hand.presence > _SURE
        if not (trusted and change.is_alike(self.patch, picture, to)):
            return False
        self.propagated, shift = True, np.array([to.x - self.hand.roi.x, to.y - self.hand.roi.y, 0], np.float32)
        self._become(replace(self.hand, points=self.hand.points + shift), picture, time)
        return True

    def _become(self, hand: Hand, picture: Picture, time: float) -> None:
        self.velocity = np.subtract(hand.roi[:2], self.hand.roi[:2]) / max(time - self.time, 1e-3)
        self.hand, self.time, self.surroundings = hand, time, flow.surroundings(picture, hand)
