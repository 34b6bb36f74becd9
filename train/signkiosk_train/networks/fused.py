"""A CBAM block's training step for TensorFlow on a CPU, on the very weights of the stock layers.

Layer by layer, the attention and its gradient pass over each feature map again and again, which takes longer
than the convolutions. Written out and compiled, they need a few passes.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any, TypeAlias

import tensorflow as tf

from signkiosk_export.framework import keras
from signkiosk_train.networks.cbam import Block

Tensor: TypeAlias = Any

_compiled: Callable[[Callable[..., Tensor]], Callable[..., Tensor]] = tf.function(jit_compile=True)


class FusedBlock(keras.layers.Layer):  # type: ignore[misc]
    """Always in training mode. Feature maps are kept as `precision`; sums, gates and weights are float32."""

    def __init__(self, block: Block, precision: str) -> None:
        super().__init__(autocast=False)
        self._block, self._precision = block, precision

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        count, height, width, channels = self._block.convolution.compute_output_shape(shape)
        return count, height // 2, width // 2, channels

    def call(self, x: Tensor) -> Tensor:
        convolution, norm = self._block.convolution, self._block.norm
        x, kernel = tf.cast(x, self._precision), tf.cast(convolution.kernel, self._precision)
        x = tf.nn.conv2d(x, kernel, convolution.strides, "SAME")
        x, mean, variance = tf.compat.v1.nn.fused_batch_norm(x, norm.gamma, norm.beta, epsilon=norm.epsilon)
        count = tf.cast(tf.reduce_prod(tf.shape(x)[:-1]), variance.dtype)
        variance *= (count - 1) / count  # the kernel applies Bessel's correction, and Keras does not
        for moving, current in ((norm.moving_mean, mean), (norm.moving_variance, variance)):
            moving.assign(moving * norm.momentum + current * (1 - norm.momentum))
        return tf.custom_gradient(self._attend)(x)

    def _attend(self, x: Tensor) -> tuple[Tensor, Callable[..., Any]]:
        """The gates are small, and TensorFlow finds their gradients. Each `to_a` is the gradient by `a`."""
        y, whole = tf.nn.relu(x), x.shape[1:3]
        mean, peak = (_wide(pool(y, whole, whole, "VALID")) for pool in (tf.nn.avg_pool2d, tf.nn.max_pool2d))
        with tf.GradientTape(persistent=True) as tape:
            tape.watch([mean, peak])
            channels = self._block.channel_gate(mean, peak)
            with tape.stop_recording():
                across, top = _dot("nhwc,nc->nhw", y, channels[:, 0, 0])[..., None] / y.shape[-1], _top(y, channels)
            tape.watch([across, top])
            places = self._spatial_gate(across, top)

        def gradient(given: Tensor, variables: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
            to_placed, to_channels = _through_pooling(y, channels, places, given)
            to_across, to_top, spatial = tape.gradient(places, (across, top, variables), _inner(y, to_placed), "zero")
            to_across /= y.shape[-1]
            to_channels += _dot("nhwc,nhw->nc", y, to_across[..., 0])[:, None, None]
            to_channels += _through_top(y, channels, top, to_top)
            to_mean, to_peak, channel = tape.gradient(channels, (mean, peak, variables), to_channels, "zero")
            to_x = _to_input(y, channels, places, peak, top, to_placed, to_mean, to_peak, to_across, to_top)
            return to_x, [one + other for one, other in zip(spatial, channel, strict=True)]

        return _output(y, channels, places), gradient

    def _spatial_gate(self, across: Tensor, top: Tensor) -> Tensor:
        """One output channel leaves a vector unit idle, so each 4x4 square of pixels is taken as 16 channels."""
        gate = self._block.spatial_gate
        shifts = [((1 + down, 4 - down), (1 + right, 4 - right), (0, 0)) for down in range(4) for right in range(4)]
        kernel = tf.stack([tf.pad(gate.kernel[..., 0], shift) for shift in shifts], -1)
        kernel = tf.reshape(tf.transpose(tf.reshape(kernel, (3, 4, 3, 4, 2, 16)), (0, 2, 4, 1, 3, 5)), (3, 3, 32, 16))
        squares = tf.concat([tf.nn.space_to_depth(part, 4) for part in (across, top)], -1)
        return tf.nn.depth_to_space(tf.sigmoid(tf.nn.conv2d(squares, kernel, 1, "SAME") + gate.bias), 4)


def _wide(x: Tensor) -> Tensor:
    return tf.cast(x, tf.float32)


def _dot(equation: str, y: Tensor, weights: Tensor) -> Tensor:
    return _wide(tf.einsum(equation, y, tf.cast(weights, y.dtype)))


def _corners(x: Tensor) -> list[Tensor]:
    """The four values of each pooling window."""
    return [x[:, down::2, right::2] for down in (0, 1) for right in (0, 1)]


def _doubled(x: Tensor) -> Tensor:
    _, height, width, channels = x.shape
    return tf.reshape(tf.tile(x[:, :, None, :, None], (1, 1, 2, 1, 2, 1)), (-1, 2 * height, 2 * width, channels))


@_compiled
def _top(y: Tensor, channels: Tensor) -> Tensor:
    return tf.reduce_max(_wide(y) * channels, -1, keepdims=True)


@_compiled
def _inner(y: Tensor, other: Tensor) -> Tensor:
    return tf.reduce_sum(_wide(y) * _wide(other), -1, keepdims=True)


@_compiled
def _output(y: Tensor, channels: Tensor, places: Tensor) -> Tensor:
    """A channel's gate is positive, so it can come after the pooling."""
    return tf.cast(reduce(tf.maximum, _corners(_wide(y) * places)) * channels, y.dtype)


@_compiled
def _through_pooling(y: Tensor, channels: Tensor, places: Tensor, given: Tensor) -> tuple[Tensor, Tensor]:
    """The gradients by `y * places` and by `channels`. Equal values, as on a plain background, share theirs."""
    placed, given = _wide(y) * places, _wide(given)
    pooled = reduce(tf.maximum, _corners(placed))
    ties = sum(_wide(corner == pooled) for corner in _corners(placed))
    to_placed = tf.where(placed == _doubled(pooled), _doubled(given * channels / ties), 0)
    return tf.cast(to_placed, y.dtype), tf.reduce_sum(pooled * given, (1, 2), keepdims=True)


@_compiled
def _through_top(y: Tensor, channels: Tensor, top: Tensor, to_top: Tensor) -> Tensor:
    return tf.reduce_sum(tf.where(_wide(y) * channels == top, to_top * _wide(y), 0), (1, 2), keepdims=True)


@_compiled
def _to_input(y: Tensor, channels: Tensor, places: Tensor, peak: Tensor, top: Tensor, *gradients: Tensor) -> Tensor:
    to_placed, to_mean, to_peak, to_across, to_top = gradients
    wide = _wide(y)
    ties = tf.reduce_sum(_wide(wide == peak), (1, 2), keepdims=True)
    total = (
        _wide(to_placed) * places
        + (to_across + tf.where(wide * channels == top, to_top, 0)) * channels
        + to_mean / (y.shape[1] * y.shape[2])
        + tf.where(wide == peak, to_peak / ties, 0)
    )
    return tf.cast(tf.where(wide > 0, total, 0), y.dtype)
