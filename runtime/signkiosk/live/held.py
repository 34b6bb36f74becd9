"""Spot signs that are held still: one event for each time that a hand takes a pose."""

from collections import deque

import numpy as np

from signkiosk.arrays import Array
from signkiosk.head import Head, Prediction
from signkiosk.live.events import Event
from signkiosk.live.eyes import Eyes, Glimpse

_HOLD, _PUZZLED, _GONE = 0.15, 0.8, 0.2  # seconds
# Differences, in sizes of a hand: from the start of a hold, and from the pose that last gave an event.
_STEADY = 0.3
_OTHER_SIGN = 0.3
_SAME_SIGN_AGAIN = 0.7
_FEWEST_SURE = 3  # glimpses; a pattern in the room can pass for a hand in one or two
_DRIFT_SECONDS = 0.6  # a hand that takes longer than this to get somewhere has drifted, not bounced


class HeldSigns:
    def __init__(self, eyes: Eyes, head: Head, threshold: float) -> None:
        self._eyes, self._head, self._threshold = eyes, head, threshold
        self._recent: deque[Glimpse] = deque()
        self._hold: list[tuple[Glimpse, Array]] = []
        self._seen = 0.0
        self._reported: tuple[Array, str | None] | None = None
        self._reshaped = False

    @property
    def busy(self) -> bool:
        """Whether a hand still shows the sign that was last reported."""
        return self._reported is not None

    def guess(self) -> Prediction:
        confidences = np.mean([probabilities for _, probabilities in self._hold], 0) if self._hold else None
        return self._head.decide(confidences, self._threshold, 3)

    def see(self, glimpse: Glimpse) -> list[Event]:
        if glimpse.pose is None:
            if glimpse.time - self._seen > _GONE:
                self._hold, self._reported = [], None
            return []
        self._seen = glimpse.time
        self._release(glimpse, glimpse.pose)
        strayed = self._extend_hold(glimpse, glimpse.pose)
        start = self._hold[0][0].time
        # A waving hand all but stops where it turns, so an unsteady hold must last longer.
        if glimpse.time - start < (_HOLD if strayed < _STEADY / 3 else 2 * _HOLD):
            return []
        if sum(held.sure for held, _ in self._hold) < min(_FEWEST_SURE, len(self._hold)):
            return []
        prediction = self.guess()
        if self._reported and (prediction.label == self._reported[1] or (self._reported[1] and not self._reshaped)):
            return []
        if prediction.label is None and (glimpse.time - start < _PUZZLED or not prediction.looks_like_signing):
            return []
        self._reported, self._reshaped = (glimpse.pose, prediction.label), False
        self._recent.clear()
        return [Event.of(prediction, start, glimpse.time, glimpse.time)]

    def finish(self) -> list[Event]:
        return []

    def _release(self, glimpse: Glimpse, pose: Array) -> None:
        """A bounce or a slide lets the same letter come again, and a new shape lets another."""
        self._recent.append(glimpse)
        while glimpse.time - self._recent[0].time > _DRIFT_SECONDS:
            self._recent.popleft()
        if self._reported and (earlier := self._recent[0].pose) is not None:
            reshaped = self._eyes.compare(self._reported[0], pose).reshaped
            self._reshaped |= reshaped > _OTHER_SIGN
            if max(self._eyes.compare(earlier, pose)) > _SAME_SIGN_AGAIN:
                self._reported = None

    def _extend_hold(self, glimpse: Glimpse, pose: Array) -> float:
        """Returns how far the hand has strayed over the last few glimpses."""
        self._hold = [held for held in self._hold if glimpse.time - held[0].time <= _PUZZLED + _HOLD]
        earlier = [held.pose for held, _ in self._hold[-3:] if held.pose is not None]
        strays = [max(self._eyes.compare(other, pose)) for other in earlier]
        if max(strays, default=0) > _STEADY:
            self._hold = []
        if self._hold and strays[-1] == 0 and len(earlier[-1]) == len(pose):
            self._hold.append((glimpse, self._hold[-1][1]))
        elif (confidences := self._head.confidences(glimpse.observe())) is not None:
            self._hold.append((glimpse, confidences))
        return max(strays, default=0)
