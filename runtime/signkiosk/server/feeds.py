"""Frames from the machine's own camera, or from a video file that stands in for one."""

import asyncio
import math
import time
from collections.abc import Generator
from pathlib import Path

from signkiosk.media.cameras import Camera, as_camera
from signkiosk.media.clips import Frame, read_frames
from signkiosk.server.kiosk import Kiosk


class Feed:
    """The source that `--camera` names."""

    def __init__(self, source: str, size: tuple[int, int] | None) -> None:
        """Proves a first frame, so that a wrong source stops the server from starting."""
        address = as_camera(source)
        self.camera = None if address is None else Camera(address, size)
        self._frames = self.camera.frames() if self.camera else _replayed(Path(source))
        next(self._frames)

    async def run(self, kiosk: Kiosk) -> None:
        """Give the kiosk every frame, for ever."""
        while True:
            frame = await asyncio.to_thread(next, self._frames)
            if frame:
                await kiosk.offer(frame.picture)
            elif self.camera and self.camera.lost:
                await kiosk.lose_camera()


def _replayed(path: Path) -> Generator[Frame | None]:
    """At its own pace, over and over."""
    while True:
        started = time.monotonic()
        for picture, stamp in read_frames(path, max_seconds=math.inf):
            time.sleep(min(max(started + stamp - time.monotonic(), 0), 1))
            yield Frame(picture, time.monotonic())
