"""HOG joined with a CNN that has channel and spatial attention (CBAM) in each of its three blocks."""

from signkiosk.preprocess.hog import LENGTH, SIZE
from signkiosk_export.framework import keras
from signkiosk_train.networks.cbam import Block
from signkiosk_train.networks.design import Design, warm_cosine

layers = keras.layers


def paper(outputs: int, steps: int, *, learning_rate: float, dropout: float, hog: bool, cbam: bool) -> Design:
    """`static-paper`: the network and optimiser that the paper describes."""
    blocks = Block(32, 3, 1, cbam), Block(64, 3, 1, cbam), Block(128, 3, 1, cbam)
    inputs, x = _features(blocks, hog)
    for units in (300, 150):
        x = layers.Dense(units, activation="relu", kernel_regularizer=keras.regularizers.L2(1e-4))(x)
    logits = layers.Dense(outputs, name="logits")(layers.Dropout(dropout)(x))
    optimizer = keras.optimizers.Nadam(learning_rate, beta_1=0.9, beta_2=0.999, epsilon=1e-8)
    return Design(keras.Model(inputs, logits), optimizer, blocks=blocks if cbam else ())


def compact(outputs: int, steps: int, *, learning_rate: float, dropout: float, hog: bool, cbam: bool) -> Design:
    """`static-compact`: the first convolution strides by 4, which leaves a sixteenth of the work and the features."""
    blocks = Block(32, 6, 4, cbam), Block(64, 3, 1, cbam), Block(128, 3, 1, cbam)
    inputs, x = _features(blocks, hog)
    # Without batch normalisation, most units of this layer die in the first epoch.
    x = layers.ReLU()(layers.BatchNormalization(momentum=0.9)(layers.Dense(208)(x)))
    x = layers.Dense(150, activation="relu")(x)
    logits = layers.Dense(outputs, name="logits")(layers.Dropout(dropout)(x))
    optimizer = keras.optimizers.AdamW(warm_cosine(learning_rate, steps), weight_decay=0.05)
    return Design(keras.Model(inputs, logits), optimizer, label_smoothing=0.1, blocks=blocks if cbam else ())


def _features(blocks: tuple[Block, ...], hog: bool) -> tuple[dict[str, keras.KerasTensor], keras.KerasTensor]:
    """The network's inputs, and the CNN's features joined with HOG's."""
    inputs = {
        "pixels": keras.Input((SIZE, SIZE, 3), dtype="uint8", name="pixels"),
        "hog": keras.Input((LENGTH,), name="hog"),
    }
    x = layers.Rescaling(1 / 255)(inputs["pixels"])
    for block in blocks:
        x = block(x)
    # Switched off, HOG gives one zero, so that the network still takes all that its extractor makes.
    gradients = inputs["hog"] if hog else 0 * inputs["hog"][:, :1]
    return inputs, layers.Concatenate()([layers.Flatten()(x), gradients])
