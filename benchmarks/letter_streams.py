"""`letters` on streams made from stills of webcam signers that it never saw. Every fifth letter is doubled."""

from collections.abc import Iterator

import cv2
import numpy as np

import signkiosk
from benchmarks import joined
from benchmarks.common import save
from benchmarks.letters import asl_run
from signkiosk.arrays import Picture
from signkiosk.datasets import Sample
from signkiosk.media.pictures import read_picture
from signkiosk.stream_scoring import StreamScore


def spelt(samples: list[Sample]) -> tuple[list[Picture], list[joined.Passage]]:
    pictures, passages = [], []

    def show(label: str, change: Iterator[Picture], still: Picture) -> None:
        start = len(pictures) / joined.RATE
        pictures.extend(change)
        passages.append(joined.Passage(label, start, len(pictures) / joined.RATE))
        pictures.extend(joined.hold(still, 0.8))

    for index, sample in enumerate(samples):
        still = read_picture(sample.path)
        show(sample.label, joined.blend(pictures[-1] if pictures else still, still, 0.12), still)
        if index % 5 == 4:
            show(sample.label, (_slid(still, 45 * np.sin(turn)) for turn in np.linspace(0, np.pi, 9)), still)
    return pictures, passages


def _slid(picture: Picture, pixels: float) -> Picture:
    shift = np.array([[1, 0, -pixels], [0, 1, 0]])
    return cv2.warpAffine(picture, shift, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def main() -> None:
    total, rng = StreamScore(), np.random.default_rng(0)
    for path, held_out in asl_run().folds():
        if stills := [sample for sample in held_out if sample.origin == "webcam_letters"][::10]:
            pictures, passages = spelt([stills[index] for index in rng.permutation(len(stills))])
            stream = signkiosk.load(path, allow="a-z").stream()
            total += joined.score(stream, pictures, passages)
    print(results := total.as_json())
    save("letter-streams", results)


if __name__ == "__main__":
    main()
