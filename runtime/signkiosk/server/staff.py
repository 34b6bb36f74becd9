"""A visitor's call for staff, which is held until an application acknowledges it."""

import logging
import math
from typing import Literal

from signkiosk.live.events import Event

ACKNOWLEDGED_S = 60.0
"""How long the screen says that a call was acknowledged."""

type StaffStatus = Literal["none", "unheard", "waiting", "acknowledged"]

log = logging.getLogger(__name__)


class StaffCall:
    """Times are seconds of stream time."""

    def __init__(self) -> None:
        self.held: Event | None = None
        """The event of the call that nobody has acknowledged."""
        self._acknowledged = -math.inf

    def call(self, time: float, *, heard: bool) -> Event:
        """Hold a call, and give its event. `heard` is whether any application is listening."""
        if not (heard or self.held):
            log.warning("staff were called, but no application is listening; the call is held")
        self.held = Event("staff", time)
        return self.held

    def acknowledge(self, time: float) -> None:
        """Does nothing if there is no call, so that the screen never claims one."""
        if self.held:
            self.held, self._acknowledged = None, time

    def status(self, time: float, *, heard: bool) -> StaffStatus:
        """What the screen may say."""
        if self.held:
            return "waiting" if heard else "unheard"
        return "acknowledged" if time - self._acknowledged < ACKNOWLEDGED_S else "none"
