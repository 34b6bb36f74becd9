"""What the tracker saw, as NumPy records, which can be cached and worked on many at a time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from signkiosk.arrays import Array
from signkiosk.tracking.landmarks import EMBEDDING_WIDTH, Hand
from signkiosk.tracking.tracker import TrackedFrame

HAND = np.dtype(
    [
        ("presence", "f4"),
        ("handedness", "f4"),
        ("points", "f4", (21, 3)),
        ("world", "f4", (21, 3)),
        ("embedding", "f2", EMBEDDING_WIDTH),
        ("by_full", "?"),
    ]
)
"""The fields of a `Hand`. All are 0 where there is none."""

FRAME = np.dtype([("time", "f8"), ("face", "f4", 3), ("identities", "i8", 2), ("hands", HAND, 2), ("poorly_seen", "?")])
"""`face` is x, y and width in pixels, or zeros. The rest are as in a `TrackedFrame`."""

_MERELY_SEEN = 1e-3  # the prominence that a still hand counts as


def hand_records(hands: Iterable[Hand]) -> Array:
    """(2,) of `HAND`."""
    records = np.zeros(2, HAND)
    for slot, hand in enumerate(hands):
        records[slot] = hand.presence, hand.handedness, hand.points, hand.world, hand.embedding, hand.by_full
    return records


def hands_in(records: Array) -> list[Hand]:
    """The inverse of `hand_records`."""
    seen = records[records["presence"] > 0]
    return [Hand(**{name: record[name] for name in HAND.names or ()}) for record in seen]


def clip_records(frames: Sequence[TrackedFrame]) -> Array:
    """(frames,) of `FRAME`, of the person who signed most prominently. Frames that showed anybody else are empty."""
    totals: defaultdict[int, float] = defaultdict(float)
    for frame in frames:
        totals[frame.person] += (frame.prominence + _MERELY_SEEN) * bool(frame.hands)
    signer = max(totals, key=totals.__getitem__)
    own = (frame if frame.person == signer else frame._replace(hands={}, face=None) for frame in frames)
    return np.fromiter(map(frame_record, own), FRAME)


def is_poorly_seen(records: Array) -> bool:
    """Whether most of the frames with a hand are, among (frames,) of `FRAME`."""
    with_hand = records["poorly_seen"][records["hands"]["presence"].any(1)]
    return bool(2 * with_hand.sum() > len(with_hand))


def frame_record(tracked: TrackedFrame) -> Array:
    """One `FRAME`."""
    face = tracked.face[:3] if tracked.face else (0, 0, 0)
    identities = [*tracked.hands, -1, -1][:2]
    hands = hand_records(tracked.hands.values())
    return np.array((tracked.time, face, identities, hands, tracked.poorly_seen), FRAME)
