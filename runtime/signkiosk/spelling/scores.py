"""How near readings are to the texts that were spelt."""

from collections.abc import Iterable

import numpy as np

from signkiosk.manifest import Accuracy
from signkiosk.spelling.orthography import Word, edit_distance

_RESAMPLES = 1000


def letter_accuracy(pairs: Iterable[tuple[Word, Word]], method: str) -> Accuracy:
    """Of texts and their readings: 1 less the edits for each letter. The interval resamples whole clips."""
    edits, letters = np.array([(edit_distance(text, reading), len(text)) for text, reading in pairs]).T
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(edits), size=len(edits)) for _ in range(_RESAMPLES))
    low, high = np.percentile([1 - edits[drawn].sum() / letters[drawn].sum() for drawn in draws], [2.5, 97.5])
    share, low, high = (round(max(float(value), 0), 4) for value in (1 - edits.sum() / letters.sum(), low, high))
    return Accuracy(method, int(letters.sum()), share, (low, high))
