"""Results go to standard output, a line at a time."""

import json
import textwrap
from collections.abc import Iterable

import click
import msgspec

# A file's name or a label must not be able to steer the terminal, or fake a line.
_ESCAPES = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if code != ord("\t")}


def lines(*texts: str, err: bool = False) -> None:
    """Print each text as one line, with control characters escaped."""
    for text in texts:
        click.echo(text.translate(_ESCAPES).encode(errors="backslashreplace").decode(), err=err)


def json_line(record: object) -> None:
    """Print one line of JSON."""
    click.echo(json.dumps(record, default=msgspec.to_builtins))


def wrapped(items: Iterable[str]) -> list[str]:
    """The items between commas, as indented lines."""
    return textwrap.wrap(", ".join(items), 110, initial_indent="  ", subsequent_indent="  ")
