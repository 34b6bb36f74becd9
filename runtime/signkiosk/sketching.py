"""Draw a sign's landmarks as a `Sketch`, from which the kiosk's page makes its chart."""

from collections.abc import Sequence

import numpy as np

from signkiosk.arrays import Array
from signkiosk.manifest import Sketch
from signkiosk.preprocess import movements
from signkiosk.tracking.records import FRAME

_MOMENTS = 12
_FACE = 100, 56, 46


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


def most_typical(features: Sequence[Array]) -> int:
    """The index of the example that is nearest to their median."""
    rows = np.stack([one.ravel() for one in features])
    return int(np.abs(rows - np.median(rows, 0)).sum(1).argmin())


def _whole_numbers(hands: Array) -> list[list[int]]:
    return [hand.round().astype(int).ravel().tolist() for hand in hands]
