"""Late fusion: the head for pictures names the pose at each of the sequence reader's steps.

It errs on other hands than the reader does, as it also has the full hand network's features of a held pose.
"""

from collections.abc import Callable

import numpy as np

from signkiosk.arrays import Array, Inputs
from signkiosk.preprocess import poses, spelling
from signkiosk.tracking.records import HAND

_REACH_S = 0.6  # within which a step takes a frame that the full hand network has read


def pose_logits(records: Array, counts: Array, head: Callable[[Inputs], Array]) -> Array:
    """(steps, outputs), for the condensed steps of (frames,) of `FRAME`. `head` gives a batch's logits."""
    frames, slots = spelling.spelling_frames(records)
    times, hands = records["time"][frames], records["hands"][frames, slots]
    middles = records["time"][0] + (counts.cumsum() - counts / 2 - spelling.MARGIN) / spelling.RATE
    chosen = spelling.nearest(times, middles)
    if len(by_full := np.flatnonzero(hands["by_full"])):
        examined = by_full[spelling.nearest(times[by_full], middles)]
        chosen = np.where(np.abs(times[examined] - middles) < _REACH_S, examined, chosen)
    distinct, places = np.unique(chosen, return_inverse=True)
    alone = np.zeros((len(distinct), 2), HAND)
    alone[:, 0] = spelling.with_true_depth(hands[distinct])
    logits: Array = head(poses.features_with_embeddings(alone))[places]
    return logits
