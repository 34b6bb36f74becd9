"""Drop the parts of a network that add nothing to its answers."""

import numpy as np
from onnx import NodeProto

from signkiosk.arrays import Array
from signkiosk_export.tuning.editor import Editor, attributes

_VECTOR = 16  # onnxruntime pads channels to a multiple of this


def constant_channels(graph: Editor) -> None:
    """Weight decay left over half of the hand network's last depthwise filters at zero.

    Such a channel is one number everywhere, which joins the bias of the layers that read it.
    """
    for depthwise in graph.find("Conv"):
        filters, biases = (graph.constants[name] for name in depthwise.input[1:])
        dead = np.flatnonzero(~filters.any((1, 2, 3)))
        dead = dead[: len(dead) // _VECTOR * _VECTOR]
        if filters.shape[1] != 1 or not len(dead):
            continue
        expansion = graph.producer(graph.producer(depthwise.input[0]).input[0])  # type: ignore[union-attr]
        assert expansion is not None
        for node in (expansion, depthwise):
            node.input[1:] = [graph.constant(np.delete(graph.constants[name], dead, 0)) for name in node.input[1:]]
        next(entry for entry in depthwise.attribute if entry.name == "group").i -= len(dead)
        (clip,) = graph.consumers(depthwise.output[0])
        values = biases[dead].clip(*(graph.constants[name] for name in clip.input[1:]))
        _absorb(graph, clip, dead, values)


def _absorb(graph: Editor, source: NodeProto, channels: Array, values: Array) -> None:
    for reader in graph.consumers(source.output[0]):
        if reader.op_type in ("GlobalAveragePool", "Flatten"):
            _absorb(graph, reader, channels, values)
            continue
        weights, biases = (graph.constants[name] for name in reader.input[1:])
        axis = int(reader.op_type == "Conv" or attributes(reader).get("transB", 0))
        gained = values @ np.moveaxis(weights, axis, 0)[channels].reshape(len(channels), -1)
        reader.input[1:] = graph.constant(np.delete(weights, channels, axis)), graph.constant(biases + gained)
