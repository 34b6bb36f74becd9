"""What `predict` makes of a file."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from signkiosk.arrays import Array
from signkiosk.extractors.base import PictureExtractor
from signkiosk.head import Guess, Prediction
from signkiosk.readers.base import Candidate, Reader, ReaderSetup
from signkiosk.readers.pictures import predict_picture
from signkiosk.readers.poses import MotionPoses, PoseFrame

_TWO_SIGNS_S = 1.6  # hands that are up for less time than this made one sign
_REST_S = 1.5  # hands that are down for longer than this are between attempts
_BEYOND_DOUBT = 0.9  # a confidence
_SAME_POSE = 0.4  # sizes of a hand
_POSES = MotionPoses()


class TimedSign(NamedTuple):
    """One sign of a clip. Times are seconds."""

    label: str | None
    """None if it was not understood."""
    confidence: float
    start: float
    end: float


@dataclass(frozen=True)
class SeveralSigns(Prediction):
    """The prediction for a clip with different signs in it. It has no label, and `top` has the surest of them."""

    signs: tuple[TimedSign, ...] = ()
    """In the order in which they were made."""

    @classmethod
    def of(cls, found: list[Candidate], top: int) -> SeveralSigns:
        """From a reader's candidates, of which some have a label."""
        signs = tuple(TimedSign(one.prediction.label, one.prediction.confidence, one.start, one.end) for one in found)
        surest: dict[str, Guess] = {}
        for label, confidence, _, _ in sorted(signs, key=lambda sign: -sign.confidence):
            if label:
                surest.setdefault(label, Guess(label, confidence))
        guesses = tuple(surest.values())[:top]
        return cls(None, guesses[0].confidence, guesses, looks_like_signing=True, signs=signs)

    def as_json(self) -> dict[str, object]:
        signs = [
            {"label": label, "confidence": round(confidence, 4), "start": round(start, 3), "end": round(end, 3)}
            for label, confidence, start, end in self.signs
        ]
        return super().as_json() | {"signs": signs}


def classify(setup: ReaderSetup, observation: Array, top: int) -> Prediction:
    """The whole observation as one sign."""
    head = setup.head
    return head.decide(head.confidences(observation), head.thresholds.predict + head.margin(observation), top)


def predict_whole(setup: ReaderSetup, path: Path, top: int) -> Prediction:
    """The whole file as one sign."""
    if isinstance(setup.extractor, PictureExtractor):
        return predict_picture(setup, setup.extractor.read(path), top)
    return classify(setup, setup.extractor.observe_file(path), top)


def predict_signs(make_reader: Callable[[ReaderSetup], Reader], setup: ReaderSetup, path: Path, top: int) -> Prediction:
    """The sign in a tracked clip, without its false starts, or `SeveralSigns`. A repeated sign is one."""
    records = setup.extractor.observe_file(path)
    raised = [frame for frame in map(_POSES.frame, records) if frame.pose is not None]
    if not raised or raised[-1].time - raised[0].time < _TWO_SIGNS_S:
        return classify(setup, records, top)
    found = make_reader(setup).read_clip(records)
    signs = _without_false_starts([sign for sign in found if isinstance(sign, Candidate)], raised)
    named = [sign for sign in signs if sign.label]
    if len({sign.label for sign in named}) > 1:
        return SeveralSigns.of(signs, top)
    # The head stretches what it is given to a fixed length, so a long rest within that would hide the sign.
    parts = _between_rests(records, raised)
    with_sign = [part for part in parts if any(part["time"][0] <= sign.end <= part["time"][-1] for sign in named)]
    return max((classify(setup, part, top) for part in with_sign or parts), key=lambda part: part.confidence)


def _between_rests(records: Array, raised: list[PoseFrame]) -> list[Array]:
    """The records, cut in the middle of each rest."""
    cuts = [(last.time + then.time) / 2 for last, then in pairwise(raised) if then.time - last.time > _REST_S]
    return [part for part in np.split(records, np.searchsorted(records["time"], cuts)) if len(part)]


def _without_false_starts(signs: list[Candidate], raised: list[PoseFrame]) -> list[Candidate]:
    """A false start is a doubtful sign whose poses nearly all come again in the next one."""
    times = [frame.time for frame in raised]

    def poses_of(sign: Candidate) -> list[Array]:
        during = raised[bisect_left(times, sign.start) : bisect_right(times, sign.end)]
        return [frame.pose for frame in during if frame.pose is not None]

    def is_false_start(sign: Candidate, following: Candidate) -> bool:
        if sign.prediction.confidence >= _BEYOND_DOUBT or not (later := poses_of(following)):
            return False
        distances = [min(max(_POSES.distance(pose, other)) for other in later) for pose in poses_of(sign)]
        return not distances or bool(np.percentile(distances, 75) < _SAME_POSE)

    return [sign for sign, following in pairwise(signs) if not is_false_start(sign, following)] + signs[-1:]
