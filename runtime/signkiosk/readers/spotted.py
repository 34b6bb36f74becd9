"""Read signs that move, wherever the file's spotter finds a stroke. The hands need not drop between them."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from signkiosk.arrays import Array
from signkiosk.decision import Prediction
from signkiosk.modelfile import SPOTTER
from signkiosk.perception import raised_hands
from signkiosk.preprocess import movements, spotting
from signkiosk.readers.base import CHOICES, Candidate, Reader, ReaderSetup
from signkiosk.tracking.config import CONFIG
from signkiosk.tracking.records import FRAME

_INSIDE = 0.45  # the spotter's probability over which a frame lies in a stroke
_DIP = 0.85  # and under which one stroke may be two
_SURE_PEAK = 0.95  # a stroke that never reaches this is mostly a hand that takes up a pose and waits
_SURE_THROUGHOUT = 0.94  # the median presence of a hand; what passes for one in scenery stays under it
_CLEAR_SIGN = 0.75  # a confidence
_SHORTEST_FRAMES = 4
_MARGIN_FRAMES = 3  # on each side of a stroke, which the head reads too
_ENDED_AFTER_S = 0.2
_RESUMES_WITHIN_S = 0.5  # what was not understood may be the first part of a sign
_FOLLOWS_WITHIN_S = 1.2  # what starts this soon after a sign, with the hands still up, may be its repeat or its tail
_LONGEST_TAIL_S = 0.6
_LONGEST_S = 5.0
_DROPPED_AFTER_S = 0.4
_CONTEXT_S = 1.4  # before a stroke, which the spotter looks at; it may still move the start by half of that


class Stroke(NamedTuple):
    """The indices of its first and last frame."""

    first: int
    last: int


class SpottedSignReader(Reader):
    """The spotter proposes strokes. The head names each, or has it split at a dip or joined to the next."""

    rate = 12.5

    def __init__(self, setup: ReaderSetup) -> None:
        super().__init__(setup)
        self._graphs = setup.extractor.graphs.with_threads(1)
        self.reset()

    def reset(self) -> None:
        self._records = np.zeros(0, FRAME)
        self._inside = np.zeros(0)
        """The spotter's probability for each record."""
        self._settled = self._last_raised = -math.inf
        """The times up to which every stroke has been reported, and at which a hand was last up."""
        self._previous: Candidate | None = None
        """The last sign, if the hands have not dropped since."""
        self._readings: dict[tuple[float, float], Candidate] = {}

    @property
    def active(self) -> bool:
        return bool(self._strokes())

    def guess(self) -> Prediction:
        strokes = self._strokes()
        return self._reading(strokes[-1]).prediction if strokes else Prediction(None, 0.0)

    def read(self, record: Any) -> list[Candidate]:
        time, pending = float(record["time"]), self._strokes()
        if len(raised_hands(record)):
            self._last_raised = time
        elif time - self._last_raised > _DROPPED_AFTER_S and not pending:
            self._records, self._inside, self._previous = record[None], np.zeros(1), None
            return []
        oldest = self._records["time"][pending[0].first] if pending else time
        self._settled = max(self._settled, oldest - _CONTEXT_S / 2)
        needed = np.searchsorted(self._records["time"], oldest - _CONTEXT_S)
        self._spot(np.concatenate([self._records[needed:], record[None]]))
        return list(self._settle(time))

    def read_clip(self, records: Array) -> list[Candidate]:
        """From one run of the spotter."""
        self._spot(records)
        return self.flush()

    def flush(self) -> list[Candidate]:
        return list(self._settle(math.inf))

    def _spot(self, records: Array) -> None:
        self._records, self._inside = records, np.zeros(len(records))
        if (seen := records["hands"]["presence"] > 0).any():
            points = movements.from_the_face(records)
            hands = spotting.features(records["time"], points, seen)
            self._inside = (1 + np.tanh(self._graphs.run(SPOTTER, {"hands": hands[None]})[0].ravel() / 2)) / 2
            self._inside[spotting.held(points, seen)] = 0

    def _strokes(self) -> list[Stroke]:
        """Those that have yet to be reported."""
        inside = (self._inside > _INSIDE) & (self._records["time"] > self._settled)
        edges = np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2).tolist()
        return [Stroke(first, end - 1) for first, end in edges if end - first >= _SHORTEST_FRAMES]

    def _settle(self, now: float) -> Iterator[Candidate]:
        while (strokes := self._strokes()) and (signs := self._next_signs(strokes, now)):
            self._settled = signs[-1].end
            self._readings.clear()
            for sign in signs:
                if sign.prediction.looks_like_signing and not self._is_tail(sign):
                    self._previous = sign if sign.label else None
                    yield sign

    def _next_signs(self, strokes: list[Stroke], now: float) -> list[Candidate]:
        """What the first of the strokes is, or nothing while more frames may change that."""
        times, (stroke, *later) = self._records["time"], strokes

        def has_ended(stroke: Stroke) -> bool:
            return bool(now - times[stroke.last] >= _ENDED_AFTER_S or now - times[stroke.first] >= _LONGEST_S)

        if not has_ended(stroke):
            return []
        alone = self._reading(stroke)
        halves = self._halves(stroke)
        if halves and all(half.label and _confidence(half) > _confidence(alone) for half in halves):
            return halves
        if alone.label:
            return [alone]
        if not later or times[later[0].first] - alone.end > _RESUMES_WITHIN_S:
            resuming = not later and self._inside[-1] > _INSIDE
            return [alone] if now - alone.end > _RESUMES_WITHIN_S * (1 + resuming) else []
        if not has_ended(later[0]):
            return []
        joined = self._reading(Stroke(stroke.first, later[0].last))
        return [joined if joined.label and _confidence(joined) > _confidence(self._reading(later[0])) else alone]

    def _halves(self, stroke: Stroke) -> list[Candidate]:
        first = stroke.first + _SHORTEST_FRAMES
        middle = self._inside[first : max(stroke.last + 1 - _SHORTEST_FRAMES, 0)]
        if not len(middle) or middle.min() > _DIP:
            return []
        dip = first + int(middle.argmin())
        return [self._reading(Stroke(stroke.first, dip - 1)), self._reading(Stroke(dip + 1, stroke.last))]

    def _reading(self, stroke: Stroke) -> Candidate:
        start, end = self._records["time"][list(stroke)].tolist()
        if (start, end) not in self._readings:
            self._readings[start, end] = Candidate(self._predict(stroke), start, end)
        return self._readings[start, end]

    def _predict(self, stroke: Stroke) -> Prediction:
        """Where the tracker doubts the hand, or the spotter the stroke, only a clear sign counts."""
        head, within = self.setup.head, slice(stroke.first, stroke.last + 1)
        records = self._records[max(stroke.first - _MARGIN_FRAMES, 0) : stroke.last + 1 + _MARGIN_FRAMES]
        presence = self._records[within]["hands"]["presence"].max(1)
        if presence.max() <= CONFIG.sure_presence:
            return Prediction(None, 0.0)
        sure_of_hand, sure_of_stroke = np.median(presence) > _SURE_THROUGHOUT, self._inside[within].max() > _SURE_PEAK
        threshold = max(
            head.thresholds.stream + head.margin(records), 0 if sure_of_hand and sure_of_stroke else _CLEAR_SIGN
        )
        prediction = head.decide(head.confidences(records), threshold, CHOICES)
        return prediction if prediction.label or sure_of_stroke else Prediction(None, 0.0)

    def _is_tail(self, sign: Candidate) -> bool:
        """What follows a sign before the hands drop is mostly its repeat, or the way down."""
        follows = self._previous is not None and sign.start - self._previous.end < _FOLLOWS_WITHIN_S
        repeats = self._previous is not None and sign.label == self._previous.label
        return follows and (repeats or (not sign.label and sign.end - sign.start < _LONGEST_TAIL_S))


def _confidence(sign: Candidate) -> float:
    return sign.prediction.confidence
