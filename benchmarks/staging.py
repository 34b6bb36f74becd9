"""Hard scenes, simulated from clean clips and pictures. Each takes the frames, and those of another person."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from signkiosk.arrays import Array, Picture

type Staging = Callable[[Sequence[Picture], Sequence[Picture], np.random.Generator], list[Picture]]
_WALL = (118, 118, 112)


def _noisy(picture: Array, deviation: float, rng: np.random.Generator) -> Picture:
    return cv2.add(
        picture.astype(np.float32), deviation * rng.standard_normal(picture.shape, np.float32), dtype=cv2.CV_8U
    )


def _scaled(picture: Picture, height: int) -> Picture:
    size = round(picture.shape[1] * height / picture.shape[0]), height
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if height < len(picture) else cv2.INTER_LINEAR)


def _side_by_side(signer: Picture, other: Picture, swapped: bool, sway: int = 0) -> Picture:
    height = max(len(signer), len(other)) + 40

    def padded(part: Picture, left: int) -> Picture:
        return cv2.copyMakeBorder(part, height - len(part), 0, left, 24 - left, cv2.BORDER_CONSTANT, value=_WALL)

    return np.hstack([padded(signer, 12), padded(other, 12 + sway)][:: -1 if swapped else 1])


def alone(frames, others, rng):
    return list(frames)


def still_bystander(frames, others, rng):
    """Somebody as near or a little nearer, stopped in the middle of a sign, who sways by a few pixels."""
    other, swapped = _scaled(others[len(others) // 2], int(len(frames[0]) * rng.uniform(1, 1.2))), rng.random() < 0.5
    sways = np.round(3 * np.sin(np.arange(len(frames)) / 5)).astype(int).tolist()
    return [
        _noisy(_side_by_side(frame, other, swapped, sway), 2, rng) for frame, sway in zip(frames, sways, strict=True)
    ]


def larger_bystander(frames, others, rng):
    """Somebody 1.5 to 2 times as large, whose hands are down."""
    other, swapped = _scaled(others[0], int(len(frames[0]) * rng.uniform(1.5, 2))), rng.random() < 0.5
    return [_noisy(_side_by_side(frame, other, swapped), 2, rng) for frame in frames]


def farther_signer(frames, others, rng):
    """Somebody at 0.5 to 0.65 of the size, who signs too."""
    height, swapped = int(len(frames[0]) * rng.uniform(0.5, 0.65)), rng.random() < 0.5
    return [_side_by_side(one, _scaled(others[n % len(others)], height), swapped) for n, one in enumerate(frames)]


def dim(frames, others, rng):
    """A quarter of the light, with sensor noise of 4 grey levels."""
    return [_noisy(frame * np.float32(0.25), 4, rng) for frame in frames]


def back_light(frames, others, rng):
    """What has the colour of the upper corners turns white, and the rest is at 30% under glare."""
    corners = np.median(np.vstack([frames[0][8:24, 8:24], frames[0][8:24, -24:-8]]), (0, 1))

    def lit(frame: Picture) -> Picture:
        window = cv2.blur((np.abs(frame - corners).max(-1) < 25).astype(np.float32), (5, 5))[..., None]
        return _noisy(window * 250 + (1 - window) * (frame * 0.3 + 20), 2, rng)

    return [lit(frame) for frame in frames]


def seated(frames, others, rng):
    """Seen from above, and so low in the frame that the lowest fifth of the body is cut off."""
    height, width = frames[0].shape[:2]
    corners = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]]) * (width, height)
    moved = np.float32([[0.2, 0.5], [1.3, 0.5], [1.15, 1.35], [0.35, 1.35]]) * (width, height)
    warp = cv2.getPerspectiveTransform(corners.astype(np.float32), moved.astype(np.float32))
    size = int(1.5 * width), int(1.2 * height)
    return [_noisy(cv2.warpPerspective(frame, warp, size, borderValue=_WALL), 2, rng) for frame in frames]


def far(frames, others, rng):
    """A third of the height of a 640x480 frame."""
    left = int(rng.integers(50, 350))
    room = np.full((480, 640, 3), _WALL, np.uint8)

    def placed(small: Picture) -> Picture:
        room[200:360, left : left + small.shape[1]] = small
        return _noisy(room, 2, rng)

    return [placed(_scaled(frame, 160)) for frame in frames]


def gloves(frames, others, rng):
    """Skin-coloured pixels turn blue. In a clip, those where the first frame has skin in its upper half stay."""

    def skin(frame: Picture) -> Array:
        return cv2.medianBlur(cv2.inRange(cv2.cvtColor(frame, cv2.COLOR_BGR2YCrCb), (40, 135, 85), (255, 180, 128)), 3)

    face = cv2.dilate(skin(frames[0]), np.ones((9, 9), np.uint8)) * (len(frames) > 1)
    face[len(face) // 2 :] = 0

    def gloved(frame: Picture) -> Picture:
        blue = (frame[..., 2:] * (0.95, 0.55, 0.2)).astype(np.uint8)
        return np.where((skin(frame) & ~face)[..., None] > 0, blue, frame)

    return [gloved(frame) for frame in frames]


def infrared(frames, others, rng):
    """The red channel alone, washed out, lit from the camera so that the corners are dark, and grainy."""
    down, across = np.ogrid[-1 : 1 : 1j * frames[0].shape[0], -1 : 1 : 1j * frames[0].shape[1]]
    lamp = 290 * np.exp(-0.5 * (down**2 + across**2))
    return [cv2.cvtColor(_noisy(lamp * (f[..., 2] / 255) ** 0.6, 5, rng), cv2.COLOR_GRAY2BGR) for f in frames]
