"""Refuse a request for its host, origin, rate, token or query, before it reaches a route."""

import hmac
import time
from typing import NamedTuple
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from signkiosk.server import openapi
from signkiosk.server.access import Access, is_loopback
from signkiosk.server.monitor import Monitor

REQUESTS_A_SECOND, BURST = 100, 300
PLACEHOLDER = "TOKEN"
"""Stands for the token in the printed link, as the token itself must not reach a log."""

_COOKIE = "signkiosk_token"
_COOKIE_S = 400 * 24 * 3600  # the longest that browsers keep one
_MAX_CLIENTS = 4096
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_POLICY = "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:"
_HOW_TO_SEND = "send `Authorization: Bearer TOKEN` or open /?token=TOKEN, with the server's token in place of TOKEN"


class _Refusal(NamedTuple):
    status: int
    cause: str


class Guard:
    """A page on another site can make a browser call us, under its own name too. Host and Origin stop that."""

    def __init__(self, app: ASGIApp, access: Access, monitor: Monitor) -> None:
        self._app, self._access, self._monitor = app, access, monitor
        ancestors = " ".join(access.allowed_origins) or "'none'"
        self._headers = {
            "content-security-policy": f"{_POLICY}; frame-ancestors {ancestors}",
            "x-content-type-options": "nosniff",
            "referrer-policy": "no-referrer",
            "cache-control": "no-store",
        }
        self._allowance: dict[str, tuple[float, float]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)
        refusal = (
            self._foreign_site(connection)
            or self._over_rate(connection)
            or self._bad_token(connection)
            or _unknown_option(connection)
        )

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(self._headers)
                if not refusal and (cookie := self._cookie(connection)):
                    headers.append("set-cookie", cookie)
            await send(message)

        if not refusal:
            return await self._app(scope, receive, send_with_headers)
        self._monitor.refusals.labels(refusal.status).inc()
        challenge = {"www-authenticate": "Bearer"} if refusal.status == 401 else None
        response = JSONResponse({"error": refusal.cause}, refusal.status, challenge)
        return await response(scope, receive, send_with_headers)

    def _foreign_site(self, connection: HTTPConnection) -> _Refusal | None:
        access, headers = self._access, connection.headers
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._is_ours(host, connection.scope):
            return _Refusal(403, "the Host header names another site; behind a proxy, give that as --public-name")
        if not access.token and any(name in headers for name in _PROXY_HEADERS):
            return _Refusal(403, "this came through a proxy, so the server needs --public-name and a token")
        ours = (f"http://{host}", f"https://{host}", *access.public_origins, *access.allowed_origins)
        if origin is not None and origin.lower() not in ours:
            return _Refusal(403, "requests from other sites' pages are refused, unless --allow-origin names them")
        return None

    def _is_ours(self, host: str, scope: Scope) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        reached = (scope["server"] or [None])[0]
        return "@" not in host and (is_loopback(name) or name in self._access.names or name == reached)

    def _over_rate(self, connection: HTTPConnection) -> _Refusal | None:
        client, now = connection.client.host if connection.client else "", time.monotonic()
        allowance, then = self._allowance.pop(client, (BURST, now))
        allowance = min(allowance + (now - then) * REQUESTS_A_SECOND, BURST)
        if len(self._allowance) >= _MAX_CLIENTS:
            del self._allowance[next(iter(self._allowance))]
        self._allowance[client] = allowance - (allowance >= 1), now
        return None if allowance >= 1 else _Refusal(429, f"over the limit of {REQUESTS_A_SECOND} requests a second")

    def _bad_token(self, connection: HTTPConnection) -> _Refusal | None:
        if not (token := self._access.token):
            return None
        header = connection.headers.get("authorization", "").rpartition(" ")[2]
        given = [one for one in (header, connection.query_params.get("token")) if one]
        remembered = connection.cookies.get(_COOKIE, "")
        if any(hmac.compare_digest(one.encode(), token.encode()) for one in (*given, remembered)):
            return None
        if PLACEHOLDER in given:
            return _Refusal(401, f"replace {PLACEHOLDER} with the token that this server was started with")
        if given:
            return _Refusal(401, "the token is wrong: it is not the one that this server was started with")
        if remembered:
            return _Refusal(401, f"the token in this browser's cookie is wrong, as it was changed; {_HOW_TO_SEND}")
        return _Refusal(401, f"this server needs its token: {_HOW_TO_SEND}")

    def _cookie(self, connection: HTTPConnection) -> str | None:
        """Each load of the page renews it, so a kiosk's never runs out."""
        if not (self._access.token and ("token" in connection.query_params or connection.scope["path"] == "/")):
            return None
        cookie = f"{_COOKIE}={self._access.token}; Path=/; Max-Age={_COOKIE_S}; HttpOnly; SameSite=Strict"
        return f"{cookie}; Secure" if connection.scope["scheme"] == "https" else cookie


def _unknown_option(connection: HTTPConnection) -> _Refusal | None:
    """An option that is passed over in silence, such as `allow`, gives an answer to another question."""
    names = [name for name, _ in connection.query_params.multi_items()]
    if not names:
        return None
    known = ["token", *openapi.query_options(connection.scope.get("method", "GET"), connection.scope["path"])]
    if unknown := [name for name in names if name not in known]:
        return _Refusal(400, f"unknown query option {unknown[0][:40]!r}; this address takes {', '.join(known)}")
    return _Refusal(400, "a query option is given twice") if len(set(names)) < len(names) else None
