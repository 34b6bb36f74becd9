"""What keeps a visitor's signs from being read, over time: the dark, the distance, or a hand out of view."""

import math
from collections import Counter, deque

from signkiosk.perception import Presence, Problem

_FRAMES_KEPT = 300
_LASTING_S = 2.0
_FLICKER_S = 0.5  # a problem that is gone for less time than this has not ended


class Problems:
    """Follows the problem of each frame. Times are seconds of stream time."""

    def __init__(self) -> None:
        self.lasting: Problem | None = None
        """One that has gone on for a while, in which the reader has found nothing at all."""
        self._frames: deque[tuple[float, Problem | None]] = deque(maxlen=_FRAMES_KEPT)
        self._began = self._last_seen = self._last_found = -math.inf

    def see(self, presence: Presence, time: float) -> None:
        """Take in a frame."""
        self._frames.append((time, presence.problem))
        if time - self._last_seen > _FLICKER_S:
            self._began, self.lasting = time, None
        if presence.problem and not presence.hands_rest:
            self._last_seen = time

    def found(self, time: float) -> None:
        """The reader has reported something, so the visitor has had an answer in spite of the problem."""
        self._last_found, self.lasting = time, None

    def newly_lasting(self) -> Problem | None:
        """A problem that has now become `lasting`. Each is given once."""
        if self.lasting or self._last_found >= self._began or self._last_seen - self._began < _LASTING_S:
            return None
        self.lasting = self.during(self._last_seen - _LASTING_S, self._last_seen)
        return self.lasting

    def during(self, start: float, end: float) -> Problem | None:
        """What was wrong with most of these frames, if anything."""
        problems = Counter(problem for time, problem in self._frames if start <= time <= end)
        return max(problems, key=problems.__getitem__, default=None)
