"""The page's WebSocket: the state goes out, and a browser's frames come in."""

import asyncio
import io
from dataclasses import dataclass, field

import msgspec
from PIL import Image
from starlette.requests import Request
from starlette.responses import Response
from starlette.websockets import WebSocket

from signkiosk.arrays import Picture
from signkiosk.errors import InputError
from signkiosk.labels import label_key
from signkiosk.media.cameras import Camera, RepeatTimer
from signkiosk.media.pictures import to_bgr
from signkiosk.server.kiosk import Kiosk
from signkiosk.server.sockets import SEND_SECONDS, Sockets

MAX_FRAME_PIXELS = 3840 * 2160

_TEXT_PAUSE_S = 0.02  # the limit on the rate of text messages


class _Report(msgspec.Struct):
    """A page's text message. It is answered with the state, so the page can tell that the server lives."""

    practising: bool


@dataclass(eq=False)
class _Page:
    socket: WebSocket
    changed: asyncio.Event
    busy: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held while a message is handled, so that each is answered by one state."""
    repeats: RepeatTimer = field(default_factory=RepeatTimer)
    frames: int = 0
    last_frame: float = 0.0
    """On the event loop's clock."""


class Screens:
    """Several pages may show the kiosk. One has the camera: the last to begin sending, or any once that one stops."""

    def __init__(self, kiosk: Kiosk, sockets: Sockets, settings: dict[str, object]) -> None:
        """`settings` go to each page, and must include `browser_camera`."""
        self._kiosk, self._sockets, self._settings = kiosk, sockets, settings
        self._browser_camera = settings["browser_camera"]
        self._camera_page: _Page | None = None
        self._practising: set[_Page] = set()

    async def sketch(self, request: Request) -> Response:
        """A sign's sketch in the model file that reads the step, or null. All of a dictionary's would be megabytes."""
        key, sketches = label_key(request.query_params.get("label", "")), self._kiosk.recogniser.manifest.sketches
        found = next((sketch for label, sketch in sketches.items() if label_key(label) == key), None)
        return Response(msgspec.json.encode(found), media_type="application/json")

    async def screen(self, socket: WebSocket) -> None:
        """`/api/screen`"""
        with self._kiosk.showing() as changed:
            page = _Page(socket, changed)
            await self._sockets.serve(socket, lambda: self._send(page), lambda: self._receive(page))

    async def _send(self, page: _Page) -> None:
        sent_setup = None
        while True:
            async with page.busy:
                page.changed.clear()
                jpeg = None if self._browser_camera else self._kiosk.preview_jpeg()
                state = {**self._kiosk.state(), "frames": page.frames, "standby": self._on_standby(page)}
            if (setup := self._setup()) != sent_setup:
                state["setup"] = sent_setup = setup
            async with asyncio.timeout(SEND_SECONDS):
                if jpeg:
                    await page.socket.send_bytes(jpeg)
                await page.socket.send_json(state)
            await page.changed.wait()

    def _setup(self) -> dict[str, object]:
        """What changes only with the step or the model."""
        kind = self._kiosk.recogniser.kind
        flags = {"reads_clips": kind.reads_clips, "tracks_hands": kind.tracks_hands, "guide_box": kind.guide_box}
        return {**self._settings, **flags, "signs": self._kiosk.labels}

    def _on_standby(self, page: _Page) -> bool:
        return page.frames > 0 and self._camera_page not in (None, page)

    async def _receive(self, page: _Page) -> None:
        try:
            while True:
                has_camera = self._camera_page is page
                try:
                    async with asyncio.timeout_at(page.last_frame + Camera.silent_seconds if has_camera else None):
                        message = await page.socket.receive()
                except TimeoutError:
                    await self._release_camera(page)
                    continue
                if message["type"] == "websocket.disconnect":
                    return
                jpeg = message.get("bytes")
                pause = asyncio.ensure_future(asyncio.sleep(0.5 / self._kiosk.rate if jpeg else _TEXT_PAUSE_S))
                async with page.busy:
                    if jpeg is None:
                        await self._practise(page, _decode_report(message["text"]).practising)
                    elif self._browser_camera:
                        await self._see(page, await asyncio.to_thread(_decode_frame, jpeg))
                    page.changed.set()
                await pause  # the limit on its rate
        except InputError as error:
            await page.socket.close(1007, error.cause[:100])
        finally:
            await asyncio.shield(self._forget(page))

    async def _see(self, page: _Page, picture: Picture) -> None:
        if page.repeats.seconds(picture, self._kiosk.now()) > Camera.frozen_seconds:
            await self._release_camera(page)
        elif not self._on_standby(page):
            if self._camera_page is not page:
                self._camera_page = page
                await self._kiosk.lose_camera()  # another camera shows another visitor
            await self._keep_paused()
            await self._kiosk.see(picture)
            page.last_frame = asyncio.get_running_loop().time()
        page.frames += 1

    async def _release_camera(self, page: _Page) -> None:
        if self._camera_page is page:
            self._camera_page = None
            await self._kiosk.lose_camera()

    async def _practise(self, page: _Page, practising: bool) -> None:
        if practising:
            self._practising.add(page)
            await self._keep_paused()
        elif page in self._practising:
            self._practising.remove(page)
            if not self._practising:
                await self._kiosk.act(lambda stream: stream.pause(False))

    async def _keep_paused(self) -> None:
        """A `leave` ends the pause, and the next person may go on practising."""
        if self._practising and not self._kiosk.session_state.paused:
            await self._kiosk.act(lambda stream: stream.pause(True))

    async def _forget(self, page: _Page) -> None:
        await self._release_camera(page)
        await self._practise(page, False)


def _decode_report(text: str) -> _Report:
    try:
        return msgspec.json.decode(text, type=_Report)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError("message", 'a text message must be like {"practising": true}') from error


def _decode_frame(jpeg: bytes) -> Picture:
    try:
        with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as image:
            if image.width * image.height <= MAX_FRAME_PIXELS:
                return to_bgr(image)
    except OSError, ValueError, Image.DecompressionBombError:
        pass
    raise InputError("frame", "each message must be a JPEG of at most 3840x2160 pixels")
