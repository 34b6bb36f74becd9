"""The hand network's ONNX graph as Keras operations, so that gradients reach its weights."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import onnx

from signkiosk.arrays import Array
from signkiosk_export.framework import keras
from signkiosk_export.tuning.editor import Editor, attributes

type Tensor = Any
ops = keras.ops


class Outputs(NamedTuple):
    """The graph's own, but for presence and handedness, which are logits."""

    points: Tensor
    presence: Tensor
    handedness: Tensor
    world: Tensor
    embedding: Tensor


class HandNetwork:
    """Takes crops of any size that is a multiple of 32."""

    def __init__(self, graph: bytes) -> None:
        self._graph = Editor(onnx.load_from_string(graph))
        layers = self._graph.find("Conv", "Gemm")
        self.weights = {name: self._graph.constants[name] for layer in layers for name in layer.input[1:]}

    def step_sizes(self) -> dict[str, Array]:
        """For each weight, the root mean square of its filter. Folded normalisation left them far apart in scale."""
        within_filter = {1: (0,), 2: (0,), 4: (1, 2, 3)}
        return {
            name: np.sqrt(np.square(weights).mean(within_filter[weights.ndim], keepdims=True))
            for name, weights in self.weights.items()
        }

    def __call__(self, pictures: Tensor, weights: Mapping[str, Tensor]) -> Outputs:
        """From (n, size, size, 3) uint8 BGR."""
        values = {"pixels": ops.cast(pictures, "float32"), **weights}
        for node in self._graph.nodes:
            values[node.output[0]] = self._run(node, *(values[name] for name in node.input if name in values))
        return Outputs(*(values[output.name] for output in self._graph.model.graph.output))

    def _run(self, node: onnx.NodeProto, x: Tensor, *others: Tensor) -> Tensor:
        match node.op_type:
            case "Conv":
                return self._convolve(node, x, *others)
            case "Clip":
                return ops.relu6(x)
            case "Add":
                return x + others[0]
            case "GlobalAveragePool":
                return ops.mean(x, (1, 2))
            case "Gemm":
                return ops.matmul(x, others[0]) + others[1]
        return x  # a change of layout or type, or a sigmoid

    @staticmethod
    def _convolve(node: onnx.NodeProto, x: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
        settings = attributes(node)
        if settings.get("group", 1) > 1:
            return ops.depthwise_conv(x, ops.transpose(kernel, (2, 3, 0, 1)), settings["strides"][0], "same") + bias
        if kernel.shape[2] == 1:
            return ops.matmul(x, ops.transpose(kernel[:, :, 0, 0])) + bias
        return ops.conv(x, ops.transpose(kernel, (2, 3, 1, 0)), settings["strides"][0], "same") + bias
