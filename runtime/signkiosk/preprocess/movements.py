"""What the `words` head reads: both hands' places and shapes at 20 moments of a sign.

Places are from the face's centre in widths of the face, so the camera's size and framing drop out.
"""

from typing import NamedTuple

import numpy as np

from signkiosk.arrays import Array, Inputs
from signkiosk.tracking import shapes
from signkiosk.tracking.config import CONFIG

STEPS = 20

_HAND_IN_FACES = 0.5
_USUAL_HEIGHT = 1.2  # where hands sign, for a clip with no face in it
_LONGEST_GAP = 0.6  # seconds for which a hand that the tracker lost is taken to be still there
_CLEAR_LEAD = 0.3
_TIPS = [0, 4, 8, 12, 20]

HAND_WIDTH = shapes.WIDTH + 21 * 3 + 4 * len(_TIPS) + 6 + 5 * 3
BOTH_WIDTH = 2 + len(_TIPS) ** 2
_SHAPE, _PLACE = shapes.WIDTH + 21 * 3, 4 * len(_TIPS)
SHAPE_COLUMNS = np.r_[:_SHAPE, _SHAPE + _PLACE : _SHAPE + _PLACE + 3 * len(_TIPS)]
"""The features of a hand that say nothing of where it is or goes. The last feature is whether it is seen."""


class Movement(NamedTuple):
    """Of a clip's frames, or of (n, STEPS) moments. The last leading axis is the right hand, then the left."""

    points: Array
    """(..., 2, 21, 3) in widths of the face."""
    world: Array
    """(..., 2, 21, 3) in metres."""
    present: Array
    """(..., 2) from 0 to 1."""

    def mirrored(self) -> Movement:
        """As in a mirror, so the hands change places."""
        points, world = (part[..., ::-1, :, :] * shapes.MIRROR for part in (self.points, self.world))
        return Movement(points, world, self.present[..., ::-1])

    def mirrored_where(self, chosen: Array) -> Movement:
        """Mirror those of n signs for which `chosen`, (n,), is true."""
        parts = zip(self.mirrored(), self, strict=True)
        return Movement(*(np.where(chosen.reshape(-1, *[1] * (old.ndim - 1)), new, old) for new, old in parts))

    def left_lead(self) -> Array:
        """(n,): by how much the left hand is higher and busier than the right."""
        height = (3.2 - shapes.centre(self.points)[..., 1]).clip(0, 4) * self.present
        steps = shapes.length(np.diff(self.points[..., _TIPS, :2], axis=1)).mean(-1)
        effort = height.mean(1) + 3 * (steps * self.present[:, 1:] * self.present[:, :-1]).mean(1)
        lead: Array = effort[:, 1] - effort[:, 0]
        return lead

    def at(self, times: Array, moments: Array) -> Movement:
        """Interpolated at `moments`, from frames at `times`."""
        position = np.interp(moments, times, np.arange(len(times)))
        before = position.astype(int)
        after, share = np.minimum(before + 1, len(times) - 1), (position - before).astype(np.float32)

        def blend(part: Array) -> Array:
            between: Array = part[before] + (part[after] - part[before]) * share.reshape(-1, *[1] * (part.ndim - 1))
            return between

        return Movement(*map(blend, self))


def encode(records: Array) -> Inputs:
    """A batch of two, mirrored so that the right hand leads. If neither hand clearly does, each leads in one."""
    times, movement = records["time"], follow(records)
    sign = movement.at(times, np.linspace(*signing_span(times, movement), STEPS))
    tta_batch = stack([sign, sign.mirrored()])
    return features(tta_batch.mirrored_where(tta_batch.left_lead() > _CLEAR_LEAD))


def stack(movements: list[Movement]) -> Movement:
    """Along a new first axis."""
    return Movement(*(np.stack(parts) for parts in zip(*movements, strict=True)))


def follow(records: Array) -> Movement:
    """From (frames,) of `FRAME` with a hand in some: sorted into right and left, with gaps filled."""
    times, hands = records["time"], records["hands"]
    seen = hands["presence"] > 0
    points, order = from_the_face(records), right_then_left(records)
    frames = np.arange(len(times))[:, None]
    movement = Movement(points[frames, order], hands["world"][frames, order], seen[frames, order].astype(np.float32))

    for side in range(2):
        known = np.flatnonzero(movement.present[:, side])
        if len(known):
            filled = Movement(*(part[known, side] for part in movement)).at(times[known], times)
            movement.points[:, side], movement.world[:, side] = filled.points, filled.world
            following = np.searchsorted(known, frames[:, 0]).clip(0, len(known) - 1)
            gap = times[known[following]] - times[known[(following - 1).clip(0)]]
            movement.present[(gap < _LONGEST_GAP) & (times > times[known[0]]) & (times < times[known[-1]]), side] = 1
    return movement


