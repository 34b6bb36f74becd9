"""Turn a camera's frame upright, and cut it to the signing zone."""

from dataclasses import dataclass

import cv2

from signkiosk.arrays import Box, Picture
from signkiosk.errors import UsageError

type Zone = tuple[float, float, float, float]
"""Left, top, right and bottom of the upright frame, from 0 to 1."""

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
_GUIDE = 0.6  # of the frame's shorter side


@dataclass(frozen=True)
class Framing:
    """How a camera is mounted, and where in its frame people sign."""

    rotate: int = 0
    """Degrees clockwise."""
    zone: Zone | None = None

    def __post_init__(self) -> None:
        if self.rotate not in (0, *_TURNS):
            raise UsageError(f"rotate must be 0, 90, 180 or 270, not {self.rotate}")
        if (zone := self.zone) and not (len(zone) == 4 and 0 <= zone[0] < zone[2] <= 1 and 0 <= zone[1] < zone[3] <= 1):
            raise UsageError(f"a zone is left, top, right and bottom from 0 to 1, not {zone}")

    def upright(self, picture: Picture) -> Picture:
        """The picture turned by `rotate`."""
        return cv2.rotate(picture, _TURNS[self.rotate]) if self.rotate else picture

    def box(self, width: int, height: int, *, guide: bool) -> Box:
        """The zone in pixels. With none set: a square in the middle if a `guide` is needed, else the frame."""
        if self.zone:
            left, top = int(self.zone[0] * width), int(self.zone[1] * height)
            return (
                left,
                top,
                max(int(self.zone[2] * width), left + 1),
                max(int(self.zone[3] * height), top + 1),
            )
        if guide:
            side = max(int(_GUIDE * min(width, height)), 1)
            left, top = (width - side) // 2, (height - side) // 2
            return left, top, left + side, top + side
        return 0, 0, width, height
