"""Train the sign encoder with its directions, and the sign spotter. Both run on any of Keras's back ends."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from signkiosk.arrays import Array, Inputs
from signkiosk.directions import unit
from signkiosk_export.framework import keras
from signkiosk_train.acceleration import feature_precision
from signkiosk_train.dictionary import joined
from signkiosk_train.dictionary.takes import Take
from signkiosk_train.networks.design import warm_cosine
from signkiosk_train.networks.encoder import SHARPNESS, VECTOR_WIDTH, encoder
from signkiosk_train.networks.spotter import spotter
from signkiosk_train.recipes.sign_batches import SignBatches

ops = keras.ops

_NO_SIGN_DIRECTIONS, _NO_SIGN_SHARE = 8, 0.05
_LEARNING_RATE, _WEIGHT_DECAY = 8e-3, 0.2
# Label smoothing and mixup. A network that goes on has fitted its takes already, and needs harder examples.
_FROM_NOTHING, _GOING_ON = (0.1, 0.0), (0.03, 0.5)
_BATCH_SIZE = 256
_TRAINED_LENGTH = 1.5  # about that of a direction's weights in training, which sets how fast it turns
_LEAST_PRIOR = 0.01  # of a gloss that a tracker has never seen
_WINDOW_FRAMES = 32


class Encoder(NamedTuple):
    """A trained sign encoder."""

    weights: list[Array]
    directions: Array
    """(directions, VECTOR_WIDTH), each as long as `SHARPNESS`."""
    names: Array
    """Each direction's gloss, which is empty for "no sign"."""


class Labelled(NamedTuple):
    """A take to train on."""

    take: Take
    gloss: str
    tracker: str = ""
    """Which one saw it."""
    weight: float = 1.0
    """How often it is drawn, against other takes of a gloss with as many."""


def fit_encoder(examples: Sequence[Labelled], steps: int, start: Encoder | None = None, seed: int = 0) -> Encoder:
    """Train from nothing, or on from `start`, whose glosses must all be among these.

    The loss adds each gloss's log prior among one tracker's takes to the logits (logit adjustment). So the encoder
    gains nothing by favouring a common gloss, or by telling from a take which tracker saw it.
    """
    keras.utils.set_random_seed(seed)
    smoothing, mixup = _GOING_ON if start else _FROM_NOTHING
    takes, glosses, trackers, weights = zip(*examples, strict=True)
    vocabulary, sources = np.unique(["", *glosses]), np.unique(trackers, return_inverse=True)[1]
    targets = np.searchsorted(vocabulary, glosses)
    chances = np.array(weights) / np.sqrt(np.bincount(targets)[targets])
    known = start.names if start else np.array([""] * _NO_SIGN_DIRECTIONS)
    names = np.append(known, np.setdiff1d(vocabulary, known))
    owners = np.searchsorted(vocabulary, names)
    log_priors = _log_priors(targets, sources, chances)[:, owners]
    with _mixed_precision():
        network = encoder(mixup=True)
    directions = _Cosines(len(names))
    model = keras.Model(network.input, directions(network.output))
    if start:
        network.set_weights(start.weights)
        rows = np.array(directions.directions)
        rows[: len(known)] = unit(start.directions) * _TRAINED_LENGTH
        directions.directions.assign(rows)

    def loss(wanted: Any, cosines: Any) -> Any:
        """`wanted` is (n, 3): each example's target, its tracker, and the share of its partner."""
        logits, (target, source, share) = SHARPNESS * cosines, ops.split(wanted, 3, 1)
        adjusted = ops.log_softmax(logits + ops.take(log_priors, ops.cast(source[:, 0], "int32"), 0))
        own, partners = (
            ops.logsumexp(ops.where(one == owners.astype(np.float32), adjusted, -1e4), -1, keepdims=True)
            for one in (target, ops.flip(target, 0))
        )
        right = own + (partners - own) * share
        return -(1 - smoothing) * right - smoothing * ops.mean(ops.log_softmax(logits), -1, keepdims=True)

    optimizer = _Muon(
        warm_cosine(_LEARNING_RATE, steps),
        weight_decay=_WEIGHT_DECAY,
        adam_weight_decay=_WEIGHT_DECAY,
        exclude_layers=[directions.name],
        ns_steps=4,
        name="muon",
    )
    model.compile(optimizer, loss, jit_compile=keras.backend.backend() == "jax")
    rng = np.random.default_rng(seed)
    for inputs, chosen in _encoder_batches(takes, chances / chances.sum(), sources, steps, seed):
        shares = rng.beta(mixup, mixup, _BATCH_SIZE) if mixup else np.zeros(_BATCH_SIZE)
        shares = np.minimum(shares, 1 - shares).astype(np.float32)
        wanted = np.column_stack([np.where(chosen < 0, 0, targets[chosen]), sources[chosen], shares])
        model.train_on_batch(inputs | {"share": shares}, wanted.astype(np.float32))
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


class _Muon(keras.optimizers.Muon):  # type: ignore[misc]
    """It orthogonalises its updates in half precision where that is faster."""

    def zeropower_via_newtonschulz5(self, x: Any, steps: int) -> Any:
        return ops.cast(super().zeropower_via_newtonschulz5(ops.cast(x, feature_precision()), steps), x.dtype)


def _log_priors(targets: Array, sources: Array, chances: Array) -> Array:
    """(trackers, glosses): how often each gloss is drawn, against the mean of those that the tracker has seen."""
    drawn = np.zeros((sources.max() + 1, targets.max() + 1), np.float32)
    np.add.at(drawn, (sources, targets), chances)
    drawn /= drawn.sum(1, keepdims=True) / np.count_nonzero(drawn, axis=1, keepdims=True)
    drawn[:, 0] = 1  # "no sign"
    return np.log(np.maximum(drawn, _LEAST_PRIOR))


def _encoder_batches(
    takes: Sequence[Take], chances: Array, sources: Array, steps: int, seed: int
) -> Iterator[tuple[Inputs, Array]]:
    """With the index of each example's take, or -1 for idle hands. Each is made while the one before is trained on.

    An example's partner is its place in the reversed batch, which nearly always holds a take by the same tracker.
    """
    batches = SignBatches(takes)
    idle = round(_NO_SIGN_SHARE * _BATCH_SIZE) * batches.has_idle_hands

    def batch(step: int) -> tuple[Inputs, Array]:
        rng = np.random.default_rng([seed, step])
        drawn = rng.choice(len(takes), _BATCH_SIZE - idle, p=chances)
        inputs, chosen = batches.batch(drawn, idle, rng), np.r_[drawn, [-1] * idle].astype(int)
        by_tracker = np.argsort(sources[chosen], kind="stable")
        order = np.r_[by_tracker[::2], by_tracker[::-2]]
        return {name: values[order] for name, values in inputs.items()}, chosen[order]

    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(batch, 0)
        for step in range(1, steps + 1):
            ready, coming = coming.result(), pool.submit(batch, step)
            yield ready


@contextmanager
def _mixed_precision() -> Iterator[None]:
    """Layers that are made within compute in half precision where that is faster. Their weights stay float32."""
    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy("mixed_bfloat16" if feature_precision() == "bfloat16" else before)
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)
