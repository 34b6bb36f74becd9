"""One visitor after another."""

import math

from signkiosk.live.events import Event
from signkiosk.live.eyes import Glimpse

# Seconds.
_ARRIVAL = 1.0
_DEPARTURE = 4.0
_MOTIONLESS = 20.0  # a face that never moves is on a poster


class Visits:
    def __init__(self) -> None:
        self.present = False
        self._since: float | None = None
        self._seen = self._moved = -math.inf

    def see(self, glimpse: Glimpse, *, signing: bool) -> list[Event]:
        now = glimpse.time
        if glimpse.moved or signing:
            self._moved = now
        seen = glimpse.someone and (self.present or glimpse.surely_someone)
        if signing or (seen and now - self._moved < _MOTIONLESS):
            self._since, self._seen = now if self._since is None else self._since, now
            if not self.present and (signing or min(now, self._moved) - self._since >= _ARRIVAL):
                self.present = True
                return [Event("arrive", now)]
        elif now - self._seen > _ARRIVAL / 2:
            self._since = None
        return self.end(now) if now - self._seen > _DEPARTURE else []

    def end(self, now: float) -> list[Event]:
        was_present, self.present, self._since = self.present, False, None
        return [Event("leave", now)] if was_present else []
