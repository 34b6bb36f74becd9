"""Temperature and "no sign" thresholds, from predictions on held-out samples."""

import numpy as np

from signkiosk.arrays import Array
from signkiosk.manifest import Calibration
from signkiosk.scoring import softmax

_MIN_SAMPLES = 30
_TEMPERATURES = np.geomspace(0.25, 8, 61)
# The share of right answers that each threshold may turn into "no sign", and the range it must keep to.
# The ranges guard against folds that are too easy or too small to tell.
_PREDICT = 0.002, (0.05, 0.2)
_STREAM = 0.05, (0.5, 0.7)


def calibrate(logits: Array, targets: Array, labels: int, method: str) -> Calibration | None:
    """`targets` under `labels` are signs. Rows of NaN, where no hand was seen, tell nothing. None if too few do."""
    usable = ~np.isnan(logits[:, 0]) & (targets < labels)
    logits, targets = logits[usable], targets[usable]
    right = logits[:, :labels].argmax(1) == targets
    if right.sum() < _MIN_SAMPLES:
        return None
    rows = np.arange(len(targets))
    losses = [-np.log(softmax(logits, t)[rows, targets] + 1e-4).mean() for t in _TEMPERATURES]
    temperature = float(_TEMPERATURES[np.argmin(losses)])
    confidences = softmax(logits, temperature)[rows, targets][right]
    predict, stream = (float(np.clip(np.quantile(confidences, lost), *limits)) for lost, limits in (_PREDICT, _STREAM))
    return Calibration(round(temperature, 3), round(predict, 3), round(stream, 3), method)
