"""One training step. For TensorFlow on a CPU it is made of the fastest kernels; what is saved stays stock Keras."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from signkiosk.arrays import Array, Inputs
from signkiosk_export.framework import keras
from signkiosk_train.networks.design import Design

type Step = Callable[[Inputs, Array], Any]
"""Trains on a batch's inputs and target probabilities, and returns its loss and accuracy."""

_CPU_INFO = Path("/proc/cpuinfo")
_WORTH_COMPILING = 5e8  # steps times parameters; XLA takes about 2.5 s, and then saves 5 ns on each


def device_name() -> str:
    """Where Keras trains, such as `CPU (tensorflow)`."""
    devices = keras.distribution.list_devices()
    return f"{devices[0].split(':')[0].upper()} ({keras.backend.backend()})"


def feature_precision() -> str:
    """bfloat16 halves the time of convolutions on a processor that has it, and is far slower on any other."""
    return "bfloat16" if _CPU_INFO.exists() and "_bf16" in _CPU_INFO.read_text() else "float32"


def training_step(design: Design, steps: float = math.inf) -> Step:
    """The fastest step for this device and that many steps. It changes the design's own weights and optimiser."""
    return _cpu_step(design, steps) if device_name() == "CPU (tensorflow)" else keras_step(design)


def keras_step(design: Design) -> Step:
    """Keras's own step, for any back end and device."""
    model = design.members or design.network
    design.optimizer.build(model.trainable_variables)  # JAX pairs variables and gradients by their order in this model
    model.compile(design.optimizer, design.loss, metrics=["accuracy"])
    step: Step = model.train_on_batch
    return step


def _cpu_step(design: Design, steps: float) -> Step:
    """The loss is the design's plus the weights' regularisers, whose gradients join the compiled update."""
    import tensorflow as tf

    model = _with_fused_blocks(design) if design.blocks else design.members or design.network
    variables, loss_of = design.network.trainable_variables, design.loss
    design.optimizer.build(variables)

    def penalty() -> Any:
        return sum((weights.regularizer(weights) for weights in variables if weights.regularizer), tf.zeros(()))

    def update(gradients: list[Any]) -> Any:
        with tf.GradientTape() as tape:
            penalties = penalty()
        decays = tape.gradient(penalties, variables)
        totals = [one if decay is None else one + decay for one, decay in zip(gradients, decays, strict=True)]
        design.optimizer.apply(totals, variables)
        return penalties

    # Keras spells an update as a chain of element-wise operations, each a pass over all the weights. XLA joins them.
    compiled_update = tf.function(update, jit_compile=steps * design.network.count_params() > _WORTH_COMPILING)

    def step(inputs: Inputs, targets: Array) -> Any:
        with tf.GradientTape() as tape:
            logits = model(inputs, training=True)
            loss = loss_of(targets, logits)
        penalties = compiled_update(tape.gradient(loss, variables))
        return tf.stack([loss + penalties, tf.reduce_mean(keras.metrics.categorical_accuracy(targets, logits))])

    traced = tf.function(step, reduce_retracing=True)
    return lambda inputs, targets: traced(inputs, targets).numpy()


def _with_fused_blocks(design: Design) -> keras.Model:
    from signkiosk_train.networks.fused import FusedBlock

    precision, starts = feature_precision(), {block.convolution: block for block in design.blocks}
    ends = {}

    def call(layer: Any, *args: Any, **kwargs: Any) -> Any:
        """A block's last layer gives the fused block's output, which leaves the stock layers out of the graph."""
        if block := starts.get(layer):
            ends[block.pooling] = FusedBlock(block, precision)(*args)
        return ends[layer] if layer in ends else layer(*args, **kwargs)

    return keras.models.clone_model(design.network, clone_function=lambda layer: layer, call_function=call)
