"""A command's options from the environment and from a TOML file. The command line comes first, and the file last."""

import difflib
import os
from pathlib import Path
from typing import Any

import click

from signkiosk.errors import DataError
from signkiosk.text_files import read_toml


def configurable(command: click.Command) -> click.Command:
    """Add `--config`, and a variable such as SIGNKIOSK_WORD_PAUSE for each option."""
    path = click.Path(exists=True, dir_okay=False, path_type=Path)
    meaning = "A TOML file of these options."
    command.params.append(
        click.Option(["--config"], type=path, is_eager=True, expose_value=False, callback=_read, help=meaning)
    )
    for key, option in _options(command).items():
        option.envvar, option.show_envvar = f"SIGNKIOSK_{key.upper().replace('-', '_')}", True
    return command


def _options(command: click.Command) -> dict[str, click.Option]:
    return {each.opts[0].removeprefix("--"): each for each in command.params if isinstance(each, click.Option)}


def _read(context: click.Context, _: click.Parameter, file: Path | None) -> None:
    if file is None:
        return
    table = read_toml(file, "port = 8000 or model = 'letters.signkiosk'")
    options = {key: option for key, option in _options(context.command).items() if option.expose_value}
    defaults: dict[str, Any] = {}
    for key, value in table.items():
        spelling = key.lower().replace("_", "-").removeprefix("--")
        if not (option := options.get(spelling)):
            near = difflib.get_close_matches(spelling, options, 1)
            hint = f"did you mean {near[0]}?" if near else f"the options are {', '.join(options)}"
            raise DataError(file, f"{key!r} is no option; {hint}")
        if option.name in defaults:
            raise DataError(file, f"{key} is given twice")
        try:
            defaults[str(option.name)] = typed = _as_typed(option, value, file.parent)
            option.process_value(context, typed)  # now, so that an error names the file
        except (click.BadParameter, UnicodeEncodeError) as error:  # the second for a path that the locale cannot hold
            raise DataError(file, f"{key}: {error}") from error
    context.default_map = defaults


def _as_typed(option: click.Option, value: object, folder: Path) -> str | list[str]:
    """As on the command line, so that both are checked alike. A path starts from the file's folder."""
    parts = value if isinstance(value, list) else [value]
    if not all(type(part) in ((bool,) if option.is_flag else (str, int, float)) for part in parts):
        raise click.BadParameter("must be true or false" if option.is_flag else "must be text, a number or a list")
    texts = [str(part).strip() for part in parts]
    if not all(texts):
        raise click.BadParameter("is empty; leave the line out for the default")
    if any(char < " " for char in "".join(texts)):
        raise click.BadParameter("holds a control character; put text with a backslash between single quotes")
    if isinstance(option.type, click.Path):
        texts = [str(folder / os.path.expanduser(text)) for text in texts]  # noqa: PTH111 - it never raises
    return texts if option.multiple else ",".join(texts)
