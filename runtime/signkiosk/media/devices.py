"""Finding and opening cameras and network streams, with each system's particulars."""

import os
import re
import struct
import sys
from pathlib import Path
from typing import Any

import cv2

from signkiosk.arrays import Picture
from signkiosk.media.clips import MAX_FRAME_PIXELS, pixel_aspect, shown_pixels, with_square_pixels

# OpenCV waits 30 s by default, and while one stream opens, no clip can.
OPEN_TIMEOUT_MS = 8000
READ_TIMEOUT_MS = 5000

_DEVICES = Path("/dev")
_STREAM_ADDRESS = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)

# From linux/videodev2.h.
_VIDIOC_QUERYCAP = 0x80685600
_CAPABILITY = struct.Struct("16s72xI12x")  # the driver's name, and the node's own capabilities
_VIDEO_CAPTURE = 0x1 | 0x1000  # in one plane or several
_NEEDS_MEDIA_CONTROLLER = 0x20000000
_PI_IMAGE_PROCESSOR = b"bcm2835-isp"


class Capture:
    """An open camera or stream, whose frames have square pixels."""

    def __init__(self, address: int | str, size: tuple[int, int] | None) -> None:
        self._capture = _open_stream(str(address)) if is_stream(address) else _open_camera(address, size)
        self._aspect = pixel_aspect(self._capture) if shown_pixels(self._capture) <= MAX_FRAME_PIXELS else 1.0

    def read(self) -> Picture | None:
        """None once it has failed or ended."""
        picture = self._capture.read()[1]
        return None if picture is None else with_square_pixels(picture, self._aspect)

    def release(self) -> None:
        """Close the device."""
        self._capture.release()


def is_stream(address: int | str) -> bool:
    """Whether it is a network stream's address."""
    return bool(_STREAM_ADDRESS.match(str(address)))


def lasting_address(address: int | str) -> int | str:
    """The name that Linux gives this very camera, if any. Its number changes when it is plugged in again."""
    if is_stream(address) or Path(str(address)).is_symlink():  # a link is the user's own choice of name
        return address
    node = os.path.realpath(_DEVICES / f"video{address}" if isinstance(address, int) else address)
    return next((str(link) for link in sorted(_DEVICES.glob("v4l/by-id/*")) if os.path.realpath(link) == node), address)


def camera_addresses() -> list[int | str]:
    """On Linux, the nodes that give frames. Other systems cannot be asked, so there it is the first camera."""
    if sys.platform != "linux":
        return [0]
    return [str(node) for node in sorted(_DEVICES.glob("video[0-9]*")) if _may_be_camera(node)]


def _may_be_camera(node: Path) -> bool:
    """Metadata, codecs and image processors have such nodes too. One that cannot be opened may be a camera."""
    import fcntl

    try:
        with node.open("rb", buffering=0) as device:
            answer = fcntl.ioctl(device, _VIDIOC_QUERYCAP, bytes(_CAPABILITY.size))
    except OSError as error:
        return isinstance(error, PermissionError)
    driver, capabilities = _CAPABILITY.unpack(answer)
    gives_frames = capabilities & _VIDEO_CAPTURE and not capabilities & _NEEDS_MEDIA_CONTROLLER
    return bool(gives_frames) and not driver.startswith(_PI_IMAGE_PROCESSOR)


def _open_stream(address: str) -> Any:
    timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, OPEN_TIMEOUT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC, READ_TIMEOUT_MS]
    capture = cv2.VideoCapture(address, cv2.CAP_FFMPEG, timeouts)
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    return capture


def _open_camera(address: int | str, size: tuple[int, int] | None) -> Any:
    is_v4l2 = sys.platform == "linux" and (isinstance(address, int) or address.startswith(f"{_DEVICES}/v"))
    capture = cv2.VideoCapture(address, cv2.CAP_V4L2 if is_v4l2 else cv2.CAP_ANY)
    if size:
        if is_v4l2:  # uncompressed, USB 2 carries about 10 frames of 1280x720 a second
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
    return capture
