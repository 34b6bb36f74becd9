"""The same training step, made of TensorFlow's fastest kernels.

Keras spells batch normalisation and optimiser updates as chains of element-wise operations, which on a CPU
take longer than the convolutions. What is saved and exported stays the stock network.
"""

from typing import Any

from signkiosk_export.framework import keras


def device_name() -> str:
    devices = keras.distribution.list_devices()
    return f"{devices[0].split(':')[0].upper()} ({keras.backend.backend()})"


def accelerate(network: keras.Model, optimizer: keras.optimizers.Optimizer) -> keras.Model:
    """A model to train in place of `network`. It computes the same function on the very same weights."""
    if device_name() != "CPU (tensorflow)":
        return network
    import tensorflow as tf

    class FusedNorm(keras.layers.Layer):  # type: ignore[misc]
        def __init__(self, stock: keras.layers.BatchNormalization) -> None:
            super().__init__()
            self.stock = stock

        def call(self, x: Any, training: bool = False) -> Any:
            stock = self.stock
            if not training:
                return stock(x, training=False)
            y, mean, variance = tf.compat.v1.nn.fused_batch_norm(x, stock.gamma, stock.beta, epsilon=stock.epsilon)
            count = tf.cast(tf.reduce_prod(tf.shape(x)[:-1]), variance.dtype)
            variance *= (count - 1) / count  # the kernel applies Bessel's correction, and Keras does not
            for moving, current in ((stock.moving_mean, mean), (stock.moving_variance, variance)):
                moving.assign(moving * stock.momentum + current * (1 - stock.momentum))
            return y

    def call(layer: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(layer, keras.layers.BatchNormalization) and len(args[0].shape) == 4:
            return FusedNorm(layer)(args[0])
        if isinstance(layer, keras.layers.GlobalMaxPooling2D):  # pooling's gradient is cheaper than max's
            return layer(keras.layers.MaxPooling2D(8, padding="same")(args[0]))
        return layer(*args, **kwargs)

    twin = keras.models.clone_model(network, clone_function=lambda layer: layer, call_function=call)
    optimizer.build(twin.trainable_variables)
    apply = optimizer.apply
    compiled = tf.function(lambda gradients: apply(gradients), jit_compile=True)
    optimizer.apply = lambda gradients, variables=None: compiled(list(gradients))
    return twin
