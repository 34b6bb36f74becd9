import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import signkiosk
from signkiosk.sessions import Graphs
from signkiosk.tracking.landmarks import FULL, SMALL
from signkiosk_export.pretrained import pretrained_graphs, small_hand
from signkiosk_train.distillation import fitting
from signkiosk_train.distillation.augment import reframed
from signkiosk_train.distillation.crops import collect
from signkiosk_train.distillation.network import HandNetwork
from signkiosk_train.workers import Workers
from tests.support import cli, hand, wall, word_frames, write_clip, write_picture


@pytest.fixture(scope="module")
def graphs():
    return pretrained_graphs([FULL, SMALL])


@pytest.fixture(scope="module")
def crops(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crops")
    clip, scene = write_clip(folder / "a.mp4", word_frames("wave")), write_picture(folder / "b.png", wall())
    return collect([clip], [scene], folder, Workers(1))


def test_keras_runs_the_graph_as_onnxruntime_does(graphs):
    pixels, network = hand("5", (128, 128))[None], HandNetwork(graphs[SMALL])
    points, _, _, world, embedding = Graphs(graphs).run(SMALL, {"pixels": pixels})
    found = network(pixels, network.weights)
    for ours, expected in ((found.points, points), (found.world, world), (found.embedding, embedding)):
        np.testing.assert_allclose(ours, expected, atol=1e-2)


@settings(max_examples=15)
@given(seed=st.integers(0, 999), mirrored=st.booleans())
def test_a_reframed_crop_s_target_lies_on_its_hand(graphs, crops, seed, mirrored):
    pixels, target = reframed(crops.from_pictures[seed % 24], 0.5, mirrored, np.random.default_rng(seed))
    points, _, handedness, *_ = Graphs(graphs, threads=1).run(SMALL, {"pixels": pixels[None, ..., :3].copy()})
    assert np.abs(points.reshape(21, 3)[:, :2] / 224 - 0.5 - target["points"][:, :2]).mean() < 0.035
    assert abs(handedness.item() - target["handedness"]) < 0.5


def test_distillation_lowers_the_loss_and_resumes(graphs, crops, tmp_path, monkeypatch):
    for name, value in {"BATCH_SIZE": 4, "_PEAK_RATE": 1.5e-3, "_WARM_UP_STEPS": 1, "_STEPS_A_CHECKPOINT": 30}.items():
        monkeypatch.setattr(fitting, name, value)
    trained, resumed = (fitting.distil(graphs[FULL], crops, 30, tmp_path / "checkpoint.npz") for _ in range(2))
    assert all(np.array_equal(trained[name], resumed[name]) for name in trained)
    model, batch = fitting.Distillation(graphs[FULL]), fitting._batch(crops, np.random.default_rng(1))
    before = np.mean(model(batch))
    model.change.assign(np.load(tmp_path / "checkpoint.npz")["arr_0"])
    assert np.mean(model(batch)) < 0.8 * before


def test_a_file_names_the_tuned_tracker_s_data_and_the_original_has_none(letters, clips, tmp_path):
    assert small_hand.CREDIT in letters.manifest.data
    clips = shutil.copytree(clips, tmp_path / "clips", ignore=shutil.ignore_patterns("signer[123]*"))
    cli("train", clips, "--tracker", "original", "--recipe", "words-hands", "--folds", 0, "--epochs", 1, "--jobs", 1,
        "--out", tmp_path / "run")  # fmt: skip
    cli("export", tmp_path / "run", "--out", path := tmp_path / "own.signkiosk")
    manifest = signkiosk.load(path).manifest
    assert SMALL not in manifest.graphs
    assert [credit.name for credit in manifest.data] == ["clips"]
    assert "non-commercial" not in " ".join(manifest.notices)
