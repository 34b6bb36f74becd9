import os
import subprocess
import sys

import numpy as np
import onnxruntime
import pytest

import signkiosk
from signkiosk import sessions
from tests.support import hand, write_picture

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


@pytest.fixture
def cuda(monkeypatch):
    """A CUDA provider that is the CPU's under another name."""

    class Session(onnxruntime.InferenceSession):
        def __init__(self, graph, options, providers, **_):
            super().__init__(graph, options, providers=[CPU])
            self.asked_for, self.bound_runs = providers[0][0], 0

        def get_providers(self):
            return [self.asked_for]

        def run_with_iobinding(self, binding):
            self.bound_runs += 1
            super().run_with_iobinding(binding)

    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA, CPU])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: print("Failed to load"))
    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    return Session


@pytest.mark.parametrize("name", ["letters", "words"])
def test_cuda_warms_up_leaves_the_detectors_to_the_cpu_and_gives_the_same_answers(name, cuda, shipped):
    def logits(model):
        seen = model.extractor.observe([(hand("y"), 0.0), (hand("y"), 0.1)] if model.reads_clips else hand("y"))
        return model.head.logits(seen)

    plain, bound = (signkiosk.load(shipped / f"{name}.signkiosk", device=device) for device in ("cpu", "cuda"))
    for graph, provider in {"head": CUDA, "hand": CUDA, "palm": CPU, "face": CPU}.items():
        session = bound.graphs.session(graph)
        assert (session.asked_for, session.bound_runs) == (provider, int(provider == CUDA))
    np.testing.assert_allclose(logits(bound), logits(plain), atol=1e-3)


def test_cudnn_that_fails_only_at_the_first_convolution(cuda, monkeypatch, caplog):
    def fail(*_):
        raise RuntimeError("CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED")

    monkeypatch.setattr(cuda, "run_with_iobinding", fail)
    with pytest.raises(signkiosk.SetupError, match=r"CUDNN_STATUS.*nvidia-smi"):
        signkiosk.load(device="cuda")
    model = signkiosk.load(device="auto")
    assert model.graphs.session("head").asked_for == CPU
    assert "running on the CPU" in caplog.text


def test_a_fallback_that_prints_leaves_standard_output_clean(cuda, monkeypatch, capsys):
    def falling_back(graph, provider, threads, compile_graph=sessions._compile):
        if provider == CUDA:
            print("*************** EP Error ***************")
        return compile_graph(graph, CPU, threads)

    monkeypatch.setattr(sessions, "_compile", falling_back)
    assert signkiosk.load().graphs.provider == CPU
    assert capsys.readouterr().out == ""


FORKING = """
import multiprocessing, os, signal, sys, signkiosk
path, picture = sys.argv[1:]
model = signkiosk.load(path, threads=2)
print(model.predict(picture).label, flush=True)
if not (child := os.fork()):
    signal.alarm(30)
    print(model.predict(picture).label, flush=True)
    sys.exit()
assert os.waitpid(child, 0)[1] == 0
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map_async(model.predict, [picture]).get(30)[0].label)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_model_that_has_run_works_in_a_forked_child_which_then_exits(shipped, tmp_path):
    picture = write_picture(tmp_path / "y.png", hand("y", (1280, 960)))
    command = [sys.executable, "-c", FORKING, shipped / "letters.signkiosk", picture]
    done = subprocess.run(command, capture_output=True, text=True, timeout=90)
    assert done.stdout.split() == ["y"] * 3, done.stderr
