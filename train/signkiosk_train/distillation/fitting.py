"""Train the student: it sees a degraded, badly framed crop, and must say what the teacher said of the clean one."""

import logging
from pathlib import Path

import numpy as np

from signkiosk import atomic
from signkiosk.arrays import Array, Inputs
from signkiosk.tracking.landmarks import OUTPUT_SIZE
from signkiosk_export.framework import keras
from signkiosk_train.distillation.augment import cut_by_frame, degraded, reframed
from signkiosk_train.distillation.crops import Crops
from signkiosk_train.distillation.network import HandNetwork, Tensor

ops = keras.ops

BATCH_SIZE = 16
_PEAK_RATE = 6e-4  # in root mean squares of a filter
_WARM_UP_STEPS, _DECAY = 200, 0.9  # the rate falls over that last share of the steps
_STEPS_A_CHECKPOINT = 250
_SOURCES = (0.52, 0.32, 0.04, 0.12)  # the shares of a batch, in the order of `Crops`
_WELL_FRAMED, _CLEAN, _AT_THE_EDGE = 0.3, 0.25, 0.15  # of a batch
# Weights of the losses, against one pixel of error in the landmarks.
_WORLD, _PRESENCE, _HANDEDNESS, _EMBEDDING = 500.0, 8.0, 2.0, 15.0

log = logging.getLogger(__name__)


class Distillation(keras.Model):  # type: ignore[misc]
    """From a batch to each crop's loss. Its one variable is the change to all the weights of `graph`."""

    def __init__(self, graph: bytes) -> None:
        super().__init__()
        self._network = HandNetwork(graph)
        self._ends = np.cumsum([weights.size for weights in self._network.weights.values()])
        self.change = self.add_weight((int(self._ends[-1]),), "zeros")
        self.built = True

    def tuned_weights(self) -> dict[str, Tensor]:
        """By their names in the graph."""
        parts, steps = ops.split(self.change, self._ends[:-1].tolist()), self._network.step_sizes()
        named = zip(self._network.weights.items(), parts, strict=True)
        return {name: ops.reshape(part, start.shape) * steps[name] + start for (name, start), part in named}

    def call(self, batch: dict[str, Tensor]) -> Tensor:
        student = self._network(batch["pixels"], self.tuned_weights())

        def distance(found: Tensor, name: str) -> Tensor:
            return ops.mean(ops.abs(found - batch[name]), -1, keepdims=True)

        def entropy(logits: Tensor, name: str) -> Tensor:
            return ops.binary_crossentropy(batch[name], logits, from_logits=True)

        on_hands = (
            distance(student.points, "points")
            + _WORLD * distance(student.world, "world")
            + _HANDEDNESS * entropy(student.handedness, "handedness")
            + _EMBEDDING * batch["well_framed"] * distance(student.embedding, "embedding")
        )
        return batch["presence"] ** 2 * on_hands + _PRESENCE * entropy(student.presence, "presence")


def distil(start: bytes, crops: Crops, steps: int, checkpoint: Path, seed: int = 0) -> dict[str, Array]:
    """The weights of the hand graph `start` after training. It resumes from `checkpoint`."""
    model, optimizer = Distillation(start), keras.optimizers.Adam(beta_2=0.99, global_clipnorm=10)
    model.compile(optimizer, lambda _, loss: loss)
    optimizer.build(model.trainable_variables)
    state = [model.change, *optimizer.variables]
    if checkpoint.exists():
        with np.load(checkpoint) as saved:
            for variable, name in zip(state, saved, strict=True):
                variable.assign(saved[name])
    for step in range(int(optimizer.iterations.numpy()), steps):
        optimizer.learning_rate = _PEAK_RATE * min((step + 1) / _WARM_UP_STEPS, (steps - step) / (_DECAY * steps), 1)
        batch = _batch(crops, np.random.default_rng([seed, step]))
        loss = model.train_on_batch(batch, np.zeros(BATCH_SIZE, np.float32))
        if (step + 1) % _STEPS_A_CHECKPOINT == 0:
            log.info("step %d of %d, loss %.3f", step + 1, steps, loss)
            model.reset_metrics()
            with atomic.replacing(checkpoint) as scratch:
                np.savez(scratch, *(variable.numpy() for variable in state))
    return {name: ops.convert_to_numpy(weights) for name, weights in model.tuned_weights().items()}


def _batch(crops: Crops, rng: np.random.Generator) -> Inputs:
    """Only a well framed crop has the teacher's embedding."""
    well_framed = rng.random(BATCH_SIZE) < _WELL_FRAMED
    shares = np.multiply(_SOURCES, [len(kind) > 0 for kind in crops])
    pictures, records = [], []
    for source, well in zip(rng.choice(len(crops), BATCH_SIZE, p=shares / shares.sum()), well_framed, strict=True):
        crop, scene = (kind[rng.integers(len(kind))] for kind in (crops[source], crops.negatives))
        strength, mirrored = (0.15, False) if well else (rng.uniform(0.1, 1.3), rng.random() < 0.7)
        pixels, hand = reframed(crop, strength, mirrored, rng)
        picture = pixels[..., :3] if rng.random() < _CLEAN else degraded(pixels, scene["pixels"], rng)
        pictures.append(cut_by_frame(picture, rng) if rng.random() < _AT_THE_EDGE else picture)
        records.append(hand)
    hands = np.array(records)
    targets = {name: hands[name] for name in ("presence", "handedness", "world", "embedding")}
    targets |= {"points": (hands["points"] + (0.5, 0.5, 0)) * OUTPUT_SIZE, "well_framed": well_framed}
    flat = {name: target.reshape(BATCH_SIZE, -1).astype(np.float32) for name, target in targets.items()}
    return {"pixels": np.stack(pictures), **flat}
