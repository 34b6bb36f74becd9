"""Labelled files, and what reading them turned up."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from signkiosk.arrays import Box
from signkiosk.errors import InputError
from signkiosk.media.clips import WHOLE

Part = Literal["train", "val", "test"]

PART_NAMES: dict[str, Part] = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "dev": "val",
    "test": "test",
    "testing": "test",
}


@dataclass(frozen=True)
class Sample:
    path: Path
    label: str | None
    """None for an example of "no sign"."""
    signer: str | None = None
    box: Box | None = None
    span: tuple[float, float] = WHOLE
    """The seconds of a clip that show the sign."""
    part: Part | None = None
    """Its place in the data set's official split."""
    origin: str = ""
    """The name of its data set."""


@dataclass
class DataSet:
    samples: list[Sample] = field(default_factory=list)
    faults: list[InputError] = field(default_factory=list)
    """Files that should be samples and cannot be."""
    missing: Counter[str] = field(default_factory=Counter)
    """By gloss, the videos that a WLASL download lacks. That is usual, so they are no faults."""
    notes: list[str] = field(default_factory=list)
    terms: dict[str, str] = field(default_factory=dict)
    """Makers and terms of use, by the name of the data set."""
    sign_language: str | None = None

    @property
    def labels(self) -> list[str]:
        return sorted({sample.label for sample in self.samples if sample.label is not None})
