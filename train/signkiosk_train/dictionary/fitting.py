"""Train the sign encoder with its directions, and the sign spotter. Both run on any of Keras's back ends."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from signkiosk.arrays import Array, Inputs
from signkiosk.directions import unit
from signkiosk_export.framework import keras
from signkiosk_train.dictionary import joined
from signkiosk_train.dictionary.takes import Take
from signkiosk_train.networks.design import warm_cosine
from signkiosk_train.networks.encoder import SHARPNESS, VECTOR_WIDTH, encoder
from signkiosk_train.networks.spotter import spotter
from signkiosk_train.recipes.sign_batches import SignBatches

ops = keras.ops

_NO_SIGN_DIRECTIONS, _NO_SIGN_SHARE = 8, 0.04
_LEARNING_RATE, _WEIGHT_DECAY = 8e-3, 0.2
# Label smoothing and mixup. A network that goes on has fitted its takes already, and needs harder examples.
_FROM_NOTHING, _GOING_ON = (0.1, 0.0), (0.03, 0.5)
_BATCH_SIZE = 256
_TRAINED_LENGTH = 1.5  # about that of a direction's weights in training, which sets how fast it turns
_WINDOW_FRAMES = 32


class Encoder(NamedTuple):
    """A trained sign encoder."""

    weights: list[Array]
    directions: Array
    """(directions, VECTOR_WIDTH), each as long as `SHARPNESS`."""
    names: Array
    """Each direction's gloss, which is empty for "no sign"."""


def fit_encoder(
    takes: Sequence[Take], glosses: Sequence[str], steps: int, start: Encoder | None = None, seed: int = 0
) -> Encoder:
    """Train from nothing, or on from `start`, whose glosses must all be among these."""
    keras.utils.set_random_seed(seed)
    smoothing, mixup = _GOING_ON if start else _FROM_NOTHING
    names, targets = np.unique(glosses, return_inverse=True)
    owners = np.r_[: len(names), [-1] * _NO_SIGN_DIRECTIONS].astype(np.float32)
    names = np.append(names, [""] * _NO_SIGN_DIRECTIONS)
    network, directions = encoder(mixup=True), _Cosines(len(owners))
    model = keras.Model(network.input, directions(network.output))
    if start:
        network.set_weights(start.weights)
        rows = np.array(directions.directions)
        rows[np.isin(names, start.names)] = unit(start.directions) * _TRAINED_LENGTH
        directions.directions.assign(rows)

    def loss(wanted: Any, cosines: Any) -> Any:
        """`wanted` is (n, 2): each example's target, and the share of its partner's."""
        logs, (target, share) = ops.log_softmax(SHARPNESS * cosines), ops.split(wanted, 2, 1)
        own, partners = (
            ops.logsumexp(ops.where(one == owners, logs, -1e4), -1, keepdims=True)
            for one in (target, ops.flip(target, 0))
        )
        right = own + (partners - own) * share
        return -(1 - smoothing) * right - smoothing * ops.mean(logs, -1, keepdims=True)

    optimizer = keras.optimizers.Muon(
        warm_cosine(_LEARNING_RATE, steps),
        weight_decay=_WEIGHT_DECAY,
        adam_weight_decay=_WEIGHT_DECAY,
        exclude_layers=[directions.name],
        ns_steps=5,
    )
    model.compile(optimizer, loss, jit_compile=keras.backend.backend() == "jax")
    rng = np.random.default_rng(seed)
    for inputs, wanted in _encoder_batches(takes, targets, steps, seed):
        shares = rng.beta(mixup, mixup, len(wanted)) if mixup else np.zeros(len(wanted))
        shares = np.minimum(shares, 1 - shares).astype(np.float32)
        model.train_on_batch(inputs | {"share": shares}, np.column_stack([wanted, shares]).astype(np.float32))
    return Encoder(network.get_weights(), SHARPNESS * unit(np.array(directions.directions)), names)


def fit_spotter(takes: Sequence[Take], signers: Sequence[str], epochs: int, seed: int = 0) -> keras.Model:
    """Each epoch joins the takes anew. It learns on short windows, as a stream's last frames have no future."""
    keras.utils.set_random_seed(seed)
    rng, network, batch_size = np.random.default_rng(seed), spotter(), 64
    steps = max(len(takes) * 2 // batch_size, 1)
    optimizer = keras.optimizers.AdamW(warm_cosine(4e-3, epochs * steps), weight_decay=0.05)
    network.compile(optimizer, keras.losses.BinaryCrossentropy(from_logits=True))
    for _ in range(epochs):
        hands, inside = map(np.concatenate, zip(*joined.streams(takes, signers, rng), strict=True))
        for firsts in rng.integers(len(inside) - _WINDOW_FRAMES, size=(steps, batch_size, 1)):
            frames = firsts + np.arange(_WINDOW_FRAMES)
            network.train_on_batch({"hands": hands[frames]}, inside[frames, None].astype(np.float32))
    return network


class _Cosines(keras.layers.Layer):  # type: ignore[misc]
    """Between a unit vector and each of some learnt directions."""

    def __init__(self, count: int) -> None:
        super().__init__(name="directions")
        self.directions = self.add_weight((count, VECTOR_WIDTH), keras.initializers.RandomNormal(0, 0.05))

    def call(self, vectors: Any) -> Any:
        return ops.matmul(vectors, ops.transpose(ops.normalize(self.directions)))


def _encoder_batches(takes: Sequence[Take], targets: Array, steps: int, seed: int) -> Iterator[tuple[Inputs, Array]]:
    """Each is made while the device trains on the one before. A gloss with many takes is drawn somewhat more often."""
    batches, weights = SignBatches(takes), np.bincount(targets)[targets] ** -0.5
    idle = round(_NO_SIGN_SHARE * _BATCH_SIZE) * batches.has_idle_hands

    def batch(step: int) -> tuple[Inputs, Array]:
        rng = np.random.default_rng([seed, step])
        chosen = rng.choice(len(takes), _BATCH_SIZE - idle, p=weights / weights.sum())
        return batches.batch(chosen, idle, rng), np.r_[targets[chosen], [-1] * idle].astype(np.int32)

    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(batch, 0)
        for step in range(1, steps + 1):
            ready, coming = coming.result(), pool.submit(batch, step)
            yield ready
