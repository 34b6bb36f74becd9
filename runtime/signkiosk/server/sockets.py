"""The WebSocket of events for other programs, and the limits that every socket keeps."""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from signkiosk.server.kiosk import Kiosk

MAX_CONNECTIONS = 64
MAX_FRAME_BYTES = 4 * 2**20
SEND_SECONDS = 10.0


class Sockets:
    """Counts the open sockets, and handles `/api/events`."""

    def __init__(self, kiosk: Kiosk) -> None:
        self._kiosk = kiosk
        self._open = 0

    async def events(self, socket: WebSocket) -> None:
        """Send each event to an application."""
        with self._kiosk.listening() as queue:

            async def send() -> None:
                while not queue.full():
                    event = await queue.get()
                    await asyncio.wait_for(socket.send_json(event.as_json()), SEND_SECONDS)

            await self.serve(socket, send, lambda: _until_closed(socket))

    async def serve(self, socket: WebSocket, *jobs: Callable[[], Coroutine[Any, Any, None]]) -> None:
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
