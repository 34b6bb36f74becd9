"""An LSTM with additive attention over its hidden states."""

from signkiosk.extractors import backbone
from signkiosk.preprocess import movements
from signkiosk_export.framework import keras
from signkiosk_train.networks.design import Design, ensemble, warm_cosine

layers, ops = keras.layers, keras.ops

ATTENTION = "attention"
"""The name of the layer whose output is each step's weight."""


_READERS = 2  # with some 15 clips of each word, the mean of two small networks beats either


def paper(outputs: int, steps: int) -> Design:
    frames = keras.Input((backbone.STEPS, backbone.WIDTH), name="frames")
    x = layers.Dense(128, activation="relu")(attend(layers.LSTM(64, return_sequences=True)(frames), 64))
    logits = layers.Dense(outputs, name="logits")(layers.Dropout(0.7)(x))
    rate = keras.optimizers.schedules.ExponentialDecay(1e-3, decay_steps=10_000, decay_rate=0.96)
    optimizer = keras.optimizers.Adam(rate, beta_1=0.99, beta_2=0.999, epsilon=1e-7)
    return Design(keras.Model({"frames": frames}, logits), optimizer)


def words(outputs: int, steps: int) -> Design:
    hands = keras.Input((movements.STEPS, 2, movements.HAND_WIDTH), name="hands")
    both = keras.Input((movements.STEPS, movements.BOTH_WIDTH), name="both")
    each = [_reader(hands, both, outputs, ATTENTION if number == 0 else None) for number in range(_READERS)]
    optimizer = keras.optimizers.AdamW(warm_cosine(4e-3, steps), weight_decay=0.1)
    return ensemble({"hands": hands, "both": both}, each, optimizer, 0.1)


def _reader(hands: keras.KerasTensor, both: keras.KerasTensor, outputs: int, name: str | None) -> keras.KerasTensor:
    each = layers.Dense(96, activation="relu")(hands)  # the same weights for both hands
    x = layers.Concatenate()([layers.Reshape((movements.STEPS, -1))(each), both])
    x = layers.BatchNormalization(momentum=0.9)(layers.Dense(128, use_bias=False)(x))
    for spacing in (1, 2):
        y = layers.Conv1D(128, 3, padding="same", dilation_rate=spacing, use_bias=False)(x)
        x = x + layers.SpatialDropout1D(0.2)(layers.ReLU()(layers.BatchNormalization(momentum=0.9)(y)))
    x = layers.Concatenate()([x, layers.LSTM(96, return_sequences=True)(x)])
    x = layers.ReLU()(layers.BatchNormalization(momentum=0.9)(layers.Dense(256, use_bias=False)(x)))
    return layers.Dense(outputs)(layers.Dropout(0.4)(attend(x, 48, name)))


def attend(states: keras.KerasTensor, units: int, name: str | None = ATTENTION) -> keras.KerasTensor:
    """(batch, width): the sum of (batch, steps, width), weighted by softmax(v . tanh(W h))."""
    scores = layers.Dense(1, use_bias=False)(layers.Dense(units, activation="tanh")(states))
    weights = layers.Softmax(name=name)(layers.Flatten()(scores))
    return ops.sum(states * ops.expand_dims(weights, -1), axis=1)
