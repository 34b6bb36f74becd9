"""`signkiosk live`"""

import contextlib
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import signkiosk
from signkiosk.cli import options, output
from signkiosk.watchdog import Watchdog

if TYPE_CHECKING:
    from signkiosk.live.annotation import Annotator


@click.command()
@click.argument("source")
@click.option(
    "--annotate",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="OUT",
    help="Write a video with the landmarks and events, such as out.mp4.",
)
@options.camera
@options.as_json
@options.models
def live(
    source: str,
    annotate: Path | None,
    size: tuple[int, int] | None,
    as_json: bool,
    model: signkiosk.Model,
    **stream_options: Any,
) -> None:
    """Report signs as they are made.

    SOURCE is a camera's number, a device, a stream's URL or a video file.
    """
    from signkiosk.live.sources import play

    if annotate and annotate.exists() and Path(source).exists() and annotate.samefile(source):
        raise click.UsageError("--annotate would overwrite the source; name another file")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    stream, watchdog = model.stream(**stream_options), Watchdog()
    with (
        _annotating(stream, annotate) if annotate else contextlib.nullcontext() as annotator,
        contextlib.suppress(KeyboardInterrupt),
        contextlib.closing(play(annotator or stream, source, size)) as frames,
    ):
        for _ in frames:
            watchdog.beat()
            events = stream.take_events()
            if annotator:
                annotator.show(events)
            for event in events:
                if as_json:
                    output.json_line(event.as_json())
                else:
                    output.lines(f"{event.time:8.2f} s  {event.summary()}")


@contextlib.contextmanager
def _annotating(stream: signkiosk.Stream, out: Path) -> Iterator[Annotator]:
    from signkiosk.live.annotation import Annotator
    from signkiosk.media.writing import writing_clip

    with writing_clip(out, stream.rate) as write:
        annotator = Annotator(stream, write)
        yield annotator
        annotator.finish()
