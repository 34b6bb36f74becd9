"""What `evaluate` reports of a model on spelt clips, whose labels are their texts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tqdm import tqdm

from signkiosk.datasets import Sample
from signkiosk.decision import Prediction
from signkiosk.errors import InputError
from signkiosk.evaluation import Result
from signkiosk.manifest import Accuracy
from signkiosk.media.files import is_clip
from signkiosk.model import Model
from signkiosk.parallel import in_order
from signkiosk.readers.spelt_files import read_spelt, spelt_text
from signkiosk.readers.step import Step
from signkiosk.reports import Report
from signkiosk.scoring import describe, shares
from signkiosk.spelling.orthography import Orthography, Word
from signkiosk.spelling.scores import letter_accuracy


def spelt_clips(model: Model, samples: Sequence[Sample]) -> list[Sample]:
    """The clips whose texts the model can spell, and those of no spelling. Empty unless most labels are of clips."""
    first = model.recognisers[0]
    are_clips = [is_clip(sample.path) for sample in samples if sample.label is not None]
    if not (first.is_alphabet and first.kind.tracks_hands and 2 * sum(are_clips) > len(are_clips)):
        return []
    spell = Orthography(model.labels).spell
    clips = [sample for sample in samples if is_clip(sample.path) and (sample.label is None or spell(sample.label))]
    return clips if any(sample.label for sample in clips) else []


class _Reading(NamedTuple):
    """One clip. An empty word is no answer."""

    result: Result
    text: Word
    """What it spells."""
    word: Word
    """What was read, without the lexicon."""
    expected: Word
    """The right answer, which is none for a text that the lexicon lacks."""
    answer: Word

    @property
    def is_right(self) -> bool:
        return self.answer == self.expected and isinstance(self.result.prediction, Prediction)


def on_spelling(model: Model, samples: Sequence[Sample], others: Sequence[Sample] = ()) -> Report:
    """Letter accuracy and whole words. With a lexicon the headline is its answers, and a text may be off the list."""
    readings = list(tqdm(_read(model, samples), total=len(samples), disable=None, leave=False))
    spelt = [reading for reading in readings if reading.result.sample.label]
    tallies = {
        "whole words": [one.word == one.text for one in spelt],
        "silent on clips of no spelling": [not one.word for one in readings if one.result.sample.label is None],
        **(_lexicon_tallies(spelt) if model.lexicon else {}),
    }
    scores = [_letter_accuracy(spelt, "letter accuracy"), *shares(tallies)]
    by_signer = defaultdict(list)
    for reading in spelt:
        by_signer[reading.result.sample.signer].append(reading)
    return Report(
        is_right=[reading.is_right for reading in spelt],
        details={
            "letter_accuracy": scores[0].top1,
            "word_accuracy": scores[1].top1,
            **({"lexicon": _counts(spelt)} if model.lexicon else {}),
            "scores": scores,
        },
        lines=list(map(describe, scores)),
        answers=[reading.result.as_json() | {"right": reading.is_right} for reading in readings],
        faults=[one.result.prediction for one in readings if isinstance(one.result.prediction, InputError)],
        by_signer=[_letter_accuracy(theirs, signer) for signer, theirs in by_signer.items() if signer],
    )


def _read(model: Model, samples: Sequence[Sample]) -> Iterator[_Reading]:
    spell = Orthography(model.manifest.labels).spell
    step = Step("spelling", entries=model.lexicon) if model.lexicon else Step()
    listed = set(map(spell, model.lexicon))

    def attempt(sample: Sample) -> _Reading:
        text = spell(sample.label or "")
        expected = text if text in listed or not listed else ()
        reader = model.recognisers[0].reader(step)
        try:
            letters = read_spelt(reader, sample.path, sample.span)
        except InputError as error:
            return _Reading(Result(sample, error), text, (), expected, ())
        read = spelt_text(reader, letters)
        answer = reader.match(letters) if listed and letters else read
        return _Reading(Result(sample, answer), text, spell(read.label or ""), expected, spell(answer.label or ""))

    return in_order(attempt, samples, model.graphs)


def _letter_accuracy(readings: Sequence[_Reading], method: str) -> Accuracy:
    return letter_accuracy([(reading.text, reading.word) for reading in readings], method)


def _lexicon_tallies(readings: Sequence[_Reading]) -> dict[str, list[bool]]:
    on_list = [reading for reading in readings if reading.expected]
    return {
        "on the list: right": [one.answer == one.expected for one in on_list],
        "on the list: wrong": [one.answer not in (one.expected, ()) for one in on_list],
        "on the list: refused": [not one.answer for one in on_list],
        "not on the list: refused": [not one.answer for one in readings if not one.expected],
    }


def _counts(readings: Sequence[_Reading]) -> dict[str, int]:
    answered = [reading for reading in readings if reading.answer]
    right = sum(reading.is_right for reading in answered)
    return {"right": right, "wrong": len(answered) - right, "refused": len(readings) - len(answered)}
