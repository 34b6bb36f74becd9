"""The HTTP endpoints."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from signkiosk.errors import InputError, UsageError
from signkiosk.extractors.base import PictureExtractor
from signkiosk.head import Prediction
from signkiosk.model import Model
from signkiosk.server.kiosk import Kiosk
from signkiosk.server.recorder import Recorder, checked_name

MAX_UPLOAD_BYTES = 200 * 2**20
MAX_UPLOADS = 16

_MAX_JSON_BYTES = 4096
_SILENT_SECONDS, _UPLOAD_SECONDS = 10.0, 300.0

Body = TypeVar("Body")


class _Pick(msgspec.Struct):
    label: str


class _Take(msgspec.Struct):
    label: str
    signer: str
    seconds: Annotated[float, msgspec.Meta(ge=0, le=10)] = 0


class Api:
    def __init__(self, model: Model, kiosk: Kiosk, recorder: Recorder | None, *, browser_camera: bool) -> None:
        self._model, self._kiosk, self._recorder, self._browser_camera = (
            model,
            kiosk,
            recorder,
            browser_camera,
        )
        self._uploads = 0
        self._predicting = asyncio.Semaphore(model.graphs.threads)
        self._recording = asyncio.Lock()

    async def health(self, request: Request) -> Response:
        camera = self._kiosk.camera
        working = self._browser_camera or camera != "lost"
        report = {
            "status": "ok" if working else "camera lost",
            "camera": camera,
            "uptime": round(self._kiosk.now()),
        }
        return JSONResponse({**report, "provider": self._model.graphs.provider}, 200 if working else 503)

    async def model(self, request: Request) -> Response:
        model, extractor = self._model, self._model.extractor
        described = {
            "recipe": model.manifest.recipe,
            "sign_language": model.manifest.sign_language,
            "signs": [{"label": label, "sketch": model.manifest.sketches.get(label)} for label in model.labels],
            "reads_clips": model.reads_clips,
            "tracks_hands": "hand" in extractor.graph_names,
            "guide_box": isinstance(extractor, PictureExtractor) and extractor.needs_close_up,
            "browser_camera": self._browser_camera,
            "camera_size": request.app.state.camera_size,
            "rotate": request.app.state.rotate,
            "recording": self._recorder is not None,
        }
        return Response(msgspec.json.encode(described), media_type="application/json")

    async def predict(self, request: Request) -> Response:
        top = request.query_params.get("top", "5")
        if not (top.isdecimal() and len(top) < 6):
            raise UsageError("top must be a whole number")
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise HTTPException(415, "send the file itself as the body, as `curl --data-binary @FILE` does")
        if self._uploads >= MAX_UPLOADS:
            raise HTTPException(503, f"over the limit of {MAX_UPLOADS} uploads at once")
        self._uploads += 1
        try:
            with tempfile.TemporaryDirectory(prefix="signkiosk-") as folder:  # OpenCV reads clips only from files
                path = Path(folder, "upload")
                with path.open("wb") as file:
                    async for chunk in _chunks(request, MAX_UPLOAD_BYTES):
                        file.write(chunk)
                async with self._predicting:
                    return JSONResponse((await asyncio.to_thread(self._predict, path, int(top))).as_json())
        except InputError as error:
            raise InputError("the upload", error.cause) from error
        finally:
            self._uploads -= 1

    def _predict(self, path: Path, top: int) -> Prediction:
        self._model.graphs.keep_to_this_thread()  # the live stream and other uploads need the other cores
        return self._model.predict(path, top)

    async def undo(self, request: Request) -> Response:
        await self._kiosk.undo()
        return JSONResponse(self._kiosk.state())

    async def pick(self, request: Request) -> Response:
        if not await self._kiosk.pick((await _json(request, _Pick)).label):
            raise HTTPException(409, "that label is not one of the choices")
        return JSONResponse(self._kiosk.state())

    async def staff(self, request: Request) -> Response:
        self._kiosk.call_staff()
        return JSONResponse(self._kiosk.state())

    async def recordings(self, request: Request) -> Response:
        if (recorder := self._recorder) is None:
            raise HTTPException(404, "recording is off; start the server with --record DIR")
        if request.method == "POST":
            await self._record(recorder, await _json(request, _Take))
        elif request.method == "DELETE":
            recorder.undo()
        return JSONResponse(await asyncio.to_thread(recorder.summary))

    async def _record(self, recorder: Recorder, take: _Take) -> None:
        label, signer = checked_name(take.label, "label"), checked_name(take.signer, "signer")
        if recorder.holds_clips() not in (None, take.seconds > 0):
            raise HTTPException(409, "one folder holds either pictures or clips, and this one has the other kind")
        if self._recording.locked():
            raise HTTPException(409, "another recording is under way")
        async with self._recording:
            await asyncio.to_thread(recorder.save, label, signer, await self._kiosk.capture(take.seconds))


async def _chunks(request: Request, limit: int) -> AsyncIterator[bytes]:
    too_large = HTTPException(413, f"the body is over the limit of {limit:,} bytes")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    loop, received = asyncio.get_running_loop(), 0
    deadline, chunks = loop.time() + _UPLOAD_SECONDS, request.stream()
    try:
        while chunk := await asyncio.wait_for(anext(chunks, b""), min(_SILENT_SECONDS, deadline - loop.time())):
            if (received := received + len(chunk)) > limit:
                raise too_large
            yield chunk
    except TimeoutError:
        raise HTTPException(408, "the body came too slowly") from None


async def _json(request: Request, kind: type[Body]) -> Body:
    try:
        return msgspec.json.decode(b"".join([chunk async for chunk in _chunks(request, _MAX_JSON_BYTES)]), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UsageError(f"the body is not the JSON expected: {error}") from error
