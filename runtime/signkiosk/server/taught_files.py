"""Model files that were taught the recordings, and stand in for the user's own, which are never overwritten.

Each teaching starts from the user's file again, so a deleted take is forgotten. The taught file's name holds that
file's hash, so it stands in for no other.
"""

import asyncio
import hashlib
import json
import logging
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from signkiosk.errors import UsageError
from signkiosk.labels import label_key
from signkiosk.model import Model
from signkiosk.modelfile import read_model

log = logging.getLogger(__name__)

type Loader = Callable[[list[Path]], Model]


class TaughtFiles:
    """`model` is the one that the user gave, and `folder` holds the recordings, if there are any."""

    def __init__(self, model: Model, folder: Path | None) -> None:
        self._folder, self._loader = folder, model.loader
        self._originals = [recogniser.path.absolute() for recogniser in model.recognisers]
        self._narrowed = [len(each.head.labels) < len(each.manifest.labels) for each in model.recognisers]

    def choose(self) -> tuple[Loader, list[Path]]:
        """The files to load now, and the loader for them, whose `allow` also lets the taught signs through."""
        paths = [self._stand_in(original) for original in self._originals]
        allow = self._loader.keywords["allow"]
        if allow is None or paths == self._originals:
            return self._loader, paths
        earlier: set[str] = set()  # a label in `allow` narrows the first file that has it
        for original, path, narrowed in zip(self._originals, paths, self._narrowed, strict=True):
            labels = _labels(path)
            if narrowed:
                allow = [*allow, *sorted(labels - _labels(original) - earlier)]
            earlier |= labels
        return partial(self._loader, allow=allow), paths

    def in_place_of(self, model: Model) -> Model:
        """The model to start with."""
        loader, paths = self.choose()
        return model if paths == self._originals else loader(paths)

    async def teach(self, index: int) -> dict[str, Any]:
        """Teach the recordings to the user's file of that number. Gives `Lesson.as_json`, with the new `file`.

        It runs `signkiosk teach`, since a process, unlike a thread, ends when the server is told to stop.
        """
        assert self._folder is not None
        original = self._originals[index]
        out = await asyncio.to_thread(self._taught_path, original)
        arguments = ["teach", str(self._folder.absolute()), "--model", str(original), "--out", str(out), "--json"]
        if threads := self._loader.keywords["threads"]:
            arguments += ["--threads", str(threads)]
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", "signkiosk", *arguments, stdout=pipe, stderr=pipe
        )
        try:
            report, errors = await process.communicate()
        finally:
            if process.returncode is None:
                process.kill()
        if not report:
            log.error("teaching failed with status %s", process.returncode)
            cause = errors.decode(errors="replace").strip().rpartition("\n")[2].removeprefix("Error: ")
            raise UsageError(f"nothing was taught: {cause or 'the process died, perhaps for lack of memory'}")
        log.info("taught the recordings to %s", out)
        return {**json.loads(report), "file": str(out).encode(errors="replace").decode()}

    def _stand_in(self, original: Path) -> Path:
        taught = self._taught_path(original) if self._folder and original.is_file() else original
        return taught if taught.is_file() else original

    def _taught_path(self, original: Path) -> Path:
        assert self._folder is not None
        digest = hashlib.sha256(original.read_bytes()).hexdigest()
        return self._folder.absolute() / f"{original.stem}-{digest[:8]}.signkiosk"


def _labels(path: Path) -> set[str]:
    return set(map(label_key, read_model(path)[0].labels))
