"""Records of a drawn hand that spells, for tests that need no tracker."""

import numpy as np
from scipy.spatial.transform import Rotation

from signkiosk import drawn
from signkiosk.preprocess.spelling import TRUE_DEPTH
from signkiosk.tracking.records import FRAME

PALM_PX = 60


def pose(sign, right=0.0, down=0.0, turn=(0, 0, 0)):
    """(21, 3) in palm lengths. `turn` is degrees about the forearm, forward and clockwise."""
    return Rotation.from_euler("yxz", turn, degrees=True).apply(drawn.joints(sign)) + np.array([right, down, 0])


def word(letters, pace):
    """Keys for `moving`, at `pace` seconds a letter. A double letter slides outward."""
    change, keys, right = min(0.6 * pace, 0.3), [], 0.0
    for before, letter in zip(" " + letters, letters, strict=False):
        right -= 1.2 * (letter == before)
        keys += [(change, pose(letter, right)), (pace - change, pose(letter, right))]
    return keys


def moving(keys, start=0.0, rate=30, left=False):
    """(frames,) of `FRAME` from keys: the seconds since the key before, and a pose."""
    times = np.cumsum([0, *(wait for wait, _ in keys[1:])])
    poses = np.stack([points for _, points in keys])
    records = np.zeros(int(times[-1] * rate) + 1, FRAME)
    records["time"] = start + np.arange(len(records)) / rate
    position = np.interp(records["time"] - start, times, np.arange(len(keys)))
    first, share = position.astype(int), (position % 1)[:, None, None]
    points = poses[first] + (poses[np.minimum(first + 1, len(keys) - 1)] - poses[first]) * share**2 * (3 - 2 * share)
    points += np.random.default_rng(0).normal(0, 0.008, points.shape)
    hand = records["hands"][:, 0]
    hand["points"] = points * (-1 if left else 1, 1, 1) * PALM_PX / TRUE_DEPTH + np.array([300, 300, 0])
    hand["presence"], hand["handedness"], records["identities"] = 1, not left, (0, -1)
    return records


def nobody(seconds, start, rate=30):
    records = np.zeros(round(seconds * rate), FRAME)
    records["time"], records["identities"] = start + np.arange(1, len(records) + 1) / rate, -1
    return records
