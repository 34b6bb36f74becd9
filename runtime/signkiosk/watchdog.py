"""Tell systemd that the process still works, so that it can restart one that hangs."""

import contextlib
import os
import socket
import time


class Watchdog:
    """Does nothing unless systemd started this process with `WatchdogSec`."""

    def __init__(self) -> None:
        self._address = os.environ.get("NOTIFY_SOCKET", "")
        self._next = 0.0

    def beat(self) -> None:
        """Report in, at most once a second."""
        if self._address and time.monotonic() >= self._next:
            self._next = time.monotonic() + 1
            abstract = self._address.startswith("@")
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link, contextlib.suppress(OSError):
                link.setblocking(False)
                link.sendto(b"READY=1\nWATCHDOG=1", f"\0{self._address[1:]}" if abstract else self._address)
