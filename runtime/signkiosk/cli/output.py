"""Results go to standard output, a line at a time."""

import json
import textwrap
from collections.abc import Iterable

import click
import msgspec

from signkiosk.escaping import escaped


def lines(*texts: str, err: bool = False) -> None:
    """Print each text as one line, with control characters escaped."""
    for text in texts:
        click.echo(escaped(text), err=err)


def json_line(record: object) -> None:
    """Print one line of JSON."""
    click.echo(json.dumps(record, default=msgspec.to_builtins))


def wrapped(items: Iterable[str]) -> list[str]:
    """The items between commas, as indented lines."""
    return textwrap.wrap(", ".join(items), 110, initial_indent="  ", subsequent_indent="  ")
