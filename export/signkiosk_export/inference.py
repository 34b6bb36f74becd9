"""A Keras network's outputs."""

from signkiosk.arrays import Array, Inputs
from signkiosk_export.framework import keras


def infer(network: keras.Model, inputs: Inputs) -> Array:
    """As `predict_on_batch`, but a batch of one is run as two.

    With AVX2, TensorFlow 2.22 gives a batch of one to oneDNN's reference convolution, which is 400 times slower.
    """
    if len(next(iter(inputs.values()))) == 1:
        return infer(network, {name: batch.repeat(2, 0) for name, batch in inputs.items()})[:1]
    outputs: Array = network.predict_on_batch(inputs)
    return outputs
