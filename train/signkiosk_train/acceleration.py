"""The same training step, made of TensorFlow's fastest kernels for a CPU. What is saved stays the stock network."""

from pathlib import Path
from typing import Any

from signkiosk_export.framework import keras
from signkiosk_train.networks.design import Design

_CPU_INFO = Path("/proc/cpuinfo")


def device_name() -> str:
    devices = keras.distribution.list_devices()
    return f"{devices[0].split(':')[0].upper()} ({keras.backend.backend()})"


def feature_precision() -> str:
    """bfloat16 halves the time of convolutions on a processor that has it, and is far slower on any other."""
    return "bfloat16" if _CPU_INFO.exists() and "_bf16" in _CPU_INFO.read_text() else "float32"


def accelerate(design: Design) -> keras.Model:
    """The model to train. It computes the design's function on the very same weights."""
    model, optimizer = design.members or design.network, design.optimizer
    if device_name() != "CPU (tensorflow)":
        return model
    import tensorflow as tf

    if design.blocks:
        model = _with_fused_blocks(design)
    # Keras spells an update as a chain of element-wise operations, each of which passes over all the weights.
    apply, variables = optimizer.apply, design.network.trainable_variables
    optimizer.build(variables)
    slopes = [_take_over_l2(variable) for variable in variables]

    def penalised(gradients: Any) -> list[Any]:
        return [g + slope * v if slope else g for g, slope, v in zip(gradients, slopes, variables, strict=True)]

    update = tf.function(lambda gradients: apply(penalised(gradients)), jit_compile=True)

    def apply_compiled(gradients: Any, of: Any) -> None:
        by_variable = dict(zip(map(id, of), gradients, strict=True))
        update([by_variable[id(variable)] for variable in variables])

    optimizer.apply = apply_compiled
    return model


def _take_over_l2(variable: Any) -> float:
    """The factor of its L2 penalty's gradient, which joins the compiled update. The loss still shows the penalty."""
    import tensorflow as tf

    if not isinstance(variable.regularizer, keras.regularizers.L2):
        return 0.0
    slope = 2 * float(variable.regularizer.l2)
    variable.regularizer = lambda w: tf.stop_gradient(slope * tf.nn.l2_loss(w))  # the layer's is saved, and stays
    return slope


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
