"""Drawn hands, shaded from 21 joints, for the demo, for `bench` and for tests. No accuracy is measured on them."""

from itertools import pairwise

import cv2
import numpy as np

from signkiosk.arrays import Array, Picture

# A right hand with its palm to the camera, in palm lengths: x to the picture's right, y down, z away.
_KNUCKLES = np.array([[0.29, -0.97, 0], [0.07, -1.02, 0], [-0.14, -0.97, 0], [-0.33, -0.86, 0]])
_FINGER_LENGTHS = (0.86, 0.95, 0.88, 0.7)
_BONE_SHARES = (0.46, 0.3, 0.24)
_CURLED = np.radians([75, 175, 225])
_THUMBS = {
    "out": [[0.25, -0.18, 0], [0.52, -0.38, -0.05], [0.8, -0.52, -0.05], [1.04, -0.6, -0.05]],
    "up": [[0.25, -0.18, 0], [0.46, -0.48, -0.1], [0.53, -0.82, -0.15], [0.53, -1.1, -0.15]],
    "across": [[0.25, -0.18, -0.05], [0.38, -0.44, -0.25], [0.2, -0.68, -0.45], [-0.08, -0.74, -0.55]],
}
# For each finger from the index on, its lean in degrees, or None if it is curled.
SIGNS: dict[str, tuple[str, tuple[float | None, ...]]] = {
    "5": ("out", (15, 1, -12, -28)),
    "a": ("up", (None, None, None, None)),
    "b": ("across", (-2, 0, 2, 4)),
    "i": ("across", (None, None, None, -8)),
    "l": ("out", (3, None, None, None)),
    "v": ("across", (14, -12, None, None)),
    "w": ("across", (16, 0, -16, None)),
    "y": ("out", (None, None, None, -32)),
}
_LIGHT = np.array([-0.35, -0.45, -0.82])


def joints(sign: str) -> Array:
    """(21, 3) in palm lengths from the wrist."""
    thumb, leans = SIGNS[sign]
    points = [np.zeros(3), *np.array(_THUMBS[thumb])]
    for knuckle, length, lean in zip(_KNUCKLES, _FINGER_LENGTHS, leans, strict=True):
        points.append(knuckle)
        side = np.radians(-10 * knuckle[0] if lean is None else lean)
        for share, bend in zip(_BONE_SHARES, _CURLED if lean is None else np.radians([3, 6, 9]), strict=True):
            direction = np.array([np.sin(side) * abs(np.cos(bend)), -np.cos(side) * np.cos(bend), -np.sin(bend)])
            points.append(points[-1] + direction * length * share)
    return np.array(points)


def draw(
    sign: str,
    size: tuple[int, int] = (256, 256),
    *,
    wrist: tuple[float, float] = (0.45, 0.88),
    palm: float = 0.4,
    skin: tuple[int, int, int] = (140, 170, 228),
    wall: tuple[int, int, int] = (128, 118, 104),
) -> Picture:
    """`wrist` is its place from 0 to 1, and `palm` the palm's length as a share of the picture's height."""
    width, height = size
    scale, points = palm * height, joints(sign)
    limbs = [(np.array([x, 0.1, 0.1]), np.array([1.3 * x, 1.6, 0.1]), 0.2, 0.24) for x in (-0.09, 0, 0.09)]
    for base, radius in zip(range(1, 21, 4), (0.17, 0.112, 0.114, 0.108, 0.096), strict=True):
        chain = points[base : base + 4]
        radii = np.linspace(radius, 0.1 if base == 1 else 0.8 * radius, 4)
        limbs += [(*ends, *thick) for ends, thick in zip(pairwise(chain), pairwise(radii), strict=True)]
        limbs.append((chain[0] * (0.5, 0.12, 0), chain[0], 0.18, radius * 1.15))

    depth = np.full((height, width), np.inf, np.float32)
    for first, last, thick, thin in limbs:
        for share in np.linspace(0, 1, int(np.linalg.norm(last - first) * 40) + 2):
            centre = (first + share * (last - first)) * scale + (wrist[0] * width, wrist[1] * height, 0)
            _add_ball(depth, centre, (thick + share * (thin - thick)) * scale)
    return _shade(depth, scale, np.array(skin), np.array(wall))


def _add_ball(depth: Array, centre: Array, radius: float) -> None:
    left, top = np.maximum(centre[:2] - radius, 0).astype(int)
    right, bottom = np.maximum(centre[:2] + radius + 1, 0).astype(int)
    part = depth[top:bottom, left:right]
    down, across = np.ogrid[top : top + part.shape[0], left : left + part.shape[1]]
    bulge = radius**2 - (across - centre[0]) ** 2 - (down - centre[1]) ** 2
    np.minimum(part, np.where(bulge > 0, centre[2] - np.sqrt(bulge.clip(0)), np.inf), out=part)


def _shade(depth: Array, scale: float, skin: Array, wall: Array) -> Picture:
    hand = np.isfinite(depth)
    surface = cv2.GaussianBlur(np.where(hand, depth, 0.15 * scale).astype(np.float32), (0, 0), scale / 70)
    down, across = np.gradient(surface)
    lit = (across * _LIGHT[0] + down * _LIGHT[1] - _LIGHT[2]) / np.sqrt(across**2 + down**2 + 1)
    hollow = ((surface - cv2.GaussianBlur(surface, (0, 0), scale / 10)) / (0.3 * scale)).clip(0, 0.5) * hand
    light = ((0.5 + 0.5 * lit.clip(0)) * (1 - hollow))[..., None] ** np.array(
        [1.25, 1.15, 0.85]
    )  # shadows on skin are red
    picture = np.where(hand[..., None], skin * light, wall).astype(np.uint8)
    return cv2.GaussianBlur(picture, (3, 3), 0.6)
