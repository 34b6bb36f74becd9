"""Who may talk to the server, and how often."""

import hmac
import ipaddress
import socket
import time
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

REQUESTS_A_SECOND, BURST = 100, 300

_COOKIE = "signkiosk_token"
_MAX_CLIENTS = 4096
_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-store",
}


def is_loopback(host: str) -> bool:
    """Whether a name or an address is of this machine alone."""
    return host == "localhost" or ((address := _address(host)) is not None and address.is_loopback)


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


class Guard:
    """A page on another site can make a browser call us, under its own name too. Host and Origin stop that."""

    def __init__(self, app: ASGIApp, host: str, token: str | None) -> None:
        self._app, self._token = app, token
        self._names = {host.lower()}
        if not is_loopback(host):
            name = socket.gethostname().lower()
            self._names |= {name, f"{name}.local"}
        self._allowance: dict[str, tuple[float, float]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        connection = HTTPConnection(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if self._token and not refusal and "token" in connection.query_params:
                    headers.append("set-cookie", f"{_COOKIE}={self._token}; Path=/; HttpOnly; SameSite=Strict")
            await send(message)

        if not (refusal := self._refusal(connection)):
            return await self._app(scope, receive, send_with_headers)
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008})
        return await JSONResponse({"error": refusal[1]}, refusal[0])(scope, receive, send_with_headers)

    def _refusal(self, connection: HTTPConnection) -> tuple[int, str] | None:
        host = connection.headers.get("host", "").lower()
        if not self._is_ours(host, connection.scope):
            return 403, "the Host header names another site"
        if connection.headers.get("origin", f"http://{host}").lower() not in (
            f"http://{host}",
            f"https://{host}",
        ):
            return 403, "requests from other sites' pages are refused"
        if not self._within_rate(connection.client.host if connection.client else ""):
            return 429, f"over the limit of {REQUESTS_A_SECOND} requests a second"
        offered = (
            connection.headers.get("authorization", "").removeprefix("Bearer "),
            connection.query_params.get("token", ""),
            connection.cookies.get(_COOKIE, ""),
        )
        if self._token and not any(hmac.compare_digest(one.encode(), self._token.encode()) for one in offered):
            return 401, "send the token as `Authorization: Bearer TOKEN`, or open /?token=TOKEN"
        return None

    def _is_ours(self, host: str, scope: Scope) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        return "@" not in host and (is_loopback(name) or name in self._names or name == (scope["server"] or [None])[0])

    def _within_rate(self, client: str) -> bool:
        now = time.monotonic()
        allowance, then = self._allowance.pop(client, (BURST, now))
        allowance = min(allowance + (now - then) * REQUESTS_A_SECOND, BURST)
        if len(self._allowance) >= _MAX_CLIENTS:
            del self._allowance[next(iter(self._allowance))]
        self._allowance[client] = allowance - (allowance >= 1), now
        return allowance >= 1
