"""One camera, one stream and one transcript, shared by all who are connected."""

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
from signkiosk.live.stream import Stream, View
from signkiosk.media.clips import Frame
from signkiosk.media.scaling import resize
from signkiosk.server.transcript import Transcript

Result = TypeVar("Result")

MAX_BACKLOG = 256
"""Events. A listener that falls this far behind is dropped."""

_PREVIEW_HEIGHT, _RECORDING_HEIGHT = 480, 720
_FRAME_WAIT = 3.0


class Kiosk:
    """Lives on the event loop. The stream is touched only on one worker thread, through `work`."""

    def __init__(self, stream: Stream) -> None:
        self.transcript = Transcript()
        self.camera = "waiting"
        self.present = False
        self.preview: Picture | None = None
        self._stream, self._view = stream, View.empty()
        self._worker = ThreadPoolExecutor(1, "stream")
        self._started = time.monotonic()
        self._listeners: set[asyncio.Queue[Event]] = set()
        self._screens: set[asyncio.Event] = set()
        self._takes: set[asyncio.Queue[Frame]] = set()

    def now(self) -> float:
        return time.monotonic() - self._started

    async def work(self, function: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._worker, function)

    async def see(self, picture: Picture) -> None:
        now, framing, watched = self.now(), self._stream.framing, bool(self._screens)
        events, self._view = await self.work(
            lambda: (self._stream.feed(picture, now), self._stream.view() if watched else View.empty())
        )
        self.preview = framing.upright(picture)
        for take in self._takes:
            left, top, right, bottom = framing.box(*self.preview.shape[1::-1], guide=False)
            take.put_nowait(Frame(_at_most(self.preview[top:bottom, left:right], _RECORDING_HEIGHT), now))
        back = [Event("camera_back", now)] if self.camera == "lost" else []
        self.camera = "ok"
        self._announce(back + events)

    async def lose_camera(self) -> None:
        if self.camera == "ok":
            self.camera, self.preview, self._view, now = "lost", None, View.empty(), self.now()
            self._announce([Event("camera_lost", now), *await self.work(lambda: self._stream.interrupt(now))])

    async def undo(self) -> None:
        if event := self.transcript.undo(self.now()):
            await self.work(self._stream.spelling.undo)
        self._announce([event] if event else [])

    async def pick(self, label: str) -> bool:
        if event := self.transcript.pick(label, self.now()):
            self._announce([event])
            await self.work(lambda: self._stream.spelling.see([event], event.time, holding=True))
        return event is not None

    def call_staff(self) -> None:
        self._announce([Event("staff", self.now())])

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
        guess, unsure = self._view.guess, self.transcript.unsure
        return {
            "camera": self.camera,
            "present": self.present,
            "hands": [np.round(hand, 4).tolist() for hand in self._view.hands],
            "zone": self._view.zone,
            "guess": guess.top[0].as_json() if guess.looks_like_signing else None,
            "transcript": self.transcript.text,
            "choices": [choice.label for choice in unsure.top] if unsure else [],
        }

    def preview_jpeg(self) -> bytes | None:
        if (picture := self.preview) is None:
            return None
        return cv2.imencode(".jpg", _at_most(picture, _PREVIEW_HEIGHT))[1].tobytes()

    def _announce(self, events: list[Event]) -> None:
        for event in events:
            self.transcript.apply(event)
            self.present = {"arrive": True, "leave": False}.get(event.event, self.present)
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
