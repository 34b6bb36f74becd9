"""Cameras and network streams: always the newest frame, and back again after any failure."""

import logging
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path

import numpy as np

from signkiosk.arrays import Picture
from signkiosk.errors import InputError
from signkiosk.media.clips import Frame
from signkiosk.media.devices import Capture, is_stream, lasting_address

log = logging.getLogger(__name__)


def as_camera(source: int | str | os.PathLike[str]) -> int | str | None:
    """What OpenCV opens for a camera's number, a device or a stream's address. None for a file."""
    name = str(source)
    if name.isdecimal() and len(name) < 5:
        return int(name)
    return name if "://" in name or name.startswith("/dev/") or Path(name).is_char_device() else None


class RepeatTimer:
    """Times how long a source has been giving the same picture."""

    def __init__(self) -> None:
        self._sample: Picture = np.zeros(0)
        self._changed = 0.0

    def seconds(self, picture: Picture, now: float) -> float:
        """0 for a picture that differs from the last."""
        sample = picture[::7, ::7]
        if not np.array_equal(sample, self._sample):
            self._sample, self._changed = sample.copy(), now
        return now - self._changed


class Camera:
    """Reads on a thread of its own, since a driver may block for ever. Such a thread is left behind."""

    first_frame_seconds = 30.0
    """Some cameras take 12 s on Windows."""
    silent_seconds = 2.0
    frozen_seconds = 5.0
    """A sensor has noise, so frames that are the same for this long come from a driver that repeats itself."""
    longest_back_off = 15.0

    def __init__(
        self,
        address: int | str,
        size: tuple[int, int] | None = None,
        opener: Callable[[int | str, tuple[int, int] | None], Capture] = Capture,
    ) -> None:
        self.name = f"camera {re.sub(r'(?<=://)[^/]*@|[?].*', '', str(address))}"  # without passwords
        self.dropped = 0
        self.lost = False
        self._open = partial(opener, lasting_address(address), size)
        # macOS can ask for the user's permission only from the main thread.
        self._opens_first_on_caller = sys.platform == "darwin" and not is_stream(address)
        self._started = time.monotonic()
        self._arrived = threading.Condition()
        self._newest: Frame | None = None
        self._fresh = self._first_frame_due = 0.0
        self._repeats = RepeatTimer()
        self._reader: threading.Thread | None = None

    def now(self) -> float:
        """Seconds since the camera was made."""
        return time.monotonic() - self._started

    def frames(self) -> Generator[Frame | None]:
        """For ever. None comes when there was no frame for a moment; `lost` then says if that is serious."""
        reader = self._connect(self._open() if self._opens_first_on_caller else None)
        try:
            while not (frame := self._take()):
                if not self._is_starting():
                    hint = "check that it is connected and free; read a Raspberry Pi's camera as a stream of rpicam-vid"
                    raise InputError(self.name, f"cannot be opened, or gives no frames; {hint}")
            back_off = retry = 0.0
            while True:
                self.lost = not frame and (self.lost or self.now() - self._fresh > self.silent_seconds)
                if not self.lost:
                    back_off = retry = 0.0
                elif self.now() >= retry and not self._is_starting():
                    back_off = min(2 * back_off or self.silent_seconds / 2, self.longest_back_off)
                    retry = self.now() + back_off
                    self._connect()
                yield frame
                frame = self._take()
        finally:
            reader, self._reader = self._reader or reader, None
            reader.join(1)
            if self.dropped:
                log.info("%s: %d frames were dropped to keep up", self.name, self.dropped)

    def _connect(self, capture: Capture | None = None) -> threading.Thread:
        self._first_frame_due = self.now() + self.first_frame_seconds
        self._reader = threading.Thread(target=self._read, args=(self._reader, capture), name=self.name, daemon=True)
        self._reader.start()
        return self._reader

    def _is_starting(self) -> bool:
        """Whether the reader may yet give its first frame, or has just given it."""
        alive = self._reader is not None and self._reader.is_alive()
        return (alive and self.now() < self._first_frame_due) or self._newest is not None

    def _take(self) -> Frame | None:
        with self._arrived:
            self._arrived.wait_for(lambda: self._newest, self.silent_seconds / 8)
            frame, self._newest = self._newest, None
        return frame

    def _read(self, earlier: threading.Thread | None, capture: Capture | None) -> None:
        if earlier:
            earlier.join(self.silent_seconds / 4)  # a device opens only once
        capture = capture or self._open()
        try:
            while self._reader is threading.current_thread() and (picture := capture.read()) is not None:
                if self._repeats.seconds(picture, self.now()) <= self.frozen_seconds:
                    with self._arrived:
                        self.dropped += self._newest is not None
                        self._newest = Frame(picture, self.now())
                        self._fresh = self._newest.time
                        self._arrived.notify()
                self._first_frame_due = 0.0
        finally:
            capture.release()
