"""Add signs to a model file from a few examples. No network is trained, so it runs on a kiosk in seconds."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from signkiosk.datasets import DataSet, Sample, read_data
from signkiosk.errors import DataError, InputError, ModelError
from signkiosk.labels import label_key
from signkiosk.manifest import Accuracy, DataCredit, Manifest
from signkiosk.modelfile import SPELLER, read_model, resolve, write_model
from signkiosk.parallel import in_order
from signkiosk.recogniser import Recogniser
from signkiosk.sketching import most_typical, sketch
from signkiosk.teaching.by_directions import DirectionLearner
from signkiosk.teaching.by_examples import ExampleLearner
from signkiosk.teaching.learner import Example, Learner
from signkiosk.teaching.lesson import Lesson, TaughtSign, examine

__all__ = ["Lesson", "TaughtSign", "learner_for", "teach"]

_Path = str | os.PathLike[str]
_LABELS_LISTED = 10
_BEFORE = ", before teaching"


def teach(
    data: _Path | Iterable[_Path],
    model: _Path | None,
    out: _Path,
    *,
    only: bool = False,
    no_sign: Iterable[_Path] = (),
    glosses: int | None = None,
    threads: int | None = None,
) -> Lesson:
    """Write `model` with the signs in `data` added to `out`, which may be the same file.

    With `only`, they are its whole vocabulary. A file that cannot be used is left out, and listed in the result.
    Raises `DataError` if that leaves a sign without any example, and `ModelError`.
    """
    learner = learner_for(recogniser := Recogniser(resolve(model), "cpu", threads), only=only)
    sources = [Path(data)] if isinstance(data, str | os.PathLike) else list(map(Path, data))
    found = read_data(sources, list(map(Path, no_sign)), glosses)
    examples, faults = _examples(found, recogniser, learner)
    names = {label_key(example.name) for example in examples if example.name}
    if lacking := [label for label in found.labels if label_key(label) not in names]:
        paths = {str(sample.path) for sample in found.samples if sample.label == lacking[0]}
        cause = next(fault for fault in faults if str(fault.source) in paths)
        raise DataError(sources[0], f"has no usable example of {', '.join(lacking[:_LABELS_LISTED])}; {cause}")
    if not names and (only or not examples):
        raise DataError(sources[0], "holds no example of a sign")

    manifest = learner.manifest(examples)
    if SPELLER in manifest.graphs:
        found.notes.append("the sequence reader cannot learn taught signs, so it is left out: streams read held poses")
        manifest = msgspec.structs.replace(manifest, graphs={n: h for n, h in manifest.graphs.items() if n != SPELLER})
    lesson = examine(learner, examples, manifest, [*found.faults, *faults], found.notes)
    manifest = _described(manifest, found, examples, lesson, only)
    graphs = read_model(recogniser.path)[1]
    write_model(Path(out), manifest, {name: graphs[name] for name in manifest.graphs})
    return lesson


def learner_for(recogniser: Recogniser, *, only: bool = False) -> Learner:
    """The way in which this file learns. Raises `ModelError` if it cannot."""
    if not recogniser.kind.tracks_hands:
        cause = "reads pixels, not hands, so it cannot be taught; use a letters, words or dictionary file"
        raise ModelError(recogniser.path, cause)
    return (DirectionLearner if recogniser.manifest.directions else ExampleLearner)(recogniser, only)


def _examples(found: DataSet, recogniser: Recogniser, learner: Learner) -> tuple[list[Example], list[InputError]]:
    def attempt(sample: Sample) -> list[Example] | InputError:
        try:
            observation = recogniser.extractor.observe_file(sample.path, sample.box, sample.span)
        except InputError as error:
            return error
        if recogniser.extractor.sees_hand(observation):
            return learner.examples(sample, observation)
        return InputError(sample.path, "shows no hand") if sample.label else []

    results = list(in_order(attempt, found.samples, recogniser.graphs))
    examples = [example for result in results if isinstance(result, list) for example in result]
    return examples, [result for result in results if isinstance(result, InputError)]


def _described(manifest: Manifest, found: DataSet, examples: list[Example], lesson: Lesson, only: bool) -> Manifest:
    """With a sketch of each taught sign, the credit for its data, and its score."""
    sketches = {label: drawn for label in manifest.labels if (drawn := manifest.sketches.get(label))}
    for sign in lesson.signs:
        theirs = [example for example in examples if example.name == sign.label]
        sketches[sign.label] = sketch(theirs[most_typical([example.description for example in theirs])].observation)
    origins = Counter(sample.origin for sample in {example.sample for example in examples})
    credits = [DataCredit(name, count, found.terms[name]) for name, count in sorted(origins.items())]
    scores = [*lesson.accuracy, *(() if only else _earlier(manifest.accuracy))]
    return msgspec.structs.replace(manifest, sketches=sketches, data=manifest.data + credits, accuracy=scores)


def _earlier(scores: list[Accuracy]) -> Iterator[Accuracy]:
    return (msgspec.structs.replace(score, method=score.method.removesuffix(_BEFORE) + _BEFORE) for score in scores)
