"""What a model file says about itself: `manifest.json`."""

from typing import Annotated, Literal

import msgspec
import numpy as np

from signkiosk.arrays import Array
from signkiosk.labels import known_twins

FORMAT = 2
"""The newest that this release reads. A file has the oldest format that can describe it."""

type Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
type Label = Annotated[str, msgspec.Meta(min_length=1)]
type ExtractorName = Literal["pixels", "backbone", "handshape", "letters", "motion", "signs", "hand_crops"]
type TrackerName = Literal["original", "tuned"]


class Calibration(msgspec.Struct, frozen=True):
    """How logits become confidences, and under which confidence the answer is "no sign"."""

    temperature: Annotated[float, msgspec.Meta(ge=0.01, le=100)] = 1.0
    predict: Share = 0.1
    """For a picture or clip that somebody chose to show."""
    stream: Share = 0.5
    """For a live stream, where most of what hands do is no sign."""
    method: str = "the recipe's defaults, for want of held-out predictions"
    by_menu_size: list[tuple[Annotated[int, msgspec.Meta(ge=1)], Share]] = []
    """For a sign encoder: numbers of allowed labels, each with the threshold that then replaces both of the above."""


class NamedVectors(msgspec.Struct, frozen=True):
    """Rows of numbers, each of a sign. A name may recur, need not be a label, and is null for "no sign"."""

    names: list[Label | None]
    width: Annotated[int, msgspec.Meta(ge=1)]
    values: bytes
    """Little-endian float16, which JSON holds as Base64."""

    def __post_init__(self) -> None:
        if len(self.values) != 2 * self.width * len(self.names):
            raise ValueError("the vectors do not match their names")

    @classmethod
    def of(cls, names: list[str | None], matrix: Array) -> NamedVectors:
        """From (names, width)."""
        return cls(names, matrix.shape[1], matrix.astype("<f2").tobytes())

    def matrix(self) -> Array:
        """(names, width) float32."""
        return np.frombuffer(self.values, "<f2").reshape(-1, self.width).astype(np.float32)


class Taught(msgspec.Struct, frozen=True):
    """What `teach` adds to a head that has no sign encoder."""

    head_outputs: list[Label | None]
    """The name of each of the graph's own outputs."""
    examples: NamedVectors


class DataCredit(msgspec.Struct, frozen=True):
    """A data set that a model was trained on."""

    name: str
    samples: int
    terms: str


class Accuracy(msgspec.Struct, frozen=True):
    """A measured score, with how it was measured."""

    method: str
    samples: int
    top1: Share
    interval: tuple[Share, Share]
    """Wilson's 95% interval."""


class Sketch(msgspec.Struct, frozen=True):
    """A typical example of a sign, for a chart. Places run from 0 to 200."""

    frames: list[list[list[int]]]
    """For each moment and each hand, x and y of the 21 landmarks in turn."""
    face: tuple[int, int, int] | None = None
    """Its centre's x and y, and its width."""


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """All that a runtime needs beside the graphs."""

    format: int = 1
    recipe: str
    extractor: ExtractorName
    preprocessing: dict[str, float | str]
    tracker: TrackerName = "original"
    """Google's networks alone, or with the small hand network as well. It means nothing to a model without one."""
    sign_language: str
    labels: Annotated[list[Label], msgspec.Meta(min_length=1)]
    """In the order of the head's outputs."""
    twins: list[tuple[str, str]] = []
    """Pairs of labels that are one sign. Where none are listed, those known of the sign language hold."""
    no_sign_output: bool
    """Whether the head has one more output, after the labels, that stands for "no sign"."""
    thresholds: Calibration
    parameters: int
    precision: str = "fp32"
    data: list[DataCredit]
    accuracy: list[Accuracy]
    graphs: dict[str, str] = {}
    """The SHA-256 of each `NAME.onnx` in the file, by NAME."""
    notices: list[str] = []
    sketches: dict[str, Sketch] = {}
    directions: NamedVectors | None = None
    """If given, the head is a sign encoder, and a logit is the product of its vector with one of these."""
    taught: Taught | None = None

    def __post_init__(self) -> None:
        if len(set(self.labels)) != len(self.labels):
            raise ValueError("a label is listed twice")
        if not {label for pair in self.twins for label in pair} <= set(self.labels):
            raise ValueError("a twin is not one of the labels")
        if self.directions and not set(self.labels) <= set(self.directions.names):
            raise ValueError("a label has no direction")
        if self.extractor in ("letters", "signs", "hand_crops") or self.taught or self.tracker == "tuned":
            msgspec.structs.force_setattr(self, "format", 2)
        if not self.twins:
            msgspec.structs.force_setattr(self, "twins", known_twins(self.sign_language, self.labels))

    @property
    def outputs(self) -> int:
        """The number of labels, and of "no sign" if there is that output."""
        return len(self.labels) + self.no_sign_output

    @property
    def head_width(self) -> int:
        """How many numbers the head's graph gives."""
        if self.directions:
            return self.directions.width
        return len(self.taught.head_outputs) if self.taught else self.outputs
