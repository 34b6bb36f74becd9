"""The video paper's head: an LSTM, additive attention over its hidden states, and a dense layer."""

from signkiosk.extractors import backbone
from signkiosk_export.framework import keras
from signkiosk_train.networks.design import Design

layers, ops = keras.layers, keras.ops

ATTENTION = "attention"
"""The name of the layer whose output is each step's weight."""

_LSTM_UNITS, _DENSE_UNITS = 64, 128


def paper(outputs: int, steps: int, *, learning_rate: float, dropout: float, attention: bool) -> Design:
    """`words-paper`: on MobileNetV2's features of whole frames, with the paper's optimiser."""
    frames = keras.Input((backbone.STEPS, backbone.WIDTH), name="frames")
    x = layers.Dense(_DENSE_UNITS, activation="relu")(_summarise(frames, attention))
    logits = layers.Dense(outputs, name="logits")(layers.Dropout(dropout)(x))
    rate = keras.optimizers.schedules.ExponentialDecay(learning_rate, decay_steps=10_000, decay_rate=0.96)
    optimizer = keras.optimizers.Adam(rate, beta_1=0.99, beta_2=0.999, epsilon=1e-7)
    return Design(keras.Model({"frames": frames}, logits), optimizer)


def attend(states: keras.KerasTensor, units: int) -> keras.KerasTensor:
    """(batch, width): the sum of (batch, steps, width), weighted by softmax(v . tanh(W h))."""
    scores = layers.Dense(1, use_bias=False)(layers.Dense(units, activation="tanh")(states))
    weights = layers.Softmax(name=ATTENTION)(layers.Flatten()(scores))
    return ops.sum(states * ops.expand_dims(weights, -1), axis=1)


def _summarise(sequence: keras.KerasTensor, attention: bool) -> keras.KerasTensor:
    """(batch, 64): the LSTM's hidden states weighted by attention, or without it the last of them."""
    states = layers.LSTM(_LSTM_UNITS, return_sequences=True)(sequence)
    return attend(states, _LSTM_UNITS) if attention else states[:, -1]
