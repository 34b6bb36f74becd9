"""From an observation to a label: the head's graph, calibration, allow lists and "no sign"."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from signkiosk.arrays import Array
from signkiosk.errors import UsageError
from signkiosk.extractors.base import Extractor
from signkiosk.labels import label_key
from signkiosk.manifest import Manifest
from signkiosk.modelfile import HEAD
from signkiosk.scoring import softmax

_MARGIN = 1.0
_SMALL = 5_000_000  # parameters; such a head is done before a second thread has woken
_VETO = 4  # "no sign" is a catch-all that draws in odd signers too, so it must be this many times likelier


class Guess(NamedTuple):
    label: str
    confidence: float

    def as_json(self) -> dict[str, object]:
        return {"label": self.label, "confidence": round(self.confidence, 4)}


@dataclass(frozen=True)
class Prediction:
    label: str | None
    """None for "no sign"."""
    confidence: float
    """That of the best guess, whether or not it was good enough to be the label."""
    top: tuple[Guess, ...] = ()
    """The best guesses first. Empty when no hand was seen."""
    looks_like_signing: bool = False
    """Whether the head takes this for some sign, even if it cannot tell which."""

    def as_json(self) -> dict[str, object]:
        top = [guess.as_json() for guess in self.top]
        return {"label": self.label, "confidence": round(self.confidence, 4), "top": top}


class Head:
    def __init__(self, manifest: Manifest, extractor: Extractor, allow: str | Iterable[str] | None) -> None:
        self._manifest, self._extractor = manifest, extractor
        self.graphs = extractor.graphs.with_threads(1) if manifest.parameters < _SMALL else extractor.graphs
        self._allowed = _allowed(manifest.labels, allow)
        self.labels = tuple(manifest.labels[index] for index in self._allowed)

    def logits(self, observation: Array) -> Array:
        """(outputs,), of all labels."""
        tta_batch = self.graphs.run(HEAD, self._extractor.encode(observation))[0]
        mean: Array = tta_batch[0] if len(tta_batch) == 1 else tta_batch.mean(0)
        return mean

    def confidences(self, observation: Array) -> Array | None:
        """Of the allowed labels, then of "no sign" if the head has that output. None if no hand was seen."""
        if not self._extractor.sees_hand(observation):
            return None
        logits = self.logits(observation) / self._manifest.thresholds.temperature
        probabilities, labels = softmax(logits), len(self._manifest.labels)
        if len(self._allowed) == labels:
            return probabilities
        # Whether this is a sign is judged before narrowing, or a 1 that looks like a d would lose to "no sign".
        # An allowed label must still beat an unrelated one, or any sign would pass for an allowed one.
        unrelated = np.median(logits[:labels]) + _MARGIN
        narrowed = softmax(np.append(logits[self._allowed], unrelated))[:-1] * probabilities[:labels].sum()
        return np.append(narrowed, probabilities[labels:])

    def decide(self, confidences: Array | None, threshold: float, top: int) -> Prediction:
        if confidences is None:
            return Prediction(None, 0.0)
        best = np.argsort(-confidences[: len(self.labels)], kind="stable")[:top]
        guesses = tuple(Guess(self.labels[index], float(confidences[index])) for index in best)
        label, confidence = guesses[0]
        signing = bool(confidence >= confidences.max())
        named = confidence >= max(threshold, confidences.max() / _VETO)
        return Prediction(label if named else None, confidence, guesses, signing)


def _allowed(labels: list[str], allow: str | Iterable[str] | None) -> list[int]:
    """Indices of the labels named, in any case, or by a range of single characters such as a-z."""
    if allow is None:
        return list(range(len(labels)))
    known = {label_key(label): index for index, label in enumerate(labels)}
    chosen: set[int] = set()
    for name in filter(None, map(label_key, allow.split(",") if isinstance(allow, str) else allow)):
        first, dash, last = name.partition("-")
        if name in known:
            chosen.add(known[name])
        elif len(name) == 3 and dash and (within := [k for k in known if len(k) == 1 and first <= k <= last]):
            chosen.update(known[key] for key in within)
        else:
            listed = ", ".join(labels[:40]) + ", ..." * (len(labels) > 40)
            raise UsageError(f"cannot allow {name!r}: this model's labels are {listed}")
    if not chosen:
        raise UsageError("the allow list is empty")
    return sorted(chosen)
