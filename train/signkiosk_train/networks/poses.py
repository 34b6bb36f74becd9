"""The mean of small networks over one or two hands: some read the landmarks, and one the hand network's features."""

from signkiosk.preprocess import poses
from signkiosk.tracking.landmarks import EMBEDDING_WIDTH
from signkiosk_export.framework import keras
from signkiosk_train.networks.design import Design, cosine_logits, warm_cosine

layers, ops = keras.layers, keras.ops

_LANDMARK_MEMBERS = 2
_FAINTEST_EMBEDDING = 0.25  # its mean is about 0.7, and less only where mixup has blended it with none
_EMBEDDING_SHARE = 0.5  # of the logits; the two kinds are about as accurate, and err on different pictures


def letters(outputs: int, steps: int, *, learning_rate: float, dropout: float) -> Design:
    """The head that names a still pose. Where the signing hand has no embedding, the landmarks decide alone."""
    shapes = {"hands": (2, poses.HAND_WIDTH), "relation": (poses.RELATION_WIDTH,), "embeddings": (2, EMBEDDING_WIDTH)}
    inputs = {name: keras.Input(shape, name=name) for name, shape in shapes.items()}
    hands, relation, embeddings = inputs.values()
    members = [_landmark_member(hands, relation, outputs, dropout) for _ in range(_LANDMARK_MEMBERS)]
    given = ops.minimum(ops.mean(embeddings[:, 0], -1, keepdims=True) / _FAINTEST_EMBEDDING, 1)
    by_embedding = given * _embedding_member(embeddings, outputs)
    by_landmarks = (1 - _EMBEDDING_SHARE * given) * layers.Average()(members)
    logits = layers.Add(name="logits")([by_landmarks, _EMBEDDING_SHARE * by_embedding])
    optimizer = keras.optimizers.AdamW(warm_cosine(learning_rate, steps), weight_decay=0.05)
    side_by_side = keras.Model(inputs, ops.stack([*members, by_embedding], axis=1))
    return Design(keras.Model(inputs, logits), optimizer, 0.03, side_by_side)


def _embedding_member(embeddings: keras.KerasTensor, outputs: int) -> keras.KerasTensor:
    """Linear, as a deeper one is no more accurate on other signers."""
    each = layers.Dense(64)(layers.Dropout(0.3)(layers.BatchNormalization(momentum=0.9)(embeddings)))
    return cosine_logits(layers.Dense(64)(layers.Flatten()(each)), outputs, 0)


def _landmark_member(
    hands: keras.KerasTensor, relation: keras.KerasTensor, outputs: int, dropout: float
) -> keras.KerasTensor:
    each = layers.Dense(128, activation="silu")(layers.Dropout(0.1)(hands))  # the same weights for both hands
    x = layers.Dense(192)(layers.Concatenate()([layers.Flatten()(each), relation]))
    x = layers.Activation("silu")(layers.BatchNormalization(momentum=0.9)(x))
    x = x + layers.Dense(192, activation="silu")(layers.Dropout(dropout)(x))
    return cosine_logits(x, outputs, 0.1)
