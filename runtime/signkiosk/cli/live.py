"""`signkiosk live`"""

import contextlib
import signal

import click

import signkiosk
from signkiosk.cli import options, output
from signkiosk.watchdog import Watchdog


@click.command()
@click.argument("source")
@options.camera
@options.as_json
@options.model
def live(
    source: str,
    size: tuple[int, int] | None,
    rotate: int,
    zone: tuple[float, float, float, float] | None,
    as_json: bool,
    model: "signkiosk.Model",
) -> None:
    """Report signs as they are made.

    SOURCE is a camera's number, a device, a stream's address or a video file.
    """
    from signkiosk.live.watching import ticks

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    watchdog = Watchdog()
    with (
        contextlib.suppress(KeyboardInterrupt),
        contextlib.closing(ticks(model.stream(rotate=rotate, zone=zone), source, size)) as each,
    ):
        for tick in each:
            watchdog.beat()
            for event in tick.events:
                if as_json:
                    output.json_line(event.as_json())
                else:
                    what = f"{event.label} {event.confidence:.0%}" if event.label else ""
                    output.lines(f"{event.time:8.2f} s  {event.event.replace('_', ' ')} {what}".rstrip())
