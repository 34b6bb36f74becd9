"""One block of the static networks: convolution, batch normalisation, channel and spatial attention, pooling."""

from typing import Any

from signkiosk_export.framework import keras

layers, ops = keras.layers, keras.ops

_REDUCTION = 8  # of the channel attention's hidden layer; the paper gives none


class Block:
    """Stock layers. It is no layer itself, so a saved network holds nothing of ours."""

    def __init__(self, filters: int, kernel: int, stride: int, attention: bool) -> None:
        self._attention = attention
        self.convolution = layers.Conv2D(filters, kernel, stride, padding="same", use_bias=False)
        self.norm = layers.BatchNormalization(momentum=0.9)
        self.squeeze = layers.Conv2D(filters // _REDUCTION, 1, activation="relu")
        self.expand = layers.Conv2D(filters, 1)
        self.spatial_gate = layers.Conv2D(1, 7, padding="same", activation="sigmoid")
        self.pooling = layers.MaxPooling2D()

    def __call__(self, x: keras.KerasTensor) -> keras.KerasTensor:
        x = layers.ReLU()(self.norm(self.convolution(x)))
        return self.pooling(self._attend(x) if self._attention else x)

    def _attend(self, x: keras.KerasTensor) -> keras.KerasTensor:
        mean, peak = layers.GlobalAveragePooling2D(keepdims=True)(x), layers.GlobalMaxPooling2D(keepdims=True)(x)
        x = x * self.channel_gate(mean, peak)
        summary = layers.Concatenate()([ops.mean(x, -1, keepdims=True), ops.max(x, -1, keepdims=True)])
        return x * self.spatial_gate(summary)

    def channel_gate(self, mean: Any, peak: Any) -> Any:
        """(batch, 1, 1, channels), from each channel's mean and maximum."""
        return ops.sigmoid(self.expand(self.squeeze(mean)) + self.expand(self.squeeze(peak)))
