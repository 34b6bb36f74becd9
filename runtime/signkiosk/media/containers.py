"""Recognise a clip's container and tell whether it is whole.

OpenCV ends a cut-off clip as if it were complete, and frame counts in headers are unreliable. The sizes that
a container declares for its parts are reliable, so we compare those with the size of the file.
"""

import io
from collections.abc import Callable
from typing import BinaryIO

_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"mif1", b"msf1", b"avif")
_MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"wide", b"free")
_MATROSKA_SEGMENT = 0x18538067


def is_heif(opening: bytes) -> bool:
    """Whether this is HEIC or AVIF, which are pictures in MP4's kind of container."""
    return opening[4:8] == b"ftyp" and opening[8:12] in _HEIF_BRANDS


def end_finder(opening: bytes) -> Callable[[BinaryIO, int], int] | None:
    """The function that finds where this container says it ends, or None if it is no clip that we know."""
    if opening[4:8] in _MP4_BOXES and not is_heif(opening):
        return _mp4_end
    if opening.startswith(b"RIFF") and opening[8:12] == b"AVI ":
        return _avi_end
    if opening.startswith(b"\x1a\x45\xdf\xa3"):
        return _matroska_end
    if opening.startswith(b"GIF8"):
        return _gif_end
    return None


def _mp4_end(file: BinaryIO, size: int) -> int:
    position = promised = 0
    while position + 8 <= size:
        file.seek(position)
        header = file.read(16)
        length, kind = int.from_bytes(header[:4]), header[4:8]
        if length == 1:
            length = int.from_bytes(header[8:])
        if length < 8:  # a box that runs to the end of the file
            return size
        position += length
        if kind in _MP4_BOXES:  # anything else may be a maker's trailer, whose first bytes are no length
            promised = size + 1 if kind == b"moof" else position  # a fragment's header promises its frames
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
    """Each frame and extension is a chain of blocks, and each block starts with its length."""

    def skip_header(length: int, flags_at: int) -> None:
        flags = file.read(length).ljust(length, b"\0")[flags_at]
        if flags & 0x80:  # a colour table follows
            file.seek(6 << (flags & 7), io.SEEK_CUR)

    skip_header(13, flags_at=10)
    while (introducer := file.read(1)) in (b",", b"!"):
        if introducer == b",":
            skip_header(9, flags_at=8)
        file.seek(1, io.SEEK_CUR)
        while (length := file.read(1)) != b"\0":
            if not length:
                return size + 1
            file.seek(length[0], io.SEEK_CUR)
    return file.tell()
