"""CBAM's spatial attention, which as converted takes longer than all the convolutions."""

import math

import numpy as np

from signkiosk_export.tuning.editor import Editor, attributes

_BLOCK = 4


def channel_reductions(graph: Editor) -> None:
    """onnxruntime reduces across channels one number at a time. As a matrix product and a pooling it is vectorised."""
    for node in graph.find("ReduceMean", "ReduceMax"):
        shape = graph.shapes.get(node.input[0], [])
        if len(shape) != 4 or graph.constants[node.input[1]].tolist() != [1] or not attributes(node).get("keepdims", 1):
            continue
        _, channels, height, width = shape
        if node.op_type == "ReduceMean":
            rows = graph.reshape(node.input[0], channels, height * width)
            reduced = graph.add("MatMul", graph.constant(np.full((1, channels), 1 / channels)), rows)
        else:  # in two stages, so that threads can share the first
            groups, reduced = math.gcd(channels, 4), node.input[0]
            for outer, inner in ((groups, channels // groups), (1, groups)):
                stacked = graph.reshape(reduced, outer, inner, height, width)
                reduced = graph.add("MaxPool", stacked, kernel_shape=[inner, 1, 1])
        graph.reshape(reduced, 1, height, width)
        graph.replace(node)


def one_channel_convolutions(graph: Editor) -> None:
    """One output channel is padded to a whole vector of 16. Fill that with a 4x4 block of output pixels instead."""
    for node in graph.find("Conv"):
        kernel, size = graph.constants[node.input[1]], graph.shapes[node.input[0]][2:]
        if kernel.shape != (1, 2, 7, 7) or attributes(node).get("pads") != [3] * 4 or np.any(np.mod(size, _BLOCK)):
            continue
        shifted = [
            np.pad(kernel[0], ((0, 0), (down, _BLOCK - 1 - down), (across, _BLOCK - 1 - across)))
            for down, across in np.ndindex(_BLOCK, _BLOCK)
        ]
        biases = [graph.constant(graph.constants[bias].repeat(_BLOCK**2)) for bias in node.input[2:]]
        blocks = graph.add("Conv", node.input[0], graph.constant(shifted), *biases, pads=[3] * 4, strides=[_BLOCK] * 2)
        graph.add("DepthToSpace", blocks, blocksize=_BLOCK)
        graph.replace(node)
