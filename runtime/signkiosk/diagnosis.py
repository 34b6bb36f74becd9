"""What is installed, what really loads, and how to mend the rest."""

import importlib
import os
import platform
from collections.abc import Iterator
from importlib import metadata
from typing import NamedTuple

from signkiosk.errors import SignkioskError
from signkiosk.requirements import remedy_for

# Wheels that install the same module, and so overwrite each other.
_RIVALS = {
    "onnxruntime": ("onnxruntime", "onnxruntime-gpu", "onnxruntime-directml", "onnxruntime-openvino"),
    "cv2": (
        "opencv-python-headless",
        "opencv-python",
        "opencv-contrib-python",
        "opencv-contrib-python-headless",
    ),
}
_CUDNN_WHEELS = ("nvidia-cudnn-cu12", "nvidia-cudnn-cu13")
_OTHERS = ("signkiosk", "numpy", "pillow", "pillow-heif", "starlette", "keras", "tensorflow", "tf2onnx")


class Finding(NamedTuple):
    """One line of `signkiosk doctor`."""

    subject: str
    state: str
    remedy: str | None = None
    """Set if this is a fault."""


def diagnose() -> Iterator[Finding]:
    """Libraries first, and then, if those load, providers and cameras."""
    yield Finding("python", f"{platform.python_version()} on {platform.system()} {platform.machine()}")
    for name in _OTHERS:
        yield Finding(name, _version(name) or "not installed")
    libraries = [_library(module, wheels) for module, wheels in _RIVALS.items()]
    yield from libraries
    if len(clashing := [wheel for wheel in _CUDNN_WHEELS if _version(wheel)]) > 1:
        remedy = "keep tensorflow[and-cuda] and signkiosk[gpu] in two environments, and make both anew"
        yield Finding("cudnn", f"{' and '.join(clashing)} overwrite each other", remedy)
    if not any(finding.remedy for finding in libraries):
        yield from _providers()
        yield from _cameras()


def _version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


def _library(module: str, wheels: tuple[str, ...]) -> Finding:
    installed = [wheel for wheel in wheels if _version(wheel)]
    if len(installed) > 1:
        remedy = f"pip uninstall -y {' '.join(installed)}, then install just one of them"
        return Finding(module, f"{' and '.join(installed)} overwrite each other", remedy)
    try:
        version = importlib.import_module(module).__version__
    except (ImportError, AttributeError) as error:
        if installed:
            return Finding(module, f"does not load: {error}", f"pip install --force-reinstall {installed[0]}")
        return Finding(module, "does not load", remedy_for(ModuleNotFoundError(name=module)))
    return Finding(module, f"{version}, from {installed[0] if installed else 'the system or a vendor'}")


def _providers() -> Iterator[Finding]:
    import onnxruntime

    from signkiosk import drawn
    from signkiosk.model import load
    from signkiosk.modelfile import STARTER
    from signkiosk.sessions import Device

    devices: list[Device] = ["cpu"]
    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        devices.append("cuda")
    else:
        yield Finding("cuda", "not in this onnxruntime; signkiosk[gpu] has it")
    for device in devices:
        try:
            load(STARTER, device=device).predict(drawn.draw("l"))
            yield Finding(device, "runs the embedded starter")
        except SignkioskError as error:
            yield Finding(device, "is listed, but does not run a model", str(error))


def _cameras() -> Iterator[Finding]:
    from signkiosk.media.cameras import Camera
    from signkiosk.media.devices import camera_addresses

    if not (addresses := camera_addresses()):
        others = "`serve` can use a browser's, and `live` a stream or a file"
        yield Finding("camera", f"none found; {others}; read a Raspberry Pi's camera as a stream of rpicam-vid")
    for address in addresses:
        camera = Camera(address)
        if isinstance(address, str) and not os.access(address, os.R_OK | os.W_OK):
            yield Finding(camera.name, "permission denied", "add this user to the group video, then log in again")
            continue
        try:
            if frame := next(camera.frames()):
                yield Finding(camera.name, "gives frames of {1}x{0}".format(*frame.picture.shape))
        except SignkioskError as error:
            yield Finding(camera.name, "gives no frames", str(error).partition("; ")[2])
