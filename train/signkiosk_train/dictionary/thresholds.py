"""A sign encoder's temperature, and its threshold for each size of menu, from clips that it never saw."""

import msgspec
import numpy as np

from signkiosk.arrays import Array
from signkiosk.directions import MenuDecider
from signkiosk.manifest import Calibration, Manifest
from signkiosk.scoring import softmax

ANSWERED = {2: 0.01, 12: 0.038, 30: 0.06, 100: 0.11, 300: 0.2, 2000: 0.5}
"""By the menu's size, the share of signs outside the vocabulary that may get an answer."""

_IDLE_AGAINST_SIGNS = 0.25  # hands that are not signing may get an answer this much as often
_TEMPERATURES = np.geomspace(0.4, 2, 25)
_TRIALS, _MENUS = 6000, 60
_LEAST_THRESHOLD = 0.2


def calibrate(manifest: Manifest, logits: Array, glosses: Array, idle: Array, method: str) -> Calibration:
    """From the (clips, directions) logits of signs and of `idle` hands, and each sign's gloss.

    A clip stands for a sign outside the vocabulary once its own directions are taken away.
    """
    assert manifest.directions is not None
    own = glosses[:, None] == np.array(manifest.directions.names)
    losses = [-np.log((softmax(logits, t) * own).sum(1) + 1e-6).mean() for t in _TEMPERATURES]
    calibration = Calibration(round(float(_TEMPERATURES[np.argmin(losses)]), 3), method=method)
    manifest, rng = msgspec.structs.replace(manifest, thresholds=calibration), np.random.default_rng(0)
    unknown, by_size = np.where(own, -np.inf, logits), []
    for size, share in ANSWERED.items():
        menus = (rng.permutation(manifest.labels)[:size].tolist() for _ in range(_MENUS))
        deciders = [MenuDecider(manifest, menu) for menu in menus]
        quantiles = [
            np.quantile([_confidence(deciders[n % _MENUS], rows[n % len(rows)]) for n in range(_TRIALS)], 1 - allowed)
            for rows, allowed in ((unknown, share), (idle, share * _IDLE_AGAINST_SIGNS))
        ]
        by_size.append((size, round(float(max(*quantiles, _LEAST_THRESHOLD)), 3)))
    return msgspec.structs.replace(calibration, predict=by_size[-1][1], stream=by_size[-1][1], by_menu_size=by_size)


def _confidence(decider: MenuDecider, logits: Array) -> float:
    """0 if no threshold would let it answer."""
    prediction = decider.decide(decider.probabilities(logits), 0, top=1)
    return prediction.confidence if prediction.label else 0.0
