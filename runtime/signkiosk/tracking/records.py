"""What the tracker saw, as NumPy records, which can be cached and worked on many at a time."""

from collections.abc import Iterable

import numpy as np

from signkiosk.arrays import Array
from signkiosk.tracking.landmarks import Hand
from signkiosk.tracking.tracker import Sighting

HAND = np.dtype([("presence", "f4"), ("right", "f4"), ("points", "f4", (21, 3)), ("world", "f4", (21, 3))])
"""The fields of a `Hand`. All are 0 where there is none."""

SIGHTING = np.dtype([("time", "f8"), ("face", "f4", 3), ("identities", "i8", 2), ("hands", HAND, 2)])
"""`face` is x, y and width in pixels, or zeros."""


def hand_records(hands: Iterable[Hand]) -> Array:
    """(2,) of `HAND`."""
    records = np.zeros(2, HAND)
    for slot, hand in enumerate(hands):
        records[slot] = hand.presence, hand.right, hand.points, hand.world
    return records


def sighting_record(sighting: Sighting) -> Array:
    face = sighting.face[:3] if sighting.face else (0, 0, 0)
    identities = [*sighting.hands, -1, -1][:2]
    return np.array((sighting.time, face, identities, hand_records(sighting.hands.values())), SIGHTING)
