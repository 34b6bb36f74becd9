"""`load`, and the model that it gives: one model file, or several that share a stream."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.errors import InputError, UsageError
from signkiosk.head import Prediction
from signkiosk.live.events import Event
from signkiosk.live.framing import Framing, Zone
from signkiosk.live.sources import LiveSource
from signkiosk.live.stream import Stream
from signkiosk.live.timeouts import Timeouts
from signkiosk.media.files import media_files
from signkiosk.media.pictures import is_video
from signkiosk.modelfile import resolve
from signkiosk.parallel import in_order
from signkiosk.readers.clips import classify
from signkiosk.readers.lexicon_file import read_lexicon
from signkiosk.readers.step import Step
from signkiosk.recogniser import Recogniser, recogniser_for
from signkiosk.sessions import Device

type FilePath = str | os.PathLike[str]
type Source = FilePath | Picture


def load(
    path: FilePath | Iterable[FilePath] | None = None,
    *,
    allow: str | Iterable[str] | None = None,
    lexicon: FilePath | Iterable[str] | None = None,
    device: Device = "auto",
    threads: int | None = None,
) -> Model:
    """Load a model file, or a list of them: `path`, else the one that SIGNKIOSK_MODEL names, else the `starter`.

    `allow` narrows the answers to those labels. `threads` is the most that one call uses.
    `lexicon` is a list of entries, or a file with one on each line: spelling then gives an entry or no answer.
    """
    paths = [resolve(path)] if path is None or isinstance(path, str | os.PathLike) else list(map(Path, path))
    if not paths:
        raise UsageError("the list of model files is empty")
    names = allow.split(",") if isinstance(allow, str) else allow
    return Model(paths, None if names is None else list(names), device, threads, read_lexicon(lexicon))


class Model:
    """Made by `load`. Several threads may use one at the same time.

    `path`, `manifest`, `graphs`, `extractor`, `head` and `labels` are those of the first file.
    """

    def __init__(
        self,
        paths: list[Path],
        allow: list[str] | None,
        device: Device,
        threads: int | None,
        lexicon: tuple[str, ...] = (),
    ) -> None:
        self.recognisers = tuple(Recogniser(path, device, threads) for path in paths)
        if allow is not None:
            _apply_allow_list(allow, self.recognisers)
        first = self.recognisers[0]
        self.path, self.manifest, self.graphs = first.path, first.manifest, first.graphs
        self.extractor, self.head = first.extractor, first.head
        self.lexicon = lexicon
        """The entries that spelling is matched to, if any."""
        if lexicon:
            step = Step("spelling", entries=lexicon)
            self._speller(step).reader(step)  # so that a list that cannot be spelt fails now
        self.loader = partial(Model, allow=allow, device=device, threads=threads, lexicon=lexicon)
        """Takes a list of paths, and loads those files with this model's options."""
        self._paths = [path.absolute() for path in paths]

    def __reduce__(self) -> tuple[Any, ...]:
        """Compiled graphs belong to a process, so another one loads the files again."""
        return self.loader, (self._paths,)

    @property
    def labels(self) -> tuple[str, ...]:
        """Those that it may answer with."""
        return self.head.labels

    @property
    def reads_clips(self) -> bool:
        """Whether its signs move."""
        return self.recognisers[0].kind.reads_clips

    def predict(self, source: Source, top: int = 5, *, lexicon: FilePath | Iterable[str] | None = None) -> Prediction:
        """Name the sign in a file, or in a uint8 array that is grey, BGR or BGRA. Raises `InputError`.

        Of several model files, a clip goes to the first of moving signs, and a picture to the first of still ones.
        An alphabet gives a clip's spelt text, or its entry in `lexicon`, which stands in for that of `load`.
        """
        if top < 1:
            raise UsageError(f"top must be 1 or more, not {top}")
        given = Path(source) if isinstance(source, str | os.PathLike) else source
        if entries := read_lexicon(lexicon) or self.lexicon:
            step = Step("spelling", entries=entries)
            return self._speller(step).predict(given, top, step)
        errors = []
        for recogniser in self._best_suited_first(given):
            try:
                return recogniser.predict(given, top, Step())
            except InputError as error:
                errors.append(error)
        raise errors[0]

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
            except MemoryError:
                name = "array" if isinstance(source, np.ndarray) else source
                return source, InputError(name, "there is not enough memory for it")

        one = isinstance(sources, str | os.PathLike) or (isinstance(sources, np.ndarray) and sources.ndim < 4)
        return in_order(attempt, _expanded([sources] if one else sources), self.graphs)  # type: ignore[list-item, arg-type]

    def classify(self, observation: Array, top: int = 5) -> Prediction:
        """Name what the extractor observed, taken as one sign."""
        return classify(self.recognisers[0].setup, observation, top)

    def stream(self, *, rotate: int = 0, zone: Zone | None = None, **timeouts: float) -> Stream:
        """A stream to push frames to. `zone` is left, top, right and bottom, from 0 to 1, after rotation.

        `timeouts` are `word_pause`, `unfinished_pause`, `arrive_after` and `leave_after`, in seconds.
        With a lexicon, it begins with a step that expects one of the entries.
        """
        stream = Stream(self.recognisers, Framing(rotate, zone), Timeouts(**timeouts))
        if self.lexicon:
            stream.expect(spelling=self.lexicon)
        return stream

    def events(self, source: LiveSource, *, size: tuple[int, int] | None = None, **options: Any) -> Iterator[Event]:
        """`Stream.events` of a new stream, with the `options` of `stream`."""
        return self.stream(**options).events(source, size=size)

    def watch(self, source: LiveSource, *, size: tuple[int, int] | None = None, **options: Any) -> Iterator[Event]:
        """The signs alone among `events`."""
        return (event for event in self.events(source, size=size, **options) if event.event == "sign")

    def _best_suited_first(self, source: Path | Picture) -> Sequence[Recogniser]:
        """Those of its kind first. The content tells a clip from a picture, as an upload has no extension."""
        if len(self.recognisers) == 1:
            return self.recognisers
        is_clip = isinstance(source, Path) and is_video(source)
        return sorted(self.recognisers, key=lambda recogniser: recogniser.kind.reads_clips != is_clip)

    def _speller(self, step: Step) -> Recogniser:
        recogniser = recogniser_for(step, self.recognisers)
        if not recogniser.kind.tracks_hands:
            raise UsageError("a lexicon needs a model that tracks hands, such as letters")
        return recogniser


def _apply_allow_list(allow: list[str], recognisers: Sequence[Recogniser]) -> None:
    """Each label narrows the first file that has it, and a range the first alphabet. Other files keep all labels."""
    fallback = next((recogniser for recogniser in recognisers if recogniser.is_alphabet), recognisers[0])
    names = defaultdict(list)
    for name in filter(str.strip, allow):
        owner = next((recogniser for recogniser in recognisers if recogniser.knows(name)), fallback)
        names[owner].append(name)
    for recogniser, theirs in (names or {fallback: []}).items():
        recogniser.allow(theirs)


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
