"""Frames in, events out: a frame goes to the tracker, and its record to the session and the step's reader."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from signkiosk.arrays import Array, Box, Picture
from signkiosk.errors import UsageError
from signkiosk.head import Prediction
from signkiosk.live.clock import ClockCheck
from signkiosk.live.events import Event
from signkiosk.live.framing import Framing, Zone
from signkiosk.live.session import STALL_S, Session
from signkiosk.live.sources import LiveSource, play
from signkiosk.live.state import State
from signkiosk.live.timeouts import Timeouts
from signkiosk.media.clips import Frame
from signkiosk.media.pacing import Pacer
from signkiosk.media.pictures import as_picture
from signkiosk.perception import Perceived, Perception
from signkiosk.readers.step import Step
from signkiosk.recogniser import Recogniser, recogniser_for

_JITTER_S = 0.5  # a frame up to this much before the last is skipped; one before that is of a source that began again


@dataclass(frozen=True)
class Overlay:
    """What to draw over the upright frame. Places run from 0 to 1."""

    hands: list[Array] = field(default_factory=list)
    """(21, 2) each."""
    zone: Zone = (0, 0, 1, 1)
    guess: Prediction = field(default_factory=lambda: Prediction(None, 0.0))


class Stream:
    """Made by `Model.stream`. It follows one camera, and one thread at a time may use it.

    The events of `expect`, `undo` and the other actions come in order with those of the frames: from `events`,
    from the next `feed`, or at once from `take_events`.
    """

    def __init__(self, recognisers: Sequence[Recogniser], framing: Framing, timeouts: Timeouts) -> None:
        self.framing = framing
        self.recogniser = recognisers[0]
        """The model file that serves the step."""
        self.labels = tuple(self.recogniser.labels_for(Step()))
        """The signs that the step reads."""
        self.session = Session(self.recogniser.reader(Step()), timeouts, spelling=self.recogniser.is_alphabet)
        self._recognisers, self._step = recognisers, Step()
        self._clock, self._pacer = ClockCheck(), Pacer(self.rate)
        self._perception = self._new_perception()
        self._last: tuple[Frame, Perceived] | None = None

    def expect(
        self,
        *,
        spelling: Iterable[str] | bool | None = None,
        digits: int | None = None,
        signs: Iterable[str] | None = None,
        prompt: str | None = None,
    ) -> None:
        """Ask for one thing until the next call, and give `answer` events. With none, return to free signing.

        `spelling` is a list of entries, or True for any text. `digits` is the length of a number. `signs` is a menu.
        Raises `UsageError`, and keeps the step that it had, if no loaded model can read the new one.
        """
        self._begin(Step.of(spelling=spelling, digits=digits, signs=signs, prompt=prompt), self._recognisers)

    def use(self, recognisers: Sequence[Recogniser]) -> None:
        """Begin the step again with another model's files. Raises `UsageError`, as `expect` does."""
        self._begin(self._step, recognisers)

    def _begin(self, step: Step, recognisers: Sequence[Recogniser]) -> None:
        recogniser = recogniser_for(step, recognisers)
        reader = recogniser.reader(step)
        self.session.expect(step, reader, spelling=recogniser.is_alphabet and step.kind != "signs")
        same_tracker = recognisers is self._recognisers and recogniser.tracker_key == self.recogniser.tracker_key
        self._recognisers, self._step = recognisers, step
        self.recogniser, self._pacer = recogniser, Pacer(self.rate)
        self.labels = tuple(recogniser.labels_for(step))
        if not same_tracker:
            self._perception = self._new_perception()
        if self._last and self.session.watching:
            frame, perceived = self._last
            # The reader starts on the last frame, so a pose that is left over from before is seen to be older.
            reader.read((perceived if same_tracker else self._perceive(frame)).record)
            self._pacer.due(frame.time)

    def events(self, source: LiveSource, *, size: tuple[int, int] | None = None) -> Iterator[Event]:
        """Every event of a camera number, device, stream address or video file. `size` is asked of a camera."""
        with contextlib.closing(play(self, source, size)) as frames:
            for _ in frames:
                yield from self.session.take_events()

    def push(self, frame: Picture, timestamp: float) -> list[Event]:
        """The signs that this frame completes. `timestamp` is in seconds, from any origin."""
        return [event for event in self.feed(frame, timestamp) if event.event == "sign"]

    def feed(self, frame: Picture, timestamp: float) -> list[Event]:
        """Like `push`, with every kind of event."""
        picture, time = as_picture(frame), self._clock.seconds(timestamp)
        if self.due(time):
            self.see(Frame(picture, time))
        return self.take_events()

    def finish(self) -> list[Event]:
        """The source has ended: report a sign that was under way, a word being spelt, and the departure."""
        self.session.finish()
        return self.take_events()

    def take_events(self) -> list[Event]:
        """The events that have not been given out yet."""
        return list(self.session.take_events())

    def undo(self) -> None:
        """Dismiss the choices if there are any, else take back the last letter or sign."""
        self.session.undo()

    def pick(self, label: str) -> None:
        """Accept one of `state().choices` as the sign that was meant. Raises `UsageError` for any other label."""
        if not self.session.pick(label):
            raise UsageError("that label is not one of the choices")

    def reject(self) -> None:
        """Dismiss the choices: none of them was meant."""
        self.session.reject()

    def done(self) -> None:
        """End the word or sign now, without waiting for a pause."""
        self.session.done()

    def clear(self) -> None:
        """Empty the text."""
        self.session.clear()

    def pause(self, paused: bool = True) -> None:
        """Keep signs out of the text, as while the visitor practises, until `pause(False)` or a `leave`."""
        self.session.pause(paused)

    def state(self) -> State:
        """What the visitor's screen shows."""
        return self.session.state()

    def overlay(self) -> Overlay:
        """The hands, the zone and the current guess."""
        if self._last is None or not self.session.watching:
            return Overlay()
        (picture, _), perceived = self._last
        size, corners = picture.shape[1::-1], np.reshape(self._box(picture), (2, 2))
        left, top, right, bottom = (corners / size).ravel().tolist()
        hands = [(hand + corners[0]) / size for hand in perceived.hands]
        return Overlay(hands, (left, top, right, bottom), self.session.reader.guess())

    # For sources whose clock is known to be right. `feed` is `due`, then `see`.

    @property
    def rate(self) -> float:
        """The frames a second that the step's reader wants."""
        return self.session.reader.rate

    def due(self, time: float) -> bool:
        """Whether to `see` the frame of this time. Ask once for each frame: this is the only pacing."""
        if self._last and (time < self._last[0].time - _JITTER_S or not self.session.watching):
            self._pacer = Pacer(self.rate)
        return self._pacer.due(time)

    def see(self, frame: Frame) -> None:
        """Read a BGR frame, and queue its events."""
        frame = Frame(self.framing.upright(frame.picture), frame.time)
        if self._last:
            last = self._last[0]
            resized = frame.picture.shape != last.picture.shape
            if resized or not self.session.watching or not 0 < frame.time - last.time <= STALL_S:
                self._perception = self._new_perception()
                self.session.reader.reset()
        perceived = self._perceive(frame)
        self.session.see(perceived.record, perceived.presence, frame.time)

    def _perceive(self, frame: Frame) -> Perceived:
        left, top, right, bottom = self._box(frame.picture)
        perceived = self._perception.perceive(frame.picture[top:bottom, left:right], frame.time)
        self._last = frame, perceived
        return perceived

    def _new_perception(self) -> Perception:
        """On the graphs of the first file that has this tracker, so that they are compiled once."""
        owner = next(each for each in self._recognisers if each.tracker_key == self.recogniser.tracker_key)
        return owner.kind.perception(owner.graphs)

    def _box(self, picture: Picture) -> Box:
        return self.framing.box(picture.shape[1], picture.shape[0], guide=self.recogniser.kind.guide_box)
