"""The sequence reader of `letters`: dilated convolutions over time, trained with CTC."""

from signkiosk.preprocess import spelling
from signkiosk_export.framework import keras
from signkiosk_train.networks.design import warm_cosine
from signkiosk_train.spelling.batches import STEPS
from signkiosk_train.spelling.keyframes import BLANK, IDLE

layers, ops = keras.layers, keras.ops

_WIDTH = 128
_DROPOUT = 0.1
_DILATIONS = (1, 2, 4, 8, 16, 1)
# Of the loss at one step, beside CTC's loss for a row.
_STEP_WEIGHT, _HANDSHAPE_WEIGHT, _IDLE_WEIGHT = 0.25, 0.06, 0.15


def speller(labels: int, steps: int) -> tuple[keras.Model, keras.Model]:
    """The reader, and the same compiled for that many steps of training.

    At each step the reader gives logits of the labels and CTC's blank, and then the logit that the hand is idle.
    In training it also names each step's handshape from that step alone, which teaches the first layers sooner.
    """
    inputs = {"steps": keras.Input((None, spelling.WIDTH), name="steps")}
    x = _dense(_WIDTH, _dense(192, layers.SpatialDropout1D(_DROPOUT)(inputs["steps"])))
    handshapes = layers.Dense(labels)(x)
    for dilation in _DILATIONS:
        x = x + _dense(_WIDTH, _with_neighbours(layers.SpatialDropout1D(_DROPOUT)(x), dilation))
    logits = layers.Dense(labels + 2, name="logits")(layers.SpatialDropout1D(_DROPOUT)(x))
    trainer = keras.Model(inputs, layers.Concatenate()([handshapes, logits]))
    optimizer = keras.optimizers.AdamW(warm_cosine(4e-3, steps), weight_decay=0.1, global_clipnorm=20)
    trainer.compile(optimizer, _loss, jit_compile=True)
    return keras.Model(inputs, logits), trainer


def _dense(units: int, x: keras.KerasTensor) -> keras.KerasTensor:
    return layers.ReLU()(layers.BatchNormalization(momentum=0.95)(layers.Dense(units, use_bias=False)(x)))


def _with_neighbours(x: keras.KerasTensor, distance: int) -> keras.KerasTensor:
    """A dense layer on this is a dilated convolution. Keras's own converts to sixty ONNX nodes at a free length."""
    before, after = layers.ZeroPadding1D((distance, 0))(x), layers.ZeroPadding1D((0, distance))(x)
    return layers.Concatenate()([layers.Cropping1D((0, distance))(before), x, layers.Cropping1D((distance, 0))(after)])


def _loss(targets: keras.KerasTensor, outputs: keras.KerasTensor) -> keras.KerasTensor:
    """For each row of a `Batch`."""
    labels = outputs.shape[-1] // 2 - 1
    handshapes, logits, idle = outputs[..., :labels], outputs[..., labels:-1], outputs[..., -1]
    shown, scored, text = ops.split(ops.cast(targets, "int32"), [STEPS, 2 * STEPS], 1)
    letter = ops.one_hot(ops.where(shown >= 0, shown, labels + 1), labels + 2)[..., :labels]
    letter_or_blank = ops.concatenate([letter, ops.cast(shown == BLANK, "float32")[..., None]], -1)
    spells = ops.maximum(ops.sum(letter, -1), ops.cast(scored, "float32"))
    by_step = (
        -_STEP_WEIGHT * ops.sum(letter_or_blank * ops.log_softmax(logits), -1)
        - _HANDSHAPE_WEIGHT * ops.sum(letter * ops.log_softmax(handshapes), -1)
        + _IDLE_WEIGHT * (ops.cast(shown == IDLE, "float32") * ops.softplus(-idle) + spells * ops.softplus(idle))
    )
    return ops.sum(by_step, 1) + _ctc(text, logits, scored)


def _ctc(text: keras.KerasTensor, logits: keras.KerasTensor, scored: keras.KerasTensor) -> keras.KerasTensor:
    """Steps that are not `scored` count as blank. `text` is padded with negative numbers."""
    surely_blank = 30 * ops.one_hot(0, logits.shape[-1])
    blank_first = ops.where(scored[..., None] > 0, ops.roll(logits, 1, -1), surely_blank)
    lengths = ops.sum(ops.cast(text >= 0, "int32"), 1)
    return ops.ctc_loss(ops.maximum(text + 1, 0), blank_first, lengths, ops.full_like(lengths, STEPS), mask_index=0)
