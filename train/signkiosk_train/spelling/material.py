"""What a fold's sequence reader learns from: the handshapes in its stills, and its spelt clips."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from signkiosk.arrays import Array
from signkiosk.preprocess import poses, spelling
from signkiosk.spelling.orthography import Orthography
from signkiosk.tracking import shapes
from signkiosk_train.spelling.alphabet import NO_LABEL, Alphabet, Handshape
from signkiosk_train.spelling.batches import Clip
from signkiosk_train.spelling.synthesis import FLUENT_S
from signkiosk_train.survey import Item

_NEIGHBOURS = 5
_COMPARED = 300  # stills of a label, at most, in looking for a clip's letters
_SAME_SIGN_APART = 2.0  # palm lengths between two hands that make one sign


def still_handshapes(items: Sequence[Item], labels: Sequence[str]) -> list[Handshape]:
    """The signing hand of each still, and of each of its augmented copies."""
    found = []
    for item in items:
        label = NO_LABEL if item.sample.label is None else labels.index(item.sample.label)
        for hand in poses.signing_hand_first(spelling.with_true_depth(np.load(item.observations)))[:, 0]:
            if hand["presence"] > 0:
                points = hand["points"] * (shapes.MIRROR if hand["handedness"] < 0.5 else 1)
                found.append(Handshape(points, label, item.sample.signer or item.sample.origin))
    return found


def is_two_handed(items: Sequence[Item]) -> bool:
    """Whether over a tenth of the labels are mostly made with two hands together. The reader follows only one."""
    signs = [item for item in items if item.sample.label and item.has_hand]
    hands = np.stack([np.load(item.observations)[0] for item in signs])
    centres = shapes.centre(hands["points"])[..., :2]
    apart = shapes.length(centres[:, 0] - centres[:, 1]) / shapes.size(hands["points"]).max(1)
    together = (hands["presence"] > 0).all(1) & (apart < _SAME_SIGN_APART)
    _, labels = np.unique([item.sample.label or "" for item in signs], return_inverse=True)
    return bool(np.mean(np.bincount(labels, together) > np.bincount(labels) / 2) > 0.1)


def as_clip(item: Item, orthography: Orthography) -> Clip:
    """The spelling hand of a tracked clip, and its text."""
    path = spelling.spelling_hand(np.load(item.observations)[0])
    return Clip(path, list(orthography.spell(item.sample.label or "")), item.sample.signer or item.sample.origin)


def alphabet_of(labels: Sequence[str], stills: Sequence[Handshape], clips: Sequence[Clip]) -> Alphabet:
    """With the letters of the clips too, so that a few real words teach their handshapes in any order."""
    letters = [still for still in stills if still.label != NO_LABEL]
    plain = Alphabet(labels, letters)
    points, targets = np.stack([still.points for still in letters]), np.array([still.label for still in letters])
    of_label = {label: _described(points[targets == label]) for label in np.unique(targets)}
    compared = {label: all_of[:: len(all_of) // _COMPARED + 1] for label, all_of in of_label.items()}
    for clip in clips:
        if clip.text and compared.keys() >= set(clip.text):
            found = _letters_in(clip, compared)
            letters += [shape for shape in found if shape.label not in (plain.j, plain.z)]
    idle = [still for still in stills if still.label == NO_LABEL]
    return Alphabet(labels, letters + _unlike_letters(idle, np.concatenate(list(compared.values()))))


def _letters_in(clip: Clip, stills: dict[int, Array]) -> list[Handshape]:
    """For each letter in turn, the step that is nearest to its stills. A slow one gives its neighbours too."""
    points = clip.path.points[clip.path.seen]
    described = _described(points)
    totals = np.stack([_distances(described, stills[label]) for label in clip.text])
    for letter in range(1, len(totals)):
        totals[letter] += np.append(np.inf, np.minimum.accumulate(totals[letter - 1])[:-1])
    found, end, fluent = [], len(points), len(clip.text) > 1 and clip.pace < FLUENT_S
    for letter in reversed(range(len(totals))):
        end = int(totals[letter, :end].argmin())
        steps = points[end : end + 1] if fluent else points[max(end - 1, 0) : end + 2]
        found += [Handshape(step, clip.text[letter], clip.source, fluent) for step in steps]
    return found


def _unlike_letters(idle: list[Handshape], letters: Array) -> list[Handshape]:
    """The half that look least like a letter: to the camera, a fist at rest is an s."""
    if not idle:
        return []
    distances = _distances(_described(np.stack([shape.points for shape in idle])), letters)
    return [idle[index] for index in np.argsort(distances)[len(idle) // 2 :]]


def _described(points: Array) -> Array:
    return shapes.describe(shapes.normalised(points))


def _distances(described: Array, others: Array) -> Array:
    """(len(described),): the mean distance to the nearest few of `others`."""
    distances: Array = np.sort(cdist(described, others), 1)[:, :_NEIGHBOURS].mean(1)
    return distances
