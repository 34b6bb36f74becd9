"""The palm and face detectors: one design, a grid of anchors that each propose a box with key points."""

import math
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from signkiosk.arrays import Array, Box, Picture
from signkiosk.media.scaling import resize
from signkiosk.sessions import Graphs
from signkiosk.tracking.colour import recoloured, toned

_ANCHOR_LAYERS = ((8, 2), (16, 6))  # stride, and anchors in each cell
_GRID = 32  # the palm network halves its input five times
_SAME_OBJECT = 0.3  # intersection over union
_MAX_FOUND = 6


class Detection(NamedTuple):
    """A square round a palm or a face, in pixels."""

    score: float
    x: float
    y: float
    side: float
    keys: Array
    """(n, 2) pixels."""


def detect(
    graphs: Graphs,
    name: Literal["palm", "face"],
    picture: Picture,
    scale: float,
    threshold: float,
    *,
    within: Box | None = None,
    margin: int = 0,
    tone: Array | None = None,
    recolour: bool = False,
) -> list[Detection]:
    """Best first. The part `within` the picture is scaled by `scale`, and given a black `margin` on each side."""
    left, top, right, bottom = within or (0, 0, picture.shape[1], picture.shape[0])
    width, height = max(round((right - left) * scale), 1), max(round((bottom - top) * scale), 1)
    columns, rows = (_GRID * math.ceil((length + 2 * margin) / _GRID) for length in (width, height))
    x, y = (columns - width) // 2, (rows - height) // 2
    canvas = np.zeros((1, rows, columns, 3), np.uint8)
    part = toned(resize(picture[top:bottom, left:right], width, height), tone)
    canvas[0, y : y + height, x : x + width] = recoloured(part) if recolour else part

    offsets, logits = graphs.run(name, {"pixels": canvas})
    likely = np.flatnonzero(logits.ravel() > math.log(threshold / (1 - threshold)))
    if not len(likely):
        return []
    points = offsets[0, likely].reshape(len(likely), -1, 2)  # centre, size, then key points
    sides = np.maximum(points[:, 1].max(1), 1) / scale
    points = (points + _anchors(columns, rows)[likely, None] - (x, y)) / scale + (left, top)
    return _weighted_nms(1 / (1 + np.exp(-logits.ravel()[likely])), points, sides)


def _weighted_nms(scores: Array, points: Array, sides: Array) -> list[Detection]:
    """Average the proposals that overlap the best one, and repeat with the rest."""
    found: list[Detection] = []
    low, high = points[:, 0] - sides[:, None] / 2, points[:, 0] + sides[:, None] / 2
    while scores.any() and len(found) < _MAX_FOUND:
        best = scores.argmax()
        shared = (np.minimum(high, high[best]) - np.maximum(low, low[best])).clip(0).prod(1)
        same = shared > _SAME_OBJECT * (sides**2 + sides[best] ** 2 - shared)
        weights = scores * same / scores[same].sum()
        mean = np.einsum("n,nkc->kc", weights, points)
        x, y = mean[0].tolist()
        found.append(Detection(float(scores[best]), x, y, float(weights @ sides), mean[2:]))
        scores = scores * ~same
    return found


@lru_cache(maxsize=128)
def _anchors(columns: int, rows: int) -> Array:
    """(anchors, 2): each one's centre in pixels."""
    layers = []
    for stride, count in _ANCHOR_LAYERS:
        cells = np.stack(np.meshgrid(np.arange(columns // stride), np.arange(rows // stride)), -1).reshape(-1, 2)
        layers.append(((cells + 0.5) * stride).repeat(count, 0))
    return np.concatenate(layers)
