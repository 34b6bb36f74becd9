"""From logits to confidences, and from counts to an accuracy with its interval."""

import math

import numpy as np

from signkiosk.arrays import Array
from signkiosk.manifest import Accuracy

_Z = 1.959964  # 95%


def softmax(logits: Array, temperature: float = 1.0) -> Array:
    powers = np.exp((logits - logits.max(-1, keepdims=True)) / temperature)
    probabilities: Array = powers / powers.sum(-1, keepdims=True)
    return probabilities


def accuracy(right: int, total: int, method: str) -> Accuracy:
    share, z2 = right / total, _Z * _Z / total
    centre, reach = share + z2 / 2, math.sqrt(z2 * share * (1 - share) + z2 * z2 / 4)
    low, high = (centre - reach) / (1 + z2), (centre + reach) / (1 + z2)
    return Accuracy(method, total, round(share, 4), (round(abs(low), 4), round(high, 4)))


def describe(score: Accuracy) -> str:
    low, high = score.interval
    return f"{score.top1:.2%} of {score.samples:,} (95% interval {low:.1%} to {high:.1%}), {score.method}"
