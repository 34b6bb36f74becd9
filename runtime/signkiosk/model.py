"""A loaded model: one extractor and one head."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.errors import InputError, ModelError, UsageError
from signkiosk.extractors import EXTRACTORS
from signkiosk.extractors.base import ClipExtractor
from signkiosk.head import Head, Prediction
from signkiosk.live.events import Event
from signkiosk.live.framing import Framing, Zone
from signkiosk.live.stream import Stream
from signkiosk.live.watching import LiveSource, ticks
from signkiosk.media.files import media_files
from signkiosk.media.pictures import as_picture
from signkiosk.modelfile import HEAD, read_model, resolve
from signkiosk.parallel import in_order
from signkiosk.sessions import Device, Graphs

Source: TypeAlias = str | os.PathLike[str] | Picture


def load(
    path: str | os.PathLike[str] | None = None,
    *,
    allow: str | Iterable[str] | None = None,
    device: Device = "auto",
    threads: int | None = None,
) -> "Model":
    """Load a model file: `path`, else the one that SIGNKIOSK_MODEL names, else the embedded `starter`.

    `allow` narrows the answers to those labels. `threads` is the most that one call uses.
    """
    return Model(resolve(path), allow, device, threads)


class Model:
    """Made by `load`. Several threads may use one at the same time."""

    def __init__(self, path: Path, allow: str | Iterable[str] | None, device: Device, threads: int | None) -> None:
        self.path = path
        self.manifest, graphs = read_model(path)
        kind = EXTRACTORS[self.manifest.extractor]
        if lacking := {HEAD, *kind.graph_names} - set(graphs):
            raise ModelError(path, f"lacks the graph {min(lacking)}; `signkiosk export` makes a whole model file")
        self.graphs = Graphs(graphs, device, threads, source=str(path))
        self.extractor = kind(self.graphs)
        self.head = Head(self.manifest, self.extractor, allow)
        outputs = self.head.graphs.session(HEAD).get_outputs()
        if [output.shape[1:] for output in outputs] != [[self.manifest.outputs]]:
            raise ModelError(path, f"its {len(self.manifest.labels)} labels do not match the outputs of its head")
        if self.graphs.on_gpu:
            self.graphs.warm_up()

    @property
    def labels(self) -> tuple[str, ...]:
        """Those that it may answer with."""
        return self.head.labels

    @property
    def reads_clips(self) -> bool:
        return isinstance(self.extractor, ClipExtractor)

    def predict(self, source: Source, top: int = 5) -> Prediction:
        """Name the sign in a file, or in a uint8 array that is grey, BGR or BGRA. Raises `InputError`."""
        if top < 1:
            raise UsageError(f"top must be 1 or more, not {top}")
        if isinstance(source, str | os.PathLike):
            return self.classify(self.extractor.observe_file(Path(source)), top)
        if isinstance(self.extractor, ClipExtractor):
            raise InputError("array", "is one picture, and this model reads clips; push frames to model.stream()")
        return self.classify(self.extractor.observe(as_picture(source)), top)

    def predict_many(
        self, sources: Source | Iterable[Source], top: int = 5
    ) -> Iterator[tuple[Source, Prediction | InputError]]:
        """Each source with its prediction or its error, in order. A folder stands for the media under it."""

        def attempt(source: Source | InputError) -> tuple[Source, Prediction | InputError]:
            if isinstance(source, InputError):
                return source.source, source
            try:
                return source, self.predict(source, top)
            except InputError as error:
                return source, error

        one = isinstance(sources, str | os.PathLike) or (isinstance(sources, np.ndarray) and sources.ndim < 4)
        return in_order(attempt, _expanded([sources] if one else sources), self.graphs)  # type: ignore[list-item, arg-type]

    def classify(self, observation: Array, top: int = 5) -> Prediction:
        """The second half of `predict`, for what the extractor observed."""
        return self.head.decide(self.head.confidences(observation), self.manifest.thresholds.predict, top)

    def stream(self, *, rotate: int = 0, zone: Zone | None = None) -> Stream:
        """A stream to push frames to. `zone` is left, top, right and bottom, from 0 to 1, after rotation."""
        return Stream(self.extractor, self.head, self.manifest.thresholds.stream, Framing(rotate, zone))

    def events(
        self,
        source: LiveSource,
        *,
        size: tuple[int, int] | None = None,
        rotate: int = 0,
        zone: Zone | None = None,
    ) -> Iterator[Event]:
        """Every event of a camera number, device, stream address or video file. `size` is asked of a camera."""
        for tick in ticks(self.stream(rotate=rotate, zone=zone), source, size):
            yield from tick.events

    def watch(
        self,
        source: LiveSource,
        *,
        size: tuple[int, int] | None = None,
        rotate: int = 0,
        zone: Zone | None = None,
    ) -> Iterator[Event]:
        """The signs alone among `events`."""
        return (e for e in self.events(source, size=size, rotate=rotate, zone=zone) if e.event == "sign")


def _expanded(sources: Iterable[Source]) -> Iterator[Source | InputError]:
    for source in sources:
        if not (isinstance(source, str | os.PathLike) and os.path.isdir(source)):  # noqa: PTH112 - it never raises
            yield source
            continue
        try:
            files = list(media_files(Path(source)))
        except OSError as error:
            yield InputError(error.filename, str(error.strerror).lower())
        else:
            yield from files if files else [InputError(source, "holds no pictures or clips")]
