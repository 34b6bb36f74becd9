"""Spot signs that move: a sign runs from when hands stir until they drop or keep still."""

from collections import deque

from signkiosk.head import Head, Prediction
from signkiosk.live.events import Event
from signkiosk.live.eyes import Eyes, Glimpse

_STIR, _STIR_SECONDS = 0.12, 0.45  # a change of this many hand sizes within this time; a slower one is drift
_SHORTEST = 0.3  # seconds from the first stir to the last; less is a hand that changes its place
_LEAD = 3  # glimpses from before the first stir that belong to the sign
# Seconds. A pause may be a hold within a sign, so a short one ends it only if the head is very sure.
_SHORT_DROP, _LONG_DROP = 0.1, 0.38
_SHORT_HOLD, _LONG_HOLD = 0.3, 0.46
_LONGEST = 6.0
_VERY_SURE = 0.85
_FOLLOWS, _TAIL = 1.2, 0.9  # what starts this soon after a sign must last this long to be another


class MovingSigns:
    busy = False

    def __init__(self, eyes: Eyes, head: Head, threshold: float) -> None:
        self._eyes, self._head, self._threshold = eyes, head, threshold
        self._before: deque[Glimpse] = deque(maxlen=_LEAD)
        self._sign: list[Glimpse] = []
        self._stirs: list[float] = []
        self._anchor: Glimpse | None = None
        self._raised = 0.0
        self._last: Event | None = None
        """The last sign, if the hands have not dropped since."""

    def guess(self) -> Prediction:
        lasted = self._stirs[-1] - self._stirs[0] if self._stirs else 0
        enough = lasted >= _SHORTEST and any(glimpse.sure for glimpse in self._sign)
        confidences = self._head.confidences(self._eyes.join(self._sign)) if enough else None
        return self._head.decide(confidences, self._threshold, 3)

    def see(self, glimpse: Glimpse) -> list[Event]:
        now = glimpse.time
        if self._stirs_hands(glimpse):
            self._sign = self._sign or list(self._before)
            self._stirs.append(now)
        dropped = now - self._raised
        if not self._stirs:
            self._before.append(glimpse)
            if dropped > _LONG_DROP:
                self._anchor = self._last = None
            return []
        glimpse.observe()  # now, so that little is left to do at the end
        self._sign.append(glimpse)
        held = now - self._stirs[-1]
        if dropped > _LONG_DROP or held > _LONG_HOLD or now - self._stirs[0] > _LONGEST:
            return self.finish()
        if dropped > _SHORT_DROP or held > _SHORT_HOLD:
            prediction = self.guess()
            if prediction.label and (dropped > _SHORT_DROP or prediction.confidence >= _VERY_SURE):
                return self._report(prediction)
        return []

    def finish(self) -> list[Event]:
        return self._report(self.guess()) if self._stirs else []

    def _stirs_hands(self, glimpse: Glimpse) -> bool:
        if glimpse.pose is None:
            return False
        self._raised, anchor = glimpse.time, self._anchor
        stirs = anchor is None or anchor.pose is None or max(self._eyes.compare(anchor.pose, glimpse.pose)) > _STIR
        if stirs or (anchor and glimpse.time - anchor.time > _STIR_SECONDS):
            self._anchor = glimpse
        return stirs

    def _report(self, prediction: Prediction) -> list[Event]:
        start, end, now = self._stirs[0], self._stirs[-1], self._sign[-1].time
        self._before = deque(self._sign[-1:], _LEAD)
        self._sign, self._stirs = [], []
        # What follows a sign before the hands drop is mostly its repeat, or the way down.
        last = self._last if self._last and start - (self._last.end or 0) < _FOLLOWS else None
        if last and (prediction.label in (None, last.label) or end - start < _TAIL):
            return []
        if not prediction.looks_like_signing:
            return []
        event = Event.of(prediction, start, end, now)
        self._last = event if event.label else None
        return [event]
