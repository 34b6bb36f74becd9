"""What the `letters` head reads: the pose of one or two hands."""

import numpy as np

from signkiosk.arrays import Array, Inputs
from signkiosk.tracking import shapes

_PAIRS = np.triu_indices(21, 1)
_KEY_POINTS = [0, 4, 8, 12, 16, 20, 9]

HAND_WIDTH = 2 * (shapes.WIDTH + 21 * 3) + len(_PAIRS[0]) + 2
RELATION_WIDTH = 4 + len(_KEY_POINTS) ** 2


def mirrored(hands: Array) -> Array:
    """Records of `HAND` as in a mirror."""
    other = hands.copy()
    other["points"] *= shapes.MIRROR
    other["world"] *= shapes.MIRROR
    other["handedness"] = 1 - other["handedness"]
    return other


def with_mirror_image(hands: Array) -> Array:
    """(2, 2) from (2,). The head's answers for both are averaged, so that either hand may sign."""
    return np.stack([hands, mirrored(hands)])


def signing_hand_first(hands: Array) -> Array:
    """(n, 2) of `HAND`, with the one that is higher and nearer first."""
    size = shapes.size(hands["points"])
    prominence = np.log(size) * 3 - shapes.centre(hands["points"])[..., 1] / size.max(1, keepdims=True)
    order = np.argsort(np.where(hands["presence"] > 0, -prominence, np.inf), 1)
    return np.take_along_axis(hands, order, 1)


def features(hands: Array) -> Inputs:
    """From (n, 2) of `HAND`."""
    return _in_order(signing_hand_first(hands))


def features_with_embeddings(hands: Array) -> Inputs:
    """With the full hand network's pooled features too. They are 0 for a hand that only the small one saw."""
    hands = signing_hand_first(hands)
    return _in_order(hands) | {"embeddings": hands["embedding"].astype(np.float32) * hands["by_full"][..., None]}


def gaps(hands: Array) -> Array:
    """(n, 210): the distance between each two landmarks, in the hand's size."""
    return _gaps(shapes.normalised(hands["points"]))


def _in_order(hands: Array) -> Inputs:
    seen = hands["presence"] > 0
    described, relation = np.zeros((*seen.shape, HAND_WIDTH), np.float32), np.zeros((len(seen), RELATION_WIDTH), "f4")
    described[seen] = _describe(hands[seen])
    if (both := seen[:, 1]).any():
        relation[both] = _relation(hands["points"][both])
    return {"hands": described, "relation": relation}


def _gaps(shape: Array) -> Array:
    return shapes.length(shape.take(_PAIRS[0], 1) - shape.take(_PAIRS[1], 1))


def _describe(hands: Array) -> Array:
    """(n, HAND_WIDTH). The network's two sets of landmarks err in different ways, so both are read."""
    both = shapes.normalised(np.stack([hands["points"], hands["world"]], 1))
    each = np.concatenate([shapes.describe(both), 2 * shapes.in_own_axes(both).reshape(len(hands), 2, -1)], -1)
    parts = 2 * _gaps(both[:, 0]) - 1.3, each.reshape(len(hands), -1), 2 * hands["handedness"] - 1, np.ones(len(hands))
    return np.column_stack(parts)


def _relation(points: Array) -> Array:
    """(n, RELATION_WIDTH): where the second hand is, how large, and what of it touches what of the first."""
    size = shapes.size(points)
    points = points / size[:, :1, None, None]
    offset = 3 * np.tanh(shapes.centre(points[:, 1] - points[:, 0])[:, :2] / 3)
    keys = points[..., _KEY_POINTS, :2]
    touch = 2 * np.exp(-shapes.length(keys[:, 0, :, None] - keys[:, 1, None]))
    larger = np.clip(np.log(size[:, 1] / size[:, 0]), -1, 1)
    return np.column_stack([offset, larger, np.ones(len(points)), touch.reshape(len(points), -1)])
