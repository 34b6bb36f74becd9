"""One followed hand."""

from dataclasses import dataclass, replace

import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.tracking import change, flow
from signkiosk.tracking.landmarks import Hand, misfit
from signkiosk.tracking.regions import Region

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
    settled: bool = False
    """Whether the landmarks came from a region that earlier landmarks chose, which makes them precise."""
    carried: bool = False
    """Whether they were only shifted along with the hand, since they were found."""
    examined: Picture | None = None
    """The hand's patch when it was last looked at afresh, as in a still picture."""

    def expected(self, picture: Picture, time: float) -> Region:
        region, guess = self.hand.region, 0.6 * self.velocity * min(time - self.time, 0.15)
        x, y = flow.shift(self.surroundings, picture, self.hand, guess) + region[:2]
        return region._replace(x=x, y=y)

    def move(self, hand: Hand, picture: Picture, time: float) -> None:
        self.settled, self.carried = misfit(self.hand.region, hand) < 1, False
        self.patch = change.patch(picture, hand.region)
        self._become(hand, picture, time)

    def carry(self, to: Region, picture: Picture, time: float) -> bool:
        """Shift the landmarks with a hand that has kept its shape, but not twice in a row. Returns whether it did."""
        trusted = self.settled and not self.carried and self.hand.presence > _SURE
        if not (trusted and change.is_alike(self.patch, picture, to)):
            return False
        self.carried, shift = True, np.array([to.x - self.hand.region.x, to.y - self.hand.region.y, 0], np.float32)
        self._become(replace(self.hand, points=self.hand.points + shift), picture, time)
        return True

    def _become(self, hand: Hand, picture: Picture, time: float) -> None:
        self.velocity = np.subtract(hand.region[:2], self.hand.region[:2]) / max(time - self.time, 1e-3)
        self.hand, self.time, self.surroundings = hand, time, flow.surroundings(picture, hand)
