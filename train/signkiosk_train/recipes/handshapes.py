"""Augmentation for `letters`: other angles and hands, an idle second hand, and shapes that are no sign."""

import numpy as np

from signkiosk.arrays import Array, Inputs
from signkiosk.extractors import ExtractorClass
from signkiosk.preprocess import poses
from signkiosk.preprocess.spelling import with_true_depth
from signkiosk.scoring import softmax
from signkiosk.tracking import shapes
from signkiosk_train.recipes.geometry import finger_changes, viewpoints, with_other_fingers
from signkiosk_train.recipes.recipe import BatchSampler, Examples

_NO_SIGN_SHARE = 0.04
_LENT = 0.12
_MISTRACKED_PALMS = 0.2  # the root mean square change in the gaps between landmarks


class Handshapes(BatchSampler):
    """Batches of still poses."""

    def __init__(self, examples: Examples, extractor: ExtractorClass) -> None:
        super().__init__(examples, extractor)
        self._copies = with_true_depth(np.stack(examples.observations))
        two = self._copies["presence"][:, 0, 1] > 0
        self._one_handed = (np.bincount(examples.targets, two) < 0.2 * np.bincount(examples.targets))[examples.targets]
        self._mistracked = _mistracked(self._copies) & self._one_handed[:, None]

    def batch(self, chosen: Array, rng: np.random.Generator) -> tuple[Inputs, Array]:
        count, targets = len(chosen), self.examples.targets[chosen].copy()
        copy = rng.integers(self._copies.shape[1], size=count)
        copy = np.where(self._copies["presence"][chosen, copy, 0] > 0, copy, 0)
        hands = self._copies[chosen, copy]
        targets[self._mistracked[chosen, copy]] = self.examples.no_sign

        joined = self._one_handed[chosen] & (rng.random(count) < 0.25)
        hands[joined, 1] = self._idle_hands(hands[joined, 0], rng)
        mangled = rng.random(count) < _NO_SIGN_SHARE
        targets[mangled], hands["by_full"][mangled] = self.examples.no_sign, False

        lengths, bends = finger_changes(rng, (count, 2), 0.06)
        bends[..., 2] *= rng.choice([1, 2, 4], (count, 2, 1))  # depth is what the tracker knows least well
        bends[mangled] = rng.normal(0, 0.9, bends[mangled].shape)
        # Most hands are near upright, but a camera above or beside the signer tilts some a long way.
        turn = np.where(
            rng.random((count, 1, 1)) < 0.7,
            viewpoints(rng, count, (14, 16, 11), 0.07),
            viewpoints(rng, count, (24, 26, 24), 0.1),
        )
        for field in ("points", "world"):
            hands[field] = with_other_fingers(hands[field], lengths, bends) @ turn[:, None]
        flipped = rng.random(count) < 0.5
        hands[flipped] = poses.mirrored(hands[flipped])
        return poses.features_with_embeddings(hands), targets

    def soft_targets(self, outputs: int) -> Array:
        """Each sign lends a little to its look-alikes, so that where d is not allowed, a d is read as 1."""
        soft_targets, targets = super().soft_targets(outputs), self.examples.targets
        signs = np.unique(targets[targets != self.examples.no_sign])
        if len(signs) > 1:
            typical = np.stack([poses.gaps(self._copies[targets == sign, 0, 0]).mean(0) for sign in signs])
            apart = np.square(typical[:, None] - typical).sum(-1) + np.diag(np.full(len(signs), np.inf))
            alike = softmax(-apart / (2 * np.median(apart.min(1)) + 1e-6))
            soft_targets[np.ix_(signs, signs)] += _LENT * (alike - np.eye(len(signs)))
        return soft_targets

    def _idle_hands(self, signing: Array, rng: np.random.Generator) -> Array:
        """Any hands, turned any way, beside or below those that sign and not touching them."""
        count = len(signing)
        idle: Array = self._copies[rng.integers(len(self._copies), size=count), 0, 0]
        turn = viewpoints(rng, count, (40, 40, 80), 0.05)
        size = shapes.size(signing["points"])[:, None]
        angle = rng.uniform(0.03, 0.97, count) * np.pi
        away = np.column_stack([np.cos(angle), np.sin(angle), np.zeros(count)]) * rng.uniform(2.6, 7, (count, 1))
        shape = shapes.normalised(idle["points"]) @ turn * (size * rng.uniform(0.55, 1.1, (count, 1)))[..., None]
        idle["points"] = shape + (shapes.centre(signing["points"]) + away * size)[:, None]
        idle["world"] = idle["world"] @ turn
        return idle


def _mistracked(copies: Array) -> Array:
    """(samples, copies): where a harder copy's landmarks are far from the picture's own. They teach "no sign"."""
    gaps = poses.gaps(poses.signing_hand_first(copies.reshape(-1, 2))[:, 0]).reshape(*copies.shape[:2], -1)
    mistracked: Array = np.square(gaps - gaps[:, :1]).mean(-1) > _MISTRACKED_PALMS**2
    return mistracked
