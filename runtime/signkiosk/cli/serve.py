"""`signkiosk serve`"""

import contextlib
import re
import signal
import socket
from pathlib import Path
from typing import Any

import click

import signkiosk
from signkiosk.cli import options, output


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other than loopback needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, metavar="P")
@click.option("--token", envvar="SIGNKIOSK_TOKEN", show_envvar=True, help="A secret that clients must send.")
@click.option("--camera", metavar="SOURCE", help="Use this machine's camera, or a video file, not the browser's.")
@click.option("--record", type=click.Path(file_okay=False, path_type=Path), help="Record examples of signs into it.")
@options.camera
@options.models
def serve(
    host: str,
    port: int,
    token: str | None,
    camera: str | None,
    record: Path | None,
    size: tuple[int, int] | None,
    model: "signkiosk.Model",
    **stream_options: Any,
) -> None:
    """Serve the kiosk page and the event API."""
    import uvicorn

    from signkiosk.server.app import create_app
    from signkiosk.server.guard import is_loopback
    from signkiosk.server.sockets import MAX_FRAME_BYTES

    if not token and not is_loopback(host):
        raise click.UsageError(f"serving on {host!r} needs a token: set SIGNKIOSK_TOKEN or pass --token")
    if token and not re.fullmatch(r"[\w.~-]+", token, re.ASCII):
        raise click.UsageError("the token goes into addresses, so it may hold only letters, digits and . _ ~ -")
    app = create_app(model, host=host, token=token, camera=camera, record=record, size=size, **stream_options)
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each reply waits 40 ms for an ACK
    config = uvicorn.Config(
        app,
        log_level="warning",
        proxy_headers=False,
        server_header=False,
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    name = f"[{host}]" if ":" in host else host
    output.lines(f"the kiosk is at http://{name}:{listener.getsockname()[1]}/{'?token=TOKEN' * bool(token)}", err=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn raises it again once it has stopped
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
    if app.state.failure:
        raise app.state.failure
