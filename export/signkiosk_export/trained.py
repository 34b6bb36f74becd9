"""The part of a run folder that export reads: `final/`, which training writes last."""

import io
import json
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np

from signkiosk import atomic
from signkiosk.arrays import Array
from signkiosk.errors import DataError
from signkiosk.manifest import Manifest
from signkiosk.modelfile import MANIFEST
from signkiosk.tracking.records import FRAME, HAND

FINAL, NETWORK, SPELLER_NETWORK = "final", "model.keras", "speller.keras"
SETTINGS = "settings.json"
_MANIFEST = f"{FINAL}/{MANIFEST}"
_PROBES = f"{FINAL}/probes.npz"
_GRAPHS = f"{FINAL}/graphs"
_RENAMED = {"right": "handedness", "gloved_or_grey": "poorly_seen"}


@dataclass(frozen=True)
class Trained:
    """What export needs beside the network."""

    manifest: Manifest
    probes: list[Array]
    """Observations of some of the run's own samples, for the parity check and to calibrate int8."""
    targets: Array
    """The right output for each probe."""
    graphs: dict[str, bytes] = field(default_factory=dict)
    """Those that the run did not train, and that are not the extractor's."""

    def save(self, run: Path) -> None:
        """The manifest is written last, and marks the run as finished."""
        packed = io.BytesIO()
        np.savez_compressed(packed, *self.probes, targets=self.targets)
        atomic.write(run / _PROBES, packed.getvalue())
        for name, graph in self.graphs.items():
            atomic.write(run / _GRAPHS / f"{name}.onnx", graph)
        atomic.write(run / _MANIFEST, msgspec.json.encode(self.manifest))

    @classmethod
    def open(cls, run: Path) -> Trained:
        """From a finished run folder of any format."""
        if not (run / _MANIFEST).is_file():
            started = (run / SETTINGS).is_file()
            raise DataError(
                run,
                "has no final model yet; repeat its `train` command" if started else "is not a run folder",
            )
        try:
            manifest = msgspec.json.decode((run / _MANIFEST).read_bytes(), type=Manifest)
            if json.loads((run / SETTINGS).read_bytes())["format"] == 1:
                manifest = _with_restated_accuracy(manifest, run)
            with np.load(run / _PROBES) as packed:
                targets = packed["targets"]
                probes = [_migrated(packed[f"arr_{index}"]) for index in range(len(targets))]
            graphs = {path.stem: path.read_bytes() for path in sorted((run / _GRAPHS).glob("[!.]*.onnx"))}
            return cls(manifest, probes, targets, graphs)
        except Exception as error:  # NumPy's, zipfile's and zlib's share no base
            raise DataError(run / FINAL, f"is damaged ({error}); delete it and repeat `train`") from error


def _with_restated_accuracy(manifest: Manifest, run: Path) -> Manifest:
    """A run folder of format 1 scored the likeliest label however unsure, and may hold folds of another network."""
    sizes = set()
    for result in run.glob("*/result.npz"):
        with np.load(result) as saved:
            sizes.add(int(saved["parameters"]))
    scores = [msgspec.structs.replace(score, method=f"top-1, {score.method}") for score in manifest.accuracy]
    return msgspec.structs.replace(manifest, accuracy=scores if sizes <= {manifest.parameters} else [])


def _migrated(probe: Array) -> Array:
    """An older run folder has other names for some fields, and one of format 1 has no embeddings."""
    if probe.dtype.names is None:
        return probe
    records = np.zeros(probe.shape, FRAME if "hands" in probe.dtype.names else HAND)
    for name in probe.dtype.names:
        records[_RENAMED.get(name, name)] = _migrated(probe[name])
    return records
