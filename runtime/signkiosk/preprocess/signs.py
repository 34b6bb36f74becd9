"""What the sign encoder reads: both hands' landmarks at a fixed number of moments. Its graph makes the features."""

import numpy as np

from signkiosk.arrays import Array, Inputs
from signkiosk.preprocess import movements
from signkiosk.preprocess.movements import Movement
from signkiosk.tracking import shapes

STEPS = 20
DEPTH_SCALE = 2.5
"""The hand network's own depth is flattened. This is the correction in MediaPipe's graph."""

_OUT_OF_VIEW = 3.5  # widths of the face below its centre, for a frame with no hand
_LOW = 1.6  # likewise; a hand that starts or ends under this, or out of view, comes from rest or goes to it
_FAST = 1.5  # widths of the face a second, up from rest or down to it
_HELD = 0.13  # widths of the face within which landmarks keep still
_SHORTEST_STROKE_S = 0.3
_CLEAR_LEAD = 0.3


def encode(records: Array) -> Inputs:
    """A batch of two: the whole sign, and a closer cut. The right hand leads; if neither clearly does, each in one."""
    times, movement = records["time"], movements.follow(records)
    span = movements.signing_span(times, movement)
    cuts = np.array([span, np.mean([span, stroke_span(times, movement, span)], 0)])
    signs = movements.stack([movement.at(times, np.linspace(start, end, STEPS)) for start, end in cuts])
    signs = signs.mirrored_where(signs.left_lead()[0] > np.array([_CLEAR_LEAD, -_CLEAR_LEAD]))
    return {"points": with_depth(signs.points), "present": signs.present.astype(np.float32)}


def with_depth(points: Array) -> Array:
    """(..., 3) with the depth corrected, so that a hand keeps its shape when it turns."""
    return np.multiply(points, (1, 1, DEPTH_SCALE), dtype=np.float32)


def stroke_span(times: Array, movement: Movement, span: tuple[float, float]) -> tuple[float, float]:
    """The seconds of `span` without the preparation, the retraction and the holds beside them.

    This is what remains of a sign between two others.
    """
    heights = np.where(movement.present > 0, shapes.centre(movement.points)[..., 1], _OUT_OF_VIEW).min(1)
    tips = movement.points[..., ::4, :2] * movement.present[..., None, None]
    first, last = np.searchsorted(times, span)

    def inward(frames: Array, outside: int) -> int:
        """The first of `frames`, which lead into the sign from one end, that belongs to the stroke."""
        from_rest = heights[frames[0]] > _LOW or (0 <= outside < len(times) and heights[outside] > _LOW)
        rising = -np.diff(heights[frames]) > _FAST * np.abs(np.diff(times[frames]))
        if from_rest and rising[:3].any():
            begins = rising.argmax()
            frames = frames[begins + np.append(rising[begins:], False).argmin() :]
        moved = shapes.length(tips[frames] - tips[frames[0]]).max((1, 2)) > _HELD
        return int(frames[max(int(moved.argmax()) - 2, 0)])

    frames = np.arange(first, last + 1)
    start, end = times[inward(frames, first - 1)], times[inward(frames[::-1], last + 1)]
    start, end = min(start, end), max(start, end)
    lacking = max(_SHORTEST_STROKE_S - (end - start), 0) / 2
    return max(start - lacking, span[0]), min(end + lacking, span[1])
