"""The papers' measures, for each fold and over all of them."""

from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from signkiosk.arrays import Array
from signkiosk.manifest import Accuracy

NO_HAND = -1


class Scores(msgspec.Struct):
    """Precision, recall and F1 are means over the classes that were held out."""

    name: str
    samples: int
    accuracy: float
    precision: float
    recall: float
    f1: float


class Metrics(msgspec.Struct, kw_only=True):
    recipe: str
    parameters: int
    device: str
    accuracy: list[Accuracy]
    folds: list[Scores]
    recall_by_class: dict[str, float]
    most_confused: list[tuple[str, str, int]]
    """The right label, the answer, and how often."""
    findings: dict[str, list[str]]


def answers(logits: Array) -> Array:
    """The top output of each row, or `NO_HAND`, which is an error for any sign."""
    return np.where(np.isnan(logits[:, 0]), NO_HAND, logits.argmax(1))


def scores(name: str, targets: Array, answered: Array) -> Scores:
    precision, recall, f1, _ = precision_recall_fscore_support(
        targets, answered, labels=np.unique(targets), average="macro", zero_division=0
    )
    shares = ((targets == answered).mean(), precision, recall, f1)
    return Scores(name, len(targets), *(round(float(share), 4) for share in shares))


def recall_by_class(targets: Array, answered: Array, names: Sequence[str]) -> dict[str, float]:
    return {names[k]: round(float((answered[targets == k] == k).mean()), 4) for k in np.unique(targets)}


def most_confused(targets: Array, answered: Array, names: Sequence[str]) -> list[tuple[str, str, int]]:
    """`names[NO_HAND]` names that answer."""
    pairs = Counter((names[t], names[a]) for t, a in zip(targets, answered, strict=True) if t != a)
    return [(right, wrong, count) for (right, wrong), count in pairs.most_common(12)]
