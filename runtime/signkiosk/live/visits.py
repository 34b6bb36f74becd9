"""One visitor after another."""

import math
from collections import deque

import numpy as np

from signkiosk.live.timeouts import Timeouts
from signkiosk.perception import Appearance, Presence

_MOTIONLESS_S = 20.0  # a face that never moves is on a poster
_FLICKER_S = 0.5  # an absence this short does not restart the wait for an arrival
_FACE_LOST_S = 1.0  # between two detections; long enough for people to change places
_FACE_JUMP = 1.0  # widths of the face between two detections
# The least intersection of two colour histograms that is taken for the same clothes. After the picture was empty,
# a new visitor is likelier, so it takes more.
_SAME_CLOTHES, _SAME_CLOTHES_AFTER_ABSENCE = 0.6, 0.8
_APPEARANCES_KEPT = 5  # hands hide the chest in some


class Visit:
    """Decides when somebody has arrived, and when they have left."""

    def __init__(self, timeouts: Timeouts) -> None:
        self.present = False
        self._timeouts = timeouts
        self._first_seen: float | None = None
        self._last_seen = self._last_moved = self._last_face = self._last_empty = -math.inf
        self._appearances: deque[Appearance] = deque(maxlen=_APPEARANCES_KEPT)

    def confirm(self, time: float) -> None:
        """Somebody has signed or touched the screen, which shows that they are there."""
        self.present = True
        self._last_seen = self._last_moved = time

    def update(self, presence: Presence, time: float) -> bool:
        """Take in a frame, and say whether somebody has arrived with it."""
        if presence.appearance:
            if self._looks_different(presence.appearance, time):  # one who passed by must not be taken for the visitor
                self._appearances.clear()
            self._appearances.append(presence.appearance)
            self._last_face = time
        if not presence.someone:
            self._last_empty = time
        if presence.moved:
            self._last_moved = time
        seen = presence.someone if self.present else presence.surely_someone
        if seen and time - self._last_moved < _MOTIONLESS_S:
            self._last_seen = time
            if self._first_seen is None:
                self._first_seen = time
            if not self.present and self._last_moved - self._first_seen >= self._timeouts.arrive_after:
                self.present = True
                return True
        elif time - self._last_seen > _FLICKER_S:
            self._first_seen = None
        return False

    def has_left(self, time: float) -> bool:
        """Whether the visitor has been out of sight for too long."""
        return self.present and time - self._last_seen > self._timeouts.leave_after

    def is_somebody_else(self, presence: Presence, time: float) -> bool:
        """Whether the visitor's face was lost or has jumped, and the face now found is above other clothes."""
        return self.present and presence.appearance is not None and self._looks_different(presence.appearance, time)

    def _looks_different(self, appearance: Appearance, time: float) -> bool:
        if not self._appearances:
            return False
        jump = appearance.face.distance(self._appearances[-1].face)
        if time - self._last_face < _FACE_LOST_S and jump < _FACE_JUMP:
            return False
        overlaps = (np.minimum(appearance.histogram, known.histogram).sum() for known in self._appearances)
        was_absent = self._last_empty > self._last_face
        return bool(max(overlaps) < (_SAME_CLOTHES_AFTER_ABSENCE if was_absent else _SAME_CLOTHES))
