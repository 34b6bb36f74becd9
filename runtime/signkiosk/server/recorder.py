"""Examples of your own signs, saved as `signkiosk train` reads them: `LABEL/SIGNER@DATE-TIME-ID.jpg` or `.mp4`."""

import errno
import re
import secrets
import threading
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from signkiosk import atomic
from signkiosk.errors import InputError, UsageError
from signkiosk.labels import NO_SIGN, is_legible, label_key, means_no_sign, tidy
from signkiosk.media.clips import Frame, measure
from signkiosk.media.files import CLIP_SUFFIXES, is_litter, media_files

_RATE = 25
_MAX_NAME_BYTES = 100
_UNFIT_NAME = re.compile(r'[/\\:*?"<>|@]|\.$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)


def checked_name(text: str, what: str) -> str:
    """A label or a signer's name as one part of a path, on any system that the folder may be copied to."""
    name = tidy(text)
    if not is_legible(name) or len(name.encode()) > _MAX_NAME_BYTES or is_litter(name) or _UNFIT_NAME.search(name):
        rule = 'short, not blank, without / \\ : * ? " < > | @, and without a dot at either end'
        raise UsageError(f"the {what} becomes a file's name, so it must be {rule}")
    return name


class Recorder:
    """One folder of recordings. Any thread may use it."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._made: list[Path] = []
        self._lock = threading.Lock()

    def holds_clips(self) -> bool | None:
        """None while the folder is empty. One model reads clips or pictures, so a folder holds one kind."""
        first = next(media_files(self._folder), None)
        return None if first is None else first.suffix.lower() in CLIP_SUFFIXES

    def summary(self) -> dict[str, object]:
        """The counts by label and signer."""
        counts: dict[str, Counter[str]] = {}
        for path in media_files(self._folder):
            counts.setdefault(path.parent.name, Counter())[path.name.rpartition("@")[0]] += 1
        labels = [{"label": label, "count": by.total(), "signers": by} for label, by in counts.items()]
        return {"labels": labels, "clips": self.holds_clips(), "can_undo": bool(self._made)}

    def save(self, label: str, signer: str, frames: list[Frame]) -> Path:
        """One frame makes a picture, and more make a clip. The random part of the name keeps it unique."""
        label = NO_SIGN if means_no_sign(label) else checked_name(label, "label")
        name = f"{checked_name(signer, 'signer')}@{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(6)}"
        with self._lock:
            known = {label_key(entry.name): entry for entry in self._folder.iterdir() if entry.is_dir()}
            folder = known.get(label_key(label), self._folder / label)
            path = folder / f"{name}.{'mp4' if len(frames) > 1 else 'jpg'}"
            with atomic.replacing(path) as scratch:
                if len(frames) > 1:
                    _write_clip(scratch, frames)
                else:
                    scratch.write_bytes(cv2.imencode(".jpg", frames[0].picture)[1].tobytes())
            self._made.append(path)
        return path

    def undo(self) -> None:
        """Delete the last recording that this process made. Older ones are never touched."""
        with self._lock:
            if not self._made:
                raise UsageError("there is no recording to undo")
            self._made.pop().unlink(missing_ok=True)


def _write_clip(path: Path, frames: list[Frame]) -> None:
    times = np.array([frame.time for frame in frames])
    moments = np.arange(times[0], times[-1] + 1 / _RATE, 1 / _RATE)
    height, width = frames[0].picture.shape[:2]
    writer = cv2.VideoWriter(str(path.absolute()), cv2.VideoWriter.fourcc(*"mp4v"), _RATE, (width, height))
    for moment in moments:
        writer.write(frames[np.abs(times - moment).argmin()].picture)
    writer.release()
    try:  # OpenCV does not say when writing fails
        whole = measure(path)[0] == len(moments)
    except InputError:
        whole = False
    if not whole:
        raise OSError(errno.EIO, "the clip could not be written whole; the disk may be full")
