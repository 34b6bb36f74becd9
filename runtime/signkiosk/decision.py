"""From logits to a label or "no sign". The runtime and training's scores both decide here, with no graph."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from signkiosk.arrays import Array
from signkiosk.errors import UsageError
from signkiosk.labels import label_key, search_labels
from signkiosk.manifest import Manifest
from signkiosk.scoring import softmax

_NO_SIGN_VETO = 4  # "no sign" is a catch-all that draws in odd signers too, so it must be this many times likelier
_LABELS_LISTED, _NEAR_MATCHES = 40, 5


class Guess(NamedTuple):
    """A label and its probability."""

    label: str
    confidence: float

    def as_json(self) -> dict[str, object]:
        """As the command line and the server give it."""
        return {"label": self.label, "confidence": round(self.confidence, 4)}


@dataclass(frozen=True)
class Prediction:
    """A model's answer for one picture, clip or part of a stream."""

    label: str | None
    """None for "no sign"."""
    confidence: float
    """That of the best guess, whether or not it was good enough to be the label."""
    top: tuple[Guess, ...] = ()
    """The best guesses first. Empty when no hand was seen."""
    looks_like_signing: bool = False
    """Whether the head takes this for some sign, even if it cannot tell which or may not name it."""

    def as_json(self) -> dict[str, object]:
        """As the command line and the server give it."""
        top = [guess.as_json() for guess in self.top]
        return {"label": self.label, "confidence": round(self.confidence, 4), "top": top}


class Decider:
    """A manifest's calibration under one allow list. The labels that are not allowed remain as rivals."""

    def __init__(self, manifest: Manifest, allow: str | Iterable[str] | None = None) -> None:
        self._manifest = manifest
        self.thresholds = manifest.thresholds
        """Those that hold for this allow list."""
        allowed = allowed_indices(manifest.labels, allow)
        self.labels = tuple(manifest.labels[index] for index in allowed)
        self._allowed_first = np.concatenate([allowed, np.delete(np.arange(manifest.outputs), allowed)])
        self._allowed_twins = _allowed_twins(manifest, set(allowed))

    def predict(self, logits: Array | None, top: int = 5) -> Prediction:
        """The answer for a picture or clip, from its (outputs,) logits, or from None if no hand was seen."""
        probabilities = None if logits is None else self.probabilities(logits)
        return self.decide(probabilities, self.thresholds.predict, top)

    def probabilities(self, logits: Array) -> Array:
        """(outputs,): of the allowed labels, then of their rivals, then of "no sign" if the head has that output."""
        probabilities = softmax(logits, self.thresholds.temperature)
        for rival, twins in self._allowed_twins.items():
            probabilities[twins[probabilities[twins].argmax()]] += probabilities[rival]
            probabilities[rival] = 0
        in_order: Array = probabilities[self._allowed_first]
        return in_order

    def decide(self, probabilities: Array | None, threshold: float, top: int) -> Prediction:
        """The best allowed label, unless it is under `threshold`, or a rival or "no sign" explains the input better."""
        if probabilities is None:
            return Prediction(None, 0.0)
        best = np.argsort(-probabilities[: len(self.labels)], kind="stable")[:top]
        guesses = tuple(Guess(self.labels[index], float(probabilities[index])) for index in best)
        label, confidence = guesses[0]
        likeliest_sign = float(probabilities[: len(self._manifest.labels)].max())
        no_sign = float(probabilities[-1]) if self._manifest.no_sign_output else 0.0
        named = confidence >= max(threshold, likeliest_sign, no_sign / _NO_SIGN_VETO)
        return Prediction(label if named else None, confidence, guesses, likeliest_sign >= no_sign)


def allowed_indices(labels: list[str], allow: str | Iterable[str] | None) -> list[int]:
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
            raise UsageError(f"cannot allow {name!r}: {_alternatives(labels, name)}")
    if not chosen:
        raise UsageError("the allow list is empty")
    return sorted(chosen)


def _alternatives(labels: list[str], name: str) -> str:
    if len(labels) <= _LABELS_LISTED:
        return f"this model's labels are {', '.join(labels)}"
    near = search_labels(labels, name)[:_NEAR_MATCHES]
    hint = f"did you mean {', '.join(near)}? " if near else ""
    return f"it is none of this model's {len(labels):,} labels; {hint}`signkiosk inspect --search` finds them"


def _allowed_twins(manifest: Manifest, allowed: set[int]) -> dict[int, list[int]]:
    """For each label that is not allowed, its twins that are. All are indices of outputs."""
    outputs = {label: index for index, label in enumerate(manifest.labels)}
    found: dict[int, list[int]] = {}
    for pair in manifest.twins:
        for rival, twin in (pair, pair[::-1]):
            if outputs[twin] in allowed and outputs[rival] not in allowed:
                found.setdefault(outputs[rival], []).append(outputs[twin])
    return found
