"""The names under which the server answers, the pages that may call it, and its token."""

import ipaddress
import re
import socket
from collections.abc import Iterable
from urllib.parse import urlsplit

from signkiosk.errors import UsageError

_USUAL_PORTS = {"http": 80, "https": 443}


class Access:
    """Raises `UsageError` for settings that are wrong, or that would leave the server open to a network."""

    def __init__(
        self,
        host: str = "127.0.0.1",
        token: str | None = None,
        public_names: Iterable[str] = (),
        allowed_origins: Iterable[str] = (),
    ) -> None:
        self.token = token
        self.public_origins = [_origin(name, "--public-name", "kiosk.example.org", "https") for name in public_names]
        """Where browsers reach the server through a proxy."""
        self.allowed_origins = [_origin(each, "--allow-origin", "https://app.example.org") for each in allowed_origins]
        """Those of applications' own pages."""
        self.names = {host.lower(), *(urlsplit(origin).hostname for origin in self.public_origins)}
        """What `Host` may be, beside loopback and the address that was reached."""
        if not is_loopback(host):
            machine = socket.gethostname().lower()
            self.names |= {machine, f"{machine}.local"}
        if not token and (self.public_origins or not is_loopback(host)):
            where = self.public_origins[0] if self.public_origins else host
            raise UsageError(f"serving on {where!r} needs a token: set SIGNKIOSK_TOKEN or pass --token")
        if token and not re.fullmatch(r"[\w.~-]+", token, re.ASCII):
            raise UsageError("the token goes into addresses, so it may hold only letters, digits and . _ ~ -")


def is_loopback(host: str) -> bool:
    """Whether a name or an address is of this machine alone."""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _origin(text: str, option: str, example: str, default_scheme: str = "") -> str:
    """As a browser writes it in `Origin`: in lower case and ASCII, and without the scheme's usual port."""
    wrong = UsageError(f"{option} takes one site, such as {example} or {example}:8443, and not {text!r}")
    try:
        parts = urlsplit(text.strip() if "://" in text else f"{default_scheme}://{text.strip()}")
        name, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise wrong from None
    extra = parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc
    if extra or parts.scheme not in _USUAL_PORTS or not re.fullmatch(r"[\w.:-]+", name):
        raise wrong
    origin = f"{parts.scheme}://[{name}]" if ":" in name else f"{parts.scheme}://{name}"
    return origin if port in (None, _USUAL_PORTS[parts.scheme]) else f"{origin}:{port}"
