"""Picking frames by time, so that a camera's rate does not matter."""

import math


class Pacer:
    """Lets through about `rate` frames a second, evenly spaced."""

    def __init__(self, rate: float) -> None:
        self._gap = 1 / rate
        self._next = -math.inf

    def due(self, time: float) -> bool:
        """Whether to take the frame of this time, in seconds. Ask once for each frame."""
        # The slack keeps a frame that comes a little early, as every second one of 30 a second does.
        if time < self._next - self._gap / 4:
            return False
        self._next = max(self._next, time - self._gap / 4) + self._gap
        return True
