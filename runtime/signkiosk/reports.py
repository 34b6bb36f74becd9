"""What `evaluate` reports of one model, on single samples or on streams."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from tqdm import tqdm

from signkiosk import evaluation
from signkiosk.datasets import Sample
from signkiosk.errors import InputError
from signkiosk.labels import NO_SIGN
from signkiosk.manifest import Accuracy
from signkiosk.model import Model
from signkiosk.scoring import accuracy, describe, shares
from signkiosk.stream_scoring import Match, StreamScore, score_stream

_LISTED = 10  # classes, signers or confusions in the text; the JSON has every class and signer


@dataclass(frozen=True)
class Report:
    """One model's scores, for programs and for people."""

    is_right: list[bool]
    """For each sample behind the headline, in an order that is the same for any model."""
    details: dict[str, object]
    lines: list[str]
    answers: list[dict[str, object]]
    """Of each sample."""
    faults: list[InputError]
    by_signer: list[Accuracy]
    """Each score's method is the signer's name."""
    by_class: list[Accuracy] = field(default_factory=list)
    confused: list[str] = field(default_factory=list)
    """The commonest errors, for people."""

    def as_json(self) -> dict[str, object]:
        """The headline, which is null for videos without any sign, and then the details."""
        headline: dict[str, object] = {"accuracy": None, "samples": 0, "interval": None}
        if self.is_right:
            headline = _as_json(accuracy(sum(self.is_right), len(self.is_right), ""))
        return {
            **headline,
            **self.details,
            "by_class": {score.method: _as_json(score) for score in _weakest_first(self.by_class)},
            "by_signer": {score.method: _as_json(score) for score in _weakest_first(self.by_signer)},
        }

    def lists(self) -> dict[str, list[str]]:
        """Short items to print, by heading."""
        found = {
            "weakest classes": _briefly([score for score in self.by_class if score.top1 < 1]),
            "signers, the weakest first": _briefly(self.by_signer),
            "most confused": self.confused,
        }
        return {heading: items for heading, items in found.items() if items}


def on_samples(model: Model, samples: Sequence[Sample], others: Sequence[Sample]) -> Report:
    """`samples` should get their label, and `others` no answer."""
    both = [*samples, *others]
    everything = list(tqdm(evaluation.evaluate(model, both), total=len(both), disable=None, leave=False))
    results, refusals = everything[: len(samples)], everything[len(samples) :]
    scores = evaluation.summarise(results) + ([evaluation.answered(refusals)] if refusals else [])
    confused = evaluation.confusions(results).most_common(_LISTED)
    signs = [result for result in results if result.sample.label is not None]
    return Report(
        is_right=[result.is_right for result in signs or results],
        details={
            "scores": scores,
            "most_confused": [{"label": label, "answer": answer, "count": n} for (label, answer), n in confused],
        },
        lines=list(map(describe, scores)),
        answers=[result.as_json() for result in results] + [_as_refusal(result.as_json()) for result in refusals],
        faults=[result.prediction for result in everything if isinstance(result.prediction, InputError)],
        by_signer=_by_group((result.sample.signer, result.is_right) for result in signs),
        by_class=_by_group((result.sample.label or NO_SIGN, result.is_right) for result in results),
        confused=[f"{label} as {answer} ({count})" for (label, answer), count in confused],
    )


def on_streams(model: Model, samples: Sequence[Sample], others: Sequence[Sample]) -> Report:
    """Each video is played whole. `samples` should give an event each, and any other event is false."""
    videos: dict[Path, list[Sample]] = {sample.path: [] for sample in (*samples, *others)}
    for sample in samples:
        if sample.label is not None:
            videos[sample.path].append(sample)
    total, faults = StreamScore(), []
    played = tqdm(evaluation.evaluate_streams(model, videos), total=len(videos), disable=None, leave=False)
    for theirs, score in zip(videos.values(), played, strict=True):
        if isinstance(score, InputError):
            faults.append(score)
            score = score_stream([], evaluation.spans_of(theirs), 0)
        total += score
    signs = list(zip(chain.from_iterable(videos.values()), total.matches, total.is_right, strict=True))
    return Report(
        is_right=total.is_right,
        details=dict(total.as_json()),
        lines=total.lines(),
        answers=[_stream_answer(*sign) for sign in signs],
        faults=faults,
        by_signer=_by_group((sample.signer, right) for sample, _, right in signs),
        by_class=_by_group((sample.label, right) for sample, _, right in signs),
    )


def _stream_answer(sample: Sample, match: Match, right: bool) -> dict[str, object]:
    return {
        "source": str(sample.path),
        "signer": sample.signer,
        "start": match.span.start,
        "expected": sample.label,
        "right": right,
        "label": " ".join(str(event.label) for event in match.events) or None,
    }


def _by_group(outcomes: Iterable[tuple[str | None, bool]]) -> list[Accuracy]:
    """From each sample's group and whether it was right. Samples of no group are left out."""
    tallies = defaultdict(list)
    for group, right in outcomes:
        if group:
            tallies[group].append(right)
    return shares(tallies)


def _as_json(score: Accuracy) -> dict[str, object]:
    return {"accuracy": score.top1, "samples": score.samples, "interval": score.interval}


def _as_refusal(answer: dict[str, object]) -> dict[str, object]:
    """For a sign that is not allowed, no label is right."""
    return answer | {"right": "error" not in answer and answer["label"] is None}


def _weakest_first(scores: list[Accuracy]) -> list[Accuracy]:
    return sorted(scores, key=lambda score: score.top1)


def _briefly(scores: list[Accuracy]) -> list[str]:
    return [f"{score.method} {score.top1:.0%} of {score.samples:,}" for score in _weakest_first(scores)[:_LISTED]]
