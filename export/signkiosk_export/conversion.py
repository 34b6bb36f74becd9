"""Keras and TFLite to ONNX, through tf2onnx."""

import logging
import warnings
from pathlib import Path

import onnx

from signkiosk.errors import SetupError
from signkiosk_export.framework import keras, muted

OPSET = 18


def from_keras(network: keras.Model) -> onnx.ModelProto:
    """Through an explicit signature, as tf2onnx's own entry point for Keras does not know Keras 3."""
    if keras.backend.backend() != "tensorflow":
        raise SetupError("export needs Keras's TensorFlow back end; unset KERAS_BACKEND for this command")
    with muted():
        import tensorflow as tf
        import tf2onnx

        logging.getLogger("tf2onnx").setLevel(logging.ERROR)
        for layer in network.layers:
            if isinstance(layer, keras.layers.LSTM):
                layer.use_cudnn = False  # on a GPU host it would be traced as a cuDNN operator, which ONNX lacks
        signature = [tf.TensorSpec(entry.shape, entry.dtype, entry.name) for entry in network.inputs]
        names = [entry.name for entry in signature]
        traced = tf.function(lambda *inputs: {"output": network(dict(zip(names, inputs, strict=True)), training=False)})
        with tf.device("CPU"):
            model: onnx.ModelProto = tf2onnx.convert.from_function(traced, signature, opset=OPSET)[0]
    return model


def from_tflite(path: Path) -> onnx.ModelProto:
    with muted(), warnings.catch_warnings(action="ignore"):  # about its use of tf.lite
        import tf2onnx

        model: onnx.ModelProto = tf2onnx.convert.from_tflite(str(path), opset=OPSET)[0]
    return model
