"""`signkiosk serve`"""

from pathlib import Path
from typing import Any

import click

import signkiosk
from signkiosk.cli import options, output
from signkiosk.cli.config import configurable


@configurable
@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any other than loopback needs a token.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, metavar="P")
@click.option("--token", help="A secret that clients must send.")
@click.option("--public-name", multiple=True, metavar="NAME", help="Its name behind a TLS proxy. Needs a token.")
@click.option("--allow-origin", multiple=True, metavar="ORIGIN", help="Let this site's pages use the server.")
@click.option("--camera", metavar="SOURCE", help="Use this machine's camera, or a video file, not the browser's.")
@click.option("--record", type=click.Path(file_okay=False, path_type=Path), help="Record examples of signs into it.")
@click.option("--text", type=click.Path(dir_okay=False, path_type=Path), help="A translation of the page's text.toml.")
@click.option("--log", type=click.Path(dir_okay=False, path_type=Path), help="Also write the machine's log to it.")
@options.camera
@options.models
def serve(
    host: str,
    port: int,
    token: str | None,
    public_name: tuple[str, ...],
    allow_origin: tuple[str, ...],
    log: Path | None,
    model: signkiosk.Model,
    **app_options: Any,
) -> None:
    """Serve the kiosk page and the event API.

    SIGHUP loads the model files again, between visits.
    """
    from signkiosk.server.access import Access
    from signkiosk.server.app import create_app
    from signkiosk.server.guard import PLACEHOLDER
    from signkiosk.server.machine_log import start_log
    from signkiosk.server.running import run

    access = Access(host, token, public_name, allow_origin)
    app = create_app(model, access=access, **app_options)
    start_log(log)

    def print_links(port: int) -> None:
        own = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        query = f"?token={PLACEHOLDER}" if token else ""
        for origin in (own, *access.public_origins):
            output.lines(f"the kiosk is at {origin}/{query}", err=True)
        if token:
            output.lines(f"replace {PLACEHOLDER} in the link with the token that you gave this server", err=True)

    run(app, host, port, behind_proxy=bool(public_name), on_start=print_links)
