"""Each command on a small input and a large one: `python -m benchmarks.wide [PART...]`. For Linux."""

import itertools
import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import httpx
import numpy as np

from benchmarks.common import DATA, MODELS, data_set, save, saved
from signkiosk.arrays import Picture
from signkiosk.datasets import Sample
from signkiosk.media.clips import read_frames
from signkiosk.media.pictures import read_picture

type Rows = Iterator[tuple[str, dict[str, float]]]

COMMAND = [sys.executable, "-m", "signkiosk"]
LETTERS, WORDS = (("--model", MODELS / f"{name}.signkiosk") for name in ("letters", "words"))
FRAME = DATA / "webcam_letters/b/user5_B1.jpg"

# A process of its own, as a child's peak memory starts at its parent's size.
_TIMER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(json.dumps({"seconds": round(seconds, 2), "MB": round(peak / 1000)}))
"""


def timed(*arguments: object, **environment: object) -> dict[str, float]:
    """From the start of a new process, with the peak memory of its largest process."""
    env = os.environ | {name: str(value) for name, value in environment.items()}
    return json.loads(subprocess.check_output([sys.executable, "-c", _TIMER, *COMMAND, *map(str, arguments)], env=env))


def laid_out(folder: Path, samples: list[Sample], count: int, *, distinct: bool = False, labels: int = 1) -> Path:
    """`count` copies, each label split into `labels`. A JPEG's trailing bytes make it `distinct` to the cache."""
    for number, sample in enumerate(itertools.islice(itertools.cycle(samples), count)):
        label = f"{sample.label}{number // len(samples) % labels or ''}"
        (folder / label).mkdir(parents=True, exist_ok=True)
        tail = str(number).encode() * distinct
        (folder / label / f"{number}{sample.path.suffix}").write_bytes(sample.path.read_bytes() + tail)
    return folder


def written(path: Path, pictures: Iterable[Picture], size: tuple[int, int], rate: int) -> Path:
    """Square pictures, in the middle of a wider frame."""
    writer, side = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), rate, size), size[1]
    for picture in pictures:
        margin = (size[0] - side) // 2
        writer.write(cv2.copyMakeBorder(cv2.resize(picture, (side, side)), 0, 0, margin, margin, cv2.BORDER_REPLICATE))
    writer.release()
    return path


def pictures(scratch: Path) -> Rows:
    photo, grain = scratch / "photo.jpg", np.random.default_rng(0).integers(0, 8, (3000, 4000, 3), np.uint8)
    cv2.imwrite(str(photo), cv2.add(cv2.resize(read_picture(FRAME), (4000, 3000)), grain))
    yield "predict, letters, a 320x240 frame", timed("predict", FRAME, *LETTERS)
    for count in (1, 100):
        yield f"predict, letters, 12-megapixel photos: {count}", timed("predict", *[photo] * count, *LETTERS)
    for count in (1_000, 10_000):
        folder = laid_out(scratch / str(count), data_set("massey").samples, count)
        for verb in ("predict", "evaluate"):
            yield f"{verb}, starter, pictures: {count:,}", timed(verb, folder)
    yield "evaluate, letters, pictures: 920", timed("evaluate", DATA / "webcam_letters", *LETTERS)


def videos(scratch: Path) -> Rows:
    clips = [sample.path for sample in data_set("wlasl100").samples]
    first = [frame.picture for frame in read_frames(clips[0])]
    fast = (first[index * 25 // 60] for index in range(len(first) * 60 // 25))
    clip = written(scratch / "1080p.mp4", fast, (1920, 1080), 60)
    yield f"predict, words, {len(first) / 25:.1f} s at 256x256", timed("predict", clips[0], *WORDS)
    yield "predict, words, the same at 1080p and 60 frames/s", timed("predict", clip, *WORDS)
    for minutes in (1, 10):
        signing = itertools.islice((frame.picture for path in clips for frame in read_frames(path)), minutes * 1500)
        video = written(scratch / f"{minutes}.mp4", signing, (640, 480), 25)
        yield f"live, words, minutes of signing at 640x480: {minutes}", timed("live", video, *WORDS)


def server(scratch: Path) -> Rows:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def post(count: int) -> list[float]:
        with httpx.Client(transport=httpx.HTTPTransport(retries=5), trust_env=False) as client:
            replies = (client.post(f"http://127.0.0.1:{port}/api/predict", content=body) for _ in range(count))
            return [reply.raise_for_status().elapsed.total_seconds() for reply in replies]

    body, command = FRAME.read_bytes(), [*COMMAND, "serve", "--port", str(port), *map(str, LETTERS)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as serving, ThreadPoolExecutor(4) as pool:
        try:
            post(1)
            for clients in (1, 4):
                median = float(np.median(list(pool.map(post, [40] * clients))))
                yield f"serve, letters, a posted frame, clients: {clients}", {"seconds": round(median, 3)}
        finally:
            serving.terminate()


def training(scratch: Path) -> Rows:
    """One epoch and no folds, on one core. Only `static-compact` reads every file; landmarks are in the cache."""
    sets = (("static-compact", "massey", 1), ("letters", "massey", 1), ("words", "wlasl100", 10))
    for (recipe, name, labels), times in itertools.product(sets, (1, 10)):
        samples, fresh, where = data_set(name).samples, recipe == "static-compact", scratch / f"{recipe}-{times}"
        data = laid_out(where / "data", samples, times * len(samples), distinct=fresh, labels=labels)
        cache = {"SIGNKIOSK_CACHE": where / "cache"} if fresh else {}
        size = f"{recipe}, {times} x {name}"
        yield f"check, {size}", timed("check", data, "--recipe", recipe, "--jobs", 1, **cache)
        settings = "--recipe", recipe, "--folds", 0, "--epochs", 1, "--jobs", 1, "--out", where / "run"
        yield f"train, {size}", timed("train", data, *settings, **cache)
        yield f"export, {size}", timed("export", where / "run", "--out", where / "model.signkiosk")


PARTS = {part.__name__: part for part in (pictures, videos, server, training)}

if __name__ == "__main__":
    results = saved("wide")
    for name in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            results[name] = {}
            for title, row in PARTS[name](Path(folder)):
                print(title, results[name].setdefault(title, row), flush=True)
        save("wide", results)
