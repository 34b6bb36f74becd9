"""What a recipe's network function returns."""

from typing import NamedTuple

from signkiosk_export.framework import keras
from signkiosk_train.networks.cbam import Block

_SHARPNESS = 12.0


class Design(NamedTuple):
    """An untrained network, with what trains it."""

    network: keras.Model
    """From an extractor's inputs, by name, to logits."""
    optimizer: keras.optimizers.Optimizer
    label_smoothing: float = 0.0
    members: keras.Model | None = None
    """If the network is a mean of several: their logits side by side, so that each learns for itself."""
    blocks: tuple[Block, ...] = ()
    """Its CBAM blocks, for which a CPU has a faster training step."""

    @property
    def loss(self) -> keras.losses.Loss:
        """Of target probabilities and logits."""
        return keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=self.label_smoothing)


def ensemble(
    inputs: dict[str, keras.KerasTensor],
    logits: list[keras.KerasTensor],
    optimizer: keras.optimizers.Optimizer,
    label_smoothing: float,
) -> Design:
    """A design whose network is the mean of several `logits`."""
    mean, members = keras.layers.Average(name="logits")(logits), keras.ops.stack(logits, axis=1)
    return Design(keras.Model(inputs, mean), optimizer, label_smoothing, keras.Model(inputs, members))


def cosine_logits(x: keras.KerasTensor, outputs: int, dropout: float) -> keras.KerasTensor:
    """By the angle to each label's own direction, so that one strong feature cannot outvote all that disagree."""
    x = keras.layers.Dropout(dropout)(keras.layers.BatchNormalization(momentum=0.9)(x))
    directions = keras.layers.Dense(outputs, use_bias=False, kernel_constraint=keras.constraints.UnitNorm())
    return _SHARPNESS * directions(keras.layers.UnitNormalization()(x))


def warm_cosine(peak: float, steps: int) -> keras.optimizers.schedules.LearningRateSchedule:
    """A linear warm-up to `peak` over a twelfth of the steps, then cosine decay."""
    warm = max(steps // 12, 1)
    return keras.optimizers.schedules.CosineDecay(
        peak / 20, max(steps - warm, 1), alpha=0.005, warmup_target=peak, warmup_steps=warm
    )
