"""Files for tests, all drawn or generated here."""

import json
import subprocess
import sys
from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np
from click.testing import CliRunner

from signkiosk import drawn
from signkiosk.cli import main
from signkiosk.tracking.faces import Face

COMMAND = [sys.executable, "-m", "signkiosk"]
SKINS = [(140, 170, 228), (90, 120, 170), (60, 80, 125), (170, 195, 240)]
WORDS = {"wave": ("5", (1, 0)), "nod": ("l", (0, 1)), "circle": ("y", (1, 1j))}
_QUICKLY = {"libx265": {"x265-params": "log-level=none"}, "libvpx-vp9": {"cpu-used": "8"}}


def cli(*arguments, status=0):
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def process(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def records(text):
    return [json.loads(line) for line in text.splitlines()]


@cache
def hand(sign, size=(320, 240), wrist=(0.5, 0.75), palm=0.25, signer=0):
    return drawn.draw(sign, size, wrist=wrist, palm=palm, skin=SKINS[signer])


def wall(size=(320, 240)):
    return hand("a", size, wrist=(5, 5))


def shifted(picture, right, down=0):
    shift = np.array([[1, 0, right], [0, 1, down]], float)
    return cv2.warpAffine(picture, shift, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def word_frames(word, signer=0, seconds=1.2, rate=25, phase=0.0):
    """A drawn hand that swings sideways, up and down, or round."""
    sign, (across, down) = WORDS[word]
    turns = np.exp(1j * (phase + 9 * np.arange(0, seconds, 1 / rate)))
    return [shifted(hand(sign, signer=signer), 35 * (across * turn).real, 25 * (down * turn).real) for turn in turns]


def write_clip(path, frames, codec="mpeg4", pixels="yuv420p", rate=25, times=None, audio=False, aspect=1, **container):
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w", **container) as file:
        video = file.add_stream(codec, rate, options=_QUICKLY.get(codec))
        video.cctx.height, video.cctx.width = frames[0].shape[:2]
        video.cctx.pix_fmt, video.cctx.bit_rate = pixels, 1_500_000
        video.cctx.time_base = Fraction(1, 1000 if times else rate)
        video.cctx.sample_aspect_ratio = Fraction(aspect).limit_denominator(1000)
        if audio:
            sound = file.add_stream("aac", 8000, layout="mono")
        for index, picture in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "bgr24")
            frame.pts = round(1000 * times[index]) if times else index
            file.mux(video.encode(frame))
        file.mux(video.encode())
        if audio:  # longer than the video, as it often is
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * 3), np.float32), "fltp", "mono")
            silence.sample_rate = 8000
            file.mux([*sound.encode(silence), *sound.encode()])
    return path


def write_picture(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix, picture)[1])
    return path


def mutations(original, count, seed=0):
    """Flipped, dropped, inserted and repeated bytes, and cut-off copies."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        data = bytearray(original)
        for _ in range(rng.integers(1, 4)):
            at, length = int(rng.integers(len(data) + 1)), int(rng.integers(1, 9))
            data[at : at + length] = [
                rng.bytes(length),
                b"",
                bytes(rng.choice(list(b',;"\r\n\0{}[]:-.019\\'), length).tolist()),
                data[at : at + length] * 3,
                b"\xff" * length,
            ][rng.integers(5)]
        yield bytes(data[: rng.integers(len(data) + 1)] if rng.random() < 0.1 else data)


def show_faces(monkeypatch, *rois, score=0.9):
    """Make the tracker find these faces in every frame, as drawn scenes have none."""
    faces = [Face(roi, score) for roi in rois]
    monkeypatch.setattr("signkiosk.tracking.people.find_faces", lambda *_, **__: faces)
    monkeypatch.setattr("signkiosk.tracking.people.find_face_again", lambda *_: faces)
