"""`POST /api/predict`. An upload's work ends as soon as nobody waits for its answer."""

import asyncio
import tempfile
import time
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from signkiosk.errors import InputError, UsageError
from signkiosk.server.bodies import read_chunks
from signkiosk.server.model_files import ModelFiles
from signkiosk.server.monitor import Monitor
from signkiosk.server.workers import IDLE_S, Workers

MAX_UPLOAD_BYTES = 200 * 2**20
MAX_UPLOADS = 16

_FEWEST_WORKERS = 2  # so that one long clip holds up no picture


class Uploads:
    """The uploads under way."""

    def __init__(self, models: ModelFiles, monitor: Monitor) -> None:
        self._workers = Workers(max(models.current.model.graphs.threads, _FEWEST_WORKERS))
        self._models, self._monitor = models, monitor
        self._under_way: set[asyncio.Task[dict[str, object]]] = set()

    async def predict(self, request: Request) -> Response:
        """Name the sign in the uploaded picture or clip."""
        top = request.query_params.get("top", "5")
        if not (top.isdecimal() and len(top) < 6 and int(top)):
            raise UsageError("top must be a whole number, 1 or more")
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise HTTPException(415, "send the file itself as the body, as `curl --data-binary @FILE` does")
        outcome = "refused"
        try:
            if len(self._under_way) >= MAX_UPLOADS:
                raise HTTPException(503, f"over the limit of {MAX_UPLOADS} uploads at once")
            answer, outcome = await self._until_stopped(request, int(top)), "answered"
            return JSONResponse(answer)
        except ClientDisconnect:
            outcome = "abandoned"
            raise
        except InputError as error:
            raise InputError("the upload", error.cause) from error
        finally:
            self._monitor.uploads.labels(outcome).inc()

    async def retire_idle_workers(self) -> None:
        """For ever."""
        while True:
            await asyncio.sleep(IDLE_S / 10)
            self._workers.retire(self._models.current)

    def stop(self) -> None:
        """Answer each upload under way with 503, and end the workers."""
        for task in self._under_way:
            task.cancel()
        self._workers.retire(None)

    async def _until_stopped(self, request: Request, top: int) -> dict[str, object]:
        task = asyncio.create_task(self._receive_and_read(request, top))
        self._under_way.add(task)
        try:
            await asyncio.wait([task])
        finally:
            self._under_way.remove(task)
            task.cancel()
        if task.cancelled():
            raise HTTPException(503, "the server is stopping")
        return task.result()

    async def _receive_and_read(self, request: Request, top: int) -> dict[str, object]:
        with tempfile.TemporaryDirectory(prefix="signkiosk-") as folder:  # OpenCV reads clips only from files
            path = Path(folder, "upload")
            with path.open("wb") as file:
                async for chunk in read_chunks(request, MAX_UPLOAD_BYTES):
                    await run_in_threadpool(file.write, chunk)  # a slow disk must not hold up the frames
            received = time.monotonic()
            reading = asyncio.create_task(self._workers.predict(self._models.current, path, top))
            leaving = asyncio.ensure_future(request.receive())  # all that can follow the body is the disconnection
            try:
                await asyncio.wait([reading, leaving], return_when=asyncio.FIRST_COMPLETED)
            finally:
                reading.cancel()
                leaving.cancel()
                await asyncio.wait([reading])  # its worker must be gone before the folder
            if reading.cancelled():
                raise ClientDisconnect
            self._monitor.upload_seconds.observe(time.monotonic() - received)
            return reading.result()
