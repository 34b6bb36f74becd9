"""One stream, shared by all who are connected. It shows the session, and has no rules of its own."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import cv2
import numpy as np

from signkiosk.arrays import Picture
from signkiosk.errors import InputError
from signkiosk.live.events import Event
from signkiosk.live.state import State
from signkiosk.live.stream import Overlay, Stream
from signkiosk.media.clips import Frame
from signkiosk.media.pacing import Pacer
from signkiosk.media.scaling import resize
from signkiosk.server.monitor import Monitor

Result = TypeVar("Result")

MAX_BACKLOG = 256
"""Events. A listener that falls this far behind is dropped."""

_PREVIEW_HEIGHT, _RECORDING_HEIGHT = 480, 720
_RECORDING_RATE = 25  # frames a second at most, as a take is held in memory
_FRAME_WAIT = 3.0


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
        self._takes: set[asyncio.Queue[Frame]] = set()
        self._recording_pacer = Pacer(_RECORDING_RATE)

    @property
    def rate(self) -> float:
        """The frames a second that the step wants."""
        return self._stream.rate

    def now(self) -> float:
        """Stream time: seconds since the server started."""
        return time.monotonic() - self._started

    async def work(self, function: Callable[[], Result]) -> Result:
        """Call a function on the stream's thread."""
        return await asyncio.get_running_loop().run_in_executor(self._worker, function)

    async def act(self, action: Callable[[Stream], Result]) -> Result:
        """Do something to the stream, then tell listeners and screens what changed, even if the caller has gone."""
        loop = asyncio.get_running_loop()

        def run() -> Result:
            result = action(self._stream)
            loop.call_soon_threadsafe(self._publish, self._stream.take_events(), self._stream.state())
            return result

        return await self.work(run)

    async def offer(self, picture: Picture) -> None:
        """A frame of a source that does not keep to `rate`. A recording gets it even if the stream skips it."""
        if await self.work(lambda: self._stream.due(self.now())):
            await self.see(picture)
        else:
            self._record(picture)

    async def see(self, picture: Picture) -> None:
        """A frame to read."""
        watched, arrived = bool(self._screens), self.now()

        def read(stream: Stream) -> None:
            stream.see(Frame(picture, self.now()))
            self._overlay = stream.overlay() if watched else Overlay()
            self.preview = stream.framing.upright(picture)

        self._record(picture)
        await self.act(read)
        self.monitor.frame(arrived, self.now(), self.rate)

    async def lose_camera(self) -> None:
        """Report that frames have stopped, and take the last one off the screen."""

        def lose(stream: Stream) -> None:
            self.preview, self._overlay = None, Overlay()
            stream.session.lose_camera(self.now())

        if self.session_state.camera == "ok":
            await self.act(lose)

    def call_staff(self) -> None:
        """Tell the listeners that the visitor wants help."""
        self._publish([Event("staff", self.now())], self.session_state)

    async def capture(self, seconds: float) -> list[Frame]:
        """The frames of the next `seconds`, or the next frame if that is 0."""
        take: asyncio.Queue[Frame] = asyncio.Queue()
        with _member(self._takes, take):
            try:
                frames = [await asyncio.wait_for(take.get(), _FRAME_WAIT)]
                while frames[-1].time - frames[0].time < seconds:
                    frames.append(await asyncio.wait_for(take.get(), _FRAME_WAIT / 3))
            except TimeoutError:
                raise InputError("camera", "gave no frames, so nothing was recorded") from None
        if len({frame.picture.shape for frame in frames}) > 1:
            raise InputError("camera", "changed its size, so nothing was recorded")
        return frames

    def listening(self) -> contextlib.AbstractContextManager[asyncio.Queue[Event]]:
        """A queue of events. Once it is full it has missed some."""
        return _member(self._listeners, asyncio.Queue(MAX_BACKLOG))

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
        }

    def preview_jpeg(self) -> bytes | None:
        """The last frame, upright, if the camera works."""
        if (picture := self.preview) is None:
            return None
        return cv2.imencode(".jpg", _at_most(picture, _PREVIEW_HEIGHT))[1].tobytes()

    def _record(self, picture: Picture) -> None:
        if not (self._takes and self._recording_pacer.due(self.now())):
            return
        framing = self._stream.framing
        for take in self._takes:
            upright = framing.upright(picture)
            left, top, right, bottom = framing.box(*upright.shape[1::-1], guide=False)
            take.put_nowait(Frame(_at_most(upright[top:bottom, left:right], _RECORDING_HEIGHT), self.now()))

    def _publish(self, events: list[Event], state: State) -> None:
        self.session_state = state
        for event in events:
            self.monitor.event(event.event, event.reason)
            for queue in self._listeners:
                with contextlib.suppress(asyncio.QueueFull):
                    queue.put_nowait(event)
        for changed in self._screens:
            changed.set()


def _at_most(picture: Picture, height: int) -> Picture:
    height = min(len(picture), height)
    return resize(picture, max(picture.shape[1] * height // len(picture), 1), height)


@contextlib.contextmanager
def _member(group: set[Result], member: Result) -> Iterator[Result]:
    group.add(member)
    try:
        yield member
    finally:
        group.discard(member)
