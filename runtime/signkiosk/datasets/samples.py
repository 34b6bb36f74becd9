"""Labelled files, and what reading them turned up."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from signkiosk.arrays import Box
from signkiosk.errors import InputError
from signkiosk.media.clips import WHOLE

type Part = Literal["train", "val", "test"]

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

RECORDING_NAME = re.compile(r"(?P<signer>.+)@\d{8}-\d{6}")
"""How the names of the recorder's files start."""


@dataclass(frozen=True)
class Sample:
    """One labelled picture or clip."""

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
    """Samples, with their faults and terms."""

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
        """Sorted, without "no sign"."""
        return sorted({sample.label for sample in self.samples if sample.label is not None})

    def one_sign_each(self) -> DataSet:
        """Join each picture's objects into one sample, whose box holds both hands. Different classes are a fault."""
        objects: dict[Path, list[Sample]] = defaultdict(list)
        for sample in self.samples:
            objects[sample.path].append(sample)
        joined = replace(self, samples=[], faults=list(self.faults))
        for path, samples in objects.items():
            if len(labels := {str(sample.label) for sample in samples}) > 1:
                joined.faults.append(InputError(path, f"has several classes: {', '.join(sorted(labels))}"))
            else:
                joined.samples.append(replace(samples[0], box=_around([s.box for s in samples if s.box])))
        return joined


def _around(boxes: list[Box]) -> Box | None:
    if not boxes:
        return None
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
