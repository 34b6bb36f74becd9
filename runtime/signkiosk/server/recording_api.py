"""The routes of the recording screen."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Iterator
from typing import Annotated

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from signkiosk.server import takes
from signkiosk.server.bodies import read_json
from signkiosk.server.kiosk import Kiosk
from signkiosk.server.model_files import ModelFiles
from signkiosk.server.recorder import MAX_TAKE_SECONDS, Recorder, Take
from signkiosk.server.taught_files import TaughtFiles


class _Wanted(msgspec.Struct):
    label: str
    signer: str
    seconds: Annotated[float, msgspec.Meta(ge=0, le=MAX_TAKE_SECONDS)] = 0


class RecordingApi:
    """openapi.yaml describes the routes. Without a `recorder`, each answers 404."""

    def __init__(self, recorder: Recorder | None, kiosk: Kiosk, models: ModelFiles, taught: TaughtFiles) -> None:
        self._given, self._kiosk, self._models, self._taught = recorder, kiosk, models, taught
        self._under_way: str | None = None

    def routes(self) -> list[Route]:
        """All of them."""
        return [
            Route("/api/recordings", self._list),
            Route("/api/recordings", self._record, methods=["POST"]),
            Route("/api/recordings/check", self._check, methods=["POST"]),
            Route("/api/recordings/{take}", self._replay),
            Route("/api/recordings/{take}", self._delete, methods=["DELETE"]),
            Route("/api/recordings/{take}/restore", self._restore, methods=["POST"]),
            Route("/api/teach", self._teach, methods=["POST"]),
        ]

    @property
    def _recorder(self) -> Recorder:
        if self._given is None:
            raise HTTPException(404, "recording is off; start the server with --record DIR")
        return self._given

    async def _list(self, request: Request) -> Response:
        return JSONResponse(await self._summary())

    async def _check(self, request: Request) -> Response:
        wanted = await self._checked(request)
        self._require_idle()
        return JSONResponse({"label": wanted.label, "signer": wanted.signer})

    async def _record(self, request: Request) -> Response:
        wanted = await self._checked(request)
        with self._alone("another recording"):
            frames = await self._kiosk.capture(wanted.seconds)
            recognisers = self._models.current.model.recognisers
            await asyncio.to_thread(takes.check, frames, max(recognisers, key=lambda each: each.kind.tracks_hands))
            take = await asyncio.to_thread(self._recorder.save, wanted.label, wanted.signer, frames)
        return JSONResponse({**await self._summary(), "take": take.id})

    async def _replay(self, request: Request) -> Response:
        webp = await asyncio.to_thread(self._recorder.replay, await self._named(request))
        return Response(webp, media_type="image/webp")

    async def _delete(self, request: Request) -> Response:
        take = await self._named(request)
        self._require_idle()
        self._recorder.set_deleted(take, True)
        return await self._list(request)

    async def _restore(self, request: Request) -> Response:
        take = await self._named(request)
        await self._check_kind(take.is_clip)
        self._require_idle()
        self._recorder.set_deleted(take, False)
        return await self._list(request)

    async def _teach(self, request: Request) -> Response:
        with self._alone("teaching"):
            if (clips := _holds_clips(await self._takes())) is None:
                raise HTTPException(409, "there are no takes to teach")
            if (learner := self._learner(clips)) is None:
                raise HTTPException(409, _cannot_teach(clips))
            lesson = await self._taught.teach(learner)
            await self._models.reload(at_once=True)
        return JSONResponse(lesson)

    def _require_idle(self) -> None:
        if self._under_way:
            raise HTTPException(409, f"{self._under_way} is under way; try again when it has ended")

    @contextlib.contextmanager
    def _alone(self, what: str) -> Iterator[None]:
        self._require_idle()
        self._under_way = what
        try:
            yield
        finally:
            self._under_way = None

    def _learner(self, clips: bool) -> int | None:
        """The number of the first model file that can be taught this kind of take."""
        kinds = [recogniser.kind for recogniser in self._models.current.model.recognisers]
        return next((n for n, kind in enumerate(kinds) if kind.tracks_hands and kind.reads_clips == clips), None)

    async def _takes(self) -> list[Take]:
        return await asyncio.to_thread(self._recorder.takes)

    async def _named(self, request: Request) -> Take:
        if take := next((one for one in await self._takes() if one.id == request.path_params["take"]), None):
            return take
        raise HTTPException(404, "there is no such take")

    async def _checked(self, request: Request) -> _Wanted:
        recorder, wanted = self._recorder, await read_json(request, _Wanted)
        label, signer = await asyncio.to_thread(recorder.names, wanted.label, wanted.signer)
        await self._check_kind(wanted.seconds > 0)
        return _Wanted(label, signer, wanted.seconds)

    async def _check_kind(self, clip: bool) -> None:
        if _holds_clips(await self._takes()) not in (None, clip):
            raise HTTPException(409, "one folder holds either pictures or clips, and this one has the other kind")

    async def _summary(self) -> dict[str, object]:
        found = await self._takes()
        counts: dict[str, Counter[str]] = {}
        for take in found:
            if not take.deleted:
                counts.setdefault(take.label, Counter())[take.signer] += 1
        clips = _holds_clips(found)
        return {
            "labels": [{"label": label, "count": by.total(), "signers": by} for label, by in counts.items()],
            "clips": clips,
            "takes": [
                {"id": one.id, "label": one.label, "signer": one.signer, "deleted": one.deleted} for one in found
            ],
        }


def _holds_clips(found: list[Take]) -> bool | None:
    """None while there is no take. One model reads clips or pictures, so a folder holds one kind."""
    return next((take.is_clip for take in found if not take.deleted), None)


def _cannot_teach(clips: bool) -> str:
    kind, files = ("movements", "words or dictionary") if clips else ("still poses", "letters")
    return f"no loaded model can learn {kind}; start the server with a {files} file as --model. The takes are kept"
