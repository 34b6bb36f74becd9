"""From an observation to a label: the head's graph, then the decision."""

from collections.abc import Iterable

from signkiosk.arrays import Array
from signkiosk.decision import Decider, Guess, Prediction
from signkiosk.extractors.base import Extractor
from signkiosk.manifest import Manifest
from signkiosk.modelfile import HEAD

__all__ = ["Guess", "Head", "Prediction"]

_SMALL_PARAMETERS = 5_000_000  # such a head is done before a second thread has woken


class Head(Decider):
    """A `Decider` that gets its logits by running a model file's head."""

    def __init__(self, manifest: Manifest, extractor: Extractor, allow: str | Iterable[str] | None) -> None:
        super().__init__(manifest, allow)
        self._extractor = extractor
        small = manifest.parameters < _SMALL_PARAMETERS
        self.graphs = extractor.graphs.with_threads(1) if small else extractor.graphs

    def logits(self, observation: Array) -> Array:
        """(outputs,), of all labels."""
        tta_batch = self.graphs.run(HEAD, self._extractor.encode(observation))[0]
        mean: Array = tta_batch[0] if len(tta_batch) == 1 else tta_batch.mean(0)
        return mean

    def confidences(self, observation: Array) -> Array | None:
        """The `probabilities` of an observation, for `decide`. None if no hand was seen."""
        return self.probabilities(self.logits(observation)) if self._extractor.sees_hand(observation) else None
