"""How well each taught sign is told from the others, on examples that were held out."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass

from signkiosk.errors import InputError
from signkiosk.labels import NO_SIGN
from signkiosk.manifest import Accuracy, Manifest
from signkiosk.scoring import accuracy
from signkiosk.teaching.learner import Example, Learner

_FOLDS = 5


@dataclass(frozen=True)
class TaughtSign:
    """One label of the data. Each example is tested on a model that was taught without it."""

    label: str
    examples: int
    right: int
    tested: int
    """0 if it has one example."""
    by_signer: bool
    """Whether that model was also taught without the example's signer. If not, the score flatters."""
    confused_with: list[str]
    """The wrong answers, the commonest first."""
    twin: str | None
    """An older label for the same sign. That one stays the answer wherever both are allowed."""


@dataclass(frozen=True)
class Lesson:
    """What `teach` did."""

    signs: list[TaughtSign]
    no_sign_examples: int
    faults: list[InputError]
    """The files that were left out."""
    notes: list[str]

    @property
    def accuracy(self) -> list[Accuracy]:
        """Over the signs tested by signer, and over the others. A twin is never the answer, so none counts."""
        tested = [sign for sign in self.signs if sign.tested and not sign.twin]
        methods = {True: "held out by signer", False: "held out by take, not by signer, which flatters"}
        groups = {how: [sign for sign in tested if sign.by_signer == key] for key, how in methods.items()}
        return [
            accuracy(sum(sign.right for sign in signs), sum(sign.tested for sign in signs), f"taught signs, {how}")
            for how, signs in groups.items()
            if signs
        ]

    def as_json(self) -> dict[str, object]:
        """As `teach --json` prints it."""
        return {
            "signs": list(map(asdict, self.signs)),
            "no_sign_examples": self.no_sign_examples,
            "accuracy": [{name: getattr(score, name) for name in score.__struct_fields__} for score in self.accuracy],
            "faults": list(map(str, self.faults)),
            "notes": self.notes,
        }


def examine(
    learner: Learner, examples: Sequence[Example], manifest: Manifest, faults: list[InputError], notes: list[str]
) -> Lesson:
    """Cross-validate the teaching that gave `manifest`."""
    labels = sorted({example.name for example in examples if example.name})
    signers = {label: {one.sample.signer for one in examples if one.name == label} for label in labels}
    by_signer = {label: len(theirs) > 1 and None not in theirs for label, theirs in signers.items()}
    folds = _folds(examples, by_signer)
    answers: dict[str | None, list[str]] = {label: [] for label in labels}
    for fold in range(_FOLDS):
        taught = [example for example, number in zip(examples, folds, strict=True) if number != fold]
        known = {example.name for example in taught} - {None}
        held_out = [one for one, number in zip(examples, folds, strict=True) if number == fold and one.name in known]
        if held_out:
            for example, answer in zip(held_out, learner.predictions(learner.manifest(taught), held_out), strict=True):
                answers[example.name].append(answer.label or NO_SIGN)
    counts = Counter(example.name for example in examples)
    twins = {newer: older for older, newer in manifest.twins if newer not in learner.before.labels}
    signs = [
        TaughtSign(
            label, counts[label], answers[label].count(label), len(answers[label]), by_signer[label],
            [other for other, _ in Counter(answers[label]).most_common() if other != label], twins.get(label),
        )
        for label in labels
    ]  # fmt: skip
    return Lesson(signs, counts[None], faults, notes)


def _folds(examples: Sequence[Example], by_signer: dict[str, bool]) -> list[int | None]:
    """Each label deals its own signers, or its own takes, in turn. "No sign" is always taught."""
    dealt: dict[str, dict[Hashable, int]] = {label: {} for label in by_signer}
    folds: list[int | None] = []
    for example in examples:
        if example.name is None:
            folds.append(None)
            continue
        theirs = dealt[example.name]
        group = example.sample.signer if by_signer[example.name] else example.sample
        folds.append(theirs.setdefault(group, len(theirs)) % _FOLDS)
    return folds
