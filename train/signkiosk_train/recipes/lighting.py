"""What rooms, skin and cheap cameras do to a picture."""

import cv2
import numpy as np

from signkiosk.arrays import Array, Picture

_LEVELS = np.linspace(0, 1, 256, dtype=np.float32)[:, None]


def relight(picture: Picture, rng: np.random.Generator, strength: float = 1.0) -> Picture:
    """Another exposure, contrast and colour of light. Black stays black."""
    gamma, gain, warmth, tint = rng.normal(0, (0.35, 0.25, 0.12, 0.04)) * strength
    curve = _LEVELS ** np.exp(gamma) * np.exp(gain - 0.05 + np.array([-warmth, tint, warmth]))
    return cv2.LUT(picture, np.minimum(curve * 255, 255).astype(np.uint8)[None])


def desaturate(picture: Picture, amount: float) -> Picture:
    """An `amount` of 1 gives grey."""
    grey = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return cv2.addWeighted(picture, 1 - amount, grey, amount, 0)


def soften(picture: Picture, factor: float) -> Picture:
    """As if taken with `factor` times the pixels on each side."""
    height, width = picture.shape[:2]
    small = cv2.resize(picture, (max(round(width * factor), 1), max(round(height * factor), 1)))
    return cv2.resize(small, (width, height))


def cut_out_mask(picture: Picture) -> Array | None:
    """(height, width) uint8 that is 255 on a hand that was cut out and laid on black, else None."""
    bright = cv2.bitwise_not(cv2.inRange(picture, (0, 0, 0), (24, 24, 24)))
    if np.count_nonzero(picture[0] > 2) > picture[0].size / 2:
        return None
    return cv2.erode(bright, np.ones((2, 2), np.uint8)) if 0.05 < bright.mean() / 255 < 0.8 else None


def lay_on(scene: Picture, hand: Picture, mask: Array) -> Picture:
    """Blend a hand into a scene by its uint8 mask."""
    weight = cv2.blur(mask, (3, 3)).astype(np.float32) * (1 / 255)
    return cv2.blendLinear(hand, scene, weight, 1 - weight)
