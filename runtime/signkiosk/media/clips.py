"""Clips as upright BGR frames of square pixels, with their times."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import cv2

from signkiosk.arrays import Picture
from signkiosk.errors import InputError
from signkiosk.media.containers import end_finder
from signkiosk.media.files import opening_bytes
from signkiosk.media.pictures import is_picture

MAX_SECONDS = 3600
MAX_FRAME_PIXELS = 8192 * 4320
WHOLE = (0.0, math.inf)

_USUAL_RATE = 25.0
_SPAN_SLACK = 0.2  # seconds: copies of a video differ by a few frames at the end
_DAMAGED_RUN = 1000  # frames
_SQUARE_WITHIN = 0.01  # scaling to even sizes leaves pixel aspects such as 1281:1280
_A_PICTURE = "is a picture, and this model reads clips"

os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # our errors name the file; FFmpeg's do not


class Frame(NamedTuple):
    """One picture of a video."""

    picture: Picture
    time: float
    """Seconds."""


def read_frames(
    path: Path,
    span: tuple[float, float] = WHOLE,
    wanted: Callable[[float], bool] = lambda _: True,
    max_seconds: float = MAX_SECONDS,
) -> Iterator[Frame]:
    """The frames from `span`'s start up to its end, timed from its start, decoded as they are asked for.

    Frames whose time is not `wanted` skip the conversion to BGR, which costs more than decoding them.
    """
    _check_container(path)
    start, end = span
    if end <= start:
        raise InputError(path, f"the span from {start:.2f} s to {end:.2f} s is empty")
    with _opened(path) as capture:
        rate = capture.get(cv2.CAP_PROP_FPS)
        step = 1 / (rate if 0 < rate < 1000 else _USUAL_RATE)
        declared = capture.get(cv2.CAP_PROP_FRAME_COUNT)
        too_long = InputError(path, f"is longer than the limit of {max_seconds / 60:g} minutes")
        if min(declared * step, end) > max_seconds and _scan(path, max_seconds)[1] > max_seconds:
            raise too_long
        aspect = pixel_aspect(capture)
        decoded, time = 0, -step
        while capture.grab():
            stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            decoded, time = decoded + 1, stamp if stamp > time else time + step
            if time >= end - step / 2 and time - step > start - step / 2:  # but not before one frame was given
                return
            if time > max_seconds:
                raise too_long
            if time > start - step / 2 and wanted(since := max(time - start, 0.0)):
                yield Frame(with_square_pixels(capture.retrieve()[1], aspect), since)
        # A decoder that meets damage says the same as one that meets the end, so we look for frames beyond.
        if decoded != declared and any(capture.grab() for _ in range(_DAMAGED_RUN)):
            raise InputError(path, f"the clip is damaged: decoding fails after {max(time, 0):.1f} s")
    if decoded < 2:
        raise InputError(path, _A_PICTURE if decoded else "the clip is damaged: no frame can be decoded")
    if start > time or (end < math.inf and end > time + step + _SPAN_SLACK):
        raise InputError(path, f"the span from {start:.2f} s to {end:.2f} s is outside its {time + step:.2f} s")


def measure(path: Path) -> tuple[int, float]:
    """How many frames a clip holds and how many seconds it lasts, found without decoding it."""
    _check_container(path)
    count, last = _scan(path, MAX_SECONDS)
    return count, last * count / max(count - 1, 1)


def pixel_aspect(capture: cv2.VideoCapture) -> float:
    """A pixel's width over its height in the upright frame. 1 if the source does not say."""
    width, height = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
    if min(width, height) <= 0 or abs(width / height - 1) < _SQUARE_WITHIN:
        return 1.0
    sideways = capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90
    return height / width if sideways else width / height


def with_square_pixels(picture: Picture, aspect: float) -> Picture:
    """Stretched as a player shows it. A squeezed hand reads as another sign."""
    return picture if aspect == 1 else cv2.resize(picture, None, fx=max(aspect, 1), fy=max(1 / aspect, 1))


def shown_pixels(capture: cv2.VideoCapture) -> float:
    """How many pixels a frame has once they are square."""
    aspect = pixel_aspect(capture)
    return capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) * max(aspect, 1 / aspect)


def _check_container(path: Path) -> None:
    """Only known containers reach FFmpeg, which would otherwise follow a playlist to other files and hosts."""
    find_end = end_finder(opening := opening_bytes(path))
    if find_end is None:
        unknown = "is not an MP4, MOV, MKV, WebM, AVI or GIF clip"
        raise InputError(path, _A_PICTURE if is_picture(path, opening) else unknown)
    size = path.stat().st_size
    with path.open("rb") as file:
        if find_end(file, size) > size:
            raise InputError(path, f"the clip is cut off after {size:,} bytes")


@contextmanager
def _opened(path: Path) -> Iterator[cv2.VideoCapture]:
    name: Any = str(path.absolute())  # an absolute path cannot be taken for an address
    if any("\udc80" <= char <= "\udcff" for char in name):  # not UTF-8; newer OpenCVs take that as bytes
        name = os.fsencode(name)
    capture = cv2.VideoCapture(name, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    try:
        if not capture.isOpened():
            raise InputError(path, "the clip is cut off or damaged, or holds no video that can be decoded")
        if shown_pixels(capture) > MAX_FRAME_PIXELS:
            raise InputError(path, "its frames are over the limit of 8192x4320 pixels")
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        yield capture
    finally:
        capture.release()


def _scan(path: Path, max_seconds: float) -> tuple[int, float]:
    """The number of packets and the time of the last. Headers are often wrong about both."""
    count, last = 0, 0.0
    with _opened(path) as capture:
        capture.set(cv2.CAP_PROP_FORMAT, -1)
        while last <= max_seconds and capture.grab():
            count, last = count + 1, max(last, capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)
    return count, last
