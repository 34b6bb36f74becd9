"""Rewrites that keep onnxruntime in its blocked channel layout, which it leaves for any other operator.

Each gives the same numbers, and is made of convolutions and pooling, which are fast on a GPU too.
"""

import numpy as np

from signkiosk.arrays import Array
from signkiosk_export.tuning.editor import Editor, attributes

BLOCK_CHANNELS = 16


def prelu_as_convolutions(graph: Editor) -> None:
    """prelu(x) = x + (1 - slope) * relu(-x). The Relu and the Add then fuse into the two convolutions."""
    for node in graph.find("PRelu"):
        x, slopes = node.input[0], graph.constants[node.input[1]].ravel()
        below = graph.add("Relu", _scale_channels(graph, x, -np.ones_like(slopes)))
        graph.add("Add", _scale_channels(graph, below, 1 - slopes), x)
        graph.replace(node)


def channels_in_whole_blocks(graph: Editor) -> None:
    """Give every layer channels of zeros up to a whole block, as onnxruntime would in its own copy.

    Most of a detector's padding of channels then adds none. The rest becomes a convolution with an identity kernel.
    """
    for node in graph.find("Conv"):
        kernel, bias = (graph.constants[name] for name in node.input[1:])
        is_last = graph.consumers(node.output[0])[0].op_type == "Transpose"
        more_filters = 0 if is_last else -len(kernel) % BLOCK_CHANNELS
        more_inputs = 0 if kernel.shape[2] > 1 else -kernel.shape[1] % BLOCK_CHANNELS
        kernel = np.pad(kernel, ((0, more_filters), (0, more_inputs), (0, 0), (0, 0)))
        node.input[1:] = graph.constant(kernel), graph.constant(np.pad(bias, (0, more_filters)))
        for group in (entry for entry in node.attribute if entry.name == "group" and entry.i > 1):
            group.i = len(kernel)
    for node in graph.find("Pad"):
        channels = np.cumsum([graph.shapes[node.input[0]][1], graph.constants[node.input[1]][5]])
        before, after = channels + -channels % BLOCK_CHANNELS
        if before == after:
            graph.bypass(node)
        else:
            graph.add("Conv", node.input[0], graph.constant(np.eye(after, before)[..., None, None]))
            graph.replace(node)


def convolutions_before_upsampling(graph: Editor) -> None:
    """A 1x1 convolution and an interpolation commute, and before it there are a quarter as many pixels."""
    for resize in graph.find("Resize"):
        (convolution,) = graph.consumers(resize.output[0])
        smaller = graph.add("Conv", resize.input[0], *convolution.input[1:])
        graph.add("Resize", smaller, *resize.input[1:], **attributes(resize))
        graph.replace(convolution)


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
