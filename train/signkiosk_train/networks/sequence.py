"""The mean of three small networks over the landmarks of a clip."""

from signkiosk.preprocess import movements
from signkiosk_export.framework import keras
from signkiosk_train.networks.design import Design, cosine_logits, ensemble, warm_cosine
from signkiosk_train.networks.lstm import attend

layers = keras.layers


def words(outputs: int, steps: int, *, learning_rate: float, dropout: float) -> Design:
    """With some 15 clips of each word, the mean of three small networks beats any one of them."""
    hands = keras.Input((movements.STEPS, 2, movements.HAND_WIDTH), name="hands")
    both = keras.Input((movements.STEPS, movements.BOTH_WIDTH), name="both")
    each = [cosine_logits(read(_moments(hands, both)), outputs, dropout) for read in (_in_order, _peaks, _peaks)]
    optimizer = keras.optimizers.AdamW(warm_cosine(learning_rate, steps), weight_decay=0.1)
    return ensemble({"hands": hands, "both": both}, each, optimizer, 0.1)


def _moments(hands: keras.KerasTensor, both: keras.KerasTensor) -> keras.KerasTensor:
    """(batch, steps, 128): both hands, and what they do just before and after."""
    each = layers.Dense(96, activation="relu")(hands)  # the same weights for both hands
    x = _normed(128, layers.Concatenate()([layers.Reshape((movements.STEPS, -1))(each), both]))
    y = layers.Conv1D(128, 3, padding="same", dilation_rate=2, use_bias=False)(x)
    return x + layers.SpatialDropout1D(0.2)(layers.ReLU()(layers.BatchNormalization(momentum=0.9)(y)))


def _in_order(moments: keras.KerasTensor) -> keras.KerasTensor:
    states = layers.Concatenate()([moments, layers.LSTM(64, return_sequences=True)(moments)])
    x = layers.ReLU()(_normed(256, states))
    return layers.Concatenate()([attend(x, 48), layers.GlobalMaxPooling1D()(x)])


def _peaks(moments: keras.KerasTensor) -> keras.KerasTensor:
    """How clearly each feature shows at any moment, whatever comes before and after."""
    return layers.ReLU()(layers.GlobalMaxPooling1D()(_normed(448, moments)))


def _normed(units: int, x: keras.KerasTensor) -> keras.KerasTensor:
    return layers.BatchNormalization(momentum=0.9)(layers.Dense(units, use_bias=False)(x))
