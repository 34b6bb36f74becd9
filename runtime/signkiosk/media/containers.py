"""Recognise a clip's container and tell whether it is whole.

OpenCV ends a cut-off clip as if it were complete, and frame counts in headers are unreliable. The sizes that
a container declares for its parts are reliable, so we compare those with the size of the file.
"""

import io
from collections.abc import Callable, Iterator
from typing import BinaryIO

_STILL_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"mif1", b"msf1", b"avif")
_MATROSKA_SEGMENT = 0x18538067


def end_finder(opening: bytes) -> Callable[[BinaryIO, int], int] | None:
    """The function that finds where this container says it ends, or None if it is no clip that we know."""
    if opening[4:8] in (b"ftyp", b"moov", b"mdat", b"wide", b"free") and opening[8:12] not in _STILL_BRANDS:
        return _mp4_end
    if opening.startswith(b"RIFF") and opening[8:12] == b"AVI ":
        return _avi_end
    if opening.startswith(b"\x1a\x45\xdf\xa3"):
        return _matroska_end
    if opening.startswith(b"GIF8"):
        return _gif_end
    return None


def played_seconds(file: BinaryIO, size: int) -> float | None:
    """How long an MP4's or MOV's video plays, which a trim by edit list makes less than its frames. Else None."""
    timescale = 0
    for _, start, end in (box for box in _boxes(file, 0, size) if box[0] == b"moov"):
        for kind, first, last in _boxes(file, start, end):
            file.seek(first + 8 * (kind == b"trak"))  # a track starts with its header
            body = file.read(min(last - first, 96)).ljust(96, b"\0")
            wide = 8 * body[0]  # version 1 has times of 64 bits
            if kind == b"mvhd":
                timescale = int.from_bytes(body[12 + wide : 16 + wide])
            elif kind == b"trak" and timescale and any(body[76 + 12 * body[0] :][:4]):  # only video has a width
                return int.from_bytes(body[20 + wide : 24 + 12 * body[0]]) / timescale
    return None


def _boxes(file: BinaryIO, position: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    """Each MP4 box's kind, and where its content starts and ends."""
    while position + 8 <= end:
        file.seek(position)
        header = file.read(16)
        length, skip = int.from_bytes(header[:4]), 8
        if length == 1:
            length, skip = int.from_bytes(header[8:]), 16
        if length < skip or not header[4:8].isalnum():  # a box that runs to the end, or a maker's trailer
            return
        yield header[4:8], position + skip, position + length
        position += length


def _mp4_end(file: BinaryIO, size: int) -> int:
    promised = size
    for kind, _, end in _boxes(file, 0, size):
        promised = size + 1 if kind == b"moof" else end  # a fragment's header promises its frames
    return promised


def _avi_end(file: BinaryIO, size: int) -> int:
    position = 0
    while position < size:
        file.seek(position)
        header = file.read(8)
        length = int.from_bytes(header[4:], "little")
        if not header.startswith(b"RIFF") or length == 0xFFFFFFFF:  # written to a pipe: no length
            return size
        position += 8 + length
    return position


def _matroska_end(file: BinaryIO, size: int) -> int:
    """A browser gives no size for its segment and clusters, so we step inside those."""

    def number() -> tuple[int, int]:
        first = file.read(1) or b"\x80"
        width = 9 - first[0].bit_length()
        return int.from_bytes(first + file.read(width - 1)), width

    position = 0
    while position < size:
        file.seek(position)
        (element, id_width), (marked, width) = number(), number()
        position += id_width + width
        if (length := marked - (1 << 7 * width)) != (1 << 7 * width) - 1:
            position += max(length, 0)
            if element == _MATROSKA_SEGMENT:
                break
    return position


def _gif_end(file: BinaryIO, size: int) -> int:
    file.seek(-min(size, 64), io.SEEK_END)
    return size if file.read().rstrip(b"\0\r\n").endswith(b"\0;") else size + 1
