"""A small network over the landmarks of one or two hands."""

from signkiosk.preprocess import poses
from signkiosk_export.framework import keras
from signkiosk_train.networks.design import Design, warm_cosine

layers = keras.layers


def letters(outputs: int, steps: int) -> Design:
    hands = keras.Input((2, poses.HAND_WIDTH), name="hands")
    relation = keras.Input((poses.RELATION_WIDTH,), name="relation")
    each = layers.Dense(192, activation="silu")(layers.Dropout(0.1)(hands))  # one reader serves both hands
    x = layers.Dense(256)(layers.Concatenate()([layers.Flatten()(each), relation]))
    x = layers.Activation("silu")(layers.BatchNormalization(momentum=0.9)(x))
    x = x + layers.Dense(256, activation="silu")(layers.Dropout(0.2)(x))
    logits = layers.Dense(outputs, name="logits")(layers.Dropout(0.2)(x))
    network = keras.Model({"hands": hands, "relation": relation}, logits)
    return Design(network, keras.optimizers.AdamW(warm_cosine(3e-3, steps), weight_decay=0.05), 0.1)
