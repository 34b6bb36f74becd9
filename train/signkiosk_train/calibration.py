"""Temperature and "no sign" thresholds, from predictions on held-out samples."""

import numpy as np

from signkiosk.arrays import Array
from signkiosk.manifest import Calibration
from signkiosk.scoring import softmax

_MIN_SAMPLES = 30
_TEMPERATURES = np.geomspace(0.25, 8, 61)
# The share of right answers that each threshold may turn into "no sign", and the range it must keep to.
# The ranges guard against folds that are too easy or too small to tell.
_PREDICT = 0.002, (0.0, 0.3)
_STREAM = 0.04, (0.3, 0.7)


def calibrate(logits: Array, targets: Array, labels: int, method: str) -> Calibration:
    """`targets` under `labels` are signs. Rows of NaN, where no hand was seen, tell nothing."""
    usable = ~np.isnan(logits[:, 0]) & (targets < labels)
    logits, targets = logits[usable], targets[usable]
    right = logits.argmax(1) == targets
    if right.sum() < _MIN_SAMPLES:
        return Calibration()
    rows = np.arange(len(targets))
    losses = [-np.log(softmax(logits, t)[rows, targets] + 1e-4).mean() for t in _TEMPERATURES]
    temperature = float(_TEMPERATURES[np.argmin(losses)])
    confidences = softmax(logits[right], temperature).max(1)
    predict, stream = (float(np.clip(np.quantile(confidences, lost), *limits)) for lost, limits in (_PREDICT, _STREAM))
    return Calibration(round(temperature, 3), round(predict, 3), round(stream, 3), method)
