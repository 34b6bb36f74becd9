"""The log of what happened to the machine: starts, stops, the camera, model files and failures."""

import logging
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from signkiosk.errors import SignkioskError
from signkiosk.escaping import EscapingFormatter

_FILE_BYTES, _OLDER_FILES = 2**20, 4


class _Formatter(EscapingFormatter):
    def formatException(self, ei: Any) -> str:
        """Without the message of an error that we did not foresee, as it may quote what a visitor signed."""
        kind, error, trace = ei
        if isinstance(error, SignkioskError | OSError):
            return str(error)
        return "".join(traceback.format_tb(trace)) + str(kind.__name__)


def start_log(file: Path | None) -> None:
    """Give the process's log times and levels. It goes to standard error, and also to `file`."""
    handlers: list[logging.Handler] = [logging.StreamHandler()]
    if file:
        handlers.append(RotatingFileHandler(file, "a", _FILE_BYTES, _OLDER_FILES, "utf-8"))
    for handler in handlers:
        handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    logging.basicConfig(handlers=handlers, force=True)
