"""The accuracy of a model file on labelled data, through the runtime."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from signkiosk.datasets import Sample
from signkiosk.decision import Prediction
from signkiosk.errors import InputError
from signkiosk.labels import NO_SIGN, label_key
from signkiosk.manifest import Accuracy
from signkiosk.model import Model
from signkiosk.parallel import in_order
from signkiosk.scoring import accuracy


@dataclass(frozen=True)
class Result:
    sample: Sample
    prediction: Prediction | InputError

    @property
    def answer(self) -> str:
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
        guesses = () if isinstance(self.prediction, InputError) else self.prediction.top
        return label_key(self.sample.label or "") in (label_key(guess.label) for guess in guesses)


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


def answered(results: list[Result]) -> Accuracy:
    """The share of `off_list` samples that got a label all the same."""
    labelled = [isinstance(one.prediction, Prediction) and one.prediction.label is not None for one in results]
    return accuracy(sum(labelled), len(labelled), "signs that are not allowed and got an answer")


def evaluate(model: Model, samples: Iterable[Sample]) -> Iterator[Result]:
    def attempt(sample: Sample) -> Result:
        try:
            return Result(sample, model.classify(model.extractor.observe_file(sample.path, sample.box, sample.span)))
        except InputError as error:
            return Result(sample, error)

    return in_order(attempt, samples, model.graphs)


def summarise(results: list[Result]) -> list[Accuracy]:
    signs = [result for result in results if result.sample.label is not None]
    others = [result for result in results if result.sample.label is None]
    tallies = {
        "right label": [result.is_right for result in signs],
        "right label in the top 5": [result.is_in_top for result in signs],
        '"no sign" on examples of it': [result.is_right for result in others],
    }
    return [accuracy(sum(tally), len(tally), method) for method, tally in tallies.items() if tally]


def confusions(results: list[Result]) -> Counter[tuple[str, str]]:
    return Counter((result.sample.label or NO_SIGN, result.answer) for result in results if not result.is_right)
