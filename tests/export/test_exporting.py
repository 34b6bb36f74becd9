import errno
import os
import shutil
from collections import Counter

import numpy as np
import onnx
import pytest
import skimage.data
from safetensors.numpy import load_file

import signkiosk
from signkiosk import ModelError, SetupError
from signkiosk.extractors.backbone import pick
from signkiosk.media.clips import read_frames
from signkiosk.media.files import media_files
from signkiosk.media.scaling import resize
from signkiosk.modelfile import read_model
from signkiosk.scoring import softmax
from signkiosk.sessions import Graphs
from signkiosk_export import conversion, exporting, pretrained, quantisation
from signkiosk_export.framework import keras
from signkiosk_export.inference import infer
from signkiosk_export.pretrained import mobilenet
from signkiosk_export.shipped import HEADS
from signkiosk_export.trained import Trained
from signkiosk_export.tuning.heads import tune
from signkiosk_export.tuning.pruning import prune_dead_units
from signkiosk_train.recipes.recipe import join
from tests.support import cli, hand


def operators(graph):
    return Counter(node.op_type for node in onnx.load_from_string(graph).graph.node)


@pytest.fixture
def older(tmp_path):
    (path := tmp_path / "old.signkiosk").write_bytes(b"an older model")
    yield path
    assert path.read_bytes() == b"an older model"
    assert not list(tmp_path.glob(".partial*"))


def test_a_parity_failure_stops_the_export(trained, older, monkeypatch):
    def reversed_outputs(model):
        last = model.graph.node[-1]
        model.graph.node.append(onnx.helper.make_node("Neg", ["inner"], last.output))
        last.output[0] = "inner"
        return model

    run, _ = trained("letters")
    monkeypatch.setattr(exporting, "tune", reversed_outputs)
    assert "differs from Keras's" in cli("export", run, "--out", older, status=1).stderr


