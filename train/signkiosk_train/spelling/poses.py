"""A hand's pose as one vector, in which a straight line from one pose to another is a natural movement."""

import numpy as np
from scipy.spatial.transform import Rotation

from signkiosk.arrays import Array
from signkiosk.tracking import shapes

BONES = slice(0, 60)
"""The 20 bones along the palm's own axes, in palm lengths: x toward the thumb, y to the wrist, z out of the back."""
TURN = slice(60, 63)
"""The rotation vector that takes an upright right hand, with its palm to the camera, to this one."""
PITCH, TWIST, ROLL = 63, 64, 65
"""Further radians: forward, about the forearm as it supinates, and clockwise in the picture."""
X, Y, ZOOM = 66, 67, 68
"""The wrist's place in palm lengths, with y down, and the logarithm of the hand's size."""
WIDTH = 69

FINGERS = 5


def from_points(points: Array) -> Array:
    """(n, WIDTH) from (n, 21, 3) of right hands with true depth."""
    shape = shapes.normalised(points)
    down = shapes.unit(shape[:, 0] - shape[:, shapes.PALM[1:]].mean(1))
    back = shapes.unit(np.cross(shape[:, 5] - shape[:, 17], down))
    axes = np.stack([np.cross(down, back), down, back], -1)
    poses = np.zeros((len(points), WIDTH), np.float32)
    poses[:, BONES] = (shapes.bones(shape) @ axes).reshape(-1, 60)
    poses[:, TURN] = Rotation.from_matrix(axes).as_rotvec()
    return poses


def to_points(poses: Array, lengths: Array) -> Array:
    """(n, 21, 3) from (n, WIDTH), with bones of these `lengths` (n, 20): a blend of two directions is shorter."""
    bones = shapes.unit(bones_of(poses).reshape(-1, 20, 3)) * lengths[..., None]
    joints = bones.reshape(-1, FINGERS, 4, 3).cumsum(2).reshape(-1, 20, 3)
    further = Rotation.from_euler("yxz", poses[:, [TWIST, PITCH, ROLL]] * (-1, 1, 1))
    turn = further.as_matrix() @ Rotation.from_rotvec(poses[:, TURN]).as_matrix()
    points = np.zeros((len(poses), 21, 3), np.float32)
    points[:, 1:] = joints @ turn.astype(np.float32).transpose(0, 2, 1)
    points *= np.exp(poses[:, ZOOM, None, None])
    points[..., :2] += poses[:, None, [X, Y]]
    return points


def bones_of(poses: Array) -> Array:
    """(n, finger, bone, 3). Each finger's first bone lies in the palm."""
    return poses[:, BONES].reshape(-1, FINGERS, 4, 3)


def bone_lengths(poses: Array) -> Array:
    """(n, 20)"""
    return shapes.length(poses[:, BONES].reshape(-1, 20, 3))


def by_finger(values: Array, rest: Array | float) -> Array:
    """(n, WIDTH) from a value for each finger (n, FINGERS), and one for what is not a finger's."""
    spread = np.empty((len(values), WIDTH), np.float32)
    spread[:, BONES], spread[:, BONES.stop :] = values.repeat(12, 1), rest
    return spread


def flexed(poses: Array, radians: Array) -> Array:
    """With each finger bent toward the palm at its three joints, by (n, FINGERS, 3)."""
    bones, angle = bones_of(poses).copy(), radians.cumsum(-1)
    y, z = bones[:, :, 1:, 1], bones[:, :, 1:, 2]
    bones[:, :, 1:, 1:] = np.stack([y * np.cos(angle) - z * np.sin(angle), y * np.sin(angle) + z * np.cos(angle)], -1)
    return np.concatenate([bones.reshape(-1, 60), poses[:, BONES.stop :]], 1)
