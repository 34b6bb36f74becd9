"""What a model file says about itself: `manifest.json`."""

from typing import Annotated, Literal

import msgspec

from signkiosk.labels import known_twins

FORMAT = 1

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Label = Annotated[str, msgspec.Meta(min_length=1)]
ExtractorName = Literal["pixels", "backbone", "handshape", "motion"]


class Calibration(msgspec.Struct, frozen=True):
    """How logits become confidences, and under which confidence the answer is "no sign"."""

    temperature: Annotated[float, msgspec.Meta(ge=0.01, le=100)] = 1.0
    predict: Share = 0.1
    """For a picture or clip that somebody chose to show."""
    stream: Share = 0.5
    """For a live stream, where most of what hands do is no sign."""
    method: str = "the recipe's defaults, for want of held-out predictions"


class DataCredit(msgspec.Struct, frozen=True):
    name: str
    samples: int
    terms: str


class Accuracy(msgspec.Struct, frozen=True):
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
    format: int = FORMAT
    recipe: str
    extractor: ExtractorName
    preprocessing: dict[str, float | str]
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

    def __post_init__(self) -> None:
        if len(set(self.labels)) != len(self.labels):
            raise ValueError("a label is listed twice")
        if not {label for pair in self.twins for label in pair} <= set(self.labels):
            raise ValueError("a twin is not one of the labels")
        if not self.twins:
            msgspec.structs.force_setattr(self, "twins", known_twins(self.sign_language, self.labels))

    @property
    def outputs(self) -> int:
        return len(self.labels) + self.no_sign_output
