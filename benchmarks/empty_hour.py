"""Over an hour of moving scenes in which nobody signs, at 25 frames/s: count events, and watch memory."""

import itertools
from collections import Counter
from collections.abc import Iterator

import cv2
import numpy as np
import psutil

import signkiosk
from benchmarks import joined
from benchmarks.common import DATA, MODELS, save
from signkiosk.arrays import Picture
from signkiosk.media.files import media_files
from signkiosk.media.pictures import read_picture
from signkiosk.modelfile import STARTER


def scenes() -> Iterator[Picture]:
    """Each of the 800 backgrounds for five seconds, while the camera pans and zooms over it."""
    rng = np.random.default_rng(0)
    for path in media_files(DATA / "backgrounds"):
        scene = cv2.resize(read_picture(path), (320, 240))
        ends = [
            [[zoom, 0, 320 * (1 - zoom) * x], [0, zoom, 240 * (1 - zoom) * y]]
            for zoom, x, y in rng.uniform((1, 0, 0), (1.3, 1, 1), (2, 3))
        ]
        for pose in np.linspace(*ends, 5 * joined.RATE):
            yield cv2.warpAffine(scene, pose, (320, 240))


def main() -> None:
    paths = {"letters": MODELS / "letters.signkiosk", "words": MODELS / "words.signkiosk", "starter": STARTER}
    streams = {name: signkiosk.load(path, threads=1).stream() for name, path in paths.items()}
    events, memory = {name: Counter() for name in streams}, {}
    for index, picture in enumerate(itertools.islice(scenes(), 100_000), 1):
        for name, stream in streams.items():
            events[name].update(event.event for event in stream.feed(picture, index / joined.RATE))
        if index % 10_000 == 0:
            memory[index] = round(psutil.Process().memory_info().rss / 1e6)
            print(index, memory[index], events, flush=True)
    save("empty-hour", {"events": {name: dict(counts) for name, counts in events.items()}, "MB after frames": memory})


if __name__ == "__main__":
    main()
