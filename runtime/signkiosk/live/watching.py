"""Drive a stream from a camera or a video file."""

import math
import os
from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from signkiosk.extractors.motion import Motion
from signkiosk.live.events import Event
from signkiosk.live.stream import STALL, Stream
from signkiosk.media.cameras import Camera, as_camera
from signkiosk.media.clips import Frame, read_frames
from signkiosk.media.pacing import Pacer

LiveSource: TypeAlias = int | str | os.PathLike[str]


class Tick(NamedTuple):
    frame: Frame | None
    """None while the camera gives nothing. Ticks keep coming, so that the caller can show that it lives."""
    events: list[Event]


def ticks(stream: Stream, source: LiveSource, size: tuple[int, int] | None = None) -> Generator[Tick, None, None]:
    address = as_camera(source)
    return _file_ticks(stream, Path(str(source))) if address is None else camera_ticks(stream, Camera(address, size))


def camera_ticks(stream: Stream, camera: Camera) -> Generator[Tick, None, None]:
    lost = False
    for frame in camera.frames():
        if frame:
            back = [Event("camera_back", frame.time)] if lost else []
            lost = False
            yield Tick(frame, back + stream.feed(*frame))
        elif camera.lost and not lost:
            lost = True
            yield Tick(None, [Event("camera_lost", camera.now()), *stream.interrupt(camera.now())])
        else:
            yield Tick(None, [])


def _file_ticks(stream: Stream, path: Path) -> Generator[Tick, None, None]:
    last = None
    for frame in read_frames(path, wanted=Pacer(Motion.rate).due, max_seconds=math.inf):
        if last and frame.time - last.time > STALL / 3:  # a file of variable rate leaves out frames that repeat
            for time in np.arange(last.time, min(frame.time, last.time + 10 * STALL), 1 / Motion.rate)[1:].tolist():
                yield Tick(last, stream.feed(last.picture, time))
        yield Tick(frame, stream.feed(*frame))
        last = frame
    yield Tick(None, stream.finish())
