"""Augmentation for `words`: other timing, bodies and angles, a tracker's lapses, and motion that is no sign."""

import numpy as np

from signkiosk.arrays import Array, Inputs
from signkiosk.extractors import ExtractorClass
from signkiosk.preprocess import movements
from signkiosk.preprocess.movements import STEPS, Movement
from signkiosk.tracking import shapes
from signkiosk_train.recipes.geometry import finger_changes, viewpoints, with_other_fingers
from signkiosk_train.recipes.recipe import BatchSampler, Examples

_NO_SIGN_SHARE = 0.03
_CROSSED, _DOUBT = 0.15, 0.3


class Signs(BatchSampler):
    """Batches of moving signs."""

    def __init__(self, examples: Examples, extractor: ExtractorClass) -> None:
        super().__init__(examples, extractor)
        self._takes = [[_followed(v) for v in copies if extractor.sees_hand(v)] for copies in examples.observations]
        self._edges = [
            (times, movement, moment)
            for takes in self._takes
            for times, movement, span in takes
            for moment, end in zip(span, times[[0, -1]], strict=True)
            if abs(moment - end) > 0.2  # a clip that is cut close to the sign shows no rest
        ]

    def batch(self, chosen: Array, rng: np.random.Generator) -> tuple[Inputs, Array]:
        idle = rng.random(len(chosen)) < _NO_SIGN_SHARE * bool(self._edges)
        signs = [self._idle(rng) if no else self._retimed(i, rng) for i, no in zip(chosen, idle, strict=True)]
        batch = _with_lapses(_random_body_and_viewpoint(movements.stack(signs), rng), rng)
        batch = batch.mirrored_where(batch.left_lead() > rng.logistic(0, 0.2, len(chosen)))
        return movements.features(batch), np.where(idle, self.examples.no_sign or 0, self.examples.targets[chosen])

    def add_hard_negatives(self, inputs: Inputs, probabilities: Array, rng: np.random.Generator) -> None:
        """One sign's movement with another's handshape is neither, so that a word needs both to be right."""
        hands, count = inputs["hands"], len(probabilities)
        crossed = np.flatnonzero(rng.random(count) < _CROSSED)
        others = rng.integers(count, size=len(crossed))
        for row, shape in zip(crossed, hands[others][..., movements.SHAPE_COLUMNS], strict=True):
            hands[row][..., movements.SHAPE_COLUMNS] = shape * hands[row][..., -1:]
        either = (probabilities[crossed] + probabilities[others]) / 2
        probabilities[crossed] = (1 - _DOUBT) * either + _DOUBT / probabilities.shape[1]

    def _retimed(self, index: int, rng: np.random.Generator) -> Movement:
        """Cut a little early or late, as a stream cuts it, and at an uneven pace."""
        times, movement, (start, end) = self._takes[index][rng.integers(len(self._takes[index]))]
        first, last = np.array([start, end]) + (end - start) * rng.uniform(-0.05, 0.22, 2) * (1, -1)
        pace = np.interp(np.linspace(0, 3, STEPS), range(4), np.exp(rng.normal(0, 0.35, 4))).cumsum()
        sign = movement.at(times, first + (last - first) * (pace - pace[0]) / (pace[-1] - pace[0]))
        return self._with_resting_hand(sign, rng) if self._edges else sign

    def _idle(self, rng: np.random.Generator) -> Movement:
        """Hands that only rise from rest or fall to it, or that wander in the shape that they have then."""
        times, movement, moment = self._edges[rng.integers(len(self._edges))]
        if rng.random() < 0.6:
            return movement.at(times, moment + np.linspace(-1, 1, STEPS) * rng.uniform(0.1, 0.3))
        held = movement.at(times, np.full(STEPS, moment))
        stops = rng.normal((0, -0.5, 0), (1, 0.9, 0), (rng.integers(2, 6), 2, 1, 3)).astype(np.float32)
        drift = Movement(stops, stops, stops).at(np.linspace(0, 1, len(stops)), np.linspace(0, 1, STEPS)).points
        return held._replace(points=held.points + drift)

    def _with_resting_hand(self, sign: Movement, rng: np.random.Generator) -> Movement:
        """A one-handed sign is the same sign when the other hand is in view, at the belly or the side."""
        side = sign.present.sum(0).argmin()
        times, movement, moment = self._edges[rng.integers(len(self._edges))]
        other = movement.at(times, np.array([moment]))
        if sign.present[:, side].mean() < 0.15 and other.present[0, side] and rng.random() < 0.3:
            place = rng.normal((side - 0.5, 2.7, 0), (0.5, 0.35, 0))
            sign.points[:, side] = other.points[0, side] - shapes.centre(other.points[0, side]) + place
            sign.world[:, side], sign.present[:, side] = other.world[0, side], 1
        return sign


def _followed(records: Array) -> tuple[Array, Movement, tuple[float, float]]:
    times, movement = records["time"].copy(), movements.follow(records)
    return times, movement, movements.signing_span(times, movement)


def _random_body_and_viewpoint(signs: Movement, rng: np.random.Generator) -> Movement:
    count = len(signs.points)
    lengths, bends = finger_changes(rng, (count, 1, 2), 0.1)
    camera = viewpoints(rng, count, (10, 16, 7), 0.08)[:, None, None]
    turn = camera @ viewpoints(rng, 2 * count, (10, 10, 9), 0.06).reshape(count, 1, 2, 3, 3)
    place = shapes.centre(signs.points)[..., None, :]
    usual = place.mean((1, 2), keepdims=True)
    vigour, build = (np.exp(spread * rng.standard_normal((count, 1, 1, 1, 1), np.float32)) for spread in (0.2, 0.12))
    shift = rng.normal(0, (0.2, 0.13, 0), (count, 1, 1, 1, 3)) + rng.normal(0, (0.05, 0.05, 0), (count, 1, 2, 1, 3))
    new_place = (usual + (place - usual) * vigour) @ camera + shift.astype(np.float32)
    points = (with_other_fingers(signs.points, lengths, bends) - place) @ turn + new_place
    return Movement(points * build, with_other_fingers(signs.world, lengths, bends) @ turn, signs.present)


def _with_lapses(signs: Movement, rng: np.random.Generator) -> Movement:
    """Either hand may go unseen for a stretch."""
    count = len(signs.present)
    first = rng.integers(-3, STEPS, (count, 1, 2))
    last = first + rng.integers(1, 9, (count, 1, 2)) * (rng.random((count, 1, 2)) < 0.35)
    steps = np.arange(STEPS)[:, None]
    return signs._replace(present=signs.present * ((steps < first) | (steps >= last)))