def test_a_full_disk_stops_the_export(older, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    assert f"{older}: No space left" in cli("export", "letters", "--out", older, status=1).stderr


@pytest.mark.filterwarnings("ignore:.*with a mask attached")
def test_a_network_that_needs_a_loop_is_refused(trained, older, tmp_path):
    frames = keras.Input((20, 1280), name="frames")
    keras.Model({"frames": frames}, keras.layers.LSTM(3)(keras.layers.Masking()(frames))).save(
        tmp_path / "masked.keras"
    )
    with pytest.raises(ModelError, match="Loop"):
        exporting.export_network(tmp_path / "masked.keras", Trained.open(trained("words-paper")[0]), older)


def test_gpus_are_hidden_and_a_cudnn_operator_is_refused(trained, older, monkeypatch):
    def traced_on_a_gpu(network):
        assert os.environ["CUDA_VISIBLE_DEVICES"] == "-1"
        return onnx.helper.make_model(onnx.helper.make_graph([onnx.helper.make_node("CudnnRNN", [], [])], "", [], []))

    run, _ = trained("words-paper")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    monkeypatch.setattr(exporting, "from_keras", traced_on_a_gpu)
    assert "converts to CudnnRNN" in cli("export", run, "--out", older, status=1).stderr


@pytest.mark.parametrize("recipe", ["words", "words-paper"])
def test_one_node_for_the_lstm_and_the_same_answer_alone_and_in_a_batch(trained, recipe):
    run, path = trained(recipe)
    found, model = operators(read_model(path)[1]["head"]), signkiosk.load(path)
    assert (found["LSTM"], found["Loop"]) == (1, 0)
    inputs = [model.extractor.encode(probe) for probe in Trained.open(run).probes]
    alone = np.concatenate([model.graphs.run("head", tta_batch)[0] for tta_batch in inputs])
    np.testing.assert_allclose(model.graphs.run("head", join(inputs))[0], alone, atol=1e-4)


@pytest.mark.parametrize("recipe", ["static-paper", "static-compact", "letters", "words-paper", "words"])
def test_exports_agree_with_keras_on_real_samples(trained, real_data, recipe):
    run, path = trained(recipe)
    model, network = signkiosk.load(path, device="cpu"), keras.saving.load_model(run / "final/model.keras")
    backbone = mobilenet.build(pretrained.original("mobilenet")) if recipe == "words-paper" else None
    for file in list(media_files(real_data / ("wlasl100" if model.reads_clips else "massey")))[::700]:
        seen = model.extractor.observe_file(file)
        in_keras = backbone.predict_on_batch({"pixels": np.stack(pick(read_frames(file)))}) if backbone else seen
        expected = infer(network, model.extractor.encode(in_keras)).mean(0)
        np.testing.assert_allclose(softmax(model.head.logits(seen)), softmax(expected), rtol=0, atol=1e-4)


def test_int8_is_smaller_and_right_or_else_refused(trained, pictures, tmp_path, older, monkeypatch):
    run, path = trained("static-compact")
    cli("export", run, "--out", small := tmp_path / "small.signkiosk", "--precision", "int8")
    assert small.stat().st_size < path.stat().st_size / 3
    assert read_model(small)[0].precision == "int8"
    assert all(found.label == file.parent.name for file, found in signkiosk.load(small).predict_many(pictures))

    def ruined(head, *_):
        graph = onnx.load_from_string(head.SerializeToString())
        for weights in graph.graph.initializer:
            if weights.data_type == onnx.TensorProto.FLOAT:
                weights.raw_data = bytes(len(weights.raw_data))
        return graph.SerializeToString()

    monkeypatch.setattr(quantisation, "_quantised", ruined)
    assert "int8 loses" in cli("export", run, "--out", older, "--precision", "int8", status=1).stderr


def test_mobilenet_has_imagenet_s_weights():
    cat = resize(np.ascontiguousarray(skimage.data.chelsea()[:, 75:375, ::-1]), 224, 224)
    features = Graphs(pretrained.pretrained_graphs(["mobilenet"])).run("mobilenet", {"pixels": cat[None]})[0][0]
    weights = load_file(pretrained.original("mobilenet"))
    assert (weights["classifier.weight"] @ features + weights["classifier.bias"]).argmax() in range(281, 286)  # cats


@pytest.mark.parametrize(("name", "size", "low"), [("palm", 192, 0), ("hand", 224, 0), ("face", 128, -1)])
def test_the_tracker_s_rewritten_graphs_give_the_originals_numbers(name, size, low):
    picture, plain = hand("5", (size, size))[None], conversion.from_tflite(pretrained.original(name))
    graphs = Graphs({"plain": plain.SerializeToString(), **pretrained.pretrained_graphs([name])})
    expected = graphs.run(
        "plain", {plain.graph.input[0].name: np.float32(low + (1 - low) * (picture[..., ::-1] / 255))}
    )
    for found, wanted in zip(graphs.run(name, {"pixels": picture})[: len(expected)], expected, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-3, atol=5e-3)


def test_weights_from_a_folder_are_checked(tmp_path, monkeypatch):
    copy = shutil.copy(pretrained.original("face"), tmp_path)
    monkeypatch.setenv("SIGNKIOSK_WEIGHTS", str(tmp_path))
    assert str(pretrained.original("face")) == copy
    pretrained.original("face").write_bytes(b"cut off")
    for name, cause in (("face", "SHA-256"), ("palm", "not found")):
        with pytest.raises(SetupError, match=cause):
            pretrained.original(name)


def test_a_failed_download_leaves_nothing_and_names_the_way_round(tmp_path, monkeypatch):
    for name, value in {"SIGNKIOSK_CACHE": tmp_path, "PIP_NO_INDEX": 1, "PIP_FIND_LINKS": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    assert "SIGNKIOSK_WEIGHTS" in cli("export", "letters", "--out", tmp_path / "a.signkiosk", status=1).stderr
    assert not list(tmp_path.iterdir())


def test_shipped_heads_are_small_and_hold_nobody_else_s_weights():
    for path in HEADS.values():
        assert set(read_model(path)[1]) <= {"head", "speller", "spotter"}
        assert path.stat().st_size < 10_000_000


def test_what_is_no_finished_run(tmp_path):
    assert "shipped models are letters" in cli("export", "leters", "--out", tmp_path / "a", status=1).stderr
    assert "is not a run folder" in cli("export", tmp_path, "--out", tmp_path / "a", status=1).stderr
    (tmp_path / "settings.json").touch()
    assert "no final model yet" in cli("export", tmp_path, "--out", tmp_path / "a", status=1).stderr


def test_units_that_never_fire_are_dropped_only_on_enough_evidence():
    features, rng = keras.Input((16_000,), name="features"), np.random.default_rng(0)
    biases = np.where(np.arange(256) % 4, -40.0, 0.5)
    units = keras.layers.Dense(256, "relu", bias_initializer=keras.initializers.Constant(biases))(features)
    whole = tune(conversion.from_keras(keras.Model({"features": features}, keras.layers.Dense(3)(units))))
    inputs = [{"features": rng.random((1, 16_000), np.float32)} for _ in range(320)]
    assert prune_dead_units(whole, inputs[:50]) is whole
    pruned = prune_dead_units(whole, inputs[:300])
    assert pruned.ByteSize() < whole.ByteSize() / 3
    graphs, unseen = (
        Graphs({"whole": whole.SerializeToString(), "pruned": pruned.SerializeToString()}),
        join(inputs[300:]),
    )
    np.testing.assert_allclose(graphs.run("pruned", unseen)[0], graphs.run("whole", unseen)[0], atol=1e-4)


def test_pruning_is_checked_on_other_samples_than_those_that_chose_it(trained, tmp_path, monkeypatch, caplog):
    def ruinous(model, inputs):
        chose.extend(inputs)
        pruned = onnx.load_from_string(model.SerializeToString())
        pruned.graph.node.append(onnx.helper.make_node("Neg", ["inner"], pruned.graph.node[-1].output))
        pruned.graph.node[-2].output[0] = "inner"
        return pruned

    (run, path), chose = trained("static-compact"), []
    monkeypatch.setattr(exporting, "_PARITY_PROBES", 10)
    monkeypatch.setattr(exporting, "prune_dead_units", ruinous)
    cli("export", run, "--out", out := tmp_path / "a.signkiosk")
    np.testing.assert_array_equal(join(chose)["pixels"], Trained.open(run).probes[10:])
    assert "not pruned" in caplog.text
    kept, unpruned = (dict(signkiosk.load(file).predict(hand("l")).top) for file in (out, path))
    assert kept == pytest.approx(unpruned, abs=1e-6)
