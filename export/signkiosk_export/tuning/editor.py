"""A small vocabulary for editing an ONNX graph in place."""

import itertools
from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

from signkiosk.arrays import Array


class Editor:
    """A graph's nodes, constants and shapes. `add` and `replace` change them, and `finish` gives the result."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self.model = onnx.shape_inference.infer_shapes(model, data_prop=True)
        graph = self.model.graph
        self.nodes: list[NodeProto] = list(graph.node)
        self.constants: dict[str, Array] = {t.name: numpy_helper.to_array(t) for t in graph.initializer}
        self.shapes = {
            value.name: [dim.dim_value for dim in value.type.tensor_type.shape.dim]
            for value in (*graph.input, *graph.value_info, *graph.output)
        }
        self._names = (f"edit{number}" for number in itertools.count())
        self._added: list[NodeProto] = []

    def find(self, *op_types: str) -> list[NodeProto]:
        """The nodes of these operators, in the order in which they run."""
        return [node for node in self.nodes if node.op_type in op_types]

    def producer(self, value: str) -> NodeProto | None:
        """None for an input or a constant."""
        return next((node for node in self.nodes if value in node.output), None)

    def consumers(self, value: str) -> list[NodeProto]:
        """The nodes that read a value."""
        return [node for node in self.nodes if value in node.input]

    def constant(self, array: Any, dtype: type = np.float32) -> str:
        """Add an initializer, and return its name."""
        name = next(self._names)
        self.constants[name] = np.ascontiguousarray(array, dtype).reshape(np.shape(array))
        return name

    def add(self, op_type: str, *inputs: str, **attributes: Any) -> str:
        """Make a node for the next `replace`, and return its output."""
        name = next(self._names)
        self._added.append(helper.make_node(op_type, inputs, [name], **attributes))
        return name

    def reshape(self, value: str, *shape: int) -> str:
        """`add` a Reshape that keeps the batch axis."""
        return self.add("Reshape", value, self.constant([-1, *shape], np.int64))

    def replace(self, node: NodeProto) -> None:
        """Put the nodes made since the last call in place of `node`. The last of them gives its output."""
        self._added[-1].output[0] = node.output[0]
        at = next(index for index, other in enumerate(self.nodes) if other is node)
        self.nodes[at : at + 1], self._added = self._added, []

    def bypass(self, node: NodeProto) -> None:
        """Let a node's consumers read its first input instead."""
        for consumer in self.consumers(node.output[0]):
            consumer.input[:] = [node.input[0] if value == node.output[0] else value for value in consumer.input]

    def finish(self) -> onnx.ModelProto:
        """The model without what no output needs, and with short names that do not vary from run to run."""
        graph = self.model.graph
        needed = {output.name for output in graph.output}
        kept = []
        for node in reversed(self.nodes):
            if needed.intersection(node.output):
                kept.append(node)
                needed.update(node.input)
        names = {"": ""} | {value.name: value.name for value in (*graph.input, *graph.output)}

        def short(values: Any) -> list[str]:
            return [names.setdefault(value, f"v{len(names)}") for value in values]

        nodes = [
            helper.make_node(
                node.op_type,
                short(node.input),
                short(node.output),
                domain=node.domain or None,
                **attributes(node),
            )
            for node in reversed(kept)
        ]
        weights = [
            numpy_helper.from_array(self.constants[old], new) for old, new in names.items() if old in self.constants
        ]
        tidy = helper.make_graph(nodes, "signkiosk", graph.input, graph.output, weights)
        opsets = [opset for opset in self.model.opset_import if not opset.domain]
        return helper.make_model(tidy, opset_imports=opsets, ir_version=8, producer_name="signkiosk")


def attributes(node: NodeProto) -> dict[str, Any]:
    """A node's attributes as Python values, by name."""
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
