"""Still pictures, from files and from arrays, as upright BGR."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from signkiosk.arrays import Picture
from signkiosk.errors import InputError
from signkiosk.media.containers import end_finder
from signkiosk.media.files import opening_bytes

MAX_PIXELS = 210_000_000
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP", "AVIF", "TIFF")
_TOO_LARGE = f"is over the limit of {MAX_PIXELS // 10**6} megapixels"

if Image.MAX_IMAGE_PIXELS is not None:  # Pillow's own limit is under what phones take
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def read_picture(path: Path, enough: int | None = None) -> Picture:
    """Decode a picture, whatever its extension says. Transparent parts come out black.

    A picture whose shorter side is twice `enough` or more is scaled down toward it, a JPEG while decoding.
    """
    opening = opening_bytes(path)
    try:
        with Image.open(path, formats=_formats(opening)) as image:
            if image.width * image.height > MAX_PIXELS:
                raise InputError(path, _TOO_LARGE)
            if image.format == "GIF" and getattr(image, "is_animated", False):
                raise UnidentifiedImageError
            if enough:
                image.draft(None, (enough, enough))
            ImageOps.exif_transpose(image, in_place=True)
            return to_bgr(image, enough)
    except Image.DecompressionBombError as error:
        raise InputError(path, _TOO_LARGE) from error
    except UnidentifiedImageError as error:
        if end_finder(opening):
            raise InputError(path, "is a clip, and this model reads pictures; try `signkiosk live`") from error
        raise InputError(path, "is not a picture in a known format, or its header is damaged") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError) as error:
        raise InputError(path, f"the picture is cut off or damaged ({error})") from error


def is_picture(path: Path, opening: bytes) -> bool:
    try:
        with Image.open(path, formats=_formats(opening)):
            return True
    except (OSError, ValueError, Image.DecompressionBombError):
        return False


def _formats(opening: bytes) -> tuple[str, ...]:
    if opening[4:8] != b"ftyp":
        return _FORMATS
    import pillow_heif  # only now, as it would slow every start

    pillow_heif.register_heif_opener()
    return "HEIF", *_FORMATS


def to_bgr(image: Image.Image, enough: int | None = None) -> Picture:
    if image.mode.startswith("I"):  # Pillow's own conversion clips 16 bits instead of scaling them
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.mode == "F":
        raise ValueError("floating-point pixels have no agreed range")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
    if image.mode != "RGB":
        image = image.convert("RGB")
    if enough and (factor := min(image.size) // enough) > 1:
        image = image.reduce(factor)
    return np.frombuffer(image.tobytes("raw", "BGR"), np.uint8).reshape(image.height, image.width, 3)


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
        raise InputError("array", _TOO_LARGE)
    picture = np.ascontiguousarray(array)
    if channels == 3:
        return picture
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR if channels == 1 else cv2.COLOR_BGRA2BGR)
