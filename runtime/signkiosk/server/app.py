"""The ASGI application: routes, errors, and the tasks that run beside them."""

import asyncio
import contextlib
import logging
import signal
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute

from signkiosk.errors import InputError, SignkioskError, UsageError
from signkiosk.model import Model
from signkiosk.server.access import Access
from signkiosk.server.api import Api
from signkiosk.server.feeds import Feed
from signkiosk.server.guard import Guard
from signkiosk.server.kiosk import Kiosk
from signkiosk.server.model_files import ModelFiles
from signkiosk.server.openapi import serve_description
from signkiosk.server.recorder import Recorder
from signkiosk.server.recording_api import RecordingApi
from signkiosk.server.screens import Screens
from signkiosk.server.sockets import Sockets
from signkiosk.server.static import page_routes
from signkiosk.server.taught_files import TaughtFiles
from signkiosk.server.text import read_page_text
from signkiosk.server.uploads import Uploads
from signkiosk.watchdog import Watchdog

_STATUS = {UsageError: 400, ClientDisconnect: 400, InputError: 422, SignkioskError: 500, OSError: 507}

log = logging.getLogger(__name__)


def create_app(
    model: Model,
    *,
    access: Access | None = None,
    camera: str | None = None,
    record: Path | None = None,
    text: Path | None = None,
    size: tuple[int, int] | None = None,
    **stream_options: Any,
) -> Starlette:
    """With no `camera`, frames come from the browser that shows the page. The rest goes to `Model.stream`."""
    taught = TaughtFiles(model, record)
    model = taught.in_place_of(model)
    stream = model.stream(**stream_options)
    kiosk = Kiosk(stream)
    models = ModelFiles(model, kiosk, taught)
    uploads = Uploads(models, kiosk.monitor)
    feed = None if camera is None else Feed(camera, size)
    settings: dict[str, object] = {
        "browser_camera": feed is None,
        "camera_size": size,
        "rotate": stream.framing.rotate,
        "recording": record is not None,
    }
    api = Api(models, kiosk, settings, read_page_text(text))
    recording = RecordingApi(Recorder(record) if record else None, kiosk, models, taught)
    sockets = Sockets(kiosk)
    screens = Screens(kiosk, sockets, settings)

    @contextlib.asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        models.announce()
        jobs = [_beat(kiosk), uploads.retire_idle_workers(), *([feed.run(kiosk)] if feed else [])]
        tasks = [asyncio.create_task(job) for job in jobs]
        for task in tasks:
            task.add_done_callback(stop_if_failed)
        yield
        uploads.stop()
        for task in tasks:
            task.cancel()

    def stop_if_failed(task: asyncio.Task[None]) -> None:
        if not task.cancelled():
            app.state.failure = task.exception()
            signal.raise_signal(signal.SIGTERM)

    app = Starlette(
        routes=[
            Route("/metrics", api.metrics),
            Route("/api/openapi.json", serve_description),
            Route("/api/health", api.health),
            Route("/api/model", api.model),
            Route("/api/predict", uploads.predict, methods=["POST"]),
            Route("/api/expect", api.expect, methods=["POST"]),
            Route("/api/done", api.done, methods=["POST"]),
            Route("/api/clear", api.clear, methods=["POST"]),
            Route("/api/reject", api.reject, methods=["POST"]),
            Route("/api/pause", api.pause, methods=["POST"]),
            Route("/api/undo", api.undo, methods=["POST"]),
            Route("/api/pick", api.pick, methods=["POST"]),
            Route("/api/staff", api.staff, methods=["POST"]),
            Route("/api/staff/acknowledge", api.acknowledge_staff, methods=["POST"]),
            Route("/api/text", api.text),
            Route("/api/sketch", screens.sketch),
            *recording.routes(),
            WebSocketRoute("/api/events", sockets.events),
            WebSocketRoute("/api/screen", screens.screen),
            *page_routes(),
        ],
        middleware=_middleware(access or Access(), kiosk),
        exception_handlers=dict.fromkeys([HTTPException, *_STATUS], _explain),
        lifespan=lifespan,
    )
    app.state.failure = None
    app.state.models, app.state.uploads = models, uploads
    return app


def _middleware(access: Access, kiosk: Kiosk) -> list[Middleware]:
    guard = Middleware(Guard, access, kiosk.monitor)
    if not access.allowed_origins:
        return [guard]
    # Outside the guard, as a preflight request carries no token, and an application must be able to read a refusal.
    headers = ["authorization", "content-type"]
    return [Middleware(CORSMiddleware, access.allowed_origins, allow_methods=["*"], allow_headers=headers), guard]


async def _beat(kiosk: Kiosk) -> None:
    """Each beat has passed through the stream's thread, so a hang there or in the event loop stops them."""
    watchdog = Watchdog()
    while True:
        await kiosk.work(watchdog.beat)
        await asyncio.sleep(1)


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    status = next(status for kind, status in _STATUS.items() if isinstance(error, kind))
    cause = getattr(error, "strerror", None) or str(error)
    if status >= 500:
        log.error("a request failed: %s", cause)
    return JSONResponse({"error": cause}, status)
