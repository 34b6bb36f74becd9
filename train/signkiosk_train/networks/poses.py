"""The mean of three small networks over the landmarks of one or two hands."""

from signkiosk.preprocess import poses
from signkiosk_export.framework import keras
from signkiosk_train.networks.design import Design, cosine_logits, ensemble, warm_cosine

layers = keras.layers

_READERS = 3


def letters(outputs: int, steps: int, *, learning_rate: float, dropout: float) -> Design:
    """The head that names a still pose."""
    hands = keras.Input((2, poses.HAND_WIDTH), name="hands")
    relation = keras.Input((poses.RELATION_WIDTH,), name="relation")
    each = [_reader(hands, relation, outputs, dropout) for _ in range(_READERS)]
    optimizer = keras.optimizers.AdamW(warm_cosine(learning_rate, steps), weight_decay=0.05)
    return ensemble({"hands": hands, "relation": relation}, each, optimizer, 0.03)


def _reader(hands: keras.KerasTensor, relation: keras.KerasTensor, outputs: int, dropout: float) -> keras.KerasTensor:
    each = layers.Dense(128, activation="silu")(layers.Dropout(0.1)(hands))  # the same weights for both hands
    x = layers.Dense(192)(layers.Concatenate()([layers.Flatten()(each), relation]))
    x = layers.Activation("silu")(layers.BatchNormalization(momentum=0.9)(x))
    x = x + layers.Dense(192, activation="silu")(layers.Dropout(dropout)(x))
    return cosine_logits(x, outputs, 0.1)
