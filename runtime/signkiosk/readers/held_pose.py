"""Read signs that are held still: one candidate for each time that a hand takes a pose."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np

from signkiosk.arrays import Array
from signkiosk.head import Prediction
from signkiosk.readers.base import CHOICES, Candidate, Reader, ReaderSetup
from signkiosk.readers.poses import PoseFrame, Poses

_HOLD_S = 0.15
_UNRECOGNISED_AFTER_S = 0.8
_LOWERED_AFTER_S = 0.2
_BOUNCE_S = 0.6  # a hand that takes longer than this to get somewhere has drifted, not bounced
# Distances, in sizes of a hand.
_STEADY = 0.3  # from the last few frames of a hold
_OTHER_SIGN = 0.3  # from the pose that was last reported
_SAME_SIGN_AGAIN = 0.7
_FEWEST_SURE_FRAMES = 3  # a pattern in the room can pass for a hand in one or two


class _Reported(NamedTuple):
    pose: Array
    label: str | None


class HeldPoseReader(Reader):
    """Names a pose once it has been steady for a moment, from the head's mean confidences over the hold."""

    rate = 12.5

    def __init__(self, setup: ReaderSetup, poses: Poses) -> None:
        super().__init__(setup)
        self._poses = poses
        self.reset()

    def reset(self) -> None:
        self._recent: deque[PoseFrame] = deque()
        self._hold: list[tuple[PoseFrame, Array]] = []
        self._last_raised = 0.0
        self._reported: _Reported | None = None
        self._reshaped = False

    @property
    def active(self) -> bool:
        return self._reported is not None

    def guess(self) -> Prediction:
        confidences = np.mean([confidences for _, confidences in self._hold], 0) if self._hold else None
        return self.setup.head.decide(confidences, self.setup.manifest.thresholds.stream, CHOICES)

    def read(self, record: Any) -> list[Candidate]:
        frame = self._poses.frame(record)
        if frame.pose is None:
            if frame.time - self._last_raised > _LOWERED_AFTER_S:
                self._hold, self._reported = [], None
            return []
        self._last_raised = frame.time
        self._notice_release(frame, frame.pose)
        unsteadiness = self._extend_hold(frame, frame.pose)
        start = self._hold[0][0].time
        # A waving hand all but stops where it turns, so an unsteady hold must last longer.
        if frame.time - start < (_HOLD_S if unsteadiness < _STEADY / 3 else 2 * _HOLD_S):
            return []
        if sum(held.sure for held, _ in self._hold) < min(_FEWEST_SURE_FRAMES, len(self._hold)):
            return []
        prediction = self.guess()
        if self._repeats(prediction):
            return []
        unrecognised = prediction.looks_like_signing and frame.time - start >= _UNRECOGNISED_AFTER_S
        if not (prediction.label or unrecognised):
            return []
        self._reported, self._reshaped = _Reported(frame.pose, prediction.label), False
        self._recent.clear()
        return [Candidate(prediction, start, frame.time)]

    def flush(self) -> list[Candidate]:
        return []

    def _repeats(self, prediction: Prediction) -> bool:
        """Whether this is the pose that was last reported, even if the head has changed its mind."""
        if self._reported is None:
            return False
        return prediction.label == self._reported.label or (bool(self._reported.label) and not self._reshaped)

    def _notice_release(self, frame: PoseFrame, pose: Array) -> None:
        """A bounce or a slide lets the same letter come again, and a new shape lets another."""
        self._recent.append(frame)
        while frame.time - self._recent[0].time > _BOUNCE_S:
            self._recent.popleft()
        if self._reported and (earlier := self._recent[0].pose) is not None:
            self._reshaped |= self._poses.distance(self._reported.pose, pose).deformation > _OTHER_SIGN
            if max(self._poses.distance(earlier, pose)) > _SAME_SIGN_AGAIN:
                self._reported = None

    def _extend_hold(self, frame: PoseFrame, pose: Array) -> float:
        """Returns how far the hand has moved over the last few frames."""
        self._hold = [held for held in self._hold if frame.time - held[0].time <= _UNRECOGNISED_AFTER_S + _HOLD_S]
        earlier = [held.pose for held, _ in self._hold[-3:] if held.pose is not None]
        distances = [max(self._poses.distance(other, pose)) for other in earlier]
        if max(distances, default=0) > _STEADY:
            self._hold = []
        if self._hold and distances[-1] == 0 and len(earlier[-1]) == len(pose):
            self._hold.append((frame, self._hold[-1][1]))
        elif (confidences := self.setup.head.confidences(frame.observe())) is not None:
            self._hold.append((frame, confidences))
        return max(distances, default=0)
