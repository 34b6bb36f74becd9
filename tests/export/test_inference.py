import numpy as np
import pytest

from signkiosk_export.framework import keras
from signkiosk_export.inference import infer


@pytest.mark.parametrize("count", [1, 3])
def test_keras_never_gets_a_batch_of_one_and_the_outputs_are_the_network_s(count, monkeypatch):
    steps, sizes = keras.Input((5, 4), name="steps"), []
    network = keras.Model({"steps": steps}, keras.layers.Conv1D(2, 3)(steps))
    inputs = {"steps": np.random.default_rng(0).random((count, 5, 4), np.float32)}
    monkeypatch.setattr(network, "predict_on_batch", lambda batch: sizes.append(len(batch["steps"])) or network(batch))
    np.testing.assert_allclose(infer(network, inputs), network(inputs), atol=1e-6)
    assert sizes == [max(count, 2)]
