"""The logits of a sign encoder's vector, and the decision among them for one menu."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import msgspec
import numpy as np

from signkiosk.arrays import Array
from signkiosk.decision import Decider, Guess, Prediction
from signkiosk.manifest import Calibration, Manifest
from signkiosk.scoring import softmax

TWIN_COSINE = 0.85
"""Two directions that are this close stand for one sign, as those of most glosses that share a video in WLASL are."""

_CONFUSABLE_COSINE = 0.58
_MENU_ODDS = 0.25  # that a sign is one of the menu's, against all others together
_PARTS = 24  # in which rivals are searched for twins, as all at once would set a stream's peak memory


class MenuDecider(Decider):
    """Decides among directions. A label may have several, and those of other signs and of "no sign" are its rivals.

    A visitor is about as likely to make a sign of the menu as to make any of the others, so the shorter the menu,
    the less each rival weighs. A rival that is the twin of an allowed label counts for that label.
    """

    def __init__(self, manifest: Manifest, allow: str | Iterable[str] | None = None) -> None:
        super().__init__(manifest, allow)
        assert manifest.directions is not None
        self.directions, menu = manifest.directions.matrix(), len(self.labels)
        self.thresholds = _for_menu(manifest.thresholds, menu)
        rival, no_sign = menu, menu + 1
        places = {None: no_sign} | {label: place for place, label in enumerate(self.labels)}
        for pair in manifest.twins:
            older, newer = sorted(pair, key=manifest.labels.index)
            if older in places or newer in places:
                places[older] = places[newer] = places[older] if older in places else places[newer]
        self._places = np.array([places.get(name, rival) for name in manifest.directions.names])
        allowed, rivals = np.flatnonzero(self._places < menu), np.flatnonzero(self._places == rival)
        self._rival_weight = rival_weight(menu, len({manifest.directions.names[row] for row in rivals}))
        on_menu = unit(self.directions[allowed]).T
        for some in np.array_split(rivals, _PARTS):
            cosines = unit(self.directions[some]) @ on_menu
            twins = cosines.max(1) > TWIN_COSINE
            self._places[some[twins]] = self._places[allowed[cosines[twins].argmax(1)]]

    def probabilities(self, logits: Array) -> Array:
        """From (directions,): of the allowed labels, then of all their rivals, then of "no sign"."""
        pooled: Array = np.bincount(self._places, softmax(logits, self.thresholds.temperature), len(self.labels) + 2)
        pooled[-2] *= self._rival_weight
        probabilities: Array = pooled / pooled.sum()
        return probabilities

    def decide(self, probabilities: Array | None, threshold: float, top: int) -> Prediction:
        """The best allowed label, unless it is under `threshold` or the hands were likelier not signing."""
        if probabilities is None:
            return Prediction(None, 0.0)
        allowed, (rivals, no_sign) = probabilities[:-2], probabilities[-2:]
        best = np.argsort(-allowed, kind="stable")[:top]
        guesses = tuple(Guess(self.labels[index], float(allowed[index])) for index in best)
        label, confidence = guesses[0]
        signing = bool(allowed.sum() + rivals / self._rival_weight >= no_sign)
        return Prediction(label if signing and confidence >= threshold else None, confidence, guesses, signing)


class Confusable(NamedTuple):
    """Two labels that should not be on one menu."""

    labels: tuple[str, str]
    cosine: float
    """Between their nearest directions. It is 1 for the twins that a manifest lists."""
    twins: bool


def rival_weight(menu: int, rivals: int) -> float:
    """The prior probability of one rival, against that of one label on the menu."""
    return min(menu / _MENU_ODDS / max(rivals, 1), 1)


def decider_for(manifest: Manifest, allow: str | Iterable[str] | None = None) -> Decider:
    """The decision that a file with this manifest makes."""
    return (MenuDecider if manifest.directions else Decider)(manifest, allow)


def confusable_pairs(manifest: Manifest, menu: Collection[str]) -> list[Confusable]:
    """The most alike first. Without a sign encoder, a file knows only its twins."""
    on_menu = set(menu)
    cosines = {frozenset(pair): 1.0 for pair in manifest.twins if set(pair) <= on_menu}
    if manifest.directions:
        names = [name for name in manifest.directions.names if name is not None and name in on_menu]
        directions = unit(manifest.directions.matrix()[[name in on_menu for name in manifest.directions.names]])
        products = directions @ directions.T
        for one, other in np.argwhere(products > _CONFUSABLE_COSINE).tolist():
            if len(pair := frozenset((names[one], names[other]))) == 2:
                cosines[pair] = max(cosines.get(pair, 0), round(float(products[one, other]), 2))
    found = (Confusable((min(pair), max(pair)), cosine, cosine > TWIN_COSINE) for pair, cosine in cosines.items())
    return sorted(found, key=lambda pair: (-pair.cosine, pair.labels))


def forms(vectors: Array, least_cosine: float) -> Array:
    """(forms, width) unit vectors: the mean of each group of takes that are that much alike."""
    sums = vectors[:1]
    for vector in vectors[1:]:
        cosines = unit(sums) @ vector
        if cosines.max() > least_cosine:
            sums = sums + np.outer(cosines == cosines.max(), vector)
        else:
            sums = np.vstack([sums, vector])
    return unit(sums)


def unit(vectors: Array) -> Array:
    """(..., width) of length 1."""
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def _for_menu(calibration: Calibration, size: int) -> Calibration:
    if not calibration.by_menu_size:
        return calibration
    sizes, thresholds = np.transpose(sorted(calibration.by_menu_size))
    threshold = round(float(np.interp(np.log(size), np.log(sizes), thresholds)), 3)
    return msgspec.structs.replace(calibration, predict=threshold, stream=threshold)
