"""Options that several verbs share."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import signkiosk
from signkiosk.live.timeouts import Timeouts

type Command = Callable[..., None]

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
threads = click.option("--threads", type=click.IntRange(1, 256), metavar="N", help="[default: up to 4 cores]")


def _applied(command: Command, *options: Callable[[Command], Command]) -> Command:
    return functools.reduce(lambda wrapped, option: option(wrapped), reversed(options), command)


def model(command: Command) -> Command:
    """Add the options of `signkiosk.load`, and hand the command the loaded `model`, of one file."""
    return _loading(command, several=False)


def models(command: Command) -> Command:
    """The same, where `--model` may be repeated."""
    return _loading(command, several=True)


def _loading(command: Command, *, several: bool) -> Command:
    @functools.wraps(command)
    def loading(
        model: tuple[Path, ...], allow: str | None, lexicon: Path | None, device: Any, threads: int | None, **rest: Any
    ) -> None:
        if len(model) > 1 and not several:
            raise click.UsageError("this command takes one --model")
        loaded = signkiosk.load(model or None, allow=allow, lexicon=lexicon, device=device, threads=threads)
        import cv2

        cv2.setNumThreads(loaded.graphs.threads)  # its pool serves the whole process, so `load` leaves it alone
        command(model=loaded, **rest)

    default = "[default: $SIGNKIOSK_MODEL, else the embedded starter]"
    return _applied(
        loading,
        click.option(
            "--model",
            type=click.Path(path_type=Path),
            metavar="FILE",
            multiple=True,
            help=f"May be repeated.  {default}" if several else default,
        ),
        click.option("--allow", metavar="A,B,C", help="Answer with these labels only. Ranges such as a-z work."),
        click.option(
            "--lexicon",
            type=click.Path(path_type=Path),
            metavar="FILE",
            help="Match spelling to this list, which has an entry on each line.",
        ),
        click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", show_default=True),
        threads,
    )


def data(command: Command) -> Command:
    """Add the arguments that name labelled data."""
    return _applied(
        command,
        click.argument("data", nargs=-1, required=True, type=click.Path(path_type=Path)),
        click.option(
            "--no-sign",
            multiple=True,
            type=click.Path(path_type=Path),
            metavar="FOLDER",
            help='Everything in this folder is an example of "no sign".',
        ),
        click.option("--glosses", type=click.IntRange(1), metavar="N", help="Read WLASL's first N glosses only."),
    )


def camera(command: Command) -> Command:
    """Add `size`, and the options of `Model.stream`."""
    return _applied(
        command,
        click.option("--size", metavar="WxH", callback=_numbers(int, 2), help="The frame size to ask of the camera."),
        click.option(
            "--rotate",
            type=click.Choice([0, 90, 180, 270]),
            default=0,
            help="Turn frames clockwise, to upright.",
        ),
        click.option(
            "--zone",
            metavar="L,T,R,B",
            callback=_numbers(float, 4),
            help="Look only here: edges from 0 to 1. For the starter, this is the guide box.",
        ),
        _timeout("word_pause", "A word is finished after this long without a letter."),
        _timeout("unfinished_pause", "The same, while choices are shown or a number lacks digits."),
        _timeout("arrive_after", "Somebody who is there for this long has arrived."),
        _timeout("leave_after", "A visitor who is not seen for this long has left."),
    )


def _timeout(name: str, meaning: str) -> Callable[[Command], Command]:
    flag, default = f"--{name.replace('_', '-')}", getattr(Timeouts, name)
    return click.option(flag, type=float, default=default, show_default=True, metavar="SECONDS", help=meaning)


def _numbers(kind: type, count: int) -> Callable[[click.Context, click.Parameter, str | None], Any]:
    def parse(_: click.Context, option: click.Parameter, text: str | None) -> Any:
        if text is None:
            return None
        try:
            numbers = tuple(map(kind, re.split("[x,]", text.lower())))
        except ValueError:
            numbers = ()
        if len(numbers) != count or min(numbers) < 0:
            raise click.BadParameter(f"write it as {option.metavar}")
        return numbers

    return parse
