"""Read clips that come as MediaPipe's landmarks without video: `clips.csv` and `landmarks.npz`."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np

from signkiosk.arrays import Array
from signkiosk.tracking import shapes
from signkiosk.tracking.records import FRAME

NORMALIZE_Z = 0.4
"""MediaPipe's graph divides the hand network's depth by this. Our tracker gives the network's own."""

_UNITS_PER_FACE = 128
_LONGEST_STEP = 0.9  # widths of the face that one hand may move from frame to frame
_CLEARLY_CURLED = 0.08  # palm lengths by which the landmarks lie before the palm, on average


class LandmarkClip(NamedTuple):
    """A clip of which there are landmarks and no video."""

    video_id: str
    gloss: str
    signer: str
    split: str
    rate: float
    points: Array
    """(frames, 2, 21, 3) in 128ths of the face's width, from its centre. A missing hand is zeros."""

    def records(self) -> Array:
        """(frames,) of `FRAME`, as our tracker would give them, but for the world landmarks and the embedding."""
        points, seen = self.points.astype(np.float32), np.asarray(self.points.any((2, 3)))
        records = np.zeros(len(points), FRAME)
        records["time"], records["face"] = np.arange(len(points)) / self.rate, (0, 0, _UNITS_PER_FACE)
        records["identities"] = _identities(points, seen)
        hands = records["hands"]
        hands["presence"], hands["handedness"] = seen, _handedness(points) * seen
        hands["points"] = points * (1, 1, NORMALIZE_Z)
        return records


def read_landmark_set(folder: Path) -> list[LandmarkClip]:
    """From a folder with `landmarks.npz` and `clips.csv`."""
    with np.load(folder / "landmarks.npz") as stored:
        points = stored["points"]
    with (folder / "clips.csv").open(encoding="utf-8", newline="") as table:
        return [
            LandmarkClip(
                row["video_id"], row["gloss"], row["signer"], row["split"], float(row["rate"]),
                points[int(row["first"]) :][: int(row["frames"])],
            )
            for row in csv.DictReader(table)
        ]  # fmt: skip


def _handedness(points: Array) -> Array:
    """(frames, 2), from 0 for a left hand to 1 for a right one: fingers and thumb bend to the palm's side only."""
    shape = shapes.normalised(points)
    from_wrist = shape - shape[..., :1, :]
    normal = shapes.unit(np.cross(from_wrist[..., 5, :], from_wrist[..., 17, :]))
    handedness: Array = (1 + np.tanh((from_wrist.mean(-2) * normal).sum(-1) / _CLEARLY_CURLED)) / 2
    return handedness


def _identities(points: Array, seen: Array) -> Array:
    """(frames, 2). A hand takes the identity of the one in the frame before if each is the other's nearest."""
    gaps = shapes.length(points[1:, :, None, :, :2] - points[:-1, None, :, :, :2]).mean(-1) / _UNITS_PER_FACE
    gaps[~(seen[1:, :, None] & seen[:-1, None])] = np.inf
    mutual = (gaps <= gaps.min(1, keepdims=True)) & (gaps <= gaps.min(2, keepdims=True))
    identities = np.arange(seen.size).reshape(seen.shape)
    for frame, slot, slot_before in np.argwhere(mutual & (gaps < _LONGEST_STEP)).tolist():
        identities[frame + 1, slot] = identities[frame, slot_before]
    return identities
