"""Streams joined from single clips and stills."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from signkiosk import Stream
from signkiosk.arrays import Picture
from signkiosk.stream_scoring import Span, StreamScore, score_stream

RATE = 25


class Passage(NamedTuple):
    """The part of a stream that shows one sign."""

    label: str
    start: float
    """Seconds. It lasts until the next one starts."""
    formed: float
    """When the hands came to rest."""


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


def score(stream: Stream, pictures: Sequence[Picture], passages: Sequence[Passage]) -> StreamScore:
    """Play the pictures with a sensor's noise, and score the events as `evaluate --stream` does."""
    events = [event for index, noisy in enumerate(with_noise(pictures)) for event in stream.feed(noisy, index / RATE)]
    ends = [*(passage.start for passage in passages[1:]), seconds := len(pictures) / RATE]
    spans = [Span(label, start, end, formed) for (label, start, formed), end in zip(passages, ends, strict=True)]
    return score_stream(events + stream.finish(), spans, seconds)
