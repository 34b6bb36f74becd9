"""Teach a file that has a sign encoder: the mean vector of a sign's takes becomes a direction."""

from collections.abc import Iterable, Sequence

import msgspec
import numpy as np

from signkiosk.arrays import Array
from signkiosk.datasets import Sample
from signkiosk.decision import Prediction
from signkiosk.directions import TWIN_COSINE, MenuDecider, forms, unit
from signkiosk.labels import label_key
from signkiosk.manifest import Manifest, NamedVectors
from signkiosk.readers.spotted import SpottedSignReader
from signkiosk.recogniser import Recogniser
from signkiosk.teaching.learner import Example, Learner

_SAME_FORM_COSINE = 0.2  # takes that are less alike than this are different signs for one label
_GAIN = 1.25  # of a learnt direction's length, as the takes of a sign that the encoder never saw lie further apart


class DirectionLearner(Learner):
    """The old directions stay. With `only` they are rivals, so that other signs are still refused."""

    def __init__(self, recogniser: Recogniser, only: bool) -> None:
        super().__init__(recogniser, only)
        assert self.before.directions is not None
        self._names, self._directions = self.before.directions.names, self.before.directions.matrix()
        self._length = np.median(np.linalg.norm(self._directions, axis=1))

    def examples(self, sample: Sample, observation: Array) -> list[Example]:
        """In a clip of "no sign", each stretch that a stream would take for signing is an example too."""
        strokes = [] if sample.label else SpottedSignReader(self.recogniser.setup).read_clip(observation)
        times = observation["time"]
        parts = [observation, *(observation[(times >= one.start) & (times <= one.end)] for one in strokes)]
        seen = filter(self.recogniser.extractor.sees_hand, parts)
        return [example for part in seen for example in super(DirectionLearner, self).examples(sample, part)]

    def predictions(self, manifest: Manifest, examples: Iterable[Example]) -> list[Prediction]:
        decider = MenuDecider(manifest)
        return [decider.predict(decider.directions @ example.description) for example in examples]

    def _describe(self, observation: Array, output: Array) -> Array:
        return unit(output)

    def _same_sign(self, examples: Sequence[Example]) -> str | None:
        cosines = unit(self._directions) @ unit(np.sum([example.description for example in examples], 0))
        nearest = self._names[cosines.argmax()]
        return nearest if nearest in self.before.labels and cosines.max() > TWIN_COSINE else self._sure_label(examples)

    def _with(self, manifest: Manifest, examples: Sequence[Example]) -> Manifest:
        spellings = {label_key(label): label for label in manifest.labels}
        names = [name and spellings.get(label_key(name), name) for name in self._names]
        rows = [self._directions]
        for name in dict.fromkeys(example.name for example in examples):
            rows.append(
                forms(np.stack([one.description for one in examples if one.name == name]), _SAME_FORM_COSINE)
                * self._length
                * _GAIN
            )
            names += [name] * len(rows[-1])
        return msgspec.structs.replace(manifest, directions=NamedVectors.of(names, np.concatenate(rows)))
