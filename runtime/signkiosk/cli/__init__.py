"""The `signkiosk` command. A verb's module is imported only when that verb is called."""

import logging
import os
import pkgutil
import warnings
from typing import Any

import click

from signkiosk.errors import SignkioskError, UsageError
from signkiosk.escaping import EscapingFormatter, escaped
from signkiosk.requirements import remedy_for

_VERBS = ("predict", "live", "serve", "teach", "evaluate", "bench", "inspect", "doctor")


def _plugins() -> Any:
    from importlib.metadata import entry_points  # slow to import, and a kiosk's verbs do not need it

    return entry_points(group="signkiosk.commands")


class _Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_VERBS, *sorted(_plugins().names)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command: click.Command | None = None
        if cmd_name in _VERBS:
            command = pkgutil.resolve_name(f"signkiosk.cli.{cmd_name}:{cmd_name}")
        elif found := _plugins().select(name=cmd_name):
            command = next(iter(found)).load()
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise click.UsageError(escaped(str(error))) from error
        except SignkioskError as error:
            raise click.ClickException(escaped(str(error))) from error
        except ImportError as error:
            if not (remedy := remedy_for(error)):
                raise
            raise click.ClickException(remedy) from error
        except BrokenPipeError:  # click ends quietly
            raise
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(escaped(f"{where}{error.strerror or error}")) from error


@click.group(cls=_Verbs, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="signkiosk")
def main() -> None:
    """Sign-language recognition for kiosks."""
    handler = logging.StreamHandler()
    handler.setFormatter(EscapingFormatter())
    logging.basicConfig(handlers=[handler])
    for package in ("signkiosk", "signkiosk_export", "signkiosk_train"):
        logging.getLogger(package).setLevel(logging.INFO)
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # our errors say the same, with the source's name
    warnings.filterwarnings("ignore", module="PIL")  # about metadata and size; real faults are errors
