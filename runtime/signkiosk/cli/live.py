"""`signkiosk live`"""

import contextlib
import signal
from typing import Any

import click

import signkiosk
from signkiosk.cli import options, output
from signkiosk.watchdog import Watchdog


@click.command()
@click.argument("source")
@options.camera
@options.as_json
@options.models
def live(
    source: str,
    size: tuple[int, int] | None,
    as_json: bool,
    model: "signkiosk.Model",
    **stream_options: Any,
) -> None:
    """Report signs as they are made.

    SOURCE is a camera's number, a device, a stream's address or a video file.
    """
    from signkiosk.live.sources import play

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    stream, watchdog = model.stream(**stream_options), Watchdog()
    with contextlib.suppress(KeyboardInterrupt), contextlib.closing(play(stream, source, size)) as frames:
        for _ in frames:
            watchdog.beat()
            for event in stream.take_events():
                if as_json:
                    output.json_line(event.as_json())
                else:
                    what = event.label or (event.reason or "").replace("_", " ")
                    if event.label and event.confidence is not None:
                        what += f" {event.confidence:.0%}"
                    output.lines(f"{event.time:8.2f} s  {event.event.replace('_', ' ')} {what}".rstrip())
