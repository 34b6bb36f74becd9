"""A CBAM block's training step for TensorFlow on a CPU, on the very weights of the stock layers.

Layer by layer, the attention and its gradient pass over each feature map again and again, which takes longer
than the convolutions. Written out and compiled, they need a few passes.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import tensorflow as tf

from signkiosk_export.framework import keras
from signkiosk_train.networks.cbam import Block

type Tensor = Any

_compiled: Callable[[Callable[..., Tensor]], Callable[..., Tensor]] = tf.function(jit_compile=True)


class FusedBlock(keras.layers.Layer):  # type: ignore[misc]
    """Always in training mode. Feature maps are kept as `precision`; sums, gates and weights are float32."""

    def __init__(self, block: Block, precision: str) -> None:
        super().__init__(autocast=False)
        self._block, self._precision = block, precision

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """That of the stock block."""
        count, height, width, channels = self._block.convolution.compute_output_shape(shape)
        return count, height // 2, width // 2, channels

    def call(self, x: Tensor) -> Tensor:
        """Also updates the batch normalisation's moving statistics."""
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
        """The gates are small, and TensorFlow finds their gradients. Each `d_a` is the gradient by `a`."""
        y, whole = tf.nn.relu(x), x.shape[1:3]
        mean, peak = (_float32(pool(y, whole, whole, "VALID")) for pool in (tf.nn.avg_pool2d, tf.nn.max_pool2d))
        with tf.GradientTape(persistent=True) as tape:
            tape.watch([mean, peak])
            channel_gates = self._block.channel_gate(mean, peak)
            with tape.stop_recording():
                channel_mean = _dot("nhwc,nc->nhw", y, channel_gates[:, 0, 0])[..., None] / y.shape[-1]
                channel_max = _channel_max(y, channel_gates)
            tape.watch([channel_mean, channel_max])
            spatial_gates = self._spatial_gate(channel_mean, channel_max)

        def gradient(upstream: Tensor, variables: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
            d_gated, d_channel_gates = _pooling_gradient(y, channel_gates, spatial_gates, upstream)
            d_channel_mean, d_channel_max, spatial = tape.gradient(
                spatial_gates, (channel_mean, channel_max, variables), _inner(y, d_gated), "zero"
            )
            d_channel_mean /= y.shape[-1]
            d_channel_gates += _dot("nhwc,nhw->nc", y, d_channel_mean[..., 0])[:, None, None]
            d_channel_gates += _channel_max_gradient(y, channel_gates, channel_max, d_channel_max)
            d_mean, d_peak, channel = tape.gradient(channel_gates, (mean, peak, variables), d_channel_gates, "zero")
            gradients = d_gated, d_mean, d_peak, d_channel_mean, d_channel_max
            d_x = _input_gradient(y, channel_gates, spatial_gates, peak, channel_max, *gradients)
            return d_x, [one + other for one, other in zip(spatial, channel, strict=True)]

        return _output(y, channel_gates, spatial_gates), gradient

    def _spatial_gate(self, channel_mean: Tensor, channel_max: Tensor) -> Tensor:
        """One output channel leaves a vector unit idle, so each 4x4 square of pixels is taken as 16 channels."""
        gate = self._block.spatial_gate
        shifts = [((1 + down, 4 - down), (1 + right, 4 - right), (0, 0)) for down in range(4) for right in range(4)]
        kernel = tf.stack([tf.pad(gate.kernel[..., 0], shift) for shift in shifts], -1)
        kernel = tf.reshape(tf.transpose(tf.reshape(kernel, (3, 4, 3, 4, 2, 16)), (0, 2, 4, 1, 3, 5)), (3, 3, 32, 16))
        squares = tf.concat([tf.nn.space_to_depth(part, 4) for part in (channel_mean, channel_max)], -1)
        return tf.nn.depth_to_space(tf.sigmoid(tf.nn.conv2d(squares, kernel, 1, "SAME") + gate.bias), 4)


def _float32(x: Tensor) -> Tensor:
    return tf.cast(x, tf.float32)


def _dot(equation: str, y: Tensor, weights: Tensor) -> Tensor:
    return _float32(tf.einsum(equation, y, tf.cast(weights, y.dtype)))


def _corners(x: Tensor) -> list[Tensor]:
    """The four values of each pooling window."""
    return [x[:, down::2, right::2] for down in (0, 1) for right in (0, 1)]


def _doubled(x: Tensor) -> Tensor:
    _, height, width, channels = x.shape
    return tf.reshape(tf.tile(x[:, :, None, :, None], (1, 1, 2, 1, 2, 1)), (-1, 2 * height, 2 * width, channels))


@_compiled
def _channel_max(y: Tensor, channel_gates: Tensor) -> Tensor:
    return tf.reduce_max(_float32(y) * channel_gates, -1, keepdims=True)


@_compiled
def _inner(y: Tensor, other: Tensor) -> Tensor:
    return tf.reduce_sum(_float32(y) * _float32(other), -1, keepdims=True)


@_compiled
def _output(y: Tensor, channel_gates: Tensor, spatial_gates: Tensor) -> Tensor:
    """A channel's gate is positive, so it can come after the pooling."""
    return tf.cast(reduce(tf.maximum, _corners(_float32(y) * spatial_gates)) * channel_gates, y.dtype)


@_compiled
def _pooling_gradient(
    y: Tensor, channel_gates: Tensor, spatial_gates: Tensor, upstream: Tensor
) -> tuple[Tensor, Tensor]:
    """The gradients by `y * spatial_gates` and by `channel_gates`. Equal values share theirs."""
    gated, upstream = _float32(y) * spatial_gates, _float32(upstream)
    pooled = reduce(tf.maximum, _corners(gated))
    ties = sum(_float32(corner == pooled) for corner in _corners(gated))
    d_gated = tf.where(gated == _doubled(pooled), _doubled(upstream * channel_gates / ties), 0)
    return tf.cast(d_gated, y.dtype), tf.reduce_sum(pooled * upstream, (1, 2), keepdims=True)


@_compiled
def _channel_max_gradient(y: Tensor, channel_gates: Tensor, channel_max: Tensor, d_channel_max: Tensor) -> Tensor:
    return tf.reduce_sum(
        tf.where(_float32(y) * channel_gates == channel_max, d_channel_max * _float32(y), 0), (1, 2), keepdims=True
    )


@_compiled
def _input_gradient(
    y: Tensor, channel_gates: Tensor, spatial_gates: Tensor, peak: Tensor, channel_max: Tensor, *gradients: Tensor
) -> Tensor:
    d_gated, d_mean, d_peak, d_channel_mean, d_channel_max = gradients
    y32 = _float32(y)
    ties = tf.reduce_sum(_float32(y32 == peak), (1, 2), keepdims=True)
    total = (
        _float32(d_gated) * spatial_gates
        + (d_channel_mean + tf.where(y32 * channel_gates == channel_max, d_channel_max, 0)) * channel_gates
        + d_mean / (y.shape[1] * y.shape[2])
        + tf.where(y32 == peak, d_peak / ties, 0)
    )
    return tf.cast(tf.where(y32 > 0, total, 0), y.dtype)
