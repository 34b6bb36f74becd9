import numpy as np
import pytest

import signkiosk
from signkiosk import drawn


@pytest.fixture(scope="module", autouse=True)
def _cuda():
    try:
        signkiosk.load(device="cuda")
    except signkiosk.SetupError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("recipe", ["static-paper", "static-compact", "letters", "words-paper", "words"])
def test_cuda_answers_as_the_cpu_does(recipe, trained, pictures, clips):
    cpu, cuda = (signkiosk.load(trained(recipe)[1], device=device) for device in ("cpu", "cuda"))
    for path, expected in cpu.predict_many(clips if cpu.reads_clips else pictures):
        found = cuda.predict(path)
        assert found.label == expected.label
        assert np.isclose(found.confidence, expected.confidence, atol=0.02)


def test_auto_chooses_cuda():
    model = signkiosk.load()
    assert model.graphs.provider == "CUDAExecutionProvider"
    assert model.predict(drawn.draw("l")).label == "l"
