"""Whether a finished word or sign answers the step."""

from collections.abc import Sequence
from dataclasses import replace

from signkiosk.head import Guess
from signkiosk.labels import label_key
from signkiosk.live.events import Event, Reason
from signkiosk.readers.base import Candidate, Reader
from signkiosk.readers.step import Step


def answer_from_word(word: Event, letters: Sequence[Candidate], step: Step, reader: Reader) -> Event:
    """The `answer` or `not_understood` that follows a `word` event."""
    if step.entries:
        match = reader.match(letters)
        if match.label is None:
            return _refusal(word, "not_on_list")
        return replace(word, event="answer", label=match.label, confidence=match.confidence, top=match.top)
    if not word.label:
        return _refusal(word, "unsure")
    if step.digits and len(word.label) != step.digits:
        return _refusal(word, "wrong_length")
    return replace(word, event="answer")


def answer_from_sign(sign: Event, step: Step) -> Event:
    """The `answer` that follows a `sign` of the menu, in the application's spelling, which may differ in case."""
    written = {label_key(entry): entry for entry in step.menu}
    top = tuple(Guess(written[label_key(label)], confidence) for label, confidence in sign.top)
    return replace(sign, event="answer", label=written[label_key(sign.label or "")], top=top)


def _refusal(word: Event, reason: Reason) -> Event:
    """It names no entry, not even the nearest: that would be somebody else."""
    return Event("not_understood", word.time, None, 0.0, word.start, word.end, reason=reason)
