"""The shape of a hand, apart from where it is and how large. All functions take any leading axes."""

import numpy as np

from signkiosk.arrays import Array

PALM = [0, 5, 9, 13, 17]
MIRROR = np.array([-1, 1, 1], np.float32)

_PARENTS = [0, 1, 2, 3, 0, 5, 6, 7, 0, 9, 10, 11, 0, 13, 14, 15, 0, 17, 18, 19]
_TIPS = [4, 8, 12, 16, 20]
# Each pair of fingertips, each tip and the wrist, and the thumb's tip and each finger's lower joints.
_FROM, _TO = np.array(
    [(a, b) for a in _TIPS for b in (0, *_TIPS) if b < a] + [(4, b) for b in (5, 6, 9, 10, 13, 14, 17, 18)]
).T

# Sums and differences of landmarks, as matrices: one product is several times faster than indexing.
_EACH = np.eye(21, dtype=np.float32)
_CENTRE, _BONES, _GAPS = (
    np.kron(weights.T, np.eye(3, dtype=np.float32))
    for weights in (
        _EACH[PALM].mean(0, keepdims=True),
        _EACH[1:] - _EACH[_PARENTS],
        _EACH[_FROM] - _EACH[_TO],
    )
)
_ONES = np.ones(3, np.float32)
_NEXT_AXES = np.array([1, 2, 0])

WIDTH = 21 * 3 + 20 * 3 + 3 + len(_FROM)


def centre(points: Array) -> Array:
    """(..., 3): the middle of the palm."""
    return _combined(points, _CENTRE)[..., 0, :]


def size(points: Array) -> Array:
    """(...): about the length of the palm. It is the mean length of the bones, so a fist is no smaller."""
    total: Array = length(bones(points)).sum(-1)
    return np.maximum(total / 9, 1e-6)


def bones(points: Array) -> Array:
    """(..., 20, 3)"""
    return _combined(points, _BONES)


def length(vectors: Array) -> Array:
    """(...) Euclidean lengths along the last axis."""
    squares = np.square(vectors).reshape(-1, vectors.shape[-1])
    lengths: Array = np.sqrt(squares @ _ONES[: vectors.shape[-1]])
    return lengths.reshape(vectors.shape[:-1])


def unit(vectors: Array) -> Array:
    """Directions along the last axis."""
    directions: Array = vectors / np.maximum(length(vectors), 1e-6)[..., None]
    return directions


def normalised(points: Array) -> Array:
    """(..., 21, 3) about the palm's centre, in palm lengths."""
    scaled: Array = (points - centre(points)[..., None, :]) / size(points)[..., None, None]
    return scaled


def describe(shape: Array) -> Array:
    """(..., WIDTH) of a normalised hand: joints, the bones' directions, the palm's normal, and tips' gaps."""
    normal = unit(_cross(shape[..., 5, :] - shape[..., 0, :], shape[..., 17, :] - shape[..., 0, :]))
    gaps = length(_combined(shape, _GAPS))
    parts = (2 * shape, unit(bones(shape)), 2 * normal, 2 * gaps - 1.5)
    return np.concatenate([part.reshape(*shape.shape[:-2], -1) for part in parts], -1)


def in_own_axes(shape: Array) -> Array:
    """(..., 21, 3) along the palm's width, length and normal: the same however the hand is turned."""
    up = unit(shape[..., PALM[1:], :].mean(-2) - shape[..., 0, :])
    normal = unit(_cross(shape[..., 5, :] - shape[..., 17, :], up))
    turned: Array = shape @ np.stack([_cross(up, normal), up, normal], -1)
    return turned


def _cross(a: Array, b: Array) -> Array:
    """NumPy's own spends most of its time on checking and moving axes."""
    product: Array = (a * b.take(_NEXT_AXES, -1) - a.take(_NEXT_AXES, -1) * b).take(_NEXT_AXES, -1)
    return product


def _combined(points: Array, matrix: Array) -> Array:
    product: Array = points.reshape(-1, 21 * 3) @ matrix
    return product.reshape(*points.shape[:-2], matrix.shape[1] // 3, 3)
