"""Train one network: seeded, and resumable to the same result."""

import math
import pkgutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from signkiosk import atomic
from signkiosk.arrays import Array, Inputs
from signkiosk.scoring import softmax
from signkiosk_export.framework import keras, muted
from signkiosk_export.inference import infer
from signkiosk_train.acceleration import training_step
from signkiosk_train.networks.design import Design
from signkiosk_train.recipes.recipe import Examples, Recipe, join

_SECONDS_BETWEEN_CHECKPOINTS = 20.0
_HELD_OUT_POINTS = 15


def fit(
    recipe: Recipe,
    examples: Examples,
    held_out: Examples | None,
    outputs: int,
    epochs: int | None,
    seed: int,
    checkpoint: Path,
) -> tuple[keras.Model, Array]:
    """The trained network and its learning curve, whose rows are: epoch, loss, accuracy, then both held out.

    `held_out` is only drawn in the curve. It stops nothing and selects nothing.
    """
    sampler = recipe.sampler(examples, recipe.extractor)
    batches = math.ceil(len(sampler.epoch(np.random.default_rng(seed))) / recipe.batch_size)
    epochs = epochs or max(recipe.epochs, math.ceil(recipe.min_steps / batches))
    design = build(recipe, outputs, epochs * batches, seed)
    step, soft_targets = training_step(design, epochs * batches), sampler.soft_targets(outputs)
    state = [*design.network.variables, *design.optimizer.variables]
    curve = restore_checkpoint(checkpoint, state)
    saved = time.monotonic()
    name = checkpoint.parent.name
    with tqdm(
        desc=name,
        total=epochs * batches,
        initial=len(curve) * batches,
        unit="step",
        disable=None,
        leave=False,
    ) as bar:
        for epoch in range(len(curve) + 1, epochs + 1):
            rng = np.random.default_rng([seed, epoch])
            scores = []
            for chosen in np.array_split(sampler.epoch(rng), batches):
                inputs, targets = sampler.batch(chosen, rng)
                inputs, probabilities = _mix_up(inputs, soft_targets[targets], recipe.mixup, rng)
                sampler.add_hard_negatives(inputs, probabilities, rng)
                if design.members:
                    probabilities = probabilities[:, None].repeat(design.members.output_shape[1], 1)
                with muted():
                    scores.append(step(inputs, probabilities))
                bar.update()
            loss, right = np.mean(scores, axis=0)
            shown = held_out and (epochs - epoch) % math.ceil(epochs / _HELD_OUT_POINTS) == 0
            unseen = _score(recipe, design.network, held_out) if held_out and shown else (math.nan, math.nan)
            curve.append([epoch, loss, right, *unseen])
            if time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
                save_checkpoint(checkpoint, state, curve)
                saved = time.monotonic()
                if bar.disable:
                    tqdm.write(f"{name}: epoch {epoch} of {epochs}, loss {loss:.3f}", sys.stderr)
    return design.network, np.array(curve)


def build(recipe: Recipe, outputs: int, steps: int = 1, seed: int = 0) -> Design:
    """A recipe's untrained network, for a training of that many steps."""
    keras.utils.set_random_seed(seed)
    start = {"start": recipe.start} if recipe.start else {}
    design: Design = pkgutil.resolve_name(recipe.design_path)(outputs, steps, **recipe.hyperparameters, **start)
    reseed(design.network, seed)
    return design


def reseed(network: keras.Model, seed: int) -> None:
    """Keras takes each layer's seed from Python's global generator, from which a Dask worker's threads also draw."""
    rng = np.random.default_rng(seed)
    for layer in network.layers:
        _reseed(getattr(layer, "cell", layer), rng)


def _reseed(layer: keras.layers.Layer, rng: np.random.Generator) -> None:
    """Draw a layer's random kernels again, and set where its dropout or noise starts."""
    for name, kind in (("kernel", "kernel_initializer"), ("recurrent_kernel", "recurrent_initializer")):
        kernel, initializer = getattr(layer, name, None), getattr(layer, kind, None)
        if kernel is not None and initializer and "seed" in (config := initializer.get_config()):
            kernel.assign(initializer.from_config(config | {"seed": int(rng.integers(1, 2**31))})(kernel.shape))
    if generator := getattr(layer, "seed_generator", None):
        generator.state.assign([int(rng.integers(1, 2**31)), 0])


def predict(recipe: Recipe, network: keras.Model, observations: Sequence[Array]) -> Array:
    """(samples, outputs) logits, as the runtime gives them. NaN where no hand was seen."""
    logits = np.full((len(observations), network.output_shape[-1]), np.nan, np.float32)
    for first in range(0, len(observations), recipe.batch_size):
        indices = range(first, min(first + recipe.batch_size, len(observations)))
        seen = {i: one for i in indices if recipe.extractor.sees_hand(one := observations[i][0])}
        if seen:
            answers = infer(network, join([recipe.extractor.encode(one) for one in seen.values()]))
            logits[list(seen)] = answers.reshape(len(seen), -1, logits.shape[1]).mean(1)
    return logits


def _mix_up(inputs: Inputs, targets: Array, mixup: float, rng: np.random.Generator) -> tuple[Inputs, Array]:
    if not mixup:
        return inputs, targets
    weights = rng.beta(mixup, mixup, len(targets)).astype(np.float32)
    weights = np.minimum(weights, 1 - weights)

    def blend(batch: Array) -> Array:
        mixed: Array = batch + (np.roll(batch, 1, 0) - batch) * weights.reshape(-1, *[1] * (batch.ndim - 1))
        return mixed

    return {name: blend(batch) for name, batch in inputs.items()}, blend(targets)


def _score(recipe: Recipe, network: keras.Model, examples: Examples) -> tuple[float, float]:
    probabilities = softmax(np.nan_to_num(predict(recipe, network, examples.observations)))
    of_target = probabilities[np.arange(len(probabilities)), examples.targets]
    return -np.log(np.maximum(of_target, 1e-7)).mean(), (probabilities.argmax(1) == examples.targets).mean()


def save_checkpoint(checkpoint: Path, state: list[Any], curve: list[list[float]]) -> None:
    """Write the variables of `state`, and the learning curve so far."""
    with atomic.replacing(checkpoint) as scratch:
        np.savez(scratch, *(variable.numpy() for variable in state), curve=curve)


def restore_checkpoint(checkpoint: Path, state: list[Any]) -> list[list[float]]:
    """Put back the weights, the optimiser's moments and dropout's seeds, and return the curve so far."""
    if not checkpoint.exists():
        return []
    with np.load(checkpoint) as saved:
        for index, variable in enumerate(state):
            variable.assign(saved[f"arr_{index}"])
        return list(saved["curve"].tolist())
