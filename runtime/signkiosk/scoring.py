"""From logits to confidences, and from counts to an accuracy with its interval."""

import math
from collections.abc import Mapping, Sequence

import msgspec
import numpy as np

from signkiosk.arrays import Array
from signkiosk.manifest import Accuracy

_Z = 1.959964  # 95%


def softmax(logits: Array, temperature: float = 1.0) -> Array:
    """Over the last axis."""
    powers = np.exp((logits - logits.max(-1, keepdims=True)) / temperature)
    probabilities: Array = powers / powers.sum(-1, keepdims=True)
    return probabilities


def accuracy(right: int, total: int, method: str) -> Accuracy:
    """With Wilson's 95% interval."""
    share, z2 = right / total, _Z * _Z / total
    centre, reach = share + z2 / 2, math.sqrt(z2 * share * (1 - share) + z2 * z2 / 4)
    low, high = (centre - reach) / (1 + z2), (centre + reach) / (1 + z2)
    return Accuracy(method, total, round(share, 4), (round(abs(low), 4), round(high, 4)))


def shares(tallies: Mapping[str, Sequence[bool]]) -> list[Accuracy]:
    """The `accuracy` of each tally that is not empty, with its key as the method."""
    return [accuracy(sum(tally), len(tally), method) for method, tally in tallies.items() if tally]


def describe(score: Accuracy) -> str:
    """One line for a person."""
    low, high = score.interval
    return f"{score.top1:.2%} of {score.samples:,} (95% interval {low:.1%} to {high:.1%}), {score.method}"


class PairedDifference(msgspec.Struct, frozen=True):
    """By how much one model's accuracy is above another's on the same samples."""

    difference: float
    interval: tuple[float, float]
    """Agresti and Min's 95% interval."""
    only_this: int
    """How many samples this model got right, and the other wrong."""
    only_other: int

    def describe(self) -> str:
        """One line for a person."""
        low, high = (100 * end for end in self.interval)
        counts = f"{self.only_this:,} samples are right with this model alone, and {self.only_other:,} with the other"
        return f"difference {100 * self.difference:+.2f} points (95% interval {low:+.1f} to {high:+.1f}); {counts}"


def paired_difference(this: Sequence[bool], other: Sequence[bool]) -> PairedDifference:
    """From whether each model got each sample right."""
    pairs = list(zip(this, other, strict=True))
    gains, losses = pairs.count((True, False)), pairs.count((False, True))
    # Half a sample is added to each of the four kinds of pair, which keeps the interval honest for few samples.
    total, discordant = len(pairs) + 2, gains + losses + 1
    centre = (gains - losses) / total
    reach = _Z * math.sqrt(discordant - total * centre**2) / total
    interval = round(max(centre - reach, -1), 4), round(min(centre + reach, 1), 4)
    return PairedDifference(round((gains - losses) / max(len(pairs), 1), 4), interval, gains, losses)
