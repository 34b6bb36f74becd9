"""The HTTP endpoints."""

from collections.abc import Callable
from typing import Any

import msgspec
import prometheus_client
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from signkiosk.errors import UsageError
from signkiosk.live.stream import Stream
from signkiosk.recogniser import Recogniser
from signkiosk.server.bodies import read_json
from signkiosk.server.kiosk import Kiosk
from signkiosk.server.model_files import ModelFile, ModelFiles

_MAX_STEP_BYTES = 4 * 2**20


class _Pick(msgspec.Struct):
    label: str


class _Pause(msgspec.Struct):
    paused: bool


class _Step(msgspec.Struct, forbid_unknown_fields=True):
    spelling: list[str] | bool | None = None
    digits: int | None = None
    signs: list[str] | None = None
    prompt: str | None = None


class Api:
    """The handlers of the kiosk's routes. openapi.yaml describes them."""

    def __init__(self, models: ModelFiles, kiosk: Kiosk, settings: dict[str, object], text: dict[str, str]) -> None:
        self._models, self._kiosk, self._settings, self._text = models, kiosk, settings, text

    async def health(self, request: Request) -> Response:
        """The camera's state; 503 while it is lost."""
        camera = self._kiosk.session_state.camera
        working = camera != "lost"
        report = {
            "status": "ok" if working else "camera lost",
            "camera": camera,
            "uptime": round(self._kiosk.now()),
            "provider": self._models.current.model.graphs.provider,
        }
        return JSONResponse(report, 200 if working else 503)

    async def model(self, request: Request) -> Response:
        """The model files, their signs, and the camera's settings."""
        loaded = self._models.current
        files = list(map(_described, loaded.model.recognisers, loaded.files, strict=True))
        described = {
            **files[0],
            "signs": [sign for file in files for sign in file["signs"]],
            "models": [{key: value for key, value in file.items() if key != "signs"} for file in files],
            **self._settings,
        }
        return Response(msgspec.json.encode(described), media_type="application/json")

    async def metrics(self, request: Request) -> Response:
        """For Prometheus."""
        text = prometheus_client.generate_latest(self._kiosk.monitor.registry)
        return Response(text, media_type="text/plain; version=0.0.4")

    async def expect(self, request: Request) -> Response:
        """Begin a step."""
        step = msgspec.structs.asdict(await read_json(request, _Step, _MAX_STEP_BYTES))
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
        paused = (await read_json(request, _Pause)).paused
        return await self._act(lambda stream: stream.pause(paused))

    async def pick(self, request: Request) -> Response:
        """Accept one of the choices."""
        label = (await read_json(request, _Pick)).label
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

    async def acknowledge_staff(self, request: Request) -> Response:
        """Tell the visitor that the call has reached somebody."""
        self._kiosk.acknowledge_staff()
        return JSONResponse(self._kiosk.state())

    async def text(self, request: Request) -> Response:
        """The page's words."""
        return JSONResponse(self._text)


def _described(recogniser: Recogniser, file: ModelFile) -> dict[str, Any]:
    manifest, kind = recogniser.manifest, recogniser.kind
    return {
        "file": file.name,
        "sha256": file.sha256,
        "recipe": manifest.recipe,
        "sign_language": manifest.sign_language,
        "signs": [{"label": label, "sketch": manifest.sketches.get(label)} for label in recogniser.head.labels],
        "reads_clips": kind.reads_clips,
        "tracks_hands": kind.tracks_hands,
        "guide_box": kind.guide_box,
    }
