"""Frames in, events out."""

import math
from dataclasses import dataclass

import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.errors import InputError
from signkiosk.extractors.base import Extractor, PictureExtractor
from signkiosk.extractors.motion import Motion
from signkiosk.head import Head, Prediction
from signkiosk.live.events import Event
from signkiosk.live.eyes import Glimpse, eyes_for
from signkiosk.live.framing import Framing, Zone
from signkiosk.live.held import HeldSigns
from signkiosk.live.moving import MovingSigns
from signkiosk.live.spelling import Spelling
from signkiosk.live.visits import Visits
from signkiosk.media.pacing import Pacer
from signkiosk.media.pictures import as_picture

STALL = 1.5
"""Seconds without a frame after which a half-seen sign is forgotten."""


@dataclass(frozen=True)
class View:
    """What to draw over the upright frame. Places run from 0 to 1."""

    hands: list[Array]
    """(21, 2) each."""
    zone: Zone
    guess: Prediction

    @classmethod
    def empty(cls) -> "View":
        return cls([], (0, 0, 1, 1), Prediction(None, 0.0))


class Stream:
    """Made by `Model.stream`. It follows one camera, and one thread at a time may use it."""

    def __init__(self, extractor: Extractor, head: Head, threshold: float, framing: Framing) -> None:
        self.framing = framing
        self.spelling = Spelling()
        self.time = -math.inf
        self._extractor, self._head, self._threshold = extractor, head, threshold
        self._guide = isinstance(extractor, PictureExtractor) and extractor.needs_close_up
        self._visits = Visits()
        self._size = (1, 1)
        self._glimpse: Glimpse | None = None
        self.forget()

    def push(self, frame: Picture, timestamp: float) -> list[Event]:
        """The signs that this frame completes. `timestamp` is in seconds, from any origin."""
        return [event for event in self.feed(frame, timestamp) if event.event == "sign"]

    def feed(self, frame: Picture, timestamp: float) -> list[Event]:
        """Like `push`, with every kind of event."""
        if not math.isfinite(timestamp):
            raise InputError("timestamp", f"must be a number of seconds, not {timestamp}")
        picture, events = as_picture(frame), []
        if timestamp < self.time:  # a source that started again
            events = self.interrupt(self.time)
        elif timestamp - self.time > STALL:
            self.forget()
        self.time = timestamp
        if not self._pacer.due(timestamp):
            return events
        picture = self.framing.upright(picture)
        if (size := (picture.shape[1], picture.shape[0])) != self._size:
            self._size = size
            self.forget()
            self._pacer.due(timestamp)
        left, top, right, bottom = self.framing.box(*size, guide=self._guide)
        self._glimpse = glimpse = self._eyes.look(picture[top:bottom, left:right], timestamp)
        signs = self._spotter.see(glimpse)
        visits = self._visits.see(glimpse, signing=bool(signs) or (self._spotter.busy and self._guide))
        return events + visits + signs + self._words(signs)

    def finish(self) -> list[Event]:
        """The source has ended: report a sign that was under way, a word being spelt, and the departure."""
        signs = self._spotter.finish()
        visits = self._visits.see(self._glimpse, signing=True) if signs and self._glimpse else []
        return visits + signs + self.interrupt(self.time)

    def interrupt(self, time: float) -> list[Event]:
        """The source has failed: forget a half-seen sign, and end the word and the visit."""
        events = self.spelling.end(time) + self._visits.end(time)
        self._visits = Visits()
        self.forget()
        return events

    def forget(self) -> None:
        """Drop a half-seen sign, and where the hands were."""
        spotter = HeldSigns if isinstance(self._extractor, PictureExtractor) else MovingSigns
        self._eyes = eyes_for(self._extractor)
        self._spotter: HeldSigns | MovingSigns = spotter(self._eyes, self._head, self._threshold)
        self._pacer = Pacer(Motion.rate)
        self._glimpse = None

    def view(self) -> View:
        box = np.reshape(self.framing.box(*self._size, guide=self._guide), (2, 2))
        hands = [(hand + box[0]) / self._size for hand in self._glimpse.hands] if self._glimpse else []
        left, top, right, bottom = (box / self._size).ravel().tolist()
        return View(hands, (left, top, right, bottom), self._spotter.guess())

    def _words(self, signs: list[Event]) -> list[Event]:
        if not isinstance(self._spotter, HeldSigns):
            return []
        return self.spelling.see(signs, self.time, holding=self._spotter.busy)
