"""WLASL's JSON, with raw downloads or with copies that are already trimmed."""

import math
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import msgspec

from signkiosk.datasets.samples import DataSet, Part, Sample
from signkiosk.errors import DataError, InputError
from signkiosk.media.clips import WHOLE, measure
from signkiosk.media.files import CLIP_SUFFIXES, media_files
from signkiosk.text_files import read_text

_TERMS = "WLASL: Li, Rodriguez, Yu and Li, WACV 2020; C-UDA 1.0; its makers allow no commercial use"
_RATE = 25  # frame indices count from 1 at this rate, whatever the video's own is
_SLACK = 3  # frames


class _Instance(msgspec.Struct):
    video_id: str | int
    frame_start: int = 1
    frame_end: int = -1
    signer_id: int | str | None = None
    split: Part | None = None
    url: str = ""

    @property
    def span(self) -> tuple[float, float]:
        return max(self.frame_start - 1, 0) / _RATE, math.inf if self.frame_end < 0 else self.frame_end / _RATE

    @property
    def youtube_id(self) -> str:
        """WLASL's downloader names a YouTube video by this, as several instances can share one."""
        address = urlsplit(self.url)
        return parse_qs(address.query).get("v", [address.path[1:]])[0] if "youtu" in address.netloc else ""


class _Gloss(msgspec.Struct):
    gloss: str
    instances: list[_Instance]


def read_wlasl(index: Path, glosses: int | None = None) -> DataSet:
    """The first `glosses` glosses, which is how the subsets WLASL-100 to WLASL-2000 are defined."""
    try:
        # Not strict, as a table that pandas has been through has 1.0 for 1.
        entries = msgspec.json.decode(read_text(index), type=list[_Gloss], strict=False)[:glosses]
    except (msgspec.DecodeError, RecursionError) as error:
        raise DataError(index, f"is not WLASL's list of glosses: {error}") from error
    videos = {path.stem: path for path in media_files(index.parent) if path.suffix.lower() in CLIP_SUFFIXES}
    data = DataSet(terms={index.parent.resolve().name: _TERMS}, sign_language="ASL")
    trimmed: list[bool | None] = []
    for entry in entries:
        for instance in entry.instances:
            path = videos.get(str(instance.video_id).zfill(5)) or videos.get(str(instance.video_id))
            if not (path := path or videos.get(instance.youtube_id)):
                data.missing[entry.gloss] += 1
                continue
            signer = None if instance.signer_id is None else str(instance.signer_id)
            data.samples.append(Sample(path, entry.gloss, signer, span=instance.span, part=instance.split))
            trimmed.append(_looks_trimmed(path, instance))
    usually = trimmed.count(True) > trimmed.count(False)
    overwhelmingly = trimmed.count(True) > 9 * trimmed.count(False)
    data.samples = [
        replace(sample, span=WHOLE) if overwhelmingly or (usually if verdict is None else verdict) else sample
        for sample, verdict in zip(data.samples, trimmed, strict=True)
    ]
    return data


def _looks_trimmed(path: Path, instance: _Instance) -> bool | None:
    """True if the file is as long as the span, False if it holds the span and more, None if that tells nothing."""
    if instance.frame_end < 0:
        return None
    try:
        frames, seconds = measure(path)
    except InputError:  # it is reported when the clip is read
        return None
    length = instance.frame_end - instance.frame_start + 1
    if min(abs(frames - length), abs(seconds * _RATE - length)) <= _SLACK:
        return True if instance.frame_start > 1 + _SLACK else None
    return False if seconds * _RATE >= instance.frame_end - _SLACK else None
