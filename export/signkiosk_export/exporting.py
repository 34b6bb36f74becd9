"""Write a model file, but only one that has been shown to work."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
import onnx

import signkiosk
from signkiosk import atomic
from signkiosk.arrays import Array
from signkiosk.errors import DataError, ModelError
from signkiosk.extractors import EXTRACTORS
from signkiosk.modelfile import HEAD, SPELLER, write_model
from signkiosk.scoring import softmax
from signkiosk_export import quantisation
from signkiosk_export.conversion import from_keras
from signkiosk_export.framework import keras
from signkiosk_export.inference import infer
from signkiosk_export.pretrained import with_pretrained
from signkiosk_export.speller import speller_graph
from signkiosk_export.trained import FINAL, NETWORK, SPELLER_NETWORK, Trained
from signkiosk_export.tuning.heads import tune
from signkiosk_export.tuning.pruning import prune_dead_units

type Precision = Literal["fp32", "int8"]

TOLERANCE = 1e-4
"""The most by which a probability of an fp32 export may differ from Keras's."""

_PARITY_PROBES = 100

log = logging.getLogger(__name__)


def export_run(run: Path, out: Path, precision: Precision = "fp32") -> None:
    """Write the model file of a finished run's final network."""
    export_network(run / FINAL / NETWORK, Trained.open(run), out, precision)


def export_network(saved: Path, trained: Trained, out: Path, precision: Precision = "fp32") -> None:
    """Any failure leaves an older `out` as it was."""
    network = _load(saved)
    if (speller := saved.with_name(SPELLER_NETWORK)).exists():
        trained = replace(trained, graphs={SPELLER: speller_graph(_load(speller), trained.probes, TOLERANCE, out)})
    plain = from_keras(network)
    if odd := {node.op_type for node in plain.graph.node if node.domain or not _is_plain(node.op_type)}:
        raise ModelError(out, f"not written: the network converts to {', '.join(sorted(odd))}, not to plain ONNX")
    inputs = [EXTRACTORS[trained.manifest.extractor].encode(probe) for probe in trained.probes]
    expected = [infer(network, tta_batch).mean(0) for tta_batch in inputs[:_PARITY_PROBES]]
    whole = tune(plain)
    # The probes that choose what to prune are not those that check the result.
    head = prune_dead_units(whole, inputs[_PARITY_PROBES:])
    with atomic.replacing(out) as scratch:
        gap = _write_and_compare(scratch, head, trained, expected)
        if head is not whole and not gap <= TOLERANCE:
            log.info("not pruned, as that changes a probability by %.1e on other samples than those that chose", gap)
            gap = _write_and_compare(scratch, head := whole, trained, expected)
        if not gap <= TOLERANCE:  # also when it is NaN
            raise ModelError(out, f"not written: a probability differs from Keras's by {gap:.1e}, over {TOLERANCE}")
        log.info("agrees with Keras to %.1e in probability on %d of the run's samples", gap, len(expected))
        if precision == "int8":
            manifest = msgspec.structs.replace(trained.manifest, precision=precision)
            quantised = quantisation.quantise(head, inputs, trained.targets, out)
            write_model(scratch, *with_pretrained(manifest, {HEAD: quantised, **trained.graphs}))


def _load(saved: Path) -> keras.Model:
    try:
        return keras.saving.load_model(saved, compile=False)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise DataError(saved, "is missing or damaged; delete its folder and repeat `train`") from error


def _write_and_compare(path: Path, head: onnx.ModelProto, trained: Trained, expected: list[Array]) -> float:
    """The most by which the written file's probabilities differ from those of the first probes' `expected` logits."""
    write_model(path, *with_pretrained(trained.manifest, {HEAD: head.SerializeToString(), **trained.graphs}))
    model = signkiosk.load(path, device="cpu", threads=1)
    exported = [model.head.logits(probe) for probe in trained.probes[: len(expected)]]
    return float(np.abs(softmax(np.stack(expected)) - softmax(np.stack(exported))).max())


def _is_plain(op_type: str) -> bool:
    """A Loop is what a masked or unrecognised LSTM becomes. It is valid, and five times slower."""
    return onnx.defs.has(op_type) and op_type not in ("Loop", "Scan")
