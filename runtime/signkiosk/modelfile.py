"""The model file: a zip of plain ONNX graphs and `manifest.json`. Reading one touches no other file."""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

from signkiosk import atomic
from signkiosk.errors import ModelError
from signkiosk.labels import is_legible
from signkiosk.manifest import FORMAT, Manifest

HEAD, SPOTTER, SPELLER = "head", "spotter", "speller"
MANIFEST = "manifest.json"
STARTER = Path(__file__).with_name("starter.signkiosk")
SHIPPED = ("letters", "words", "dictionary")
"""The models that `signkiosk export` writes by name."""
MAX_BYTES = 400 * 2**20
"""Of all the graphs together, unpacked."""

_MAX_MANIFEST_BYTES = 32 * 2**20
# onnxruntime opens the file that a tensor's "location" entry names. No graph of ours has the word in it.
_EXTERNAL_DATA = b"location"
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError, OverflowError)


class _Version(msgspec.Struct):
    format: int


def resolve(path: str | os.PathLike[str] | None) -> Path:
    """`path`, else the file that SIGNKIOSK_MODEL names, else the starter."""
    return Path(path or os.environ.get("SIGNKIOSK_MODEL") or STARTER)


def write_model(path: Path, manifest: Manifest, graphs: Mapping[str, bytes]) -> None:
    """Atomically. Graphs are stored as they are: weights hardly compress, and unpacking would slow each start."""
    hashes = {name: hashlib.sha256(graph).hexdigest() for name, graph in graphs.items()}
    described = msgspec.json.encode(msgspec.structs.replace(manifest, graphs=hashes))
    with atomic.replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, content in {MANIFEST: described, **{f"{n}.onnx": g for n, g in graphs.items()}}.items():
            entry = zipfile.ZipInfo(name)  # with no date, so that the same model gives the same bytes
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content)


def read_model(path: Path) -> tuple[Manifest, dict[str, bytes]]:
    """The manifest and the checked graphs, by name. Raises `ModelError`."""
    if not path.is_file():
        if str(path) in SHIPPED:
            raise ModelError(path, f"no such file; `signkiosk export {path} --out {path}.signkiosk` writes that model")
        raise ModelError(path, "is not a file; `signkiosk export` makes one" if path.exists() else "no such file")
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = _parse(path, _member(path, archive, MANIFEST, _MAX_MANIFEST_BYTES))
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ModelError(path, f"is over the limit of {MAX_BYTES // 2**20} MB")
            graphs = {name: _member(path, archive, f"{name}.onnx", MAX_BYTES) for name in manifest.graphs}
    except PermissionError as error:
        raise ModelError(path, "permission denied") from error
    except _UNREADABLE as error:
        raise ModelError(path, f"is cut off, damaged or not a model file ({error})") from error
    for name, graph in graphs.items():
        if hashlib.sha256(graph).hexdigest() != manifest.graphs[name]:
            raise ModelError(path, f"{name}.onnx was altered: its hash is not the manifest's")
        if _EXTERNAL_DATA in graph:
            raise ModelError(path, f"{name}.onnx refers to data in another file")
    return manifest, graphs


def _member(path: Path, archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    try:
        entry = archive.getinfo(name)
    except KeyError:
        raise ModelError(path, f"is not a whole model file: it has no {name}") from None
    if entry.file_size > limit:
        raise ModelError(path, f"{name} is over the limit of {limit // 2**20} MB")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without a bound
        raise ModelError(path, f"{name} is packed with a method other than deflate")
    with archive.open(entry) as member:
        return member.read(entry.file_size)


def _parse(path: Path, text: bytes) -> Manifest:
    try:
        if (version := msgspec.json.decode(text, type=_Version).format) > FORMAT:
            raise ModelError(path, f"has format {version}, and this signkiosk reads up to {FORMAT}; upgrade it")
        manifest = msgspec.json.decode(text, type=Manifest)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ModelError(path, f"its manifest is invalid: {error}") from error
    if not all(map(is_legible, manifest.labels)):
        raise ModelError(path, "its manifest is invalid: a label is blank or holds control characters")
    return manifest
