"""What the `words-hands` head reads at 20 moments of a sign: all that the hand network makes of each hand's crop.

That is its pooled features, and its landmarks, which also tell where the crop lies and how it moves.
"""

from typing import NamedTuple

import numpy as np

from signkiosk.arrays import Array, Inputs
from signkiosk.preprocess import movements
from signkiosk.preprocess.movements import STEPS, Movement
from signkiosk.tracking import shapes

_WORLD_COLUMNS = shapes.WIDTH + np.arange(21 * 3)  # of `movements.features`; augmentation moves no world landmarks
HAND_WIDTH = movements.HAND_WIDTH - len(_WORLD_COLUMNS)

_CLEAR_LEAD = 0.3  # in the units of `Movement.left_lead`


class Crops(NamedTuple):
    """A clip's hands, frame by frame. The right hand comes first."""

    times: Array
    movement: Movement
    embeddings: Array
    """(frames, 2, 512). Where a hand is not seen, those of the nearest frame in which it is."""
    span: tuple[float, float]
    """The seconds between the resting ends."""

    @classmethod
    def of(cls, records: Array) -> Crops:
        """From (frames,) of `FRAME` with a hand in some."""
        times, movement = records["time"].copy(), movements.follow(records)
        hands = np.take_along_axis(records["hands"], movements.right_then_left(records), 1)
        embeddings = np.zeros_like(hands["embedding"])
        for side in range(2):
            if len(seen := np.flatnonzero(hands["presence"][:, side])):
                embeddings[:, side] = hands["embedding"][seen[_nearest(times[seen], times)], side]
        return cls(times, movement, embeddings, movements.signing_span(times, movement))

    def at(self, moments: Array) -> tuple[Movement, Array]:
        """The landmarks, interpolated, and the embeddings of the nearest frames."""
        return self.movement.at(self.times, moments), self.embeddings[_nearest(self.times, moments)]


def encode(records: Array) -> Inputs:
    """A batch of two in which the leading hand comes first. If neither hand clearly leads, each does in one."""
    crops = Crops.of(records)
    sign, embeddings = crops.at(np.linspace(*crops.span, STEPS))
    twice = movements.stack([sign, sign])
    return features(twice, np.stack([embeddings] * 2), twice.left_lead() > (_CLEAR_LEAD, -_CLEAR_LEAD))


def features(signs: Movement, embeddings: Array, left_leads: Array) -> Inputs:
    """From (n, STEPS) moments. Where the left hand leads, the landmarks are mirrored; embeddings can only swap."""
    signs = signs.mirrored_where(left_leads)
    embeddings = np.where(left_leads[:, None, None, None], embeddings[:, :, ::-1], embeddings)
    landmarks = movements.features(signs)
    return {
        "hands": np.delete(landmarks["hands"], _WORLD_COLUMNS, -1),
        "both": landmarks["both"],
        "embeddings": np.multiply(embeddings, signs.present[..., None], dtype=np.float32),
    }


def _nearest(times: Array, moments: Array) -> Array:
    indices: Array = np.interp(moments, times, np.arange(len(times))).round().astype(int)
    return indices
