"""ONNX graphs that keep Keras's weights whole and in order, in half precision, so that training can resume from them.

onnxruntime widens and folds the weights as it loads the graph, so they run as fast as any.
"""

import numpy as np
import onnx

from signkiosk.arrays import Array
from signkiosk_export.conversion import from_keras
from signkiosk_export.framework import keras

_NAME = "weights_{}"


def to_graph(network: keras.Model) -> bytes:
    """The network, with its matrices rounded to half precision."""
    model = from_keras(network, weights_as_inputs=[_NAME.format(index) for index in range(len(network.weights))])
    graph = model.graph
    for index, weights in enumerate(network.get_weights()):
        name = _NAME.format(index)
        graph.input.remove(next(entry for entry in graph.input if entry.name == name))
        stored = weights.astype(np.float16) if weights.ndim > 1 else weights
        graph.initializer.append(onnx.numpy_helper.from_array(stored, f"stored_{name}"))
        graph.node.insert(0, onnx.helper.make_node("Cast", [f"stored_{name}"], [name], to=onnx.TensorProto.FLOAT))
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())


def weights_of(graph: bytes) -> list[Array]:
    """For `set_weights`. Empty for a graph that `to_graph` did not make."""
    prefix = f"stored_{_NAME.format('')}"
    stored = (tensor for tensor in onnx.load_from_string(graph).graph.initializer if tensor.name.startswith(prefix))
    return [onnx.numpy_helper.to_array(tensor).astype(np.float32) for tensor in stored]
