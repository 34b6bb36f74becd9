"""The ASGI application: routes, errors, and the tasks that run beside them."""

import asyncio
import contextlib
import signal
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route, WebSocketRoute

from signkiosk.errors import InputError, UsageError
from signkiosk.model import Model
from signkiosk.server.api import Api
from signkiosk.server.feeds import Feed
from signkiosk.server.guard import Guard
from signkiosk.server.kiosk import Kiosk
from signkiosk.server.recorder import Recorder
from signkiosk.server.sockets import Sockets
from signkiosk.watchdog import Watchdog

_PAGE = Path(__file__).with_name("page")
_STATUS = {UsageError: 400, ClientDisconnect: 400, InputError: 422, OSError: 507}


def create_app(
    model: Model,
    *,
    host: str = "127.0.0.1",
    token: str | None = None,
    camera: str | None = None,
    record: Path | None = None,
    size: tuple[int, int] | None = None,
    **stream_options: Any,
) -> Starlette:
    """With no `camera`, frames come from the browser that shows the page. The rest goes to `Model.stream`."""
    stream = model.stream(**stream_options)
    kiosk = Kiosk(stream)
    feed = None if camera is None else Feed(camera, size)
    api = Api(model, kiosk, Recorder(record) if record else None, browser_camera=feed is None)
    sockets = Sockets(kiosk, browser_camera=feed is None)

    @contextlib.asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        tasks = [asyncio.create_task(job) for job in (_beat(kiosk), *([feed.run(kiosk)] if feed else []))]
        for task in tasks:
            task.add_done_callback(stop_if_failed)
        yield
        for task in tasks:
            task.cancel()

    def stop_if_failed(task: asyncio.Task[None]) -> None:
        if not task.cancelled():
            app.state.failure = task.exception()
            signal.raise_signal(signal.SIGTERM)

    app = Starlette(
        routes=[
            Route("/api/health", api.health),
            Route("/api/model", api.model),
            Route("/api/predict", api.predict, methods=["POST"]),
            Route("/api/expect", api.expect, methods=["POST"]),
            Route("/api/done", api.done, methods=["POST"]),
            Route("/api/clear", api.clear, methods=["POST"]),
            Route("/api/reject", api.reject, methods=["POST"]),
            Route("/api/pause", api.pause, methods=["POST"]),
            Route("/api/undo", api.undo, methods=["POST"]),
            Route("/api/pick", api.pick, methods=["POST"]),
            Route("/api/staff", api.staff, methods=["POST"]),
            Route("/api/recordings", api.recordings, methods=["GET", "POST", "DELETE"]),
            WebSocketRoute("/api/events", sockets.events),
            WebSocketRoute("/api/screen", sockets.screen),
            *(Route(f"/{'' if file.name == 'index.html' else file.name}", _page(file)) for file in _PAGE.iterdir()),
        ],
        middleware=[Middleware(Guard, host, token)],
        exception_handlers=dict.fromkeys([HTTPException, *_STATUS], _explain),
        lifespan=lifespan,
    )
    app.state.camera_size, app.state.rotate, app.state.failure = size, stream.framing.rotate, None
    return app


def _page(file: Path) -> Callable[[Request], Response]:
    return lambda _: FileResponse(file)


async def _beat(kiosk: Kiosk) -> None:
    """Each beat has passed through the stream's thread, so a hang there or in the event loop stops them."""
    watchdog = Watchdog()
    while True:
        await kiosk.work(watchdog.beat)
        await asyncio.sleep(1)


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    status = next(status for kind, status in _STATUS.items() if isinstance(error, kind))
    return JSONResponse({"error": getattr(error, "strerror", None) or str(error)}, status)
