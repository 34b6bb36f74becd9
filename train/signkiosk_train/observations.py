"""Run a recipe's extractor over samples once, in parallel, and keep what it saw on disk."""

import ast
import hashlib
import inspect
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import overload

import cv2
import numpy as np
from tqdm import tqdm

import signkiosk
from signkiosk import atomic
from signkiosk.arrays import Array
from signkiosk.datasets import Sample
from signkiosk.errors import InputError
from signkiosk.extractors.base import ClipExtractor, PictureExtractor
from signkiosk.sessions import Graphs
from signkiosk_export.cache import cache_folder
from signkiosk_export.pretrained import pretrained_graphs
from signkiosk_train.recipes.recipe import Recipe
from signkiosk_train.workers import Workers

_CHUNK = 32
_KEPT_BYTES = 512 * 2**20
_SHAPING_CODE = (
    "media/clips.py",
    "media/pacing.py",
    "media/pictures.py",
    "media/scaling.py",
    "tracking/*.py",
)


class Observations(Sequence[Array]):
    """Cached observations, read when asked for. The first 512 MB stay in memory."""

    def __init__(self, files: Sequence[Path]) -> None:
        self._files = files
        self._kept: dict[int, Array] = {}
        self._room = _KEPT_BYTES

    def __len__(self) -> int:
        return len(self._files)

    @overload
    def __getitem__(self, index: int) -> Array: ...
    @overload
    def __getitem__(self, index: slice) -> "Observations": ...
    def __getitem__(self, index: int | slice) -> "Array | Observations":
        if isinstance(index, slice):
            return Observations(self._files[index])
        if (copies := self._kept.get(index)) is None:
            copies = np.load(self._files[index])
            if copies.nbytes <= self._room:
                self._kept[index], self._room = copies, self._room - copies.nbytes
        return copies


def observe_all(
    recipe: Recipe, samples: Sequence[Sample], digests: Sequence[str], workers: Workers
) -> list[Path | InputError]:
    """For each sample, the file that holds its observations, or why there is none."""
    folder = cache_folder() / "observations" / f"{recipe.name}-{_fingerprint(recipe)}"
    files = [
        folder / f"{hashlib.sha256(f'{digest} {sample.box} {sample.span}'.encode()).hexdigest()[:32]}.npy"
        for sample, digest in zip(samples, digests, strict=True)
    ]
    todo = [(_anchored(sample), file) for sample, file in zip(samples, files, strict=True) if not _is_whole(file)]
    chunks = [(recipe, todo[first : first + _CHUNK]) for first in range(0, len(todo), _CHUNK)]
    faults: dict[Sample, InputError] = {}
    with tqdm(desc="features", total=len(todo), unit="file", disable=None, leave=False) as bar:
        for found in workers.map(_observe_chunk, chunks):
            faults |= found
            bar.update(min(_CHUNK, len(todo) - bar.n))
    return [faults.get(_anchored(sample), file) for sample, file in zip(samples, files, strict=True)]


def _anchored(sample: Sample) -> Sample:
    """A worker has a working directory of its own."""
    return replace(sample, path=sample.path.absolute())


def _observe_chunk(recipe: Recipe, chunk: list[tuple[Sample, Path]]) -> dict[Sample, InputError]:
    faults = {}
    for sample, file in chunk:
        try:
            copies = np.stack(list(_copies(recipe, sample, np.random.default_rng(int(file.stem, 16)))))
        except InputError as error:
            faults[sample] = error
        else:
            with atomic.replacing(file, durable=False) as scratch:
                np.save(scratch, copies)
    return faults


def _copies(recipe: Recipe, sample: Sample, rng: np.random.Generator) -> Iterator[Array]:
    extractor = _extractor(recipe)
    if isinstance(extractor, ClipExtractor):
        yield extractor.observe_file(sample.path, span=sample.span)
        if recipe.augment_clip:
            yield extractor.observe(recipe.augment_clip(extractor.read(sample.path, sample.span), rng))
        return
    picture = extractor.read(sample.path, sample.box)
    yield extractor.observe(picture)
    if recipe.augment_picture:
        yield from map(extractor.observe, recipe.augment_picture(sample, picture, rng))


@cache
def _extractor(recipe: Recipe) -> PictureExtractor | ClipExtractor:
    cv2.setNumThreads(1)  # each core has a process of its own
    return recipe.extractor(Graphs(pretrained_graphs(recipe.extractor.graph_names), "cpu", threads=1))


def _fingerprint(recipe: Recipe) -> str:
    """Changes with the networks and with the code that decides what is observed."""
    package = Path(signkiosk.__file__).parent
    sources = [path for pattern in _SHAPING_CODE for path in sorted(package.glob(pattern))]
    sources += [
        Path(inspect.getfile(code)) for code in (recipe.extractor, recipe.augment_picture, recipe.augment_clip) if code
    ]
    parts = [ast.dump(ast.parse(path.read_bytes())).encode() for path in sources]
    parts += pretrained_graphs(recipe.extractor.graph_names).values()
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def _is_whole(file: Path) -> bool:
    """Entries are not synced to disk one by one, so a power cut can leave a short one."""
    try:
        np.load(file, mmap_mode="r")
    except (OSError, ValueError, EOFError):
        return False
    return True
