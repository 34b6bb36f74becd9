"""int8 for the nodes of a head where it pays, if the answers stay right."""

import logging
import tempfile
import timeit
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
from onnxruntime.quantization import QuantType, quantize_static

from signkiosk.arrays import Array, Inputs
from signkiosk.errors import ModelError
from signkiosk.sessions import Graphs

MAX_LOSS = 0.005

_FEWEST_WEIGHTS = 10_000  # weights; a smaller node gains less than converting its input costs
_CANDIDATES = (("MatMul", "Gemm"), ("MatMul", "Gemm", "Conv"))

log = logging.getLogger(__name__)


def quantise(head: onnx.ModelProto, inputs: Sequence[Inputs], targets: Array, out: Path) -> bytes:
    """The fastest candidate within the guard. A quarter of the inputs calibrate it, and the others judge it."""
    calibrating = max(len(inputs) // 4, 1)
    validating, targets = inputs[calibrating:], targets[calibrating:]
    accuracy, seconds = _trial(head.SerializeToString(), validating, targets)
    trials = []
    for op_types in _CANDIDATES:
        if candidate := _quantised(head, op_types, inputs[:calibrating]):
            trials.append((*_trial(candidate, validating, targets), candidate))
    if not trials:
        raise ModelError(out, "not written: this head has no layer large enough for int8; use --precision fp32")
    if not (passed := [trial for trial in trials if accuracy - trial[0] <= MAX_LOSS]):
        lost = accuracy - max(trial[0] for trial in trials)
        raise ModelError(out, f"not written: int8 loses {100 * lost:.1f} points of accuracy; use --precision fp32")
    new_accuracy, new_seconds, best = min(passed, key=lambda trial: trial[1])
    log.info(
        "int8: %.1f%% right against fp32's %.1f%% on %d of the run's samples; the head runs %.1fx as fast here",
        100 * new_accuracy, 100 * accuracy, len(targets), seconds / new_seconds,
    )  # fmt: skip
    return best


def _quantised(head: onnx.ModelProto, op_types: tuple[str, ...], inputs: Sequence[Inputs]) -> bytes | None:
    named = onnx.ModelProto()
    named.CopyFrom(head)
    sizes = {weights.name: np.prod(weights.dims) for weights in named.graph.initializer}
    for node in named.graph.node:
        node.name = node.output[0]
    large = [n.name for n in named.graph.node if n.op_type in op_types and sizes.get(n.input[1], 0) >= _FEWEST_WEIGHTS]
    if not large:
        return None
    batches = iter(inputs)
    logging.disable(logging.WARNING)  # it advises a pre-processing step that our tuning has done
    try:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "int8.onnx")
            quantize_static(
                named,
                path,
                SimpleNamespace(get_next=lambda: next(batches, None)),
                nodes_to_quantize=large,
                per_channel=True,
                reduce_range=True,  # 7-bit weights, as CPUs without VNNI overflow on 8
                activation_type=QuantType.QUInt8,
            )
            return path.read_bytes()
    finally:
        logging.disable(logging.NOTSET)


def _trial(graph: bytes, inputs: Sequence[Inputs], targets: Array) -> tuple[float, float]:
    """Accuracy, and seconds for one input."""
    graphs = Graphs({"head": graph}, threads=1)
    answers = [graphs.run("head", tta_batch)[0].mean(0).argmax() for tta_batch in inputs]
    return float(np.mean(answers == targets)), min(timeit.repeat(lambda: graphs.run("head", inputs[0]), number=5))
