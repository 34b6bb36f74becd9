"""Prometheus metrics, and the log's lines about the camera. Events are counted by kind: no label ever comes here."""

import logging
from collections.abc import Iterable
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, disable_created_metrics

from signkiosk.live.events import EventKind, Reason

_FRAME_BUCKETS_S = (0.005, 0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1.28)
_UPLOAD_BUCKETS_S = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300)

log = logging.getLogger(__name__)


class Monitor:
    """One server's metrics. docs/server.md lists them."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        disable_created_metrics()  # type: ignore[no-untyped-call]

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(name, meaning, labels, "signkiosk", registry=registry)

        def histogram(name: str, meaning: str, buckets: tuple[float, ...]) -> Histogram:
            return Histogram(name, meaning, namespace="signkiosk", registry=registry, buckets=buckets)

        self.uploads = counter("uploads", "Uploads, by how they ended.", "outcome")
        self.upload_seconds = histogram("upload_seconds", "From a whole upload to its answer.", _UPLOAD_BUCKETS_S)
        self.reloads = counter("reloads", "Reloads of the model files, by how they ended.", "outcome")
        self.refusals = counter("refusals", "Requests refused for their host, origin, rate, token or query.", "status")
        self._frames = counter("frames", "Frames that were read.")
        self._dropped = counter("frames_dropped", "Frames that the reader wanted and did not get.")
        self._frame_seconds = histogram("frame_seconds", "From a decoded frame to its events.", _FRAME_BUCKETS_S)
        self._events = counter("events", "Events, by kind.", "kind")
        self._reasons = counter("not_understood", "not_understood events, by reason.", "reason")
        self._camera = Gauge("signkiosk_camera_up", "1 while frames come.", registry=registry)
        self._files = Gauge("signkiosk_model_info", "The model files in use.", ["file", "sha256"], registry=registry)
        for kind in get_args(EventKind.__value__):  # Prometheus sees no rise in a counter that first appears at 1
            self._events.labels(kind)
        for outcome in ("loaded", "failed"):
            self.reloads.labels(outcome)
        self._last_frame: float | None = None
        self._frames_owed = 0.0

    def frame(self, arrived: float, finished: float, rate: float) -> None:
        """A frame was read. Times are seconds of stream time, and `rate` is the frames a second that are wanted."""
        self._frames.inc()
        self._frame_seconds.observe(finished - arrived)
        if self._last_frame is None:
            log.info("the camera gives frames")
            self._camera.set(1)
        else:
            self._frames_owed = max(self._frames_owed + (arrived - self._last_frame) * rate - 1, 0)
            dropped = max(int(self._frames_owed) - 1, 0)  # one may be jitter, which the next frames make up for
            self._dropped.inc(dropped)
            self._frames_owed -= dropped
        self._last_frame = arrived

    def event(self, kind: EventKind, reason: Reason | None) -> None:
        """Count an event."""
        self._events.labels(kind).inc()
        if reason:
            self._reasons.labels(reason).inc()
        if kind == "camera_lost":
            log.warning("the camera is lost")
            self._camera.set(0)
            self._last_frame = None

    def model_files(self, files: Iterable[tuple[str, str]]) -> None:
        """These files, each a name and a SHA-256, are now in use."""
        self._files.clear()
        for name, sha256 in files:
            log.info("using %s, sha256 %s", name, sha256)
            self._files.labels(name, sha256).set(1)
