"""Test vectors: one input and what each stage makes of it, against which a port to another language is checked."""

import io
import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from signkiosk import atomic
from signkiosk.arrays import Array, Inputs
from signkiosk.errors import DataError, InputError
from signkiosk.extractors.base import ClipExtractor
from signkiosk.head import make_head
from signkiosk.media.files import is_litter
from signkiosk.model import Model
from signkiosk.modelfile import read_model
from signkiosk.provenance import identity
from signkiosk.sessions import Graphs
from signkiosk.timing import drawn_sample

INDEX = "vectors.json"


class _RecordingGraphs(Graphs):
    """Keeps the inputs and outputs of each graph's first run."""

    def __init__(self, graphs: Mapping[str, bytes]) -> None:
        super().__init__(graphs, "cpu", threads=1)
        self.recorded: dict[str, dict[str, Array]] = {}

    def run(self, name: str, inputs: Inputs) -> list[Array]:
        outputs = super().run(name, inputs)
        if name not in self.recorded:
            names = [entry.name for entry in self.session(name).get_outputs()]
            arrays = {f"input.{key}": array for key, array in inputs.items()}
            arrays |= {f"output.{key}": array for key, array in zip(names, outputs, strict=True)}
            self.recorded[name] = {key: array.copy() for key, array in arrays.items()}  # callers change theirs
        return outputs


def write_vectors(model: Model, out: Path, source: Path | None = None) -> list[str]:
    """Write a `.npy` file for each array, and an index of them. The input is `source`, or else a drawn sample.

    Returns the stages' names in order.
    """
    if out.exists() and not (out / INDEX).is_file() and not all(is_litter(entry.name) for entry in out.iterdir()):
        raise DataError(out, "holds other files; choose a new folder")
    graphs = _RecordingGraphs(read_model(model.path)[1])
    extractor = type(model.extractor)(graphs)
    head = make_head(model.manifest, extractor, None)
    if isinstance(extractor, ClipExtractor):
        frames = list(extractor.read(source)) if source else drawn_sample(model)
        given = {"frames": np.stack([frame.picture for frame in frames]), "times": np.array([f.time for f in frames])}
        observation = extractor.observe(frames)
    else:
        given = {"picture": extractor.read(source) if source else drawn_sample(model)}
        observation = extractor.observe(given["picture"])
    if not extractor.sees_hand(observation):
        raise InputError(source or "the drawn sample", "shows no hand, so the head does not run; give another --input")
    stages = {"input": given, **graphs.recorded, "observation": dict(_fields("value", observation))}
    logits = head.logits(observation)
    stages |= {**graphs.recorded, "decision": {"logits": logits, "probabilities": head.probabilities(logits)}}
    index = {
        **identity(model),
        "stages": [
            {"stage": stage, "arrays": [_save(out, number, name, array) for name, array in arrays.items()]}
            for number, (stage, arrays) in enumerate(stages.items(), 1)
        ],
        "prediction": head.predict(logits).as_json(),
    }
    atomic.write(out / INDEX, f"{json.dumps(index, indent=2)}\n".encode())
    return list(stages)


def _fields(name: str, array: Array) -> Iterator[tuple[str, Array]]:
    """Records come apart into plain arrays, which any language's reader of `.npy` takes."""
    if array.dtype.names is None:
        yield name, array
    for field in array.dtype.names or ():
        yield from _fields(field if name == "value" else f"{name}.{field}", array[field])


def _save(folder: Path, stage: int, name: str, array: Array) -> dict[str, object]:
    """A graph's author chose `name`, so the file's name keeps only its letters and digits."""
    file = f"{stage}-{''.join(char if char.isascii() and char.isalnum() else '_' for char in name)}.npy"
    content = io.BytesIO()
    np.save(content, plain := np.ascontiguousarray(array, np.float32 if array.dtype == np.float16 else None))
    atomic.write(folder / file, content.getvalue())
    return {"name": name, "file": file, "dtype": plain.dtype.name, "shape": plain.shape}
