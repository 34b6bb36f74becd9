"""The two WebSockets: events for other programs, and the page's own."""

import asyncio
import contextlib
import io
from collections.abc import Callable, Coroutine
from typing import Any

from PIL import Image
from starlette.websockets import WebSocket, WebSocketDisconnect

from signkiosk.arrays import Picture
from signkiosk.errors import InputError
from signkiosk.media.pictures import to_bgr
from signkiosk.server.kiosk import Kiosk

MAX_CONNECTIONS = 64
MAX_FRAME_BYTES = 4 * 2**20
MAX_FRAME_PIXELS = 3840 * 2160
TAKEN_OVER = 4001

_SILENT_SECONDS = 2.0
_SEND_SECONDS = 10.0


class Sockets:
    """The handlers of `/api/events` and `/api/screen`."""

    def __init__(self, kiosk: Kiosk, *, browser_camera: bool) -> None:
        self._kiosk, self._browser_camera = kiosk, browser_camera
        self._open = 0
        self._filming: WebSocket | None = None

    async def events(self, socket: WebSocket) -> None:
        """Send each event to an application."""
        with self._kiosk.listening() as queue:

            async def send() -> None:
                while not queue.full():
                    event = await queue.get()
                    await asyncio.wait_for(socket.send_json(event.as_json()), _SEND_SECONDS)

            await self._serve(socket, send, lambda: _until_closed(socket))

    async def screen(self, socket: WebSocket) -> None:
        """Send the page each new state, and take its camera's frames."""
        with self._kiosk.showing() as changed:

            async def send() -> None:
                while True:
                    changed.clear()
                    if not self._browser_camera and (jpeg := self._kiosk.preview_jpeg()):
                        await asyncio.wait_for(socket.send_bytes(jpeg), _SEND_SECONDS)
                    await asyncio.wait_for(socket.send_json(self._kiosk.state()), _SEND_SECONDS)
                    await changed.wait()

            await self._serve(
                socket, send, lambda: self._film(socket) if self._browser_camera else _until_closed(socket)
            )

    async def _film(self, socket: WebSocket) -> None:
        """Take a browser's frames. There is one camera: the page that began to send last."""
        began = False
        try:
            while True:
                try:
                    message = await asyncio.wait_for(socket.receive(), _SILENT_SECONDS)
                except TimeoutError:
                    if self._filming is socket:
                        await self._kiosk.lose_camera()
                    continue
                if message["type"] == "websocket.disconnect":
                    return None
                if began and self._filming is not socket:
                    return await socket.close(TAKEN_OVER, "another page has the camera")
                pause = asyncio.ensure_future(asyncio.sleep(0.5 / self._kiosk.rate))  # the limit on its rate
                picture = await asyncio.to_thread(_decode, message.get("bytes") or b"")
                if not began:
                    began, self._filming = True, socket
                    await self._kiosk.lose_camera()
                await self._kiosk.see(picture)
                await pause
        except InputError as error:
            await socket.close(1007, error.cause[:100])
        finally:
            if self._filming is socket:
                await asyncio.shield(self._kiosk.lose_camera())

    async def _serve(self, socket: WebSocket, *jobs: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Run the jobs until one ends, or the client goes or stops reading."""
        if self._open >= MAX_CONNECTIONS:
            return await socket.close(1013)
        self._open += 1
        tasks: list[asyncio.Task[None]] = []
        try:
            await socket.accept()
            tasks += [asyncio.create_task(job()) for job in jobs]
            for task in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                with contextlib.suppress(WebSocketDisconnect, TimeoutError):
                    task.result()
        finally:
            self._open -= 1
            for task in tasks:
                task.cancel()


async def _until_closed(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        await asyncio.sleep(0.1)


def _decode(jpeg: bytes) -> Picture:
    try:
        with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as image:
            if image.width * image.height <= MAX_FRAME_PIXELS:
                return to_bgr(image)
    except (OSError, ValueError, Image.DecompressionBombError):
        pass
    raise InputError("frame", "each message must be a JPEG of at most 3840x2160 pixels")
