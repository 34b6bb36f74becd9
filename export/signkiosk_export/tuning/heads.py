"""Tune a network that tf2onnx converted from Keras. Each rewrite leaves alone a graph without its pattern."""

import numpy as np
import onnx

from signkiosk_export.tuning import attention, layout
from signkiosk_export.tuning.editor import Editor


def tune(model: onnx.ModelProto) -> onnx.ModelProto:
    """The same function, in operators that onnxruntime runs faster."""
    for rewrite in (
        _remove_no_ops,
        layout.bytes_first,
        layout.mean_as_pooling,
        layout.reductions_as_pooling,
        attention.channel_reductions,
        attention.one_channel_convolutions,
    ):
        graph = Editor(model)
        rewrite(graph)
        model = graph.finish()
    onnx.checker.check_model(model)
    return model


def _remove_no_ops(graph: Editor) -> None:
    """Reshapes to the same shape, and additions of zero."""
    for node in graph.find("Reshape", "Add"):
        before, after = (graph.shapes.get(value) for value in (node.input[0], node.output[0]))
        if node.op_type == "Reshape":
            target = graph.constants.get(node.input[1])
            idle = before is not None and target is not None and target.tolist() == [-1, *before[1:]]
        else:
            idle = before == after and not np.any(graph.constants.get(node.input[1], 1))
        if idle and graph.consumers(node.output[0]):
            graph.bypass(node)
