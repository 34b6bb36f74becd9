"""Draw a sign's landmarks as a `Sketch`, from which the kiosk's page makes its chart."""

from collections.abc import Sequence

import numpy as np

from signkiosk.arrays import Array
from signkiosk.manifest import Sketch
from signkiosk.preprocess import movements
from signkiosk.tracking import shapes
from signkiosk.tracking.records import FRAME

_MOMENTS = 12
_FACE = 100, 56, 46
_SAME_POSE = 50  # of a sketch's 200 units, between fingertips; a finger that is raised or folded moves further
_LARGEST_TILT = 0.4  # radians


def sketch(observation: Array) -> Sketch:
    """Of (2,) `HAND` or (frames,) `FRAME`, with a hand in it."""
    if observation.dtype == FRAME:
        return moving_sketch(observation["time"], movements.follow(observation))
    points = observation["points"][observation["presence"] > 0, :, :2]
    low, high = points.min((0, 1)), points.max((0, 1))
    return Sketch([_whole_numbers(100 + 170 * (points - (low + high) / 2) / (high - low).max())])


def moving_sketch(times: Array, movement: movements.Movement) -> Sketch:
    """Of a clip's followed hands."""
    sign = movement.at(times, np.linspace(*movements.signing_span(times, movement), _MOMENTS))
    x, y, width = _FACE
    places = sign.points[..., :2] * width + (x, y)
    return Sketch([_whole_numbers(hands[seen > 0.5]) for hands, seen in zip(places, sign.present, strict=True)], _FACE)


def looks_like(hands: Array, drawn: Sketch) -> bool:
    """Whether (2,) of `HAND` put each fingertip about where a still sketch has it, if scaled, tilted or mirrored."""
    ours, theirs = (_about_the_palms(one) for one in (sketch(hands), drawn))
    if ours.shape != theirs.shape:
        return False
    views = np.stack([ours, ours[::-1], -ours.conj(), -ours[::-1].conj()])
    fits = (views.conj() * theirs).sum((1, 2)) / np.square(np.abs(ours)).sum()
    fits = np.abs(fits) * np.exp(1j * np.angle(fits).clip(-_LARGEST_TILT, _LARGEST_TILT))
    return bool(np.abs(views * fits[:, None, None] - theirs)[..., 4::4].max((1, 2)).min() < _SAME_POSE)


def most_typical(features: Sequence[Array]) -> int:
    """The index of the example that is nearest to their median."""
    rows = np.stack([one.ravel() for one in features])
    return int(np.abs(rows - np.median(rows, 0)).sum(1).argmin())


def _about_the_palms(drawn: Sketch) -> Array:
    """(hands, 21) complex numbers, so that a product scales and turns them."""
    points = np.reshape(drawn.frames[0], (-1, 21, 2)) @ (1, 1j)
    centred: Array = points - points[:, shapes.PALM].mean()
    return centred


def _whole_numbers(hands: Array) -> list[list[int]]:
    return [hand.round().astype(int).ravel().tolist() for hand in hands]
