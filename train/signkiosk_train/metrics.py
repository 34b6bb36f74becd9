"""The papers' measures, for each fold and over all of them."""

from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from signkiosk.arrays import Array
from signkiosk.manifest import Accuracy

NO_HAND = -1
"""In place of an output's index, as the answer where no hand was seen."""


class Scores(msgspec.Struct):
    """Of one fold's held-out signs. Precision, recall and F1 are means over their classes."""

    name: str
    samples: int
    accuracy: float
    precision: float
    recall: float
    f1: float


class Metrics(msgspec.Struct, kw_only=True):
    """`metrics.json`. All but `top1` count the runtime's answers, so a sign answered with "no sign" is an error."""

    recipe: str
    parameters: int
    device: str
    accuracy: list[Accuracy]
    top1: Accuracy | None
    """How often the likeliest label is right, however unsure. This is the accuracy that papers give."""
    folds: list[Scores]
    recall_by_class: dict[str, float]
    not_tested: list[str]
    """Labels that no fold could score, such as those that one signer alone made."""
    most_confused: list[tuple[str, str, int]]
    """The right label, the answer, and how often."""
    findings: dict[str, list[str]]


def scores(name: str, targets: Array, answered: Array) -> Scores:
    """`targets` and `answered` are indices of outputs."""
    precision, recall, f1, _ = precision_recall_fscore_support(
        targets, answered, labels=np.unique(targets), average="macro", zero_division=0
    )
    measures = ((targets == answered).mean(), precision, recall, f1)
    return Scores(name, len(targets), *(round(float(measure), 4) for measure in measures))


def recall_by_class(targets: Array, answered: Array, names: Sequence[str]) -> dict[str, float]:
    """For each class among `targets`, the share of its samples that were answered rightly."""
    return {names[k]: round(float((answered[targets == k] == k).mean()), 4) for k in np.unique(targets)}


def most_confused(targets: Array, answered: Array, names: Sequence[str]) -> list[tuple[str, str, int]]:
    """`names[NO_HAND]` names that answer."""
    pairs = Counter((names[t], names[a]) for t, a in zip(targets, answered, strict=True) if t != a)
    return [(right, wrong, count) for (right, wrong), count in pairs.most_common(12)]
