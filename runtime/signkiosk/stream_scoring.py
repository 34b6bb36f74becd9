"""A stream's events against the signs that its video shows: right, wrong, missed, false events, and delay."""

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from signkiosk.labels import label_key
from signkiosk.live.events import Event
from signkiosk.scoring import accuracy, describe


class Span(NamedTuple):
    """The seconds of a video that show one sign."""

    label: str
    start: float
    end: float
    complete: float | None = None
    """When the sign could first be read, if that is not at its end. The delay counts from then."""


class Match(NamedTuple):
    """A span, and the sign events that overlap it more than any other."""

    span: Span
    events: list[Event]

    @property
    def hit(self) -> Event | None:
        """The first event with the right label."""
        return next((e for e in self.events if label_key(e.label or "") == label_key(self.span.label)), None)

    @property
    def delay(self) -> float | None:
        """Seconds until the hit. None without one, or if the span lasts to the video's end."""
        complete = self.span.end if self.span.complete is None else self.span.complete
        return self.hit.time - complete if self.hit and math.isfinite(complete) else None


@dataclass(frozen=True)
class StreamScore:
    """Of one video, or of several added together."""

    matches: tuple[Match, ...] = ()
    events: int = 0
    """All sign events, within a span or not."""
    seconds: float = 0.0

    def __add__(self, other: StreamScore) -> StreamScore:
        return StreamScore(self.matches + other.matches, self.events + other.events, self.seconds + other.seconds)

    @property
    def is_right(self) -> list[bool]:
        """For each sign, whether it gave exactly one event, with its label."""
        return [match.hit is not None and len(match.events) == 1 for match in self.matches]

    def as_json(self) -> dict[str, float | None]:
        """A sign is right, missed, or else wrong. Every event but a sign's first with its label is false."""
        right, missed = sum(self.is_right), sum(not match.events for match in self.matches)
        false_events = self.events - sum(match.hit is not None for match in self.matches)
        delays = [match.delay for match in self.matches if match.delay is not None]
        return {
            "signs": len(self.matches),
            "right": right,
            "wrong": len(self.matches) - right - missed,
            "missed": missed,
            "seconds": round(self.seconds, 1),
            "false_events": false_events,
            "false_events_per_hour": round(3600 * false_events / self.seconds, 1) if self.seconds else None,
            "median_delay_ms": round(1000 * statistics.median(delays)) if delays else None,
        }

    def lines(self) -> list[str]:
        """The same, for a person."""
        counts, lines = self.as_json(), []
        if self.matches:
            lines += [describe(accuracy(sum(self.is_right), len(self.matches), "one event with the right label"))]
            lines += ["{wrong:,} wrong or repeated, {missed:,} missed".format_map(counts)]
        if self.seconds:
            template = "{false_events:,} false events in {seconds:,} s, or {false_events_per_hour:,} an hour"
            lines += [template.format_map(counts)]
        if counts["median_delay_ms"] is not None:
            lines += ["median delay {median_delay_ms:,} ms from the end of a sign".format_map(counts)]
        return lines


def score_stream(events: Iterable[Event], spans: Sequence[Span], seconds: float) -> StreamScore:
    """From all the events of one video of that length. A sign that the stream itself takes back does not count."""
    signs: list[Event] = []
    for event in events:
        if event.event == "sign":
            signs.append(event)
        elif event.event == "undo" and signs and signs[-1].label == event.label:  # not so after the sign `del`
            signs.pop()
    matches = tuple(Match(span, []) for span in spans)
    starts, ends = np.array([span.start for span in spans]), np.array([span.end for span in spans])
    for sign in signs if spans else ():
        overlaps = np.minimum(ends, sign.end or 0.0) - np.maximum(starts, sign.start or 0.0)
        if overlaps.max() >= 0:
            matches[int(overlaps.argmax())].events.append(sign)
    return StreamScore(matches, len(signs), seconds)
