"""Networks that others trained: fetched, checked, converted once and cached. A kiosk never needs this."""

import hashlib
import logging
import os
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

import msgspec

from signkiosk import atomic
from signkiosk.errors import SetupError
from signkiosk.extractors import EXTRACTORS
from signkiosk.manifest import Manifest
from signkiosk.tracking.landmarks import FULL, SMALL
from signkiosk_export.cache import cache_folder
from signkiosk_export.pretrained import mobilenet, small_hand, tracker

_MAKERS: dict[str, ModuleType] = {name: maker for maker in (mobilenet, tracker) for name in maker.FILES}
_FOLDER_VARIABLE = "SIGNKIOSK_WEIGHTS"
_CONVERSION = 4
"""Raise this when a conversion changes, so that cached graphs are made again."""

log = logging.getLogger(__name__)


def pretrained_graphs(names: Iterable[str]) -> dict[str, bytes]:
    """The ONNX graphs of those names."""
    return {name: small_hand.build(_converted(FULL)) if name == SMALL else _converted(name) for name in names}


def _converted(name: str) -> bytes:
    maker = _MAKERS[name]
    cached = cache_folder() / "graphs" / f"{name}-{maker.FILES[name][1][:12]}-{_CONVERSION}.onnx"
    if not cached.exists():
        log.info("converting the %s network; this is done once", name)
        atomic.write(cached, maker.convert(name, original(name)).SerializeToString())
    return cached.read_bytes()


def with_pretrained(manifest: Manifest, graphs: dict[str, bytes]) -> tuple[Manifest, dict[str, bytes]]:
    """A head's manifest and graphs, with the networks that its extractor runs and their notices and terms."""
    names = EXTRACTORS[manifest.extractor].graphs_for(manifest.tracker)
    notices = sorted({small_hand.NOTICE if name == SMALL else _MAKERS[name].NOTICE for name in names})
    data = [credit for credit in manifest.data if credit != small_hand.CREDIT] + [small_hand.CREDIT] * (SMALL in names)
    return msgspec.structs.replace(manifest, notices=notices, data=data), graphs | pretrained_graphs(names)


def original(name: str) -> Path:
    """The makers' own file, from the folder that the user names or else downloaded."""
    file_name, sha256 = _MAKERS[name].FILES[name]
    if folder := os.environ.get(_FOLDER_VARIABLE):
        path = Path(folder, file_name)
        if not path.is_file():
            raise SetupError(f"{path}: not found, and {_FOLDER_VARIABLE} names that folder")
    else:
        try:
            path = _MAKERS[name].download(file_name)
        except SetupError as error:
            raise SetupError(f"{error}; or put {file_name} in a folder and name it in {_FOLDER_VARIABLE}") from error
    if hashlib.sha256(path.read_bytes()).hexdigest() != sha256:
        raise SetupError(f"{path}: its SHA-256 is not {sha256}; delete it and get it again")
    return path
