"""A model's own sketches of its signs, as records and as drawn video."""

from unittest import mock

import numpy as np

from signkiosk import drawn
from signkiosk.tracking import shapes
from signkiosk.tracking.records import FRAME

SECONDS = 1.2
_SKETCH_SIZE, _PALM_METRES = 200, 0.08
_WALL = (128, 118, 104)


def _points(hand):
    return np.pad(np.reshape(hand, (21, 2)), ((0, 0), (0, 1))).astype(np.float32)


def sketched_records(sketch, start=0.0):
    """(moments,) of `FRAME`. A sketch has no depth, and lists the right hand first."""
    records = np.zeros(len(sketch.frames), FRAME)
    records["time"] = start + np.linspace(0, SECONDS, len(records))
    records["face"], records["identities"] = sketch.face, -1
    for record, hands in zip(records, sketch.frames, strict=True):
        for slot, points in enumerate(map(_points, hands)):
            is_right = slot == 0 if len(hands) == 2 else points[0, 0] < sketch.face[0] + sketch.face[2] / 3
            seen = record["hands"][slot]
            seen["presence"], seen["handedness"] = 1, is_right
            seen["points"], seen["world"] = points, _PALM_METRES * shapes.normalised(points)
            record["identities"][slot] = not is_right
    return records


def resting_records(start, seconds, face=(100, 56, 46)):
    records = np.zeros(round(seconds * 12.5), FRAME)
    records["time"], records["face"], records["identities"] = start + np.arange(len(records)) / 12.5, face, -1
    return records


def sketched_frames(sketch, size=(320, 240), rate=25):
    pictures = [_picture(hands, size) for hands in sketch.frames]
    return [pictures[int(at)] for at in np.linspace(0, len(pictures), round(SECONDS * rate), endpoint=False)]


def _picture(hands, size):
    picture = np.full((*size[::-1], 3), _WALL, np.uint8)
    for points in map(_points, hands):
        palm = float(shapes.size(points))
        across, down = points[0, :2] / _SKETCH_SIZE
        wrist = 0.5 + (across - 0.5) * size[1] / size[0], down
        with mock.patch.object(drawn, "joints", return_value=(points - points[0]) / palm):
            hand = drawn.draw("", size, wrist=wrist, palm=palm / _SKETCH_SIZE, wall=_WALL)
        np.copyto(picture, hand, where=(hand != _WALL).any(-1, keepdims=True))
    return picture
