"""Rewrites that keep onnxruntime in its blocked channel layout, which it leaves for any other operator.

Each gives the same numbers, and is made of convolutions and pooling, which are fast on a GPU too.
"""

import numpy as np

from signkiosk.arrays import Array
from signkiosk_export.tuning.editor import Editor, attributes


def prelu_as_convolutions(graph: Editor) -> None:
    """prelu(x) = x + (1 - slope) * relu(-x). The Relu and the Add then fuse into the two convolutions."""
    for node in graph.find("PRelu"):
        x, slopes = node.input[0], graph.constants[node.input[1]].ravel()
        below = graph.add("Relu", _scale_channels(graph, x, -np.ones_like(slopes)))
        graph.add("Add", _scale_channels(graph, below, 1 - slopes), x)
        graph.replace(node)


def channel_padding_as_convolution(graph: Editor) -> None:
    """Padding with channels of zeros, as a 1x1 convolution with an identity kernel."""
    for node in graph.find("Pad"):
        pads = graph.constants[node.input[1]]
        if len(pads) == 8 and np.flatnonzero(pads).tolist() == [5]:
            channels = graph.shapes[node.input[0]][1]
            graph.add("Conv", node.input[0], graph.constant(np.eye(channels + pads[5], channels)[..., None, None]))
            graph.replace(node)


def mean_as_pooling(graph: Editor) -> None:
    """A mean over a channels-last picture, as a global pooling before its transposition."""
    for node in graph.find("ReduceMean"):
        source = graph.producer(node.input[0])
        if (
            source
            and attributes(source).get("perm") == [0, 2, 3, 1]
            and graph.constants[node.input[1]].tolist() == [1, 2]
            and not attributes(node).get("keepdims", 1)
        ):
            graph.add("Flatten", graph.add("GlobalAveragePool", source.input[0]))
            graph.replace(node)


def _scale_channels(graph: Editor, x: str, scales: Array) -> str:
    return graph.add("Conv", x, graph.constant(scales.reshape(-1, 1, 1, 1)), group=len(scales))


def reductions_as_pooling(graph: Editor) -> None:
    """A mean or maximum over a channels-first picture, as a global pooling."""
    for node in graph.find("ReduceMean", "ReduceMax"):
        if graph.constants[node.input[1]].tolist() == [2, 3] and attributes(node).get("keepdims", 1):
            graph.add("GlobalAveragePool" if node.op_type == "ReduceMean" else "GlobalMaxPool", node.input[0])
            graph.replace(node)


def bytes_first(graph: Editor) -> None:
    """Move channels first while pixels are still bytes, and let the first convolution do their scaling."""
    for cast in graph.find("Cast"):
        if cast.input[0] != "pixels":
            continue
        (step,) = graph.consumers(cast.output[0])
        (transpose,) = graph.consumers(step.output[0])
        (convolution,) = graph.consumers(transpose.output[0])
        floats = graph.add("Cast", graph.add("Transpose", "pixels", perm=[0, 3, 1, 2]), **attributes(cast))
        operand = graph.constants[step.input[1]]
        if step.op_type == "Mul":
            convolution.input[1] = graph.constant(graph.constants[convolution.input[1]] * operand.reshape(-1, 1, 1))
        else:
            graph.add(step.op_type, floats, graph.constant(operand.reshape(-1, 1, 1)))
        graph.replace(transpose)
