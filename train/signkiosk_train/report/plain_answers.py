"""What a report opens with: how often strangers are understood, each sign's score, and what to record next."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from signkiosk.manifest import Accuracy
from signkiosk_train.outcome import Outcome

_WEAK_RECALL = 0.8
_ENOUGH_SIGNERS = 3  # so that a fold still trains on two
_LABELS_LISTED = 20


class SignScore(NamedTuple):
    """How one sign did on held-out samples."""

    label: str
    right: int
    tested: int
    """0 if no fold could both train on it and score it."""
    signers: int
    """How many named signers made it."""
    mistaken_for: str | None
    """Its commonest wrong answer."""

    @property
    def recall(self) -> float:
        """0 if it was not tested."""
        return self.right / max(self.tested, 1)


def verdict(outcome: Outcome, scores: list[Accuracy]) -> str:
    """One or two sentences on the first of the run's scores."""
    if not scores:
        return "No sign was tested, so how often this model is right is not known."
    low, high = scores[0].interval
    figure = f"{scores[0].top1:.0%} of the time (probably between {low:.0%} and {high:.0%})"
    if outcome.settings.split != "signer":
        return f"It is right {figure} on people whom it may have trained on. It was not tested on strangers."
    if all(item.sample.signer for item in outcome.survey.items if item.sample.label):
        return f"On strangers, it is right {figure}."
    return f"On strangers and on samples whose signer is not named, it is right {figure}."


def sign_scores(outcome: Outcome) -> list[SignScore]:
    """Those that were not tested first, then the weakest."""
    answers: dict[str, Counter[str]] = defaultdict(Counter)
    names = outcome.names
    for target, answer in zip(*outcome.answers(outcome.headline), strict=True):
        answers[names[target]][names[answer]] += 1
    signers = Counter(label for label, who in {(i.sample.label, i.sample.signer) for i in outcome.survey.items} if who)
    scores = []
    for label in outcome.settings.labels:
        counts = answers[label]
        mistake = next((answer for answer, _ in counts.most_common() if answer != label), None)
        scores.append(SignScore(label, counts[label], counts.total(), signers[label], mistake))
    return sorted(scores, key=lambda score: (score.tested > 0, score.recall))


def what_to_record(outcome: Outcome, scores: list[SignScore]) -> Iterator[str]:
    """The most useful first."""
    if not any(score.signers for score in scores):
        yield "Name the signer of each sample, so that the model can be tested on strangers."
    elif few := [score.label for score in scores if score.signers < _ENOUGH_SIGNERS]:
        yield f"Record more people, until {_ENOUGH_SIGNERS} or more have made each of these: {_listed(few)}."
    if weak := [score for score in scores if score.tested and score.recall < _WEAK_RECALL]:
        mistakes = (f'{score.label} (often "{score.mistaken_for}")' for score in weak)
        yield f"Record more takes of the signs that are often wrong, by new people if you can: {_listed(mistakes)}."
    if unseen := {item.sample.label for item in outcome.survey.items if item.sample.label and not item.has_hand}:
        yield f"No hand was seen in some takes of {_listed(sorted(unseen))}. Record those nearer, or in better light."


def _listed(texts: Iterable[str]) -> str:
    shown = list(texts)
    more = len(shown) - _LABELS_LISTED
    return ", ".join(shown[:_LABELS_LISTED]) + (f", and {more:,} more" if more > 0 else "")
