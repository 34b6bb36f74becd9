"""Still pictures, from files and from arrays, as upright BGR."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from signkiosk.arrays import Picture
from signkiosk.errors import InputError
from signkiosk.media.containers import end_finder, is_heif
from signkiosk.media.files import opening_bytes
from signkiosk.requirements import remedy_for

MAX_PIXELS = 210_000_000
_LOWER_LIMITS = {"WEBP": 64_000_000, "AVIF": 110_000_000, "TIFF": 110_000_000}
"""Their decoders take up to 16, 10 and 12 bytes a pixel, where PNG's takes 4."""
_LARGE_PIXELS = 16_000_000
_STRIP_PIXELS = 4_000_000
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP", "AVIF", "TIFF")
_TRANSPOSED = (5, 6, 7, 8)  # EXIF orientations
_FLIP_CODES = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}  # OpenCV's, by EXIF orientation, after any transposing

_one_large_picture = threading.Lock()  # so that a batch's memory does not grow with its threads

if Image.MAX_IMAGE_PIXELS is not None:  # Pillow's own limit is under what phones take
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def read_picture(path: Path, enough: int | None = None) -> Picture:
    """Decode a picture, whatever its extension says. Transparent parts come out black.

    A picture whose shorter side is twice `enough` or more is scaled down toward it, a JPEG while decoding.
    """
    with _opened(path) as image:
        factor = 1
        if enough:
            image.draft(None, (enough, enough))
            factor = max(min(image.size) // enough, math.isqrt(image.width * image.height // _LARGE_PIXELS), 1)
        with _one_large_picture if image.width * image.height > _LARGE_PIXELS else nullcontext():
            picture = to_bgr(image, factor)
            orientation = _orientation(image)
            image.close()
        if orientation in _TRANSPOSED:
            picture = cv2.transpose(picture)
        return cv2.flip(picture, _FLIP_CODES[orientation]) if orientation in _FLIP_CODES else picture


def upright_size(path: Path) -> tuple[int, int]:
    """The width and height that `read_picture` gives, from the header where the format allows."""
    with _opened(path) as image:
        turned = image.format != "TIFF" and _orientation(image) in _TRANSPOSED  # Pillow turns a TIFF itself
        return image.size[::-1] if turned else image.size


def is_video(path: Path) -> bool:
    """Whether it holds a clip, whatever its extension says. A GIF does if it has several frames."""
    opening = opening_bytes(path)
    if opening.startswith(b"GIF8"):
        with suppress(OSError, ValueError, Image.DecompressionBombError), Image.open(path, formats=["GIF"]) as image:
            return bool(getattr(image, "is_animated", False))
    return end_finder(opening) is not None


def is_picture(path: Path, opening: bytes) -> bool:
    """Whether its header is that of a picture in a known format."""
    try:
        with Image.open(path, formats=_FORMATS):
            return True
    except OSError, ValueError, Image.DecompressionBombError:
        return is_heif(opening)


def to_bgr(image: Image.Image, factor: int = 1) -> Picture:
    """Each side divided by `factor`. A large picture is converted in strips, as each step makes a copy."""
    image.load()
    width, height = image.size
    rows = factor * max(_STRIP_PIXELS // (width * factor), 1)
    if height <= rows:
        return _strip_to_bgr(image, factor)
    picture = np.empty((math.ceil(height / factor), math.ceil(width / factor), 3), np.uint8)
    for top in range(0, height, rows):
        strip = image.crop((0, top, width, min(top + rows, height)))
        picture[top // factor : (top + rows) // factor] = _strip_to_bgr(strip, factor)
    return picture


def _strip_to_bgr(image: Image.Image, factor: int) -> Picture:
    if image.mode.startswith("I"):  # Pillow's own conversion clips 16 bits instead of scaling them
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.mode == "F":
        raise ValueError("floating-point pixels have no agreed range")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    if image.mode != "RGB":
        image = image.convert("RGB")
    if factor > 1:
        image = image.reduce(factor)
    return np.frombuffer(image.tobytes("raw", "BGR"), np.uint8).reshape(image.height, image.width, 3)


def _orientation(image: Image.Image) -> int:
    orientation: int = image.getexif().get(ExifTags.Base.Orientation, 1)
    return orientation


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    """A still picture within the limit. What its decoder raises meanwhile becomes an `InputError`."""
    opening = opening_bytes(path)
    try:
        # Closing frees the pixels, which an error's traceback would otherwise keep.
        with closing(Image.open(path, formats=_formats(path, opening))) as image:
            if image.width * image.height > (limit := _LOWER_LIMITS.get(image.format or "", MAX_PIXELS)):
                raise InputError(path, _over(limit))
            if image.format == "GIF" and getattr(image, "is_animated", False):
                raise UnidentifiedImageError
            yield image
    except Image.DecompressionBombError as error:
        raise InputError(path, _over(MAX_PIXELS)) from error
    except (MemoryError, cv2.error) as error:
        raise InputError(path, "there is not enough memory to decode it; scale it down") from error
    except UnidentifiedImageError as error:
        if end_finder(opening):
            raise InputError(path, "is a clip, and this model reads pictures; try `signkiosk live`") from error
        raise InputError(path, "is not a picture in a known format, or its header is damaged") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError) as error:
        raise InputError(path, f"the picture is cut off or damaged ({error})") from error


def _formats(path: Path, opening: bytes) -> tuple[str, ...]:
    if not is_heif(opening) or b"avif" in opening:
        return _FORMATS
    try:
        import pillow_heif
    except ImportError as error:
        raise InputError(path, f"is a HEIC picture, and {remedy_for(error) or error}") from error
    pillow_heif.register_heif_opener()
    return "HEIF", *_FORMATS


def _over(limit: int) -> str:
    return f"is over the limit of {limit // 10**6} megapixels"


def as_picture(array: object) -> Picture:
    """A grey, BGR or BGRA array as contiguous BGR. The fourth channel of a camera's frame is padding."""
    if not isinstance(array, np.ndarray):
        raise InputError("array", f"expected a path or a NumPy array, got {type(array).__name__}")
    if array.dtype != np.uint8:
        raise InputError("array", f"pixels must be uint8 from 0 to 255, not {array.dtype}")
    channels = array.shape[2] if array.ndim == 3 else 1
    if array.ndim not in (2, 3) or channels not in (1, 3, 4) or 0 in array.shape:
        raise InputError("array", f"shape {array.shape} is not (height, width) with 1, 3 or 4 channels last")
    if array.shape[0] * array.shape[1] > MAX_PIXELS:
        raise InputError("array", _over(MAX_PIXELS))
    picture = np.ascontiguousarray(array)
    if channels == 3:
        return picture
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR if channels == 1 else cv2.COLOR_BGRA2BGR)
