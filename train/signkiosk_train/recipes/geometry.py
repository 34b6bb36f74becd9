"""Random changes to landmarks: other camera angles and other people's hands."""

import numpy as np
from scipy.spatial.transform import Rotation

from signkiosk.arrays import Array
from signkiosk.tracking import shapes


def viewpoints(rng: np.random.Generator, count: int, degrees: tuple[float, float, float], stretch: float) -> Array:
    """(count, 3, 3) for row vectors: a turn about x, y and z with these deviations, and an uneven stretch."""
    turns = Rotation.from_rotvec(np.radians(rng.normal(0, degrees, (count, 3)))).as_matrix()
    matrices: Array = np.exp(rng.normal(0, stretch, (count, 3, 1)) * [[1], [1], [2]]) * turns
    return matrices.astype(np.float32)


def with_other_fingers(points: Array, lengths: Array, bends: Array) -> Array:
    """(..., 21, 3) with each of the 20 bones scaled by `lengths` (..., 20, 1) and nudged by `bends` (..., 20, 3)."""
    bones = shapes.bones(points)
    bones = bones * lengths + shapes.length(bones)[..., None] * bends
    joints = bones.reshape(*points.shape[:-2], 5, 4, 3).cumsum(-2).reshape(bones.shape)
    wrist = points[..., :1, :]
    return np.concatenate([wrist, wrist + joints], -2)


def finger_changes(rng: np.random.Generator, shape: tuple[int, ...], amount: float) -> tuple[Array, Array]:
    """Lengths and bends for `with_other_fingers`. The bones of the palm, which are long, change least."""
    freedom = amount * np.tile(np.array([0.35, 1, 1, 1], np.float32), 5)[:, None]
    lengths = 1 + freedom * rng.standard_normal((*shape, 20, 1), np.float32)
    return lengths, freedom * rng.standard_normal((*shape, 20, 3), np.float32)
