"""Run the application under uvicorn, with what the signals mean."""

import asyncio
import contextlib
import logging
import signal
import socket
from collections.abc import Callable
from importlib import metadata

import uvicorn
from starlette.applications import Starlette

from signkiosk.errors import SignkioskError
from signkiosk.server.sockets import MAX_FRAME_BYTES

log = logging.getLogger(__name__)


def run(app: Starlette, host: str, port: int, *, behind_proxy: bool, on_start: Callable[[int], None]) -> None:
    """Serve until SIGTERM or SIGINT. SIGHUP reloads the model files. `on_start` gets the port."""
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each reply waits 40 ms for an ACK
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="warning",
        proxy_headers=behind_proxy,  # from loopback alone, so that each client has its own limit of rate
        server_header=False,
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn raises it again once it has stopped
    with contextlib.suppress(KeyboardInterrupt):
        _Server(config, app, lambda: on_start(listener.getsockname()[1])).run([listener])
    if app.state.failure:
        log.error("stopped by a failure", exc_info=app.state.failure)
        raise app.state.failure
    log.info("stopped")


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, app: Starlette, on_start: Callable[[], None]) -> None:
        super().__init__(config)
        self._state, self._on_start = app.state, on_start
        self._reloads: set[asyncio.Task[None]] = set()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        if hasattr(signal, "SIGHUP"):
            asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, self._on_hangup)
        self._on_start()
        log.info("started signkiosk %s", metadata.version("signkiosk"))
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._state.uploads.stop()  # uvicorn waits for requests before it tells the application
        await super().shutdown(sockets)

    def _on_hangup(self) -> None:
        self._reloads.add(task := asyncio.create_task(self._reload()))
        task.add_done_callback(self._reloads.discard)

    async def _reload(self) -> None:
        log.info("SIGHUP: loading the model files again")
        with contextlib.suppress(SignkioskError):  # it has logged why
            await self._state.models.reload()