def right_then_left(records: Array) -> Array:
    """(frames, 2): the slots of the right hand and the left, for (frames,) of `FRAME` with a hand in some."""
    hands, points = records["hands"], from_the_face(records)
    seen = hands["presence"] > 0
    # One frame's word on which hand this is can be wrong, so the hand's whole stay in view has a say.
    # So has the side of the body on which the forearm lies.
    forearm = 3 * points[..., 0, 0] - 2 * points[..., 9, 0]
    rightness = (2 * hands["handedness"] - 1) * hands["presence"] ** 6 - np.tanh(forearm)
    _, stay = np.unique(records["identities"][seen], return_inverse=True)
    rightness[seen] = 0.3 * rightness[seen] + (np.bincount(stay, rightness[seen]) / np.bincount(stay))[stay]
    rightness[~seen] = 0
    return np.argsort(-rightness, 1)


def from_the_face(records: Array) -> Array:
    """(frames, 2, 21, 3) in widths of the face from its centre, for (frames,) of `FRAME` with a hand in some."""
    x, y, width = _face(records)
    points: Array = (records["hands"]["points"] - np.array([x, y, 0], np.float32)) / width
    return points


def signing_span(times: Array, movement: Movement) -> tuple[float, float]:
    """The seconds between the resting ends: hands are raised, and no longer as they were at the very ends."""
    heights = np.where(movement.present > 0, shapes.centre(movement.points)[..., 1], np.inf).min(1)
    raised = np.flatnonzero(heights < max(CONFIG.waist_faces, heights.min() + 0.4))
    first, last = raised[0], raised[-1]
    tips = movement.points[first : last + 1, :, _TIPS, :2] * movement.present[first : last + 1, :, None, None]
    unlike_first, unlike_last = (np.flatnonzero(shapes.length(tips - end).max((1, 2)) > 0.15) for end in tips[[0, -1]])
    if len(unlike_first) and len(unlike_last):
        first, last = sorted((max(first + unlike_first[0] - 3, first), min(first + unlike_last[-1] + 3, last)))
    return times[first], times[last]


def features(signs: Movement) -> Inputs:
    """From (n, STEPS). The left hand is given as its mirror image, so that one reader serves both hands."""
    tips = signs.points[..., _TIPS, :2]
    touch = 2 * np.exp(-2 * shapes.length(tips[:, :, 0, :, None] - tips[:, :, 1, None]))
    both = np.concatenate([tips[:, :, 0].mean(2) - tips[:, :, 1].mean(2), touch.reshape(*touch.shape[:2], -1)], -1)

    as_right = np.stack([np.ones(3, np.float32), shapes.MIRROR])[:, None]
    points, present = signs.points * as_right, signs.present[..., None]
    shape, tips, size = shapes.normalised(points), points[..., _TIPS, :2], np.log(shapes.size(points))
    place = shapes.centre(points)[..., :2]
    usual = (place * present).sum(1, keepdims=True) / np.maximum(present.sum(1, keepdims=True), 1e-3)
    parts = (
        shapes.describe(shape),
        30 * signs.world * as_right,
        1.5 * (tips - np.array([0, _USUAL_HEIGHT], np.float32)),
        2 * np.tanh(4 * np.gradient(tips, axis=1)),
        2 * np.tanh(2 * np.gradient(shape[..., _TIPS, :], axis=1)),
        2 * np.tanh(2 * (place - usual)),
        3 * (size - np.log(_HAND_IN_FACES)).clip(-1, 1),
        2 * np.tanh(8 * np.gradient(size, axis=1)),
        3 * np.exp(-shapes.length(tips[..., 2, :])),
        present,
    )
    hands = np.concatenate([part.reshape(*signs.present.shape, -1) for part in parts], -1, dtype=np.float32)
    return {
        "hands": (hands * present).astype(np.float32),
        "both": (both * present.prod(2)).astype(np.float32),
    }


def _face(records: Array) -> Array:
    """x, y and width, for the whole clip. With no face in view, where one would be for these hands."""
    faces = records["face"][records["face"][:, 2] > 0]
    if not len(faces):
        points = records["hands"]["points"][records["hands"]["presence"] > 0]
        width = shapes.size(points) / _HAND_IN_FACES
        x, y, _ = shapes.centre(points).T
        faces = np.column_stack([x, y - _USUAL_HEIGHT * width, width])
    middle: Array = np.median(faces, 0)
    return middle
