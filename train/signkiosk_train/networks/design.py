"""What a recipe's network function returns."""

from typing import NamedTuple

from signkiosk_export.framework import keras


class Design(NamedTuple):
    network: keras.Model
    """From an extractor's inputs, by name, to logits."""
    optimizer: keras.optimizers.Optimizer
    label_smoothing: float = 0.0


def warm_cosine(peak: float, steps: int) -> keras.optimizers.schedules.LearningRateSchedule:
    warm = max(steps // 12, 1)
    return keras.optimizers.schedules.CosineDecay(
        peak / 20, max(steps - warm, 1), alpha=0.005, warmup_target=peak, warmup_steps=warm
    )
