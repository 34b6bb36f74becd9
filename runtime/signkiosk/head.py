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
        chosen = _allowed(manifest.labels, allow)
        self.labels = tuple(manifest.labels[index] for index in chosen)
        self._outputs = np.array(chosen + [len(manifest.labels)] * manifest.no_sign_output)

    def logits(self, observation: Array, *, frugal: bool = False) -> Array:
        """(outputs,), of all labels."""
        views = self._extractor.graphs.run(HEAD, self._extractor.encode(observation), frugal=frugal)[0]
        mean: Array = views[0] if len(views) == 1 else views.mean(0)
        return mean

    def confidences(self, observation: Array, *, frugal: bool = False) -> Array | None:
        """Of the allowed labels, then of "no sign" if the head has that output. None if no hand was seen."""
        if not self._extractor.sees_hand(observation):
            return None
        return softmax(self.logits(observation, frugal=frugal)[self._outputs], self._manifest.thresholds.temperature)

    def decide(self, confidences: Array | None, threshold: float, top: int) -> Prediction:
        if confidences is None:
            return Prediction(None, 0.0)
        best = np.argsort(-confidences[: len(self.labels)], kind="stable")[:top]
        guesses = tuple(Guess(self.labels[index], float(confidences[index])) for index in best)
        label, confidence = guesses[0]
        signing = bool(confidence >= confidences.max())
        return Prediction(label if signing and confidence >= threshold else None, confidence, guesses, signing)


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
