"""HOG joined with a CNN that has channel and spatial attention (CBAM) in each of its three blocks."""

from signkiosk.preprocess import hog
from signkiosk_export.framework import keras
from signkiosk_train.networks.cbam import Block
from signkiosk_train.networks.design import Design, warm_cosine

layers = keras.layers


def paper(outputs: int, steps: int) -> Design:
    network, blocks = _network(outputs, first_kernel=3, first_stride=1, units=300, l2=1e-4, dropout=0.5)
    return Design(network, keras.optimizers.Nadam(1e-3, beta_1=0.9, beta_2=0.999, epsilon=1e-8), blocks=blocks)


def compact(outputs: int, steps: int) -> Design:
    """The first convolution strides by 4, which leaves a sixteenth of the work and of the CNN's features."""
    network, blocks = _network(outputs, first_kernel=6, first_stride=4, units=208, l2=0, dropout=0.2, steady=True)
    return Design(network, keras.optimizers.AdamW(warm_cosine(2e-3, steps), weight_decay=0.05), 0.1, blocks=blocks)


def _network(
    outputs: int,
    *,
    first_kernel: int,
    first_stride: int,
    units: int,
    l2: float,
    dropout: float,
    steady: bool = False,
) -> tuple[keras.Model, tuple[Block, ...]]:
    """`steady` normalises the first dense layer, without which most of its units die in the first epoch."""
    pixels = keras.Input((hog.SIZE, hog.SIZE, 3), dtype="uint8", name="pixels")
    gradients = keras.Input((hog.LENGTH,), name="hog")
    x = layers.Rescaling(1 / 255)(pixels)
    blocks = Block(32, first_kernel, first_stride), Block(64, 3, 1), Block(128, 3, 1)
    for block in blocks:
        x = block(x)
    x = layers.Concatenate()([layers.Flatten()(x), gradients])
    penalty = keras.regularizers.L2(l2) if l2 else None
    x = layers.Dense(units, kernel_regularizer=penalty)(x)
    x = layers.ReLU()(layers.BatchNormalization(momentum=0.9)(x) if steady else x)
    x = layers.Dense(150, activation="relu", kernel_regularizer=penalty)(x)
    logits = layers.Dense(outputs, name="logits")(layers.Dropout(dropout)(x))
    return keras.Model({"pixels": pixels, "hog": gradients}, logits), blocks
