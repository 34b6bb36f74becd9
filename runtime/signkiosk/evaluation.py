"""The accuracy of a model file on labelled data, through the runtime."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from signkiosk.datasets import Sample
from signkiosk.decision import Prediction
from signkiosk.errors import InputError
from signkiosk.extractors.base import PictureExtractor
from signkiosk.labels import NO_SIGN, label_key
from signkiosk.manifest import Accuracy
from signkiosk.media.cameras import as_camera
from signkiosk.media.clips import WHOLE
from signkiosk.model import Model
from signkiosk.parallel import in_order
from signkiosk.scoring import accuracy, shares
from signkiosk.stream_scoring import Span, StreamScore, score_stream


@dataclass(frozen=True)
class Result:
    """A sample, and what a model made of it."""

    sample: Sample
    prediction: Prediction | InputError

    @property
    def answer(self) -> str:
        """The label, or why there is none."""
        if isinstance(self.prediction, InputError):
            return "unreadable"
        return self.prediction.label or (NO_SIGN if self.prediction.top else "no hand")

    @property
    def is_right(self) -> bool:
        """For a sample of a sign, "no sign", no hand and an unreadable file are all errors."""
        if isinstance(self.prediction, InputError):
            return False
        return label_key(self.prediction.label or "") == label_key(self.sample.label or "")

    @property
    def is_in_top(self) -> bool:
        """Whether the right label is one of the guesses."""
        guesses = () if isinstance(self.prediction, InputError) else self.prediction.top
        return label_key(self.sample.label or "") in (label_key(guess.label) for guess in guesses)

    def as_json(self) -> dict[str, object]:
        """As `predict` gives it, with what was expected."""
        sample, prediction = self.sample, self.prediction
        answer = {"error": prediction.cause} if isinstance(prediction, InputError) else prediction.as_json()
        facts = {"source": str(sample.path), "signer": sample.signer, "expected": sample.label, "right": self.is_right}
        return {**facts, **answer}


def answerable(model: Model, samples: Iterable[Sample]) -> list[Sample]:
    """Those whose label the model has and allows, and those of "no sign"."""
    known = {label_key(label) for label in model.labels}
    return [sample for sample in samples if sample.label is None or label_key(sample.label) in known]


def off_list(model: Model, samples: Iterable[Sample]) -> list[Sample]:
    """Those of signs that the model must not name: it neither allows their label nor a twin of it."""
    allowed = set(model.labels)
    twins = (label for pair in model.manifest.twins if allowed.intersection(pair) for label in pair)
    keys = {label_key(label) for label in (*allowed, *twins)}
    return [sample for sample in samples if sample.label is not None and label_key(sample.label) not in keys]


def evaluate(model: Model, samples: Iterable[Sample]) -> Iterator[Result]:
    """Each sample's result, in order. A whole file gets the answer that `predict` gives."""
    cuts_to_box = isinstance(model.extractor, PictureExtractor) and model.extractor.needs_close_up

    def attempt(sample: Sample) -> Result:
        try:
            if not (sample.box and cuts_to_box) and sample.span == WHOLE:
                return Result(sample, model.predict(sample.path))
            return Result(sample, model.classify(model.extractor.observe_file(sample.path, sample.box, sample.span)))
        except InputError as error:
            return Result(sample, error)

    return in_order(attempt, samples, model.graphs)


def evaluate_streams(model: Model, videos: dict[Path, list[Sample]]) -> Iterator[StreamScore | InputError]:
    """Each video's score as a stream, in order. Its samples are the signs that should give events."""

    def attempt(path: Path) -> StreamScore | InputError:
        if as_camera(path.absolute()) is not None:  # it would never end
            return InputError(path, "is a device, not a video file")
        stream = model.stream()
        try:
            events = list(stream.events(path.absolute()))
        except InputError as error:
            return error
        spans, seconds = spans_of(videos[path]), stream.session.time
        if late := [span.start for span in spans if span.start > seconds]:
            return InputError(path, f"lasts {seconds:.1f} s, and a sign is said to start at {late[0]:g} s")
        return score_stream(events, spans, seconds)

    return in_order(attempt, videos, model.graphs)


def spans_of(samples: Iterable[Sample]) -> list[Span]:
    """The signs among one video's samples."""
    return [Span(sample.label, *sample.span) for sample in samples if sample.label is not None]


def summarise(results: Sequence[Result]) -> list[Accuracy]:
    """The headline score first."""
    signs = [result for result in results if result.sample.label is not None]
    others = [result for result in results if result.sample.label is None]
    tallies = {
        "right label": [result.is_right for result in signs],
        "right label in the top 5": [result.is_in_top for result in signs],
        '"no sign" on examples of it': [result.is_right for result in others],
    }
    return shares(tallies)


def answered(results: Sequence[Result]) -> Accuracy:
    """The share of `off_list` samples that got a label all the same."""
    labelled = [isinstance(one.prediction, Prediction) and one.prediction.label is not None for one in results]
    return accuracy(sum(labelled), len(labelled), "signs that are not allowed and got an answer")


def confusions(results: Iterable[Result]) -> Counter[tuple[str, str]]:
    """How often each right label got each wrong answer."""
    return Counter((result.sample.label or NO_SIGN, result.answer) for result in results if not result.is_right)
