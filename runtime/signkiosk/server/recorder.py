"""Examples of your own signs, saved as `teach` and `train` read them: `LABEL/SIGNER@DATE-TIME-ID.jpg` or `.mp4`.

A deleted take moves to the same place under `.deleted`, which those commands skip.
"""

import contextlib
import hashlib
import io
import itertools
import os
import re
import secrets
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from signkiosk import atomic
from signkiosk.arrays import Picture
from signkiosk.datasets.samples import RECORDING_NAME
from signkiosk.errors import UsageError
from signkiosk.labels import NO_SIGN, is_legible, label_key, means_no_sign, tidy
from signkiosk.media.clips import Frame, read_frames
from signkiosk.media.files import CLIP_SUFFIXES, is_litter, media_files
from signkiosk.media.pacing import Pacer
from signkiosk.media.pictures import read_picture
from signkiosk.media.writing import writing_clip
from signkiosk.server.takes import TAKE_RATE

MAX_TAKE_SECONDS = 10

_DELETED = ".deleted"
_MAX_NAME_BYTES = 100
_UNFIT_NAME = re.compile(r'[/\\:*?"<>|@]|\.$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)
_REPLAY_RATE, _REPLAY_SIDE_PX = 12.5, 480


class Take(NamedTuple):
    """One recording."""

    place: Path
    """Within the folder, when it is not deleted."""
    label: str
    signer: str
    """Empty for a file that was not named by the recorder."""
    deleted: bool = False

    @property
    def id(self) -> str:
        """The same after a deletion or a restart."""
        return hashlib.sha256(os.fsencode(self.place.as_posix())).hexdigest()[:16]

    @property
    def is_clip(self) -> bool:
        """False for a picture."""
        return self.place.suffix.lower() in CLIP_SUFFIXES


class Recorder:
    """One folder of recordings. It keeps nothing in memory, so files may also be added or removed by hand."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder

    def takes(self) -> list[Take]:
        """By label, then signer, then time. Names that differ only in case are given one spelling."""
        roots = {False: self.folder, True: self.folder / _DELETED}
        found = [
            (path.relative_to(root), deleted)
            for deleted, root in roots.items()
            if root.is_dir()
            for path in media_files(root)
            if path.parent != root
        ]
        labels: dict[str, str] = {}
        signers: dict[str, str] = {}
        takes = []
        for place, deleted in sorted(found, key=lambda one: one[0].name.rpartition("@")[2]):
            named = RECORDING_NAME.match(place.name)
            label, signer = _printable(place.parts[0]), _printable(named["signer"] if named else "")
            label = NO_SIGN if means_no_sign(label) else labels.setdefault(label_key(label), label)
            takes.append(Take(place, label, signers.setdefault(label_key(signer), signer), deleted))
        return sorted(takes, key=lambda take: (take.label.casefold(), take.signer.casefold()))

    def names(self, label: str, signer: str) -> tuple[str, str]:
        """The label and the signer as earlier takes spell them. Raises `UsageError` if no file can have them."""
        label = NO_SIGN if means_no_sign(label) else _checked_name(label, "sign")
        signer, takes = _checked_name(signer, "signer"), self.takes()
        return (
            next((take.label for take in takes if label_key(take.label) == label_key(label)), label),
            next((take.signer for take in takes if label_key(take.signer) == label_key(signer)), signer),
        )

    def save(self, label: str, signer: str, frames: list[Frame]) -> Take:
        """One frame makes a picture, and more make a clip. The random part of the name keeps it unique."""
        label, signer = self.names(label, signer)
        known = {label_key(entry.name): entry.name for entry in self.folder.iterdir() if entry.is_dir()}
        name = f"{signer}@{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(6)}.{'mp4' if frames[1:] else 'jpg'}"
        take = Take(Path(known.get(label_key(label), label), name), label, signer)
        if take.is_clip:
            _write_clip(self.path(take), frames)
        else:
            atomic.write(self.path(take), cv2.imencode(".jpg", frames[0].picture)[1].tobytes())
        return take

    def path(self, take: Take) -> Path:
        """Where its file is."""
        return self.folder / (_DELETED if take.deleted else "") / take.place

    def set_deleted(self, take: Take, deleted: bool) -> None:
        """Delete or restore it. No file is ever removed or overwritten."""
        if take.deleted == deleted:
            return
        old, new = self.path(take), self.path(take._replace(deleted=deleted))
        if new.exists():
            raise UsageError(f"{_printable(str(new))} is in the way; move it first")
        new.parent.mkdir(parents=True, exist_ok=True)
        old.rename(new)
        with contextlib.suppress(OSError):  # unless it holds other takes
            old.parent.rmdir()

    def replay(self, take: Take) -> bytes:
        """As a WebP that loops. Browsers cannot play the MPEG-4 that OpenCV writes."""
        pictures: Iterable[Picture]
        if take.is_clip:
            frames = read_frames(self.path(take), wanted=Pacer(_REPLAY_RATE).due)
            pictures = (frame.picture for frame in itertools.islice(frames, round(MAX_TAKE_SECONDS * _REPLAY_RATE) + 1))
        else:
            pictures = [read_picture(self.path(take), _REPLAY_SIDE_PX)]
        images = []
        for picture in pictures:
            images.append(image := Image.fromarray(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)))
            image.thumbnail((_REPLAY_SIDE_PX, _REPLAY_SIDE_PX), Image.Resampling.BILINEAR)
        webp, frame_ms = io.BytesIO(), round(1000 / _REPLAY_RATE)
        # `kmax=1` makes each frame a key frame, which is encoded once, and not in several ways.
        images[0].save(webp, "WEBP", save_all=True, append_images=images[1:], duration=frame_ms, method=0, kmax=1)
        return webp.getvalue()


def _checked_name(text: str, what: str) -> str:
    """As one part of a path, on any system that the folder may be copied to."""
    if not (name := tidy(text)):
        raise UsageError(f"name the {what} first")
    if not is_legible(name) or len(name.encode()) > _MAX_NAME_BYTES or is_litter(name) or _UNFIT_NAME.search(name):
        rule = 'short, without / \\ : * ? " < > | @, and without a dot at either end'
        raise UsageError(f"the {what}'s name becomes a file's name, so it must be {rule}")
    return name


def _printable(name: str) -> str:
    """A file's name may not be UTF-8."""
    return tidy(name.encode(errors="replace").decode())


def _write_clip(path: Path, frames: list[Frame]) -> None:
    times = np.array([frame.time for frame in frames])
    with writing_clip(path, TAKE_RATE) as write:
        for moment in np.arange(times[0], times[-1] + 1 / TAKE_RATE, 1 / TAKE_RATE):
            write(frames[np.abs(times - moment).argmin()].picture)
