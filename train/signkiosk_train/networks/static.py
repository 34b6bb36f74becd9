"""HOG joined with a CNN that has channel and spatial attention (CBAM) in each of its three blocks."""

from signkiosk.preprocess import hog
from signkiosk_export.framework import keras
from signkiosk_train.networks.design import Design, warm_cosine

layers, ops = keras.layers, keras.ops

_REDUCTION = 8  # of the channel attention's hidden layer; the paper gives none


def paper(outputs: int, steps: int) -> Design:
    network = _network(outputs, first_kernel=3, first_stride=1, units=300, l2=1e-4, dropout=0.5)
    return Design(network, keras.optimizers.Nadam(1e-3, beta_1=0.9, beta_2=0.999, epsilon=1e-8))


def compact(outputs: int, steps: int) -> Design:
    """The first convolution strides by 4, which leaves a sixteenth of the work and of the CNN's features."""
    network = _network(outputs, first_kernel=6, first_stride=4, units=208, l2=0, dropout=0.2, steady=True)
    return Design(network, keras.optimizers.AdamW(warm_cosine(2e-3, steps), weight_decay=0.05), 0.1)


def _network(
    outputs: int,
    *,
    first_kernel: int,
    first_stride: int,
    units: int,
    l2: float,
    dropout: float,
    steady: bool = False,
) -> keras.Model:
    """`steady` normalises the first dense layer, without which most of its units die in the first epoch."""
    pixels = keras.Input((hog.SIZE, hog.SIZE, 3), dtype="uint8", name="pixels")
    gradients = keras.Input((hog.LENGTH,), name="hog")
    x = layers.Rescaling(1 / 255)(pixels)
    for filters, kernel, stride in ((32, first_kernel, first_stride), (64, 3, 1), (128, 3, 1)):
        x = layers.Conv2D(filters, kernel, stride, padding="same", use_bias=False)(x)
        x = layers.ReLU()(layers.BatchNormalization(momentum=0.9)(x))
        x = layers.MaxPooling2D()(_spatial_attention(_channel_attention(x)))
    x = layers.Concatenate()([layers.Flatten()(x), gradients])
    penalty = keras.regularizers.L2(l2) if l2 else None
    x = layers.Dense(units, kernel_regularizer=penalty)(x)
    x = layers.ReLU()(layers.BatchNormalization(momentum=0.9)(x) if steady else x)
    x = layers.Dense(150, activation="relu", kernel_regularizer=penalty)(x)
    logits = layers.Dense(outputs, name="logits")(layers.Dropout(dropout)(x))
    return keras.Model({"pixels": pixels, "hog": gradients}, logits)


def _channel_attention(x: keras.KerasTensor) -> keras.KerasTensor:
    channels = x.shape[-1]
    squeeze, expand = layers.Conv2D(channels // _REDUCTION, 1, activation="relu"), layers.Conv2D(channels, 1)
    mean, peak = layers.GlobalAveragePooling2D(keepdims=True)(x), layers.GlobalMaxPooling2D(keepdims=True)(x)
    return x * ops.sigmoid(expand(squeeze(mean)) + expand(squeeze(peak)))


def _spatial_attention(x: keras.KerasTensor) -> keras.KerasTensor:
    summary = layers.Concatenate()([ops.mean(x, -1, keepdims=True), ops.max(x, -1, keepdims=True)])
    return x * layers.Conv2D(1, 7, padding="same", activation="sigmoid")(summary)
