"""The sign encoder's features. They are part of its graph, so that an accelerator makes them in training."""

import math

import numpy as np

from signkiosk.arrays import Array
from signkiosk.preprocess.signs import STEPS
from signkiosk.tracking import shapes
from signkiosk_export.framework import keras

ops = keras.ops
type Tensor = keras.KerasTensor

_USUAL_PLACE, _USUAL_SIZE = (0, 1.2), 0.55  # of a signing hand, in widths of the face
_PLACES = np.array([(x, y) for x in (-0.5, 0, 0.5) for y in (-0.5, 0, 0.5, 1, 1.6)], np.float32)
"""A grid from the forehead to the chest, in widths of the face."""

# Sums and differences of landmarks, with a row for each result.
_EACH = np.eye(21, dtype=np.float32)
_CENTRE = _EACH[shapes.PALM].mean(0, keepdims=True)
_BONES = shapes.bones(_EACH[..., None].repeat(3, -1))[..., 0].T
_KEY_POINTS = np.concatenate([_EACH[[0, 4, 8, 12, 20]], _CENTRE])
_THUMB, _INDEX = 1, 2  # among those
_GAPS = np.stack(
    [_EACH[tip] - _EACH[other] for tip in range(4, 21, 4) for other in range(0, tip, 4)]
    + [_EACH[4] - _EACH[joint] for joint in (5, 6, 9, 10, 13, 14, 17, 18)]
)
_PALM_EDGES = _EACH[[5, 17]] - _EACH[0]


def describe(points: Tensor, present: Tensor) -> list[Tensor]:
    """Each hand's shape and each hand's movement, (n, STEPS, 2, width), and how they meet, (n, STEPS, width).

    The left hand is given as its mirror image, so that the same weights serve both hands.
    """
    seen = ops.expand_dims(present, -1)
    as_right = points * np.stack([np.ones(3, np.float32), shapes.MIRROR])[:, None]
    size = ops.sum(_length(_combined(_BONES, as_right)), -2, keepdims=True) / 9
    shape = (as_right - _combined(_CENTRE, as_right)) / size
    return [
        _joined(_handshape(shape), 3) * seen,
        _joined(_movement(_combined(_KEY_POINTS, as_right)[..., :2], ops.log(size), seen), 3) * seen,
        _joined(_contact(_combined(_KEY_POINTS, points)[..., :2]), 2) * seen[:, :, 0] * seen[:, :, 1],
    ]


def _handshape(shape: Tensor) -> list[Tensor]:
    """From landmarks about the palm's centre, in palm lengths."""
    bones, edges = _unit(_combined(_BONES, shape)), _combined(_PALM_EDGES, shape)
    normal, up = _unit(_cross(edges[..., :1, :], edges[..., 1:, :])), _unit(-shape[..., :1, :])
    in_own_axes = [1.5 * ops.sum(bones * axis, -1) for axis in (up, normal, _cross(up, normal))]
    bends = 2 * ops.sum(bones[..., 1:, :] * bones[..., :-1, :], -1) - 1
    gaps = 2 * _length(_combined(_GAPS, shape)) - 1.5
    change = 2 * ops.tanh(2 * _gradient(_combined(_KEY_POINTS[:-1], shape)))
    return [2 * shape, bones, 2 * normal, gaps, change, *in_own_axes, bends]


def _movement(keys: Tensor, log_size: Tensor, seen: Tensor) -> list[Tensor]:
    """From the key points' x and y."""
    place = keys[..., -1, :]
    usual = ops.sum(place * seen, 1, keepdims=True) / (ops.sum(seen, 1, keepdims=True) + 1e-3)
    nearness = [2 * ops.exp(-4 * ops.sum(ops.square(keys[..., k : k + 1, :] - _PLACES), -1)) for k in (_THUMB, _INDEX)]
    return [
        1.5 * (keys - np.array(_USUAL_PLACE, np.float32)),
        2 * ops.tanh(4 * _gradient(keys)),
        2 * ops.tanh(2 * (place - usual)),
        3 * ops.clip(log_size - math.log(_USUAL_SIZE), -1, 1),
        2 * ops.tanh(8 * _gradient(log_size)),
        seen,
        *nearness,
    ]


def _contact(keys: Tensor) -> list[Tensor]:
    right, left = keys[:, :, 0], keys[:, :, 1]
    touch = 2 * ops.exp(-2 * _length(ops.expand_dims(right, 3) - ops.expand_dims(left, 2)))
    return [touch, 1.5 * ops.tanh(right - left)]


def _combined(weights: Array, points: Tensor) -> Tensor:
    product = ops.matmul(ops.reshape(points, (-1, 21 * 3)), np.kron(weights.T, np.eye(3, dtype=np.float32)))
    return ops.reshape(product, (-1, STEPS, 2, len(weights), 3))


def _length(vectors: Tensor) -> Tensor:
    return ops.sqrt(ops.sum(ops.square(vectors), -1, keepdims=True) + 1e-8)


def _unit(vectors: Tensor) -> Tensor:
    return vectors / _length(vectors)


def _cross(a: Tensor, b: Tensor) -> Tensor:
    def turned(vectors: Tensor) -> Tensor:
        return ops.concatenate([vectors[..., 1:], vectors[..., :1]], -1)

    return turned(a * turned(b) - turned(a) * b)


def _gradient(x: Tensor) -> Tensor:
    return (ops.concatenate([x[:, 1:], x[:, -1:]], 1) - ops.concatenate([x[:, :1], x[:, :-1]], 1)) / 2


def _joined(parts: list[Tensor], axes: int) -> Tensor:
    """Side by side, each flattened after its first `axes` axes."""
    return ops.concatenate([ops.reshape(p, (-1, *p.shape[1:axes], math.prod(p.shape[axes:]))) for p in parts], -1)
