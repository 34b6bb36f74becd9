"""The sign encoder: from both hands' landmarks to a unit vector, near which other takes of the sign lie."""

from signkiosk.preprocess.signs import STEPS
from signkiosk_export.framework import keras
from signkiosk_train.networks.hand_features import Tensor, describe

layers, ops = keras.layers, keras.ops

VECTOR_WIDTH = 256
SHARPNESS = 16.0
"""The logit of a vector that lies exactly along a direction."""

_WIDTH = 256
_DILATIONS = (1, 2)
_DROPOUT = 0.2


def landmark_inputs() -> dict[str, Tensor]:
    """Those that `signs.encode` gives."""
    return {"points": keras.Input((STEPS, 2, 21, 3), name="points"), "present": keras.Input((STEPS, 2), name="present")}


def encoder(*, mixup: bool = False) -> keras.Model:
    """Untrained. Its output is (n, VECTOR_WIDTH).

    With `mixup`, each example's features take a `share` of those of its partner in the reversed batch. The weights
    are the same either way.
    """
    inputs = landmark_inputs()
    features = describe(**inputs)
    if mixup:
        share = inputs["share"] = keras.Input((), name="share")
        features = [x + (ops.flip(x, 0) - x) * ops.reshape(share, (-1, *[1] * (x.ndim - 1))) for x in features]
    return keras.Model(inputs, _vector(*features), name="encoder")


def _vector(handshape: Tensor, movement: Tensor, contact: Tensor) -> Tensor:
    each = layers.Dense(_WIDTH, activation="relu")(layers.Concatenate()([handshape, movement]))
    both = [layers.Reshape((STEPS, -1))(part) for part in (each, movement)]
    x = layers.Concatenate()([*both, contact])
    x = ops.relu(_normed(_WIDTH, layers.Reshape((STEPS // 2, -1))(x)))  # a convolution with a stride of 2
    for dilation in _DILATIONS:
        x = x + layers.SpatialDropout1D(_DROPOUT)(ops.relu(_normed(_WIDTH, with_neighbours(x, dilation))))
    x = ops.relu(_normed(4 * _WIDTH, x))
    x = layers.BatchNormalization(momentum=0.9)(ops.concatenate([ops.max(x, 1), ops.mean(x, 1)], -1))
    return layers.UnitNormalization()(_normed(VECTOR_WIDTH, layers.Dropout(_DROPOUT)(x)))


def with_neighbours(x: Tensor, distance: int) -> Tensor:
    """(n, steps, 3 * width): a dense layer on this is a convolution, and runs as one product on any device."""
    padded = ops.pad(x, ((0, 0), (distance, distance), (0, 0)))
    return ops.concatenate([padded[:, : -2 * distance], x, padded[:, 2 * distance :]], -1)


def _normed(units: int, x: Tensor) -> Tensor:
    return layers.BatchNormalization(momentum=0.9)(layers.Dense(units, use_bias=False)(x))
