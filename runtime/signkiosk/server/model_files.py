"""The model files that the server uses, and their replacement while it runs."""

import asyncio
import hashlib
import logging
from pathlib import Path
from typing import NamedTuple

from signkiosk import drawn
from signkiosk.errors import ModelError, SignkioskError
from signkiosk.live.framing import Framing
from signkiosk.live.stream import Stream
from signkiosk.live.timeouts import Timeouts
from signkiosk.model import Model
from signkiosk.server.kiosk import Kiosk
from signkiosk.server.taught_files import TaughtFiles

_VISIT_POLL_S = 0.1
_TRIAL_FRAMES = 4

log = logging.getLogger(__name__)


class ModelFile(NamedTuple):
    """A file as it was when it was loaded. The one on the disk may have been replaced since."""

    path: Path
    content: bytes
    sha256: str

    @classmethod
    def read(cls, path: Path) -> ModelFile:
        """As it is now."""
        content = path.read_bytes()
        return cls(path.absolute(), content, hashlib.sha256(content).hexdigest())

    @property
    def name(self) -> str:
        """Without its folder, as text that can be sent."""
        return self.path.name.encode(errors="replace").decode()


class Loaded(NamedTuple):
    """A model, and a file for each of its recognisers."""

    model: Model
    files: tuple[ModelFile, ...]

    @classmethod
    def of(cls, model: Model) -> Loaded:
        """For a model that has just been loaded."""
        return cls(model, tuple(ModelFile.read(recogniser.path) for recogniser in model.recognisers))


class ModelFiles:
    """Lives on the event loop. Read `current` for each request, as a reload replaces it."""

    def __init__(self, model: Model, kiosk: Kiosk, taught: TaughtFiles) -> None:
        self.current = Loaded.of(model)
        self._kiosk, self._taught = kiosk, taught
        self._loading = asyncio.Lock()
        self._waiting: Loaded | None = None

    def announce(self) -> None:
        """Put the files in use into the log and the metrics."""
        self._kiosk.monitor.model_files((file.name, file.sha256) for file in self.current.files)

    async def reload(self, *, at_once: bool = False) -> None:
        """Load the files again, and use them when no visitor is there, or `at_once`.

        The options and the step stay. A later reload takes the place of one that still waits.
        Raises `SignkioskError`, and keeps the old files, if a new one is broken or none can read the step.
        """
        try:
            async with self._loading:
                self._waiting = loaded = await asyncio.to_thread(_load_and_try, self._taught)
            if self._kiosk.session_state.present and not at_once:
                log.info("the new model files are loaded, and wait for the end of the visit")
            await self._switch(loaded, at_once=at_once)
        except SignkioskError as error:
            log.error("keeping the old model files: %s", error)
            self._kiosk.monitor.reloads.labels("failed").inc()
            raise

    async def _switch(self, loaded: Loaded, *, at_once: bool) -> None:
        def switch(stream: Stream) -> bool:
            """On the stream's thread, so that nobody can arrive between the check and the change."""
            if self._waiting is not loaded or (stream.state().present and not at_once):
                return False
            stream.use(loaded.model.recognisers)
            self.current = loaded
            return True

        while self._waiting is loaded:
            if (at_once or not self._kiosk.session_state.present) and await self._kiosk.act(switch):
                self._kiosk.monitor.reloads.labels("loaded").inc()
                return self.announce()
            await asyncio.sleep(_VISIT_POLL_S)
        return None


def _load_and_try(taught: TaughtFiles) -> Loaded:
    """Graphs are compiled when first run, so a file that loads could still fail on a visitor's first frame."""
    try:
        loader, paths = taught.choose()
        stamps = [path.stat().st_mtime_ns if path.exists() else None for path in paths]
        loaded = Loaded.of(loader(paths))
        for path, stamp in zip(paths, stamps, strict=True):
            if path.stat().st_mtime_ns != stamp:
                raise ModelError(path, "changed while it was being loaded")
    except OSError as error:
        raise ModelError(error.filename or "a model file", str(error.strerror).lower()) from error
    picture = drawn.draw("l", (320, 240))
    for recogniser in loaded.model.recognisers:
        try:
            for name in recogniser.manifest.graphs:
                recogniser.graphs.with_threads(1).session(name)
            stream = Stream([recogniser], Framing(), Timeouts())
            for index in range(_TRIAL_FRAMES):
                stream.feed(picture, index / stream.rate)
        except SignkioskError:
            raise
        except Exception as error:  # such as a graph whose outputs are not of the shape that we read
            raise ModelError(recogniser.path, f"fails on a trial frame: {error!r}") from error
    return loaded
