"""Recognise a clip's container and tell whether it is whole.

OpenCV ends a cut-off clip as if it were complete, and frame counts in headers are unreliable. The sizes that
a container declares for its parts are reliable, so we compare those with the size of the file.
"""

import io
from collections.abc import Callable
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


def _mp4_end(file: BinaryIO, size: int) -> int:
    position, kind = 0, b""
    while position + 8 <= size:
        file.seek(position)
        header = file.read(16)
        length = int.from_bytes(header[:4])
        if length == 1:
            length = int.from_bytes(header[8:])
        if length < 8 or not header[4:8].isalnum():  # a box that runs to the end, or a maker's trailer
            return size
        position, kind = position + length, header[4:8]
    return position + 1 if kind == b"moof" else position  # a fragment's header promises its frames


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
