"""Write a clip, whole or not at all."""

import errno
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from signkiosk import atomic
from signkiosk.arrays import Picture
from signkiosk.errors import InputError, UsageError
from signkiosk.media.clips import MAX_SECONDS, measure

_SUFFIXES = (".mp4", ".mov", ".mkv", ".avi")


@contextmanager
def writing_clip(path: Path, rate: float) -> Iterator[Callable[[Picture], None]]:
    """Yield a function that adds a BGR frame, of the first one's size. The clip is MPEG-4, at `rate` frames a second.

    Raises `OSError` if frames are missing in the end, which OpenCV does not report.
    """
    if path.suffix.lower() not in _SUFFIXES:
        raise UsageError(f"{path}: a video's name must end in one of {', '.join(_SUFFIXES)}")
    writer, written = cv2.VideoWriter(), 0

    def write(picture: Picture) -> None:
        nonlocal written
        if not written:
            writer.open(str(scratch.absolute()), cv2.VideoWriter.fourcc(*"mp4v"), rate, picture.shape[1::-1])
        writer.write(picture)
        written += 1

    with atomic.replacing(path) as scratch:
        scratch.touch()  # a folder that cannot be written fails now, with its cause
        try:
            yield write
        finally:
            writer.release()
        if not written:
            raise OSError(errno.EIO, "there was no frame to write")
        if not _holds(scratch, min(written, MAX_SECONDS * rate)):  # `measure` counts no further
            raise OSError(errno.EIO, "the clip could not be written whole; the disk may be full")


def _holds(path: Path, frames: float) -> bool:
    try:
        return measure(path)[0] >= frames
    except InputError:
        return False
