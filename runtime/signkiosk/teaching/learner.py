"""What the two ways of learning from a few examples share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from statistics import mode
from typing import NamedTuple

import msgspec

from signkiosk.arrays import Array
from signkiosk.datasets import Sample
from signkiosk.decision import Prediction
from signkiosk.labels import label_key
from signkiosk.manifest import Manifest
from signkiosk.recogniser import Recogniser

_SURE = 0.8  # the mean confidence with which the file must name the examples, for them to be a sign that it has


class Example(NamedTuple):
    """A picture or a take that shows a hand."""

    sample: Sample
    name: str | None
    """Its label as the model file spells it, or None for "no sign"."""
    observation: Array
    output: Array
    """Of the head's graph."""
    description: Array
    """(width,): what the file keeps of it."""


class Learner(ABC):
    """Makes the manifest of a file that knows more signs. The graphs stay as they are."""

    def __init__(self, recogniser: Recogniser, only: bool) -> None:
        self.recogniser, self.only = recogniser, only
        self.before = recogniser.manifest
        self._spellings = {label_key(label): label for label in self.before.labels}

    def examples(self, sample: Sample, observation: Array) -> list[Example]:
        """Those that one sample gives."""
        name = sample.label and self._spellings.get(label_key(sample.label), sample.label)
        output = self.recogniser.head.output(observation)
        return [Example(sample, name, observation, output, self._describe(observation, output))]

    def manifest(self, examples: Sequence[Example]) -> Manifest:
        """With the examples' signs. One that the file has under another label becomes that label's twin."""
        names = sorted({example.name for example in examples if example.name})
        new = [name for name in names if name not in self.before.labels]
        labels = names if self.only else self.before.labels + new
        twins = [pair for pair in self.before.twins if set(pair) <= set(labels)]
        for name in [] if self.only else new:
            if same := self._same_sign([example for example in examples if example.name == name]):
                twins.append((same, name))
        bare = msgspec.structs.replace(self.before, labels=labels, twins=twins, directions=None)
        return self._with(bare, examples)

    @abstractmethod
    def predictions(self, manifest: Manifest, examples: Iterable[Example]) -> list[Prediction]:
        """What a file with this manifest would answer."""

    def _sure_label(self, examples: Sequence[Example]) -> str | None:
        """The label that the file surely gives to nearly all of the examples, with its twins."""
        predictions = self.predictions(self.before, examples)
        label = mode(prediction.top[0].label for prediction in predictions)
        same = {label}.union(*(pair for pair in self.before.twins if label in pair))
        total = sum(guess.confidence for prediction in predictions for guess in prediction.top if guess.label in same)
        return label if total >= _SURE * len(predictions) else None

    @abstractmethod
    def _describe(self, observation: Array, output: Array) -> Array: ...

    @abstractmethod
    def _same_sign(self, examples: Sequence[Example]) -> str | None:
        """The label under which the file already has the sign that these show."""

    @abstractmethod
    def _with(self, manifest: Manifest, examples: Sequence[Example]) -> Manifest:
        """`manifest`, which has the new labels, with what it takes to recognise them."""
