"""Networks that read a clip: an LSTM with additive attention over its hidden states, alone or with others."""

from signkiosk.extractors import backbone
from signkiosk.preprocess import movements
from signkiosk_export.framework import keras
from signkiosk_train.networks.design import Design, cosine_logits, ensemble, warm_cosine

layers, ops = keras.layers, keras.ops

ATTENTION = "attention"
"""The name of the layer whose output is each step's weight."""


def paper(outputs: int, steps: int) -> Design:
    frames = keras.Input((backbone.STEPS, backbone.WIDTH), name="frames")
    x = layers.Dense(128, activation="relu")(attend(layers.LSTM(64, return_sequences=True)(frames), 64))
    logits = layers.Dense(outputs, name="logits")(layers.Dropout(0.7)(x))
    rate = keras.optimizers.schedules.ExponentialDecay(1e-3, decay_steps=10_000, decay_rate=0.96)
    optimizer = keras.optimizers.Adam(rate, beta_1=0.99, beta_2=0.999, epsilon=1e-7)
    return Design(keras.Model({"frames": frames}, logits), optimizer)


def words(outputs: int, steps: int) -> Design:
    """With some 15 clips of each word, the mean of three small networks beats any one of them."""
    hands = keras.Input((movements.STEPS, 2, movements.HAND_WIDTH), name="hands")
    both = keras.Input((movements.STEPS, movements.BOTH_WIDTH), name="both")
    each = [cosine_logits(read(_moments(hands, both)), outputs, 0.2) for read in (_in_order, _peaks, _peaks)]
    optimizer = keras.optimizers.AdamW(warm_cosine(3e-3, steps), weight_decay=0.1)
    return ensemble({"hands": hands, "both": both}, each, optimizer, 0.1)


def _moments(hands: keras.KerasTensor, both: keras.KerasTensor) -> keras.KerasTensor:
    """(batch, steps, 128): both hands, and what they do just before and after."""
    each = layers.Dense(96, activation="relu")(hands)  # the same weights for both hands
    x = _normed(128, layers.Concatenate()([layers.Reshape((movements.STEPS, -1))(each), both]))
    y = layers.Conv1D(128, 3, padding="same", dilation_rate=2, use_bias=False)(x)
    return x + layers.SpatialDropout1D(0.2)(layers.ReLU()(layers.BatchNormalization(momentum=0.9)(y)))


def _in_order(moments: keras.KerasTensor) -> keras.KerasTensor:
    states = layers.Concatenate()([moments, layers.LSTM(64, return_sequences=True)(moments)])
    x = layers.ReLU()(_normed(256, states))
    return layers.Concatenate()([attend(x, 48), layers.GlobalMaxPooling1D()(x)])


def _peaks(moments: keras.KerasTensor) -> keras.KerasTensor:
    """How clearly each feature shows at any moment, whatever comes before and after."""
    return layers.ReLU()(layers.GlobalMaxPooling1D()(_normed(448, moments)))


def _normed(units: int, x: keras.KerasTensor) -> keras.KerasTensor:
    return layers.BatchNormalization(momentum=0.9)(layers.Dense(units, use_bias=False)(x))


def attend(states: keras.KerasTensor, units: int) -> keras.KerasTensor:
    """(batch, width): the sum of (batch, steps, width), weighted by softmax(v . tanh(W h))."""
    scores = layers.Dense(1, use_bias=False)(layers.Dense(units, activation="tanh")(states))
    weights = layers.Softmax(name=ATTENTION)(layers.Flatten()(scores))
    return ops.sum(states * ops.expand_dims(weights, -1), axis=1)
