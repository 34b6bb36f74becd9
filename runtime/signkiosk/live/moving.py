"""Spot signs that move: a sign runs from when hands stir until they drop or keep still."""

from collections import deque

from signkiosk.head import Head, Prediction
from signkiosk.live.events import Event
from signkiosk.live.eyes import Eyes, Glimpse

_STIR = 0.3  # sizes of a hand, from the pose in which it last stirred
_LEAD = 3  # glimpses from before the stir that belong to the sign
# Seconds. A pause may be a hold within a sign, so a short one ends it only if the head is very sure.
_SHORTEST, _LONGEST = 0.3, 6.0
_SHORT_DROP, _LONG_DROP = 0.1, 0.38
_SHORT_HOLD, _LONG_HOLD = 0.3, 0.9
_VERY_SURE = 0.85
_TAIL = 0.9


class MovingSigns:
    busy = False

    def __init__(self, eyes: Eyes, head: Head, threshold: float) -> None:
        self._eyes, self._head, self._threshold = eyes, head, threshold
        self._before: deque[Glimpse] = deque(maxlen=_LEAD)
        self._sign: list[Glimpse] = []
        self._anchor: Glimpse | None = None
        self._start = self._stirred = self._raised = 0.0
        self._unfinished: str | None = None
        """The last sign's label, if the hands have not dropped since."""

    def guess(self) -> Prediction:
        enough = self._sign and self._stirred - self._start >= _SHORTEST
        confidences = self._head.confidences(self._eyes.join(self._sign), frugal=True) if enough else None
        return self._head.decide(confidences, self._threshold, 3)

    def see(self, glimpse: Glimpse) -> list[Event]:
        now = glimpse.time
        if glimpse.pose is not None:
            self._raised = now
            anchor = self._anchor.pose if self._anchor else None
            if anchor is None or max(self._eyes.compare(anchor, glimpse.pose)) > _STIR:
                self._anchor, self._stirred = glimpse, now
                if not self._sign:
                    self._sign, self._start = list(self._before), now
        dropped, held = now - self._raised, now - self._stirred
        if not self._sign and self._start != now:
            self._before.append(glimpse)
            if dropped > _LONG_DROP:
                self._anchor = self._unfinished = None
            return []
        glimpse.observe()  # now, so that little is left to do at the end
        self._sign.append(glimpse)
        if dropped > _LONG_DROP or held > _LONG_HOLD or now - self._start > _LONGEST:
            return self.finish()
        if dropped > _SHORT_DROP or held > _SHORT_HOLD:
            prediction = self.guess()
            if prediction.label and prediction.confidence >= (self._threshold if dropped else _VERY_SURE):
                return self._report(prediction)
        return []

    def finish(self) -> list[Event]:
        return self._report(self.guess()) if self._sign else []

    def _report(self, prediction: Prediction) -> list[Event]:
        now = self._sign[-1].time
        self._before.clear()
        self._before.append(self._sign[-1])
        self._sign = []
        # What follows a sign before the hands drop is mostly its repeat or the way down.
        if self._unfinished and (prediction.label in (None, self._unfinished) or self._stirred - self._start < _TAIL):
            return []
        if not (prediction.label or prediction.looks_like_signing):
            return []
        self._unfinished = prediction.label
        return [Event.of(prediction, self._start, self._stirred, now)]
