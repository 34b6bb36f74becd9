"""What `evaluate` reports of a model on spelt clips, whose labels are their texts."""

from collections import defaultdict
from collections.abc import Sequence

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
from signkiosk.scoring import accuracy, describe
from signkiosk.spelling.orthography import Orthography, Word
from signkiosk.spelling.scores import letter_accuracy


def spelt_clips(model: Model, samples: Sequence[Sample]) -> list[Sample]:
    """The clips whose texts the model can spell, and those of no spelling. Empty unless most samples are such."""
    first = model.recognisers[0]
    if not (first.is_alphabet and first.kind.tracks_hands):
        return []
    clips, spell = [sample for sample in samples if is_clip(sample.path)], Orthography(model.labels).spell
    spellable = [sample for sample in clips if sample.label is None or spell(sample.label)]
    return spellable if 2 * len(clips) > len(samples) and any(sample.label for sample in spellable) else []


def on_spelling(model: Model, samples: Sequence[Sample], others: Sequence[Sample] = ()) -> Report:
    """Letter accuracy and whole words. With a lexicon the headline is its answers, and a text may be off the list."""
    recogniser, spell = model.recognisers[0], Orthography(model.manifest.labels).spell
    step = Step("spelling", entries=model.lexicon) if model.lexicon else Step()

    def attempt(sample: Sample) -> tuple[Result, Word]:
        try:
            reader = recogniser.reader(step)
            letters = read_spelt(reader, sample.path, sample.span)
        except InputError as error:
            return Result(sample, error), ()
        text = spelt_text(reader, letters)
        return Result(sample, reader.match(letters) if model.lexicon and letters else text), spell(text.label or "")

    read = list(tqdm(in_order(attempt, samples, model.graphs), total=len(samples), disable=None, leave=False))
    spelt = [(result, spell(result.sample.label), word) for result, word in read if result.sample.label]
    results, texts, words = zip(*spelt, strict=True)
    by_signer = defaultdict(list)
    for result, text, word in spelt:
        by_signer[result.sample.signer].append((text, word))
    signers = [letter_accuracy(pairs, name) for name, pairs in by_signer.items() if name]

    listed = set(map(spell, model.lexicon))
    expected = [text if text in listed or not listed else () for text in texts]
    answers = [spell(_label(result)) for result in results]
    is_right = [
        answer == text and isinstance(r.prediction, Prediction)
        for r, answer, text in zip(results, answers, expected, strict=True)
    ]
    tallies = {
        "whole words": [text == word for text, word in zip(texts, words, strict=True)],
        "silent on clips of no spelling": [not word for result, word in read if result.sample.label is None],
    }
    if listed:
        tallies |= _lexicon_tallies(expected, answers)
    scores = [letter_accuracy(list(zip(texts, words, strict=True)), "letter accuracy")]
    scores += [accuracy(sum(tally), len(tally), method) for method, tally in tallies.items() if tally]
    return Report(
        is_right=is_right,
        details={
            "letter_accuracy": scores[0].top1,
            "word_accuracy": scores[1].top1,
            **({"lexicon": _counts(expected, answers)} if listed else {}),
            "scores": scores,
            "by_signer": {score.method: score for score in signers},
        },
        lines=list(map(describe, scores)),
        answers=[result.as_json() | {"right": right} for result, right in zip(results, is_right, strict=True)],
        faults=[result.prediction for result, _ in read if isinstance(result.prediction, InputError)],
        lists={"letter accuracy by signer, the weakest first": _briefly(signers)},
    )


def _label(result: Result) -> str:
    return (result.prediction.label or "") if isinstance(result.prediction, Prediction) else ""


def _lexicon_tallies(expected: Sequence[Word], answers: Sequence[Word]) -> dict[str, list[bool]]:
    on_list = [(text, answer) for text, answer in zip(expected, answers, strict=True) if text]
    return {
        "on the list: right": [answer == text for text, answer in on_list],
        "on the list: wrong": [answer not in (text, ()) for text, answer in on_list],
        "on the list: refused": [not answer for _, answer in on_list],
        "not on the list: refused": [not answer for text, answer in zip(expected, answers, strict=True) if not text],
    }


def _counts(expected: Sequence[Word], answers: Sequence[Word]) -> dict[str, int]:
    right = sum(bool(answer) and answer == text for text, answer in zip(expected, answers, strict=True))
    refused = answers.count(())
    return {"right": right, "wrong": len(answers) - right - refused, "refused": refused}


def _briefly(scores: list[Accuracy]) -> list[str]:
    return [f"{score.method} {score.top1:.0%} of {score.samples:,}" for score in sorted(scores, key=lambda s: s.top1)]
