"""How ASL's letters are made in running spelling, where that differs from the charts that stills follow."""

from typing import NamedTuple

import numpy as np

from signkiosk.arrays import Array
from signkiosk_train.spelling import poses
from signkiosk_train.spelling.alphabet import Alphabet

type Range = tuple[float, float]
_NONE = (0.0, 0.0)


class Variant(NamedTuple):
    """A letter put together from the fingers of others, on an upright hand. Angles are ranges of radians."""

    shares: tuple[float, float]
    """How often it stands in for the letter's stills, in slow spelling and in fluent spelling."""
    fingers: str
    """The letter from which each finger is taken, from the thumb on."""
    bent: tuple[int, ...] = ()
    """The fingers that `knuckle` and `joints` bend further."""
    knuckle: Range = _NONE
    joints: Range = _NONE
    pitch: Range = (-0.1, 0.35)
    twist: Range = (-0.2, 0.7)


VARIANTS = {
    "c": [
        Variant((0.03, 0.3), "cbbbb", (1, 2, 3, 4), (0, 0.4), (0.3, 0.7)),
        Variant((0.1, 0.2), "ccccc"),
        Variant((0, 0.1), "cccss"),
    ],
    "d": [Variant((0.1, 0.3), "ddoss"), Variant((0.1, 0.2), "dlooo", twist=(0, 1.4))],
    "e": [Variant((0.1, 0.35), "oeeee", (1, 2, 3, 4), (0, 0.6)), Variant((0, 0.25), "eeess", (1, 2), (0, 0.5))],
    "g": [Variant((0.25, 0.5), "glsss", (1,), (0.4, 1.3), (0, 0.35), pitch=(0, 1.1), twist=(0.7, 1.7))],
    "h": [Variant((0.2, 0.5), "uuuuu", (1, 2), (0, 1), pitch=(0.6, 1.5), twist=(0.7, 1.7))],
    "k": [Variant((0.2, 0.4), "kkkkk", (2,), (0.3, 1.4), pitch=(-0.2, 0.3), twist=(-0.2, 1.2))],
    # Older charts hang the fingers of m and n from a bent wrist.
    "m": [
        Variant((0.1, 0.5), "mbbbm", (1, 2, 3), (0.6, 1.4), (0, 0.6)),
        Variant((0.3, 0), "abbbm", (1, 2, 3), (0, 0.8), pitch=(1.8, 2.9), twist=(-0.3, 0.3)),
    ],
    "n": [
        Variant((0.1, 0.5), "nuunn", (1, 2), (0.6, 1.4), (0, 0.7)),
        Variant((0.3, 0), "auunn", (1, 2), (0, 0.8), pitch=(1.8, 2.9), twist=(-0.3, 0.3)),
    ],
    "o": [
        Variant((0.15, 0.3), "ooooo"),
        Variant((0.05, 0.25), "obbbb", (1, 2, 3, 4), (0.8, 1.2), (0.3, 0.7)),
        Variant((0, 0.15), "oooss"),
    ],
    "p": [Variant((0.4, 0.75), "kkkkk", (2,), (0.3, 1.2), pitch=(0.45, 2.2), twist=(-0.3, 1.3))],
    "t": [Variant((0.1, 0.35), "txsss", (1,), (0.2, 0.9))],
    # A finger that points at the camera is tracked as a bent one.
    "z": [Variant((0.6, 0.6), "zlsss", (1,), (0, 0.8), (0, 0.5))],
}


def draw(alphabet: Alphabet, text: list[int], fluent: bool, rng: np.random.Generator) -> Array:
    """(letters, poses.WIDTH). j starts as i."""
    starts = np.array([alphabet.index["i"] if label == alphabet.j else label for label in text])
    letters = alphabet.draw(starts, rng, fluent=fluent)
    for place, label in enumerate(text):
        chance = rng.random()
        for variant in VARIANTS.get(alphabet.labels[label], []):
            chance -= variant.shares[fluent]
            if chance < 0 and alphabet.index.keys() >= set(variant.fingers):
                letters[place] = _made(variant, alphabet, rng)
                break
    return letters


def _made(variant: Variant, alphabet: Alphabet, rng: np.random.Generator) -> Array:
    names = sorted(set(variant.fingers))
    sources = poses.bones_of(alphabet.draw(np.array([alphabet.index[name] for name in names]), rng))
    pose = np.zeros((1, poses.WIDTH), np.float32)
    pose[0, poses.BONES] = sources[[names.index(name) for name in variant.fingers], range(poses.FINGERS)].ravel()
    knuckle, joints, pose[0, poses.PITCH], pose[0, poses.TWIST] = rng.uniform(*np.transpose(variant[3:]))
    radians = np.zeros((1, poses.FINGERS, 3))
    radians[0, list(variant.bent)] = knuckle, joints, joints / 2
    made: Array = poses.flexed(pose, radians)[0]
    return made
