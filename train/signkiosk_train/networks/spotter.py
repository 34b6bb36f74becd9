"""The sign spotter: for each frame, the logit that it lies inside a sign's stroke."""

from signkiosk.preprocess import spotting
from signkiosk_export.framework import keras
from signkiosk_train.networks.encoder import with_neighbours

layers, ops = keras.layers, keras.ops

_WIDTH = 64
_DILATIONS = (1, 2, 4, 7, 1)


def spotter() -> keras.Model:
    """Untrained. It takes any number of frames, and the hands in any order."""
    hands = keras.Input((None, 2, spotting.WIDTH), name="hands")
    each = layers.Dense(_WIDTH, activation="relu")(hands)
    x = layers.Dense(_WIDTH)(ops.concatenate([ops.max(each, 2), ops.mean(each, 2)], -1))
    for dilation in _DILATIONS:
        x = x + layers.Dense(_WIDTH, activation="relu")(with_neighbours(layers.LayerNormalization()(x), dilation))
    return keras.Model({"hands": hands}, layers.Dense(1)(layers.LayerNormalization()(x)), name="spotter")
