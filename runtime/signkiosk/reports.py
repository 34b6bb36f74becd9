"""What `evaluate` reports of one model, on single samples or on streams."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from signkiosk import evaluation
from signkiosk.datasets import Sample
from signkiosk.errors import InputError
from signkiosk.labels import NO_SIGN
from signkiosk.manifest import Accuracy
from signkiosk.model import Model
from signkiosk.scoring import accuracy, describe
from signkiosk.stream_scoring import StreamScore, score_stream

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
    lists: dict[str, list[str]] = field(default_factory=dict)
    """Short items to print under headings."""

    def as_json(self) -> dict[str, object]:
        """The headline, which is null for videos without any sign, and then the details."""
        if not self.is_right:
            return {"accuracy": None, "samples": 0, "interval": None, **self.details}
        return _as_json(accuracy(sum(self.is_right), len(self.is_right), "")) | self.details


def on_samples(model: Model, samples: Sequence[Sample], others: Sequence[Sample]) -> Report:
    """`samples` should get their label, and `others` no answer."""
    both = [*samples, *others]
    everything = list(tqdm(evaluation.evaluate(model, both), total=len(both), disable=None, leave=False))
    results, refusals = everything[: len(samples)], everything[len(samples) :]
    scores = evaluation.summarise(results) + ([evaluation.answered(refusals)] if refusals else [])
    by_class = evaluation.scores_by(results, lambda sample: sample.label or NO_SIGN)
    by_signer = evaluation.scores_by(results, lambda sample: sample.label and sample.signer)
    confused = evaluation.confusions(results).most_common(_LISTED)
    signs = [result for result in results if result.sample.label is not None]
    return Report(
        is_right=[result.is_right for result in signs or results],
        details={
            "scores": scores,
            "by_class": {name: _as_json(score) for name, score in by_class.items()},
            "by_signer": {name: _as_json(score) for name, score in by_signer.items()},
            "most_confused": [{"label": label, "answer": answer, "count": n} for (label, answer), n in confused],
        },
        lines=list(map(describe, scores)),
        answers=[result.as_json() for result in results] + [_as_refusal(result.as_json()) for result in refusals],
        faults=[result.prediction for result in everything if isinstance(result.prediction, InputError)],
        lists={
            "weakest classes": _briefly([score for score in by_class.values() if score.top1 < 1]),
            "signers, the weakest first": _briefly(list(by_signer.values())),
            "most confused": [f"{label} as {answer} ({count})" for (label, answer), count in confused],
        },
    )


def on_streams(model: Model, samples: Sequence[Sample], others: Sequence[Sample]) -> Report:
    """Each video is played whole. `samples` should give an event each, and any other event is false."""
    videos: dict[Path, list[Sample]] = {sample.path: [] for sample in (*samples, *others)}
    for sample in samples:
        videos[sample.path].append(sample)
    total, faults = StreamScore(), []
    answers: list[dict[str, object]] = []
    played = tqdm(evaluation.evaluate_streams(model, videos), total=len(videos), disable=None, leave=False)
    for (path, signs), score in zip(videos.items(), played, strict=True):
        if isinstance(score, InputError):
            faults.append(score)
            score = score_stream([], evaluation.spans_of(signs), 0)
        total += score
        for (span, events), right in zip(score.matches, score.is_right, strict=True):
            label = " ".join(str(event.label) for event in events) or None
            answers.append(
                {"source": str(path), "start": span.start, "expected": span.label, "right": right, "label": label}
            )
    return Report(total.is_right, dict(total.as_json()), total.lines(), answers, faults)


def _as_json(score: Accuracy) -> dict[str, object]:
    return {"accuracy": score.top1, "samples": score.samples, "interval": score.interval}


def _as_refusal(answer: dict[str, object]) -> dict[str, object]:
    """For a sign that is not allowed, no label is right."""
    return answer | {"right": "error" not in answer and answer["label"] is None}


def _briefly(scores: list[Accuracy]) -> list[str]:
    return [f"{score.method} {score.top1:.0%} of {score.samples:,}" for score in scores[:_LISTED]]
