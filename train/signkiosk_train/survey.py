"""What training would read, and what is wrong with it: `signkiosk check`."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from signkiosk.datasets import DataSet, Sample
from signkiosk.errors import InputError
from signkiosk.extractors.base import PictureExtractor
from signkiosk.labels import NO_SIGN
from signkiosk.media.files import is_clip
from signkiosk.spelling.orthography import Orthography
from signkiosk_train.observations import Observations, observe_all
from signkiosk_train.recipes.recipe import Recipe, SpeltClips
from signkiosk_train.workers import Workers


@dataclass(frozen=True)
class Item:
    """A sample that could be read."""

    sample: Sample
    identity: str
    """Equal for samples that show the very same pixels."""
    observations: Path
    has_hand: bool


@dataclass
class Survey:
    """A data set as a recipe reads it: the usable samples, and why the others are not."""

    data: DataSet
    items: list[Item] = field(default_factory=list)
    faults: list[InputError] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    clips: list[Item] = field(default_factory=list)
    """For a sequence reader. A label is the text that is spelt."""

    @property
    def labels(self) -> list[str]:
        """In the order of the head's outputs."""
        return sorted({item.sample.label for item in self.items if item.sample.label is not None})

    @property
    def fingerprint(self) -> str:
        """Changes with any sample's content, label, signer or order, but not with where the data lies."""
        items = self.items + self.clips
        facts = [(i.identity, i.sample.label, i.sample.signer, i.sample.box, i.sample.part) for i in items]
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def findings(self, folds: int) -> dict[str, list[str]]:
        """Lines by heading. Headings without any are left out."""
        samples = [item.sample for item in self.items]
        classes = Counter(sample.label or NO_SIGN for sample in samples)
        found = {
            "classes": _counts(classes),
            "signers": _counts(Counter(sample.signer for sample in samples if sample.signer)),
            "signers of spelt clips": _counts(Counter(clip.sample.signer or "not named" for clip in self.clips)),
            "unreadable or missing files": [str(fault) for fault in self.faults],
            "glosses with videos missing from the download": _counts(self.data.missing),
            **self._duplicates(),
            f"classes too small for {folds} folds": _counts(Counter({c: n for c, n in classes.items() if n < folds})),
            "samples in which no hand was seen": [
                str(item.sample.path) for item in self.items + self.clips if item.sample.label and not item.has_hand
            ],
        }
        return {heading: lines for heading, lines in found.items() if lines}

    def brief(self, folds: int) -> list[str]:
        """How many there are of each finding."""
        counts = [f"{heading}: {len(lines):,}" for heading, lines in self.findings(folds).items()]
        return [f"samples: {len(self.items):,}", *counts]

    def _duplicates(self) -> dict[str, list[str]]:
        copies: dict[str, list[Sample]] = defaultdict(list)
        for item in self.items:
            copies[item.identity].append(item.sample)
        found: dict[str, list[str]] = defaultdict(list)
        for same in copies.values():
            if len(same) > 1:
                line = " = ".join(str(sample.path) for sample in same)
                across = len({sample.label for sample in same}) > 1
                found["duplicates across classes" if across else "duplicates within a class"].append(line)
                if len({sample.signer for sample in same} - {None}) > 1:
                    found["duplicates across signers"].append(line)
                if len({sample.part for sample in same}) > 1:
                    found["duplicates across the official splits"].append(line)
        return found


def survey(data: DataSet, recipe: Recipe, workers: Workers) -> Survey:
    """Observe every sample, or find it in the cache."""
    found = Survey(data, faults=list(data.faults), notes=list(data.notes))
    spells = recipe.speller_epochs is not None
    clips = [sample for sample in data.samples if spells and is_clip(sample.path)]
    others = [sample for sample in data.samples if not (spells and is_clip(sample.path))]
    found.items = _observed(_usable(others, recipe, found.notes), recipe, workers, found.faults)
    spell = Orthography(found.labels).spell
    spellable = [clip for clip in clips if clip.label is None or spell(clip.label)]
    if left_out := len(clips) - len(spellable):
        found.notes.append(f"{left_out:,} clips are left out, as their texts have letters of which there is no picture")
    if spellable:
        found.clips = _observed(
            spellable, SpeltClips(recipe.name, "motion", "", 0, tracker=recipe.tracker), workers, found.faults
        )
    return found


def _observed(wanted: Iterable[Sample], recipe: Recipe, workers: Workers, faults: list[InputError]) -> list[Item]:
    samples, digests, items = [], [], []
    for sample in wanted:
        try:
            with sample.path.open("rb") as content:
                digests.append(hashlib.file_digest(content, "sha256").hexdigest())
            samples.append(sample)
        except OSError as error:
            faults.append(InputError(sample.path, str(error.strerror).lower()))
    for sample, digest, file in zip(samples, digests, observe_all(recipe, samples, digests, workers), strict=True):
        if isinstance(file, InputError):
            faults.append(file)
        else:
            has_hand = recipe.extractor.sees_hand(Observations([file])[0][0])
            items.append(Item(sample, f"{digest} {sample.span}", file, has_hand))
    return items


def _usable(samples: Iterable[Sample], recipe: Recipe, notes: list[str]) -> Iterator[Sample]:
    """Where a table gives hand boxes, a row without one is a whole frame, and of no use as a close-up."""
    needs_close_up = issubclass(recipe.extractor, PictureExtractor) and recipe.extractor.needs_close_up
    boxed = {sample.origin for sample in samples if sample.box and needs_close_up}
    left_out: Counter[str] = Counter()
    for sample in samples:
        if sample.origin in boxed and sample.label and not sample.box:
            left_out[sample.origin] += 1
        else:
            yield sample
    notes += [
        f"{name}: {n} rows without a hand box are left out, as {recipe.name} needs close-ups"
        for name, n in left_out.items()
    ]


def _counts(counter: Counter[str]) -> list[str]:
    return [f"{name}: {count}" for name, count in sorted(counter.items())]
