"""Request bodies, within limits of size and time."""

import asyncio
from collections.abc import AsyncIterator

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request

from signkiosk.errors import UsageError

_MAX_JSON_BYTES = 4096
_SILENT_SECONDS, _BODY_SECONDS = 10.0, 300.0


async def read_chunks(request: Request, limit: int) -> AsyncIterator[bytes]:
    """The body as it comes. Answers 413 past `limit` bytes, and 408 if it is too slow."""
    too_large = HTTPException(413, f"the body is over the limit of {limit:,} bytes")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    loop, received = asyncio.get_running_loop(), 0
    deadline, chunks = loop.time() + _BODY_SECONDS, request.stream()
    try:
        while True:
            async with asyncio.timeout_at(min(loop.time() + _SILENT_SECONDS, deadline)):
                chunk = await anext(chunks, b"")
            if not chunk:
                return
            if (received := received + len(chunk)) > limit:
                raise too_large
            yield chunk
    except TimeoutError:
        raise HTTPException(408, "the body came too slowly") from None


async def read_json[Body](request: Request, kind: type[Body], limit: int = _MAX_JSON_BYTES) -> Body:
    """The body as a `msgspec.Struct`. Answers 400 if it is not one."""
    try:
        return msgspec.json.decode(b"".join([chunk async for chunk in read_chunks(request, limit)]), type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise UsageError(f"the body is not the JSON expected: {error}") from error
