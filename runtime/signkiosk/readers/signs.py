"""Read signs that move: a sign runs from when the hands start to move until they drop or keep still."""

from collections import deque
from typing import Any

from signkiosk.head import Prediction
from signkiosk.readers.base import CHOICES, Candidate, Reader, ReaderSetup
from signkiosk.readers.poses import ClipPoses, PoseFrame

_MOTION, _MOTION_WITHIN_S = 0.12, 0.45  # a change of this many hand sizes within this time; a slower one is drift
_SHORTEST_S = 0.3  # from the first motion to the last; less is a hand that changes its place
_LONGEST_S = 6.0
_LEAD_FRAMES = 3  # from before the first motion, which belong to the sign
# A pause may be a hold within a sign, so a short one ends it only if the head is very sure.
_SHORT_DROP_S, _LONG_DROP_S = 0.1, 0.38
_SHORT_HOLD_S, _LONG_HOLD_S = 0.3, 0.46
_VERY_SURE = 0.85
_FOLLOWS_WITHIN_S, _TAIL_S = 1.2, 0.9  # what starts this soon after a sign must last this long to be another


class SignReader(Reader):
    """Cuts the stream into signs by timers on the hands' motion, and gives each to the head."""

    rate = 12.5

    def __init__(self, setup: ReaderSetup, poses: ClipPoses) -> None:
        super().__init__(setup)
        self._poses = poses
        self.reset()

    def reset(self) -> None:
        self._lead: deque[PoseFrame] = deque(maxlen=_LEAD_FRAMES)
        self._sign: list[PoseFrame] = []
        self._motion_times: list[float] = []
        self._anchor: PoseFrame | None = None
        self._last_raised = 0.0
        self._previous: Candidate | None = None
        """The last sign, if the hands have not dropped since."""

    @property
    def active(self) -> bool:
        return bool(self._motion_times)

    def guess(self) -> Prediction:
        head = self.setup.head
        lasted = self._motion_times[-1] - self._motion_times[0] if self.active else 0
        enough = lasted >= _SHORTEST_S and any(frame.sure for frame in self._sign)
        confidences = head.confidences(self._poses.join(self._sign)) if enough else None
        return head.decide(confidences, self.setup.manifest.thresholds.stream, CHOICES)

    def read(self, record: Any) -> list[Candidate]:
        frame = self._poses.frame(record)
        if self._shows_motion(frame):
            self._sign = self._sign or list(self._lead)
            self._motion_times.append(frame.time)
        dropped = frame.time - self._last_raised
        if not self.active:
            self._lead.append(frame)
            if dropped > _LONG_DROP_S:
                self._anchor = self._previous = None
            return []
        frame.observe()  # now, so that little is left to do at the end
        self._sign.append(frame)
        held = frame.time - self._motion_times[-1]
        if dropped > _LONG_DROP_S or held > _LONG_HOLD_S or frame.time - self._motion_times[0] > _LONGEST_S:
            return self.flush()
        if dropped > _SHORT_DROP_S or held > _SHORT_HOLD_S:
            prediction = self.guess()
            if prediction.label and (dropped > _SHORT_DROP_S or prediction.confidence >= _VERY_SURE):
                return self._end_sign(prediction)
        return []

    def flush(self) -> list[Candidate]:
        return self._end_sign(self.guess()) if self.active else []

    def _shows_motion(self, frame: PoseFrame) -> bool:
        if frame.pose is None:
            return False
        self._last_raised, anchor = frame.time, self._anchor
        moved = anchor is None or anchor.pose is None or max(self._poses.distance(anchor.pose, frame.pose)) > _MOTION
        if moved or (anchor and frame.time - anchor.time > _MOTION_WITHIN_S):
            self._anchor = frame
        return moved

    def _end_sign(self, prediction: Prediction) -> list[Candidate]:
        sign = Candidate(prediction, self._motion_times[0], self._motion_times[-1])
        self._lead = deque(self._sign[-1:], _LEAD_FRAMES)
        self._sign, self._motion_times = [], []
        if self._is_tail(sign) or not prediction.looks_like_signing:
            return []
        self._previous = sign if sign.label else None
        return [sign]

    def _is_tail(self, sign: Candidate) -> bool:
        """What follows a sign before the hands drop is mostly its repeat, or the way down."""
        if self._previous is None or sign.start - self._previous.end >= _FOLLOWS_WITHIN_S:
            return False
        return sign.label in ("", self._previous.label) or sign.end - sign.start < _TAIL_S
