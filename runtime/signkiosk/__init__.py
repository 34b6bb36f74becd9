"""Sign-language recognition for kiosks.

import signkiosk
signkiosk.load().predict("hand.jpg").label
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

from signkiosk.errors import DataError, InputError, ModelError, SetupError, SignkioskError, UsageError
from signkiosk.requirements import remedy_for

if TYPE_CHECKING:
    from signkiosk.head import Guess, Prediction
    from signkiosk.live.events import Event
    from signkiosk.live.stream import Stream
    from signkiosk.model import Model, load
    from signkiosk.readers.clips import SeveralSigns
    from signkiosk.teaching import teach

__all__ = [
    "DataError", "Event", "Guess", "InputError", "Model", "ModelError", "Prediction", "SetupError",
    "SeveralSigns", "SignkioskError", "Stream", "UsageError", "load", "teach",
]  # fmt: skip

# onnxruntime stores a device id and queues an event as it is imported, before its own switch can be called.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Imported on first use, so that `signkiosk doctor` still runs where onnxruntime or OpenCV does not.
_HOMES = {
    "Event": "live.events", "Guess": "head", "Model": "model", "Prediction": "head", "Stream": "live.stream",
    "SeveralSigns": "readers.clips", "load": "model", "teach": "teaching",
}  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'signkiosk' has no attribute {name!r}")
    try:
        return getattr(importlib.import_module(f"signkiosk.{_HOMES[name]}"), name)
    except ImportError as error:
        if remedy := remedy_for(error):
            raise SetupError(remedy) from None
        raise
