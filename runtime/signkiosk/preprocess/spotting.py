"""What the sign spotter reads: each hand's place, shape and motion in each frame. Which hand it is plays no part."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from signkiosk.arrays import Array
from signkiosk.tracking import shapes

WIDTH = 28

_USUAL_STEP_S = 0.08
_LONGEST_STEP = 1.5  # widths of the face; a hand of the frame before that is further off is another hand
_STILL, _STILL_FRAMES = 0.1, 10  # fingertips that stay within this many widths of the face for this long are held
_TIPS = [4, 8, 12, 16, 20]


def features(times: Array, points: Array, seen: Array) -> Array:
    """(frames, 2, WIDTH), from (frames, 2, 21, 3) in widths of the face from its centre, and (frames, 2) bool."""
    centre, size = shapes.centre(points)[..., :2], shapes.size(points)[..., None]
    tips = points[..., _TIPS, :2] - centre[..., None, :]
    frames = np.maximum(np.arange(len(times)) - 1, 0)
    gaps = np.where(seen[frames, None], shapes.length(centre[:, :, None] - centre[frames, None]), np.inf)
    before, followed = (frames[:, None], gaps.argmin(-1)), gaps.min(-1, keepdims=True) < _LONGEST_STEP
    pace = followed * _USUAL_STEP_S / np.maximum(times - times[frames], _USUAL_STEP_S / 2)[:, None, None]
    velocity, bending = (centre - centre[before]) * pace, shapes.length(tips - tips[before]) * pace
    outward = np.stack([np.tanh(3 * centre[..., 0]), np.ones_like(seen)], -1)  # so that a mirror changes nothing
    apart = shapes.length(centre - centre[:, ::-1])[..., None]
    parts = (
        centre * outward - (0.6, 1.2),
        2 * np.tanh(4 * velocity * outward),
        np.log(shapes.length(velocity)[..., None] + 0.02) + 2.5,
        np.log(bending + 0.02) + 2.5,
        2 * shapes.length(tips) / size - 1.5,
        3 * shapes.length(np.diff(tips, axis=-2)) / size - 1,
        2 * (points[..., 9, :2] - points[..., 0, :2]) * outward / size,
        tips[..., 1, :] * outward / size,
        shapes.length(points[..., 5, :2] - points[..., 17, :2])[..., None] / size * 3 - 1,
        2 * np.tanh(8 * np.log(size / size[before]) * pace),
        3 * np.exp(-apart) * seen[:, ::-1, None],
        followed,
        np.ones_like(size),
    )
    described: Array = np.concatenate(parts, -1, dtype=np.float32) * seen[..., None]
    return described


def held(points: Array, seen: Array) -> Array:
    """(frames,): whether the hands have kept still for a while. The spotter was trained on short holds only."""
    tips = np.abs(points[..., _TIPS, :2] * seen[..., None, None]).sum(1).reshape(len(seen), -1)
    still = np.zeros(len(seen), bool)
    if len(seen) >= _STILL_FRAMES:
        still[_STILL_FRAMES - 1 :] = np.ptp(sliding_window_view(tips, _STILL_FRAMES, 0), axis=-1).max(1) < _STILL
    return still
