"""Harder copies of pictures and clips, so that a head learns from landmarks as the tracker finds them in the world."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from signkiosk.arrays import Picture
from signkiosk.datasets import Sample
from signkiosk.media.clips import Frame
from signkiosk.media.scaling import resize
from signkiosk_train.recipes.lighting import cut_out_mask, desaturate, lay_on, relight, soften

_LONGEST = 480


def mirrored_clip(frames: Iterable[Frame], rng: np.random.Generator) -> Iterator[Frame]:
    """In a mirror and in other light, where the tracker makes other mistakes."""
    light = rng.integers(2**32)
    for picture, time in frames:
        yield Frame(relight(cv2.flip(picture, 1), np.random.default_rng(light), 0.4), time)


def augmented_copies(sample: Sample, picture: Picture, rng: np.random.Generator) -> list[Picture]:
    """Two harder copies, one of them mirrored."""
    return [_augmented(cv2.flip(picture, 1), rng), _augmented(picture, rng)]


def _augmented(picture: Picture, rng: np.random.Generator) -> Picture:
    """In other light, from another angle, a little further off, and before clutter if it is a cut-out."""
    height, width = picture.shape[:2]
    shrink = min(_LONGEST / max(height, width), 1)
    width, height = max(round(width * shrink), 1), max(round(height * shrink), 1)
    picture = resize(picture, width, height)
    mask = cut_out_mask(picture)
    picture = cv2.convertScaleAbs(picture, alpha=0.78)  # room for brighter light
    picture = relight(desaturate(picture, float(rng.choice([0, 0.3, 0.5, 1], p=[0.4, 0.3, 0.2, 0.1]))), rng)

    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    scale = rng.uniform(0.8, 1) if mask is None else rng.uniform(0.45, 0.8)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.normal(0, 8), scale)
    moved = corners @ turn[:, :2].T + turn[:, 2] + rng.normal(0, 0.05 * scale, (4, 2)) * (width, height)
    warp = cv2.getPerspectiveTransform(corners, moved.astype(np.float32))
    picture = cv2.warpPerspective(picture, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)
    if mask is not None:
        picture = lay_on(clutter(width, height, rng), picture, cv2.warpPerspective(mask, warp, (width, height)))
    return soften(picture, rng.uniform(0.4, 1)) if min(width, height) > 200 else picture


def clutter(width: int, height: int, rng: np.random.Generator) -> Picture:
    """Patches and lines in muted colours, as furniture makes them."""
    scene = cv2.resize(rng.integers(40, 230, (3, 3, 3), np.uint8), (width, height))
    for _ in range(rng.integers(2, 24)):
        first, second = rng.integers(0, (width, height), (2, 2)).tolist()
        draw = cv2.rectangle if rng.random() < 0.5 else cv2.line
        thickness = -1 if draw is cv2.rectangle else int(rng.integers(1, 12))
        draw(scene, first, second, rng.integers(0, 256, 3).tolist(), thickness)
    return cv2.blur(desaturate(scene, rng.uniform(0.3, 0.9)), (3, 3))
