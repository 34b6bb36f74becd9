"""Write a model file, but only one that has been shown to work."""

import logging
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
import onnx

import signkiosk
from signkiosk import atomic
from signkiosk.errors import DataError, ModelError
from signkiosk.extractors import EXTRACTORS
from signkiosk.modelfile import HEAD, write_model
from signkiosk.scoring import softmax
from signkiosk_export import quantisation
from signkiosk_export.conversion import from_keras
from signkiosk_export.framework import keras
from signkiosk_export.pretrained import with_pretrained
from signkiosk_export.trained import FINAL, NETWORK, Trained
from signkiosk_export.tuning.heads import tune
from signkiosk_export.tuning.pruning import silent_units

Precision = Literal["fp32", "int8"]

TOLERANCE = 1e-4
"""The most by which a probability of an fp32 export may differ from Keras's."""

_PARITY_PROBES = 100

log = logging.getLogger(__name__)


def export_run(run: Path, out: Path, precision: Precision = "fp32") -> None:
    export_network(run / FINAL / NETWORK, Trained.open(run), out, precision)


def export_network(saved: Path, trained: Trained, out: Path, precision: Precision = "fp32") -> None:
    """Any failure leaves an older `out` as it was."""
    try:
        network = keras.saving.load_model(saved, compile=False)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DataError(saved, "is missing or damaged; delete its folder and repeat `train`") from error
    plain = from_keras(network)
    if odd := {node.op_type for node in plain.graph.node if node.domain or not _is_plain(node.op_type)}:
        raise ModelError(out, f"not written: the network converts to {', '.join(sorted(odd))}, not to plain ONNX")
    inputs = [EXTRACTORS[trained.manifest.extractor].encode(probe) for probe in trained.probes]
    head = silent_units(tune(plain), inputs)
    manifest, graphs = with_pretrained(trained.manifest, {HEAD: head.SerializeToString()})

    with atomic.replacing(out) as scratch:
        write_model(scratch, manifest, graphs)
        model = signkiosk.load(scratch, device="cpu", threads=1)
        expected = np.stack([network.predict_on_batch(tta_batch).mean(0) for tta_batch in inputs[:_PARITY_PROBES]])
        exported = np.stack([model.head.logits(probe) for probe in trained.probes[:_PARITY_PROBES]])
        gap = np.abs(softmax(expected) - softmax(exported)).max()
        if not gap <= TOLERANCE:  # also when it is NaN
            raise ModelError(out, f"not written: a probability differs from Keras's by {gap:.1e}, over {TOLERANCE}")
        log.info("agrees with Keras to %.1e in probability on %d of the run's samples", gap, len(expected))
        if precision == "int8":
            graphs[HEAD] = quantisation.quantise(head, inputs, trained.targets, out)
            write_model(scratch, msgspec.structs.replace(manifest, precision=precision), graphs)


def _is_plain(op_type: str) -> bool:
    """A Loop is what a masked or unrecognised LSTM becomes. It is valid, and five times slower."""
    return onnx.defs.has(op_type) and op_type not in ("Loop", "Scan")
