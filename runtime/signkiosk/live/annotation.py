"""A video of what a stream saw: its frames, with the landmarks, the text and the events drawn on them."""

from collections import deque
from collections.abc import Callable, Iterable

import cv2
import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.live.events import Event
from signkiosk.live.stream import Stream
from signkiosk.media.clips import Frame
from signkiosk.media.scaling import resize

_SHORTER_SIDES = 360, 720  # pixels: enough for the text, and little enough to encode beside a camera
_EVENTS_SHOWN, _EVENT_SHOWN_S = 4, 2.0
_CHARACTERS_SHOWN = 30
_LONGEST_GAP_S = 5.0  # a longer time without frames is cut to this
_LAST_FRAME_S = 1.0
_PALM = [0, 1, 5, 9, 13, 17, 0]
_FINGERS = [list(range(base, base + 4)) for base in range(1, 21, 4)]
_FINGER_COLOURS = [(92, 203, 255), (181, 224, 79), (255, 200, 92), (255, 156, 182), (177, 143, 255)]
_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)


class Annotator:
    """Stands between a source and its stream. The video has the stream's rate and the source's timing."""

    def __init__(self, stream: Stream, write: Callable[[Picture], None]) -> None:
        self.session, self.rate, self.due = stream.session, stream.rate, stream.due
        self._stream, self._write = stream, write
        self._events: deque[Event] = deque(maxlen=_EVENTS_SHOWN)
        self._last: Frame | None = None
        """With its landmarks. It is written once its events are known, and how long it stays."""
        self._written_until = 0.0

    def see(self, frame: Frame) -> None:
        """As `Stream.see`."""
        self._write_until(frame.time)
        self._stream.see(frame)
        upright = self._stream.framing.upright(frame.picture)
        size = self._last.picture.shape[1::-1] if self._last else _video_size(upright)
        self._last = Frame(self._with_overlay(resize(upright, *size).copy()), frame.time)

    def show(self, events: Iterable[Event]) -> None:
        """Draw these for a while, from the last frame on."""
        self._events += events

    def finish(self) -> None:
        """Hold the last frame, so that the last events can be read."""
        self._write_until(self._written_until + _LAST_FRAME_S)

    def _write_until(self, time: float) -> None:
        if self._last is None:
            self._written_until = time
            return
        picture, now = self._last.picture.copy(), self._last.time
        recent = [event.summary() for event in self._events if now - event.time < _EVENT_SHOWN_S]
        for row, text in enumerate([f"{now:.2f} s", *recent]):
            _draw_text(picture, text, row)
        _draw_text(picture, self._stream.state().transcript[-_CHARACTERS_SHOWN:], -1)
        self._written_until = max(self._written_until, time - _LONGEST_GAP_S)
        for _ in range(round((time - self._written_until) * self.rate)):
            self._write(picture)
            self._written_until += 1 / self.rate

    def _with_overlay(self, picture: Picture) -> Picture:
        overlay, size = self._stream.overlay(), picture.shape[1::-1]
        if overlay.zone != (0, 0, 1, 1):
            top_left, bottom_right = (np.reshape(overlay.zone, (2, 2)) * size).astype(int).tolist()
            cv2.rectangle(picture, top_left, bottom_right, _WHITE)
        for hand in overlay.hands:
            _draw_hand(picture, hand * size)
        return picture


def _video_size(picture: Picture) -> tuple[int, int]:
    """Even, as the codec needs."""
    height, width = picture.shape[:2]
    scale = float(np.clip(min(width, height), *_SHORTER_SIDES)) / min(width, height)
    return 2 * round(width * scale / 2), 2 * round(height * scale / 2)


def _draw_hand(picture: Picture, points: Array) -> None:
    """`points` is (21, 2), in pixels."""
    pixels, thickness = points.round().astype(np.int32), min(picture.shape[:2]) // 180
    for joints, colour in zip([_PALM, *_FINGERS], [_WHITE, *_FINGER_COLOURS], strict=True):
        cv2.polylines(picture, [pixels[joints]], False, colour, thickness, cv2.LINE_AA)
        for joint in pixels[joints].tolist():
            cv2.circle(picture, joint, thickness + 1, colour, cv2.FILLED, cv2.LINE_AA)


def _draw_text(picture: Picture, text: str, row: int) -> None:
    """White on black, at the left. Row -1 is at the bottom."""
    if not text:
        return
    height, font = min(picture.shape[:2]) // 16, cv2.FONT_HERSHEY_SIMPLEX
    top, margin, scale = row * height % len(picture), height // 4, height / 45
    width = cv2.getTextSize(text, font, scale, 1)[0][0]
    cv2.rectangle(picture, (0, top), (width + 2 * margin, top + height), _BLACK, cv2.FILLED)
    cv2.putText(picture, text, (margin, top + height - margin), font, scale, _WHITE, 1, cv2.LINE_AA)
