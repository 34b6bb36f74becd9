"""Drive a stream from a camera or a video file."""

import math
import os
from collections.abc import Generator
from pathlib import Path
from typing import Protocol

import numpy as np

from signkiosk.live.session import STALL_S, Session
from signkiosk.media.cameras import Camera, as_camera
from signkiosk.media.clips import Frame, read_frames

type LiveSource = int | str | os.PathLike[str]

_REPEATED_AFTER_S = STALL_S / 3
_REPEATED_FOR_S = 60.0  # at most; a longer gap in a file is a break in the recording


class FrameSink(Protocol):
    """The part of a `Stream` that a source drives."""

    session: Session

    @property
    def rate(self) -> float:
        """Frames a second."""

    def due(self, time: float) -> bool:
        """Whether a frame of this time is needed."""

    def see(self, frame: Frame) -> None:
        """Take a frame that was due."""


def play(stream: FrameSink, source: LiveSource, size: tuple[int, int] | None = None) -> Generator[None]:
    """Yields after each frame, and now and then while a camera gives none, so that the caller can act."""
    address = as_camera(source)
    return _play_file(stream, Path(str(source))) if address is None else play_camera(stream, Camera(address, size))


def play_camera(stream: FrameSink, camera: Camera) -> Generator[None]:
    """As `play`, for ever."""
    for frame in camera.frames():
        if frame and stream.due(frame.time):
            stream.see(frame)
        elif camera.lost:
            stream.session.lose_camera(camera.now())
        yield


def _play_file(stream: FrameSink, path: Path) -> Generator[None]:
    last = None
    for frame in read_frames(path, wanted=stream.due, max_seconds=math.inf):
        if last and frame.time - last.time > _REPEATED_AFTER_S:  # a file of variable rate leaves out frames that repeat
            until = min(frame.time, last.time + _REPEATED_FOR_S)
            for time in np.arange(last.time, until, 1 / stream.rate)[1:].tolist():
                stream.see(Frame(last.picture, time))
                yield
        stream.see(last := frame)
        yield
    stream.session.finish()
    yield
