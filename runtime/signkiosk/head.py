"""From an observation to a label: the head's graph, then the decision."""

from collections.abc import Iterable

import numpy as np

from signkiosk.arrays import Array
from signkiosk.decision import Decider, Guess, Prediction
from signkiosk.directions import MenuDecider, unit
from signkiosk.extractors.base import Extractor
from signkiosk.manifest import Manifest
from signkiosk.modelfile import HEAD
from signkiosk.taught import TaughtSigns
from signkiosk.tracking.records import is_poorly_seen

__all__ = ["Guess", "Head", "Prediction", "make_head"]

_SMALL_PARAMETERS = 5_000_000  # such a head is done before a second thread has woken
_POORLY_SEEN_MARGIN = 0.15  # the tracker's errors there give wrong signs just over the threshold


class Head(Decider):
    """A `Decider` that gets its logits by running a model file's head."""

    def __init__(self, manifest: Manifest, extractor: Extractor, allow: str | Iterable[str] | None) -> None:
        super().__init__(manifest, allow)
        self._extractor = extractor
        small = manifest.parameters < _SMALL_PARAMETERS
        self.graphs = extractor.graphs.with_threads(1) if small else extractor.graphs

    def output(self, observation: Array) -> Array:
        """(head_width,): what the graph gives, averaged over the test-time augmentation."""
        tta_batch = self.graphs.run(HEAD, self._extractor.encode(observation))[0]
        mean: Array = tta_batch[0] if len(tta_batch) == 1 else tta_batch.mean(0)
        return mean

    def logits(self, observation: Array) -> Array:
        """What `probabilities` takes: (outputs,), of all labels."""
        return self.output(observation)

    def confidences(self, observation: Array) -> Array | None:
        """The `probabilities` of an observation, for `decide`. None if no hand was seen."""
        return self.probabilities(self.logits(observation)) if self._extractor.sees_hand(observation) else None

    def margin(self, observation: Array) -> float:
        """How far over the threshold a confidence must be, for this observation."""
        return 0.0


class EncoderHead(Head, MenuDecider):
    """Its graph is a sign encoder, and its logits are those of the manifest's directions."""

    def logits(self, observation: Array) -> Array:
        # Not a matrix product: that wakes BLAS's threads, which then spin for longer than a clip takes.
        logits: Array = np.einsum("ij,j->i", self.directions, unit(self.output(observation)))
        return logits

    def margin(self, observation: Array) -> float:
        return _POORLY_SEEN_MARGIN * is_poorly_seen(observation)


class TaughtHead(Head):
    """It also has the labels that were taught by example."""

    def __init__(self, manifest: Manifest, extractor: Extractor, allow: str | Iterable[str] | None) -> None:
        super().__init__(manifest, extractor, allow)
        self._taught = TaughtSigns(manifest)

    def logits(self, observation: Array) -> Array:
        return self._taught.logits(observation, self.output(observation))


def make_head(manifest: Manifest, extractor: Extractor, allow: str | Iterable[str] | None) -> Head:
    """The kind of head that the manifest describes, narrowed to the labels in `allow`."""
    kind = EncoderHead if manifest.directions else TaughtHead if manifest.taught else Head
    return kind(manifest, extractor, allow)
