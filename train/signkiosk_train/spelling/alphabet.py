"""The handshapes that spelling is synthesised from."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from signkiosk.arrays import Array
from signkiosk.tracking import shapes
from signkiosk_train.spelling import poses

NO_LABEL = -1
"""In place of a label's index: a hand that is not signing."""

_ASL_FINGERS = {"b": [1, 2, 3, 4], "i": [4], "l": [1], "s": [], "u": [1, 2], "w": [1, 2, 3]}
_POOL = 2048
_FLUENT_WEIGHT = 6  # of a fluent handshape against a still, in making fluent spelling
_OPEN_PERCENTILE = 97


class Handshape(NamedTuple):
    """One hand, from a still or from a step of a clip."""

    points: Array
    """(21, 3) of a right hand, with true depth."""
    label: int
    source: str
    """Its signer. The many pictures of one source count for less each."""
    fluent: bool = False
    """Whether it is from quick spelling, where letters are not made as the charts show them."""


class Alphabet:
    """Draws poses for labels, by their index."""

    def __init__(self, labels: Sequence[str], handshapes: Sequence[Handshape]) -> None:
        self.labels = [label.casefold() for label in labels]
        self._poses = poses.from_points(np.stack([shape.points for shape in handshapes]))
        self._targets = np.array([shape.label for shape in handshapes])
        counts = Counter((shape.label, shape.source) for shape in handshapes)
        weights = np.array([counts[shape.label, shape.source] ** -0.8 for shape in handshapes])
        self._pools = self._pooled(weights)
        self._fluent_pools = self._pooled(weights * [_FLUENT_WEIGHT if shape.fluent else 1 for shape in handshapes])
        self._typical = np.median(self._poses[self._pools[:, ::8]], 1)
        self._known = [int(label) for label in np.unique(self._targets) if label != NO_LABEL]
        self.digits = [label for label in self._known if self.labels[label].isdigit()]
        self.letters = [label for label in self._known if label not in self.digits]
        reach = -poses.bones_of(self._poses)[:, 1:, 1:, 1].sum(2).min(1)
        self._open = self._poses[reach >= np.percentile(reach, _OPEN_PERCENTILE)]
        self.index = {self.labels[label]: label for label in self._known}
        """Of each label that has handshapes."""
        self.is_asl = all(self._raised(name) == fingers for name, fingers in _ASL_FINGERS.items())
        self.j, self.z = (self.index.get(name) if self.is_asl else None for name in "jz")
        """The labels that are traced in the air. In another alphabet they may be still."""

    def _pooled(self, weights: Array) -> Array:
        """(labels + 1, _POOL): for each label, the indices of its handshapes, as often as their weights say."""
        pools = np.zeros((len(self.labels) + 1, _POOL), int)
        for label in np.unique(self._targets):
            own = np.flatnonzero(self._targets == label)
            shares = weights[own].cumsum() / weights[own].sum()
            pools[label] = own[np.searchsorted(shares, (np.arange(_POOL) + 0.5) / _POOL)]
        return pools

    def _raised(self, name: str) -> list[int] | None:
        """The fingers that this label's stills hold straight, from 1 for the index finger."""
        if name not in self.index:
            return None
        bones = poses.bones_of(self._typical[[self.index[name]]])[0, 1:, 1:]
        return [1 + int(finger) for finger in np.flatnonzero(-bones[..., 1].sum(1) > 0.6 * shapes.length(bones).sum(1))]

    def like(self, label: int, rng: np.random.Generator) -> int:
        """One of the labels whose handshapes are nearest."""
        apart = np.square(self._typical[self._known] - self._typical[label])[:, poses.BONES].sum(1)
        return self._known[int(rng.choice(np.argsort(apart)[:4]))]

    def draw(self, labels: Array, rng: np.random.Generator, *, fluent: bool = False) -> Array:
        """(n, poses.WIDTH): for each label a still, often with some fingers of another, and less oddly turned."""
        count, pools = len(labels), self._fluent_pools if fluent else self._pools
        first, second = self._poses[pools[labels, rng.integers(_POOL, size=(2, count))]]
        shares = rng.random((count, poses.FINGERS)) * (rng.random((count, 1)) < 0.5)
        drawn: Array = first + (second - first) * poses.by_finger(shares, 0)
        drawn[:, poses.TURN] += (self._typical[labels] - drawn)[:, poses.TURN] * rng.random((count, 1))
        return drawn

    def idle(self, count: int, rng: np.random.Generator) -> Array:
        """(count, poses.WIDTH) of hands that do not sign: open ones gone slack, and the data's own if it has any."""
        slack = self._open[rng.integers(len(self._open), size=count)]
        curl = rng.uniform(0, 0.38, (count, 1, 1)) * [[0.3], [0.8], [1], [1.15], [1.3]]
        slack = poses.flexed(slack, curl + rng.normal(0, 0.1, (count, poses.FINGERS, 3)))
        thumbs = self._poses[rng.integers(len(self._poses), size=count), :12]
        slack[:, :12] += (thumbs - slack[:, :12]) * rng.uniform(0, 0.3, (count, 1))
        if NO_LABEL in self._targets:
            real = rng.random(count) < 0.35
            slack[real] = self._poses[self._pools[NO_LABEL, rng.integers(_POOL, size=real.sum())]]
        return slack
