"""What a measurement was made with, so that two can be compared."""

import hashlib
import platform
from importlib import metadata

import cv2
import numpy as np
import onnxruntime

from signkiosk.model import Model
from signkiosk.sessions import usable_cores
from signkiosk.timing import processor


def provenance(model: Model) -> dict[str, object]:
    """The keys that the JSON of `evaluate` and `bench` begins with."""
    return {
        **identity(model),
        "provider": model.graphs.provider,
        "threads": model.graphs.threads,
        "processor": processor(),
        "machine": {"system": platform.system(), "architecture": platform.machine(), "cores": usable_cores()},
        "versions": {
            "signkiosk": metadata.version("signkiosk"),
            "python": platform.python_version(),
            "onnxruntime": onnxruntime.__version__,
            "opencv": cv2.__version__,
            "numpy": np.__version__,
        },
    }


def identity(model: Model) -> dict[str, object]:
    """Which model file this is."""
    with model.path.open("rb") as content:
        sha256 = hashlib.file_digest(content, "sha256").hexdigest()
    manifest = model.manifest
    return {"model": model.path.name, "sha256": sha256, "recipe": manifest.recipe, "precision": manifest.precision}
