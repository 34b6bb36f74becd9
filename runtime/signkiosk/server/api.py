"""The HTTP endpoints."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from signkiosk.errors import InputError, UsageError
from signkiosk.head import Prediction
from signkiosk.live.stream import Stream
from signkiosk.model import Model
from signkiosk.recogniser import Recogniser
from signkiosk.server.kiosk import Kiosk
from signkiosk.server.recorder import Recorder, checked_name

MAX_UPLOAD_BYTES = 200 * 2**20
MAX_UPLOADS = 16

_MAX_JSON_BYTES = 4096
_MAX_STEP_BYTES = 4 * 2**20
_SILENT_SECONDS, _UPLOAD_SECONDS = 10.0, 300.0

Body = TypeVar("Body")


class _Pick(msgspec.Struct):
    label: str


class _Pause(msgspec.Struct):
    paused: bool


class _Step(msgspec.Struct, forbid_unknown_fields=True):
    spelling: list[str] | bool | None = None
    digits: int | None = None
    signs: list[str] | None = None
    prompt: str | None = None


class _Take(msgspec.Struct):
    label: str
    signer: str
    seconds: Annotated[float, msgspec.Meta(ge=0, le=10)] = 0


class Api:
    """A handler for each route. docs/server.md describes them."""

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
        """The camera's state; 503 while the machine's camera is lost."""
        camera = self._kiosk.session_state.camera
        working = self._browser_camera or camera != "lost"
        report = {
            "status": "ok" if working else "camera lost",
            "camera": camera,
            "uptime": round(self._kiosk.now()),
        }
        return JSONResponse({**report, "provider": self._model.graphs.provider}, 200 if working else 503)

    async def model(self, request: Request) -> Response:
        """What the page needs to know of the model files and the camera."""
        files = [_described(recogniser) for recogniser in self._model.recognisers]
        described = {
            **files[0],
            "signs": [sign for file in files for sign in file["signs"]],
            "models": [{key: value for key, value in file.items() if key != "signs"} for file in files],
            "browser_camera": self._browser_camera,
            "camera_size": request.app.state.camera_size,
            "rotate": request.app.state.rotate,
            "recording": self._recorder is not None,
        }
        return Response(msgspec.json.encode(described), media_type="application/json")

    async def predict(self, request: Request) -> Response:
        """Name the sign in the uploaded picture or clip."""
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

    async def expect(self, request: Request) -> Response:
        """Begin a step."""
        step = msgspec.structs.asdict(await _json(request, _Step, _MAX_STEP_BYTES))
        return await self._act(lambda stream: stream.expect(**step))

    async def undo(self, request: Request) -> Response:
        """Take back the last letter or sign."""
        return await self._act(Stream.undo)

    async def done(self, request: Request) -> Response:
        """End the word or sign now."""
        return await self._act(Stream.done)

    async def clear(self, request: Request) -> Response:
        """Empty the text."""
        return await self._act(Stream.clear)

    async def reject(self, request: Request) -> Response:
        """Dismiss the choices."""
        return await self._act(Stream.reject)

    async def pause(self, request: Request) -> Response:
        """Keep signs out of the text, or let them in again."""
        paused = (await _json(request, _Pause)).paused
        return await self._act(lambda stream: stream.pause(paused))

    async def pick(self, request: Request) -> Response:
        """Accept one of the choices."""
        label = (await _json(request, _Pick)).label
        try:
            return await self._act(lambda stream: stream.pick(label))
        except UsageError as error:
            raise HTTPException(409, str(error)) from error

    async def _act(self, action: Callable[[Stream], None]) -> Response:
        await self._kiosk.act(action)
        return JSONResponse(self._kiosk.state())

    async def staff(self, request: Request) -> Response:
        """Call for help."""
        self._kiosk.call_staff()
        return JSONResponse(self._kiosk.state())

    async def recordings(self, request: Request) -> Response:
        """Count the recordings, after making or deleting one if that is asked."""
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


def _described(recogniser: Recogniser) -> dict[str, Any]:
    manifest, kind = recogniser.manifest, recogniser.kind
    return {
        "recipe": manifest.recipe,
        "sign_language": manifest.sign_language,
        "signs": [{"label": label, "sketch": manifest.sketches.get(label)} for label in recogniser.head.labels],
        "reads_clips": kind.reads_clips,
        "tracks_hands": kind.tracks_hands,
        "guide_box": kind.guide_box,
    }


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


async def _json(request: Request, kind: type[Body], limit: int = _MAX_JSON_BYTES) -> Body:
    try:
        return msgspec.json.decode(b"".join([chunk async for chunk in _chunks(request, limit)]), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UsageError(f"the body is not the JSON expected: {error}") from error
