"""Which files are pictures and clips."""

import os
import stat
from collections.abc import Iterator
from pathlib import Path

from signkiosk.errors import InputError

PICTURE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
)
CLIP_SUFFIXES = frozenset({".3gp", ".avi", ".gif", ".m4v", ".mkv", ".mov", ".mp4", ".webm"})
MEDIA_SUFFIXES = PICTURE_SUFFIXES | CLIP_SUFFIXES


def is_clip(path: Path) -> bool:
    """Whether it is named as one."""
    return path.suffix.lower() in CLIP_SUFFIXES


def is_litter(name: str) -> bool:
    """Whether an operating system, an archiver or a NAS left this entry behind."""
    return name.startswith(".") or name.lower() in ("__macosx", "thumbs.db", "desktop.ini", "@eadir")


def media_files(folder: Path) -> Iterator[Path]:
    """Every picture and clip at any depth, in name order."""
    return (path for path in files_under(folder) if path.suffix.lower() in MEDIA_SUFFIXES)


def files_under(folder: Path, _above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Every file but litter, at any depth, in name order. Links are followed, but not in circles."""
    if (real := folder.resolve()) in _above:
        return
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if is_litter(entry.name):
            continue
        if entry.is_dir():
            yield from files_under(folder / entry.name, _above | {real})
        else:
            yield folder / entry.name


def opening_bytes(path: Path) -> bytes:
    """The first bytes of a file that may hold media. Refuses what plainly cannot."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError(path, "is a folder, not a file" if path.is_dir() else "is not a regular file")
        with path.open("rb") as file:
            opening = file.read(64)
    except OSError as error:
        raise InputError(path, str(error.strerror).lower()) from error
    if not opening:
        raise InputError(path, "the file is empty")
    if opening.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        raise InputError(path, "is a web page, not a picture or clip; the download probably failed")
    return opening
