"""The video paper's head: an LSTM, additive attention over its hidden states, and a dense layer."""

from signkiosk.extractors import backbone
from signkiosk.preprocess import hand_crops, movements
from signkiosk.tracking.landmarks import EMBEDDING_WIDTH
from signkiosk_export.framework import keras
from signkiosk_train.networks.design import Design, cosine_logits, warm_cosine

layers, ops = keras.layers, keras.ops

ATTENTION = "attention"
"""The name of the layer whose output is each step's weight."""

_ATTENTION_UNITS, _DENSE_UNITS = 64, 128
_UNITS_OF_A_HAND = 128
_EMBEDDING_WEIGHT = 0.4  # against the landmarks, which augmentation varies far more


def paper(outputs: int, steps: int, *, learning_rate: float, dropout: float, attention: bool) -> Design:
    """`words-paper`: on MobileNetV2's features of whole frames, with the paper's optimiser."""
    frames = keras.Input((backbone.STEPS, backbone.WIDTH), name="frames")
    x = layers.Dense(_DENSE_UNITS, activation="relu")(_summarise(frames, 64, attention))
    logits = layers.Dense(outputs, name="logits")(layers.Dropout(dropout)(x))
    rate = keras.optimizers.schedules.ExponentialDecay(learning_rate, decay_steps=10_000, decay_rate=0.96)
    optimizer = keras.optimizers.Adam(rate, beta_1=0.99, beta_2=0.999, epsilon=1e-7)
    return Design(keras.Model({"frames": frames}, logits), optimizer)


def hands(outputs: int, steps: int, *, learning_rate: float, dropout: float, attention: bool) -> Design:
    """`words-hands`: on the hand network's features of each hand, within the paper's 0.374 M parameters."""
    shapes = {
        "hands": (2, hand_crops.HAND_WIDTH),
        "both": (movements.BOTH_WIDTH,),
        "embeddings": (2, EMBEDDING_WIDTH),
    }
    inputs = {name: keras.Input((movements.STEPS, *shape), name=name) for name, shape in shapes.items()}
    # Embeddings also tell signers and rooms apart, so they are dropped feature by feature, and for half of all clips.
    embeddings = layers.Dropout(0.2, noise_shape=(None, 1, 2, EMBEDDING_WIDTH))(inputs["embeddings"])
    embeddings = layers.Dropout(0.5, noise_shape=(None, 1, 1, 1))(_project(embeddings))
    each = layers.ReLU()(_project(inputs["hands"]) + _EMBEDDING_WEIGHT * embeddings)
    x = layers.Concatenate()([layers.Reshape((movements.STEPS, -1))(each), inputs["both"]])
    x = _summarise(layers.SpatialDropout1D(0.1)(x), 128, attention)
    x = layers.Dense(_DENSE_UNITS, activation="relu")(layers.BatchNormalization(momentum=0.9)(x))
    optimizer = keras.optimizers.AdamW(warm_cosine(learning_rate, steps), weight_decay=0.1)
    return Design(keras.Model(inputs, cosine_logits(x, outputs, dropout)), optimizer, label_smoothing=0.1)


def attend(states: keras.KerasTensor, units: int) -> keras.KerasTensor:
    """(batch, width): the sum of (batch, steps, width), weighted by softmax(v . tanh(W h))."""
    scores = layers.Dense(1, use_bias=False)(layers.Dense(units, activation="tanh")(states))
    weights = layers.Softmax(name=ATTENTION)(layers.Flatten()(scores))
    return ops.sum(states * ops.expand_dims(weights, -1), axis=1)


def _summarise(sequence: keras.KerasTensor, units: int, attention: bool) -> keras.KerasTensor:
    """(batch, units): the LSTM's hidden states weighted by attention, or without it the last of them."""
    states = layers.LSTM(units, return_sequences=True)(sequence)
    return attend(states, _ATTENTION_UNITS) if attention else states[:, -1]


def _project(hands: keras.KerasTensor) -> keras.KerasTensor:
    """With the same weights for both hands."""
    return layers.BatchNormalization(momentum=0.9)(layers.Dense(_UNITS_OF_A_HAND, use_bias=False)(hands))
