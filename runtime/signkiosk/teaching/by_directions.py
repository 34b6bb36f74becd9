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
_APART_COSINE, _MOST_TURNS, _LEAST_KEPT_COSINE = 0.25, 20, 0.7
_MOST_PROTECTED = 300  # labels; more leave no room between them, and are used through a menu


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
            taught = forms(np.stack([one.description for one in examples if one.name == name]), _SAME_FORM_COSINE)
            protected = self._protected(manifest, name)
            rows.append(_GAIN * self._length * np.stack([_turned_away(form, protected) for form in taught]))
            names += [name] * len(rows[-1])
        return msgspec.structs.replace(manifest, directions=NamedVectors.of(names, np.concatenate(rows)))

    def _protected(self, manifest: Manifest, name: str | None) -> Array:
        """(n, width): the unit directions of the old labels whose signs the examples of `name` must not take."""
        old = set() if self.only or name is None else set(self.before.labels) - {name}
        old -= {older for older, newer in manifest.twins if newer == name}
        return unit(self._directions[[label in old and len(old) <= _MOST_PROTECTED for label in self._names]])


def _turned_away(form: Array, others: Array) -> Array:
    """A direction that is far from all `others`, and has the same product with its unit `form` as that has."""
    direction = form
    for _ in range(min(len(others), _MOST_TURNS)):
        cosines = others @ direction
        direction = unit(direction - max(cosines.max() - _APART_COSINE, 0) * others[cosines.argmax()])
    turned: Array = direction / max(direction @ form, _LEAST_KEPT_COSINE)
    return turned
