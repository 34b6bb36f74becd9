"""Run a recipe's extractor over samples once, in parallel, and keep what it saw on disk."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, overload

import cv2
import numpy as np
from tqdm import tqdm

from signkiosk import atomic
from signkiosk.arrays import Array
from signkiosk.datasets import Sample
from signkiosk.errors import InputError
from signkiosk.extractors import ExtractorClass
from signkiosk.extractors.base import ClipExtractor, PictureExtractor
from signkiosk.sessions import Graphs
from signkiosk_export.cache import cache_folder
from signkiosk_export.pretrained import pretrained_graphs
from signkiosk_train.recipes.recipe import AugmentClip, AugmentPicture, Recipe
from signkiosk_train.source_digest import Name, members, source_digest
from signkiosk_train.workers import Workers

_CHUNK = 32  # samples in one task of a worker
_KEPT_BYTES = 512 * 2**20
_OBSERVING = ("__init__", "read", "observe", "observe_file")
"""The methods of an extractor by which observations are made."""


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
    def __getitem__(self, index: slice) -> Observations: ...
    def __getitem__(self, index: int | slice) -> Array | Observations:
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
    folder = cache_folder() / "observations" / cache_key(recipe)
    files = [
        folder / f"{hashlib.sha256(f'{digest} {sample.box} {sample.span}'.encode()).hexdigest()[:32]}.npy"
        for sample, digest in zip(samples, digests, strict=True)
    ]
    todo = [
        (_with_absolute_path(sample), file) for sample, file in zip(samples, files, strict=True) if not _is_whole(file)
    ]
    chunks = [(recipe, todo[first : first + _CHUNK]) for first in range(0, len(todo), _CHUNK)]
    faults: dict[Sample, InputError] = {}
    with tqdm(desc="features", total=len(todo), unit="file", disable=None, leave=False) as bar:
        for found in workers.map(_observe_chunk, chunks):
            faults |= found
            bar.update(min(_CHUNK, len(todo) - bar.n))
    return [faults.get(_with_absolute_path(sample), file) for sample, file in zip(samples, files, strict=True)]


def cache_key(recipe: Recipe) -> str:
    """Changes with the networks and with any code that observing reaches. Recipes that observe alike share it."""
    functions = [Name.of(function) for function in _observing(recipe) if function]
    digest = hashlib.sha256(source_digest(functions + members(recipe.extractor, _OBSERVING)).encode())
    for graph in pretrained_graphs(recipe.graph_names).values():
        digest.update(graph)
    return digest.hexdigest()[:16]


def _with_absolute_path(sample: Sample) -> Sample:
    """A worker has a working directory of its own."""
    return replace(sample, path=sample.path.absolute())


def _observe_chunk(recipe: Recipe, chunk: list[tuple[Sample, Path]]) -> dict[Sample, InputError]:
    faults = {}
    extractor = _extractor(recipe.extractor, recipe.graph_names)
    observe, augment = _observing(recipe)
    for sample, file in chunk:
        try:
            copies = np.stack(list(observe(extractor, augment, sample, np.random.default_rng(int(file.stem, 16)))))
        except InputError as error:
            faults[sample] = error
        else:
            with atomic.replacing(file, durable=False) as scratch:
                np.save(scratch, copies)
    return faults


def _observing(recipe: Recipe) -> tuple[Callable[..., Iterator[Array]], Any]:
    """The function that gives a sample's observations, and the augmentation that it takes."""
    if issubclass(recipe.extractor, ClipExtractor):
        return _observe_clip, recipe.augment_clip
    return _observe_picture, recipe.augment_picture


def _observe_clip(
    extractor: ClipExtractor, augment: AugmentClip | None, sample: Sample, rng: np.random.Generator
) -> Iterator[Array]:
    yield extractor.observe_file(sample.path, span=sample.span)
    if augment:
        yield extractor.observe(augment(extractor.read(sample.path, sample.span), rng))


def _observe_picture(
    extractor: PictureExtractor, augment: AugmentPicture | None, sample: Sample, rng: np.random.Generator
) -> Iterator[Array]:
    picture = extractor.read(sample.path, sample.box)
    yield extractor.observe(picture)
    if augment:
        yield from map(extractor.observe, augment(sample, picture, rng))


@cache
def _extractor(kind: ExtractorClass, graph_names: tuple[str, ...]) -> PictureExtractor | ClipExtractor:
    cv2.setNumThreads(1)  # each core has a process of its own
    return kind(Graphs(pretrained_graphs(graph_names), "cpu", threads=1))


def _is_whole(file: Path) -> bool:
    """Entries are not synced to disk one by one, so a power cut can leave a short one."""
    try:
        np.load(file, mmap_mode="r")
    except OSError, ValueError, EOFError:
        return False
    return True
