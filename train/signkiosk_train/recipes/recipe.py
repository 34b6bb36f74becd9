"""What a recipe is: an extractor, a head, and how to train it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from signkiosk.arrays import Array, Inputs, Picture
from signkiosk.datasets import Sample
from signkiosk.extractors import EXTRACTORS, ExtractorClass
from signkiosk.extractors.letters import SpeltClip
from signkiosk.manifest import Calibration, ExtractorName, Manifest, TrackerName
from signkiosk.media.clips import Frame

type AugmentPicture = Callable[[Sample, Picture, np.random.Generator], list[Picture]]
type AugmentClip = Callable[[Iterable[Frame], np.random.Generator], Iterable[Frame]]
Setting = bool | int | float


@dataclass(frozen=True)
class Examples:
    """Samples as a fold trains on them or is scored on them."""

    observations: Sequence[Array]
    """For each sample, a stack of observations: what the runtime would see, then the recipe's augmented copies."""
    targets: Array
    """For each sample, the index of the right output."""
    no_sign: int | None
    """The index of the output for "no sign", if there is one."""


class BatchSampler:
    """Makes training batches. This one feeds examples as they are; recipes that augment extend it."""

    def __init__(self, examples: Examples, extractor: ExtractorClass) -> None:
        self.examples, self.extractor = examples, extractor

    def epoch(self, rng: np.random.Generator) -> Array:
        """The examples of one epoch in order, equally many each time."""
        return rng.permutation(len(self.examples.targets))

    def batch(self, chosen: Array, rng: np.random.Generator) -> tuple[Inputs, Array]:
        """The inputs and the index of the right output, for some of an epoch's examples."""
        return self.encode([self.examples.observations[i][0] for i in chosen]), self.examples.targets[chosen]

    def soft_targets(self, outputs: int) -> Array:
        """(outputs, outputs): the probabilities to train toward, for each target."""
        return np.eye(outputs, dtype=np.float32)

    def add_hard_negatives(self, inputs: Inputs, probabilities: Array, rng: np.random.Generator) -> None:
        """Change some of a batch, in place, into examples of which the head should be unsure."""

    def encode(self, observations: Sequence[Array]) -> Inputs:
        """One batch of the inputs that the runtime would make."""
        return join([self.extractor.encode(observation) for observation in observations])


def join(batches: Sequence[Inputs]) -> Inputs:
    """Several batches as one."""
    return {name: np.concatenate([inputs[name] for inputs in batches]) for name in batches[0]}


@dataclass(frozen=True)
class Start:
    """What a recipe that fine-tunes takes from a model file."""

    manifest: Manifest
    encoder: bytes
    graphs: dict[str, bytes]
    """Those that go into the new model file as they are."""


@dataclass(frozen=True)
class Recipe:
    """All that `train` needs to know beside the data."""

    name: str
    extractor_name: ExtractorName
    design: str
    """`module:function` under `networks`. It is named, not imported, so that reading data needs no TensorFlow."""
    epochs: int
    batch_size: int = 32
    hyperparameters: Mapping[str, Setting] = field(default_factory=dict)
    """Keyword arguments of `design`. `train --set` changes these and the batch size."""
    min_steps: int = 0
    """Unless told how many epochs to train, a small data set gets as many as make this many steps."""
    mixup: float = 0.0
    """Blend pairs of examples and their targets, in shares from a beta distribution with this parameter."""
    sampler: type[BatchSampler] = BatchSampler
    augment_picture: AugmentPicture | None = None
    """More pictures to observe for a sample, given the one that the runtime would observe."""
    augment_clip: AugmentClip | None = None
    """A changed copy of a clip's frames, to observe as well."""
    uncalibrated: Calibration = field(default_factory=Calibration)
    """Usual values, for a run without enough held-out predictions."""
    invents_no_sign: bool = False
    """Whether the sampler makes its own examples of "no sign"."""
    speller_epochs: int | None = None
    """Of the sequence reader that an alphabet gets beside its head. If given, clips are read as spelling."""
    start: Start | None = None
    """If given, `design` gets it as a keyword argument."""
    tracker: TrackerName = "tuned"
    """`train --tracker` changes it."""

    @property
    def graph_names(self) -> tuple[str, ...]:
        """The pretrained graphs that its features come from."""
        return self.extractor.graphs_for(self.tracker)

    @property
    def extractor(self) -> ExtractorClass:
        return EXTRACTORS[self.extractor_name]

    @property
    def design_path(self) -> str:
        """`design` with its whole module name."""
        return f"signkiosk_train.networks.{self.design}"

    @property
    def settings(self) -> dict[str, Setting]:
        """All that `train --set` may change."""
        speller = {} if self.speller_epochs is None else {"speller_epochs": self.speller_epochs}
        return {"batch_size": self.batch_size, **self.hyperparameters, **speller}


class SpeltClips(Recipe):
    """Stands in for a recipe with a sequence reader, to observe its clips. No model file has this extractor."""

    @property
    def extractor(self) -> ExtractorClass:
        return SpeltClip
