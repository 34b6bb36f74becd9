"""A trained sign encoder with new directions. The signs that it knew stay as rivals, and count as "no sign"."""

import numpy as np

from signkiosk.directions import rival_weight
from signkiosk.errors import UsageError
from signkiosk_export.framework import keras
from signkiosk_export.named_weights import weights_of
from signkiosk_train.networks.design import Design, warm_cosine
from signkiosk_train.networks.encoder import SHARPNESS, VECTOR_WIDTH, encoder, landmark_inputs
from signkiosk_train.recipes.recipe import Start

layers, ops = keras.layers, keras.ops

_DIRECTIONS_PACE = 60.0  # the new directions learn this many times as fast as the encoder


def tuned(outputs: int, steps: int, *, start: Start, learning_rate: float) -> Design:
    """The last output is "no sign"."""
    assert start.manifest.directions is not None
    network, weights, inputs = encoder(), weights_of(start.encoder), landmark_inputs()
    if [one.shape for one in weights] != [tuple(one.shape) for one in network.weights]:
        raise UsageError("the file of --from has another release's encoder; export words or dictionary again")
    network.set_weights(weights)
    for layer in network.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.trainable = False  # a few signs by a few people would give it worse statistics than it has
    vector = network(inputs)

    known = start.manifest.directions
    priors = [rival_weight(outputs - 1, len(set(known.names))) if name else 1 for name in known.names]
    old = keras.Sequential([keras.Input((VECTOR_WIDTH,)), layers.Dense(len(priors))], trainable=False, name="rivals")
    old.set_weights([known.matrix().T, np.log(priors)])
    longest = keras.constraints.MaxNorm(1 / _DIRECTIONS_PACE)
    new = layers.Dense(outputs - 1, use_bias=False, kernel_initializer="zeros", kernel_constraint=longest)
    logits = [SHARPNESS * _DIRECTIONS_PACE * new(vector), ops.logsumexp(old(vector), -1, keepdims=True)]
    optimizer = keras.optimizers.Adam(warm_cosine(learning_rate, steps))
    return Design(keras.Model(inputs, ops.concatenate(logits, -1)), optimizer)
