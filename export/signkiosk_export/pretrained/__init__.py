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
from signkiosk_export.cache import cache_folder
from signkiosk_export.pretrained import mobilenet, tracker

_MAKERS: dict[str, ModuleType] = {name: maker for maker in (mobilenet, tracker) for name in maker.FILES}
_FOLDER_VARIABLE = "SIGNKIOSK_WEIGHTS"
_CONVERSION = 3
"""Raise this when a conversion changes, so that cached graphs are made again."""

log = logging.getLogger(__name__)


def pretrained_graphs(names: Iterable[str]) -> dict[str, bytes]:
    graphs = {}
    for name in names:
        maker = _MAKERS[name]
        cached = cache_folder() / "graphs" / f"{name}-{maker.FILES[name][1][:12]}-{_CONVERSION}.onnx"
        if not cached.exists():
            log.info("converting the %s network; this is done once", name)
            atomic.write(cached, maker.convert(name, original(name)).SerializeToString())
        graphs[name] = cached.read_bytes()
    return graphs


def with_pretrained(manifest: Manifest, graphs: dict[str, bytes]) -> tuple[Manifest, dict[str, bytes]]:
    """A head's manifest and graphs, with the networks that its extractor runs and their notices."""
    names = EXTRACTORS[manifest.extractor].graph_names
    notices = sorted({_MAKERS[name].NOTICE for name in names})
    return msgspec.structs.replace(manifest, notices=notices), graphs | pretrained_graphs(names)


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
