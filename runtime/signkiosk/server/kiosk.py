"""One stream, shared by all who are connected. It shows the session, and has no rules of its own."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from signkiosk.arrays import Picture
from signkiosk.live.events import Event
from signkiosk.live.state import State
from signkiosk.live.stream import Overlay, Stream
from signkiosk.media.clips import Frame
from signkiosk.media.scaling import resize
from signkiosk.recogniser import Recogniser
from signkiosk.server import takes
from signkiosk.server.monitor import Monitor
from signkiosk.server.staff import StaffCall

MAX_BACKLOG = 256
"""Events. A listener that falls this far behind is dropped."""

_PREVIEW_HEIGHT, _RECORDING_HEIGHT = 480, 720


class Kiosk:
    """Lives on the event loop. The stream is touched only on one worker thread, through `work`."""

    def __init__(self, stream: Stream) -> None:
        self.preview: Picture | None = None
        self.session_state = stream.state()
        self.monitor = Monitor()
        self._stream, self._overlay = stream, Overlay()
        self._worker = ThreadPoolExecutor(1, "stream")
        self._started = time.monotonic()
        self._listeners: set[asyncio.Queue[Event]] = set()
        self._screens: set[asyncio.Event] = set()
        self._staff = StaffCall()
        self._take: asyncio.Queue[Frame] | None = None

    @property
    def rate(self) -> float:
        """The frames a second that the step wants, or a take while it is being recorded."""
        return takes.TAKE_RATE if self._take else self._stream.rate

    @property
    def recogniser(self) -> Recogniser:
        """The model file that reads the step."""
        return self._stream.recogniser

    @property
    def labels(self) -> tuple[str, ...]:
        """The signs that the step reads."""
        return self._stream.labels

    def now(self) -> float:
        """Stream time: seconds since the server started."""
        return time.monotonic() - self._started

    async def work[Result](self, function: Callable[[], Result]) -> Result:
        """Call a function on the stream's thread."""
        return await asyncio.get_running_loop().run_in_executor(self._worker, function)

    async def act[Result](self, action: Callable[[Stream], Result]) -> Result:
        """Do something to the stream, then tell listeners and screens what changed, even if the caller has gone."""
        loop = asyncio.get_running_loop()

        def run() -> Result:
            result = action(self._stream)
            loop.call_soon_threadsafe(self._publish, self._stream.take_events(), self._stream.state())
            return result

        return await self.work(run)

    async def offer(self, picture: Picture) -> None:
        """A frame of a source that does not keep to `rate`."""
        if self._take is not None or await self.work(lambda: self._stream.due(self.now())):
            await self.see(picture)

    async def see(self, picture: Picture) -> None:
        """A frame to read. During a take it is recorded instead, so that slow recognition cannot thin the take out."""
        if self._take:
            return self._record(self._take, picture)
        watched, arrived = bool(self._screens), self.now()

        def read(stream: Stream) -> None:
            stream.see(Frame(picture, self.now()))
            self._overlay = stream.overlay() if watched else Overlay()
            self.preview = stream.framing.upright(picture)

        await self.act(read)
        self.monitor.frame(arrived, self.now(), self.rate)
        return None

    async def lose_camera(self) -> None:
        """Report that frames have stopped, and take the last one off the screen."""

        def lose(stream: Stream) -> None:
            self.preview, self._overlay = None, Overlay()
            stream.session.lose_camera(self.now())

        if self.session_state.camera == "ok":
            await self.act(lose)

    def call_staff(self) -> None:
        """Tell the listeners that the visitor wants help, and those who come later, until one acknowledges it."""
        self._publish([self._staff.call(self.now(), heard=bool(self._listeners))], self.session_state)

    def acknowledge_staff(self) -> None:
        """An application has passed the call on."""
        self._staff.acknowledge(self.now())
        self._refresh_screens()

    async def capture(self, seconds: float) -> list[Frame]:
        """The frames of the next `seconds`, or the next frame if that is 0. One caller at a time."""
        self._take = asyncio.Queue()
        try:
            await self.work(lambda: None)  # the source sends no frame until the one that is being read is done
            return await takes.gather(self._take, seconds)
        finally:
            self._take = None
            self._refresh_screens()

    @contextlib.contextmanager
    def listening(self) -> Iterator[asyncio.Queue[Event]]:
        """A queue of events, which begins with any call for staff that is held. Once it is full it has missed some."""
        queue: asyncio.Queue[Event] = asyncio.Queue(MAX_BACKLOG)
        try:
            with _member(self._listeners, queue):
                if self._staff.held:
                    queue.put_nowait(self._staff.held)
                    self._refresh_screens()
                yield queue
        finally:
            if self._staff.held:
                self._refresh_screens()

    def showing(self) -> contextlib.AbstractContextManager[asyncio.Event]:
        """A flag that is raised when `state` changes. A slow screen skips states, and queues nothing."""
        return _member(self._screens, asyncio.Event())

    def state(self) -> dict[str, object]:
        """What the page shows."""
        guess = self._overlay.guess
        return {
            **self.session_state._asdict(),
            "rate": self.rate,
            "hands": [np.round(hand, 4).tolist() for hand in self._overlay.hands],
            "zone": self._overlay.zone,
            "guess": guess.top[0].as_json() if guess.looks_like_signing else None,
            "staff": self._staff.status(self.now(), heard=bool(self._listeners)),
            "taking": self._take is not None,
        }

    def preview_jpeg(self) -> bytes | None:
        """The last frame, upright, if the camera works."""
        if (picture := self.preview) is None:
            return None
        return cv2.imencode(".jpg", _at_most(picture, _PREVIEW_HEIGHT))[1].tobytes()

    def _record(self, take: asyncio.Queue[Frame], picture: Picture) -> None:
        framing = self._stream.framing
        self.preview, self._overlay = (upright := framing.upright(picture)), Overlay(zone=self._overlay.zone)
        left, top, right, bottom = framing.box(*upright.shape[1::-1], guide=False)
        take.put_nowait(Frame(_at_most(upright[top:bottom, left:right], _RECORDING_HEIGHT), self.now()))
        self._refresh_screens()

    def _publish(self, events: list[Event], state: State) -> None:
        self.session_state = state
        for event in events:
            self.monitor.event(event.event, event.reason)
            for queue in self._listeners:
                with contextlib.suppress(asyncio.QueueFull):
                    queue.put_nowait(event)
        self._refresh_screens()

    def _refresh_screens(self) -> None:
        for changed in self._screens:
            changed.set()


def _at_most(picture: Picture, height: int) -> Picture:
    height = min(len(picture), height)
    return resize(picture, max(picture.shape[1] * height // len(picture), 1), height)


@contextlib.contextmanager
def _member[Member](group: set[Member], member: Member) -> Iterator[Member]:
    group.add(member)
    try:
        yield member
    finally:
        group.discard(member)
