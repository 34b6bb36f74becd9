"""Notice timestamps that are not seconds, which would otherwise give only silence."""

import math
from collections import deque
from typing import SupportsFloat

from signkiosk.errors import InputError

_FRAMES = 10  # in a row, before a clock is called wrong
_UNITS_A_SECOND = {"milliseconds": 10**3, "microseconds": 10**6, "nanoseconds": 10**9}
_SHORTEST_FRAME_S, _LONGEST_FRAME_S = 1 / 250, 1.0


class ClockCheck:
    """Watches the intervals between one source's timestamps."""

    def __init__(self) -> None:
        self._last: float | None = None
        self._intervals: deque[float] = deque(maxlen=_FRAMES - 1)

    def seconds(self, timestamp: float) -> float:
        """The timestamp as a float. Raises `InputError` if it cannot be the time of a frame in seconds."""
        if not (isinstance(timestamp, SupportsFloat) and math.isfinite(timestamp)):
            raise InputError("timestamp", f"must be a number of seconds, not {timestamp!r}")
        time = float(timestamp)
        if self._last is not None:
            self._intervals.append(time - self._last)
        self._last = time
        if len(self._intervals) == self._intervals.maxlen:
            self._check(time, min(self._intervals), max(self._intervals))
        return time

    def _check(self, time: float, shortest: float, longest: float) -> None:
        if shortest == longest == 0:
            remedy = "give each frame's own time in seconds, with its fraction, such as time.monotonic()"
            raise InputError("timestamp", f"has been constant at {time:g} for {_FRAMES} frames; {remedy}")
        typical = sorted(self._intervals)[len(self._intervals) // 2]
        for unit, scale in _UNITS_A_SECOND.items():
            if _SHORTEST_FRAME_S <= typical / scale <= _LONGEST_FRAME_S and shortest >= typical / 10:
                remedy = f"it must be in seconds, so divide it by {scale:,}"
                raise InputError("timestamp", f"rises by {typical:g} a frame, which looks like {unit}; {remedy}")
