"""Keras and TFLite to ONNX, through tf2onnx."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx

from signkiosk.errors import SetupError
from signkiosk_export.framework import keras, muted

OPSET = 18


def from_keras(network: keras.Model, weights_as_inputs: Sequence[str] = ()) -> onnx.ModelProto:
    """Through an explicit signature, as tf2onnx's own entry point for Keras does not know Keras 3.

    With a name for each of the network's weights, they become inputs of the graph, and are not folded into it.
    """
    if keras.backend.backend() != "tensorflow":
        raise SetupError("converting to ONNX needs Keras's TensorFlow back end; unset KERAS_BACKEND for this command")
    with muted():
        import tensorflow as tf
        import tf2onnx

        logging.getLogger("tf2onnx").setLevel(logging.ERROR)
        for layer in network.layers:
            if isinstance(layer, keras.layers.LSTM):
                layer.use_cudnn = False  # on a GPU host it would be traced as a cuDNN operator, which ONNX lacks
        signature = [tf.TensorSpec(entry.shape, entry.dtype, entry.name) for entry in network.inputs]
        names = [entry.name for entry in signature]
        freed = network.weights if weights_as_inputs else []
        signature += [tf.TensorSpec(w.shape, w.dtype, name) for w, name in zip(freed, weights_as_inputs, strict=True)]

        def call(*inputs: Any) -> dict[str, Any]:
            with keras.StatelessScope(list(zip(freed, inputs[len(names) :], strict=True))):
                return {"output": network(dict(zip(names, inputs, strict=False)), training=False)}

        traced = tf.function(call)
        with tf.device("CPU"):
            model: onnx.ModelProto = tf2onnx.convert.from_function(traced, signature, opset=OPSET)[0]
    return model


def from_tflite(path: Path) -> onnx.ModelProto:
    """As it is, without tuning."""
    with muted(), warnings.catch_warnings(action="ignore"):  # about its use of tf.lite
        import tf2onnx

        model: onnx.ModelProto = tf2onnx.convert.from_tflite(str(path), opset=OPSET)[0]
    return model
