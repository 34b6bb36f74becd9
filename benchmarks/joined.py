"""Streams joined from single clips and stills, and how their events are scored."""

import itertools
import statistics
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from signkiosk import Event, Stream
from signkiosk.arrays import Picture

RATE = 25


class Passage(NamedTuple):
    """The part of a stream that shows one sign."""

    label: str
    start: float
    """Seconds. It lasts until the next one starts."""
    formed: float
    """When the hands came to rest, or the letter was formed."""


def blend(first: Picture, second: Picture, seconds: float) -> Iterator[Picture]:
    for share in np.linspace(0, 1, round(seconds * RATE) + 2)[1:-1]:
        yield cv2.addWeighted(first, 1 - share, second, share, 0)


def hold(picture: Picture, seconds: float) -> Iterable[Picture]:
    return itertools.repeat(picture, round(seconds * RATE))


def with_noise(pictures: Iterable[Picture]) -> Iterator[Picture]:
    """A sensor's noise, so that a held frame is not given away by being exactly the same."""
    rng, grain = np.random.default_rng(0), None
    for picture in pictures:
        if grain is None:
            grain = rng.normal(0, 2, (7, *picture.shape)).round().astype(np.int16)
        yield cv2.add(picture, grain[rng.integers(len(grain))], dtype=cv2.CV_8U)


def play(stream: Stream, pictures: Iterable[Picture]) -> list[Event]:
    events = [event for index, picture in enumerate(pictures) for event in stream.feed(picture, index / RATE)]
    return events + stream.finish()


class Heard(NamedTuple):
    passage: Passage
    signs: list[Event]

    @property
    def once_and_right(self) -> bool:
        return [sign.label for sign in self.signs] == [self.passage.label]


def match(passages: Sequence[Passage], events: Iterable[Event]) -> list[Heard]:
    """Each sign event goes to the passage in which its middle lies."""
    heard = [Heard(passage, []) for passage in passages]
    starts = [passage.start for passage in passages]
    for event in events:
        if event.event == "sign":
            heard[max(np.searchsorted(starts, (event.start + event.end) / 2, "right") - 1, 0)].signs.append(event)
    return heard


def summary(heard: list[Heard]) -> dict[str, float | None]:
    delays = [one.signs[0].time - one.passage.formed for one in heard if one.once_and_right]
    return {
        "signs": len(heard),
        "once and right": round(len(delays) / len(heard), 4),
        "extra events a sign": round(sum(max(len(one.signs) - 1, 0) for one in heard) / len(heard), 4),
        "with any sign event": round(sum(bool(one.signs) for one in heard) / len(heard), 4),
        "median delay, ms": round(1000 * statistics.median(delays)) if delays else None,
    }
