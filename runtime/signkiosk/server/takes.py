"""One take: gather its frames, and refuse it if it could teach nothing."""

import asyncio
import itertools

import numpy as np

from signkiosk.errors import InputError
from signkiosk.media.clips import Frame
from signkiosk.media.pacing import Pacer
from signkiosk.perception import raised_hands
from signkiosk.recogniser import Recogniser

TAKE_RATE = 25
"""Frames a second at most, as a take is held in memory."""

_FEWEST_FRAMES_A_SECOND = 6  # half of what a reader of signs looks at
_FIRST_FRAME_S, _LONGEST_GAP_S = 3.0, 1.0
_CHECK_RATE = 12.5
_FEWEST_HAND_FRAMES = 3  # at that rate: the shortest sign


async def gather(arriving: asyncio.Queue[Frame], seconds: float) -> list[Frame]:
    """The frames of `seconds` from the first one on, or that one alone if it is 0. Raises `InputError`."""
    frames: list[Frame] = []
    pacer = Pacer(TAKE_RATE)
    try:
        while not frames or frames[-1].time - frames[0].time < seconds:
            frame = await asyncio.wait_for(arriving.get(), _LONGEST_GAP_S if frames else _FIRST_FRAME_S)
            if pacer.due(frame.time):
                frames.append(frame)
    except TimeoutError:
        raise _refusal("the camera stopped during the take" if frames else "the camera gave no frames") from None
    return frames


def check(frames: list[Frame], recogniser: Recogniser) -> None:
    """Raises `InputError` for too few frames, and for no raised hand if the model has a tracker to look for one."""
    if len({frame.picture.shape for frame in frames}) > 1:
        raise _refusal("the camera changed its size")
    new = 1 + sum(not np.array_equal(one.picture, other.picture) for one, other in itertools.pairwise(frames))
    seconds = frames[-1].time - frames[0].time
    if new < _FEWEST_FRAMES_A_SECOND * seconds:
        raise _refusal(f"too few frames ({new} in {seconds:.1f} s); the camera is frozen, or slow in poor light")
    if recogniser.kind.tracks_hands and not _shows_hand(frames, recogniser):
        raise _refusal("no hand was seen; raise it into the picture, in good light")


def _shows_hand(frames: list[Frame], recogniser: Recogniser) -> bool:
    perception, pacer = recogniser.kind.perception(recogniser.graphs), Pacer(_CHECK_RATE)
    checked = [frame for frame in frames if pacer.due(frame.time)]
    records = (perception.perceive(*frame).record for frame in checked)
    with_hand = (record for record in records if len(raised_hands(record)))
    needed = min(_FEWEST_HAND_FRAMES, len(checked))
    return len(list(itertools.islice(with_hand, needed))) == needed


def _refusal(cause: str) -> InputError:
    return InputError("not saved", cause)
