"""Keras, imported quietly and set up for speed. Import it from here, so that the settings come first."""

import ctypes
import logging
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

__all__ = ["keras", "muted"]

_M_TRIM_THRESHOLD, _M_MMAP_MAX, _M_ARENA_MAX = -1, -4, -8


@contextmanager
def muted() -> Iterator[None]:
    """Drop what native code writes to standard error. TensorFlow's first lines ignore its own log level."""
    sys.stderr.flush()
    saved = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


def _keep_freed_memory() -> None:
    """glibc gives large blocks back to the kernel at once, so every step pays for their page faults again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        for parameter, value in ((_M_TRIM_THRESHOLD, 2**31 - 1), (_M_MMAP_MAX, 0), (_M_ARENA_MAX, 1)):
            libc.mallopt(parameter, value)


os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
_keep_freed_memory()
with muted():
    import keras

    keras.ops.zeros(1)  # starts the devices, which is noisy too
logging.getLogger("tensorflow").setLevel(logging.ERROR)
