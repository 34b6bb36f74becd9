"""Signs that were taught to a head without a sign encoder. An input that lies near an example takes its label."""

import numpy as np

from signkiosk.arrays import Array
from signkiosk.directions import unit
from signkiosk.labels import label_key
from signkiosk.manifest import Manifest
from signkiosk.preprocess import movements, poses
from signkiosk.scoring import softmax
from signkiosk.sketching import looks_like
from signkiosk.tracking.records import FRAME

_RADIUS, _NOISE = 0.13, 0.02  # squared distances between descriptors: at even odds, and between two frames of one pose
_STEEPNESS = 5  # log-odds for each factor of e in that distance
_USUAL_DOUBT, _LEAST_DOUBT = 0.05, 0.01  # of the head about its own best label
_UNOPPOSED = 2.0  # log-odds more for a pose, where the head's own signs are gone and need no protection
_CLIP = 1.0  # and for any clip, as two takes of one sign lie further apart than two poses
_OWN_SIGN = -8.0  # for a new label, where a pose is one of the head's own signs
_NAMED = 0.4  # the least probability of such a sign; two twins share theirs
_SECOND_HAND = 0.2  # what it adds to the distance, if the example has none
_QUARTERS = 4


def descriptors(observation: Array, logits: Array) -> Array:
    """(ways of seeing it, width), from the landmarks and the head's own logits. The first is the plain way."""
    features = _clip_features(observation) if observation.dtype == FRAME else _pose_features(observation)
    pattern = unit(logits - logits.mean()) / 2
    return np.hstack([features, np.tile(pattern, (len(features), 1))], dtype=np.float32)


class TaughtSigns:
    """Joins a head's own logits with the evidence for what was taught."""

    def __init__(self, manifest: Manifest) -> None:
        assert manifest.taught is not None
        self._temperature, self._outputs = manifest.thresholds.temperature, manifest.outputs
        self._examples = manifest.taught.examples.matrix()
        self._squares = np.square(self._examples).sum(1)
        places = {label_key(label): place for place, label in enumerate(manifest.labels)}
        self._own_places, self._example_places = (
            np.array([places.get(label_key(name or ""), len(places)) for name in names], int)
            for names in (manifest.taught.head_outputs, manifest.taught.examples.names)
        )
        self._kept = self._own_places < len(places)
        self._of_new_labels = (self._example_places < len(places)) & ~np.isin(self._example_places, self._own_places)
        self._sketches = [manifest.sketches.get(name or "") for name in manifest.taught.head_outputs]

    def logits(self, observation: Array, own_logits: Array) -> Array:
        """Of the manifest's labels and "no sign". The surer the head is of a sign, the nearer an example must be."""
        seen = descriptors(observation, own_logits)
        distances = (np.square(seen).sum(1)[:, None] + self._squares - 2 * seen @ self._examples.T).min(0).clip(0)
        own = softmax(own_logits, self._temperature)
        doubt = 1 + _LEAST_DOUBT - own[self._kept].max(initial=0)
        lead = np.log(doubt / _USUAL_DOUBT)
        if observation.dtype == FRAME:
            lead += _CLIP
        else:
            lead += _UNOPPOSED * own[~self._kept].sum()
            lead += _OWN_SIGN * self._is_own_sign(observation, own) * self._of_new_labels
        odds = np.full(self._outputs, 1e-12)
        np.maximum.at(odds, self._example_places, np.exp(lead) * (_RADIUS / (distances + _NOISE)) ** _STEEPNESS)
        logits: Array = self._temperature * np.log(odds + np.bincount(self._own_places, own, self._outputs))
        return logits

    def _is_own_sign(self, hands: Array, own: Array) -> bool:
        """A still head names almost any pose, so its confidence alone cannot tell an old sign from a new one."""
        best = int((own * self._kept).argmax())
        drawn = self._sketches[best]
        return bool(self._kept[best] and own[best] > _NAMED and drawn and looks_like(hands, drawn))


def _pose_features(hands: Array) -> Array:
    """Of (2,) `HAND`: as it is and mirrored, and then both again without the second hand, which may be idle."""
    features = poses.features(poses.with_mirror_image(hands))
    each, relation = features["hands"][..., :-2] / np.sqrt(poses.HAND_WIDTH), features["relation"]
    second = features["hands"][0, 1, -1]
    both = np.hstack([each.reshape(2, -1), relation / np.sqrt(poses.RELATION_WIDTH)]) / np.sqrt(1 + 2 * second)
    first = np.zeros_like(both)
    first[:, : each.shape[-1]] = each[:, 0]
    return np.column_stack([np.vstack([both, first]), np.full(4, second * np.sqrt(_SECOND_HAND))])


def _clip_features(records: Array) -> Array:
    """Of (frames,) `FRAME`: each hand's mean features over each quarter of the sign."""
    hands = movements.encode(records)["hands"]
    quarters = hands.reshape(len(hands), _QUARTERS, -1, *hands.shape[2:]).mean(2).reshape(len(hands), -1)
    scaled: Array = unit(quarters) / 3
    return scaled
