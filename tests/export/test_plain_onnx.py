"""Exports and test vectors, read as a program without signkiosk would read them."""

import hashlib
import json

import numpy as np
import onnx
import onnxruntime
import pytest
from skimage.feature import hog

import signkiosk
from signkiosk.extractors.backbone import pick
from signkiosk.media.clips import read_frames
from signkiosk.modelfile import STARTER, read_model
from signkiosk.preprocess.hog import enhance
from tests.support import cli, hand, wall, write_picture


def opened(path):
    assert not any(node.domain for node in onnx.load(path).graph.node)
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    return session, {key: json.loads(text) for key, text in session.get_modelmeta().custom_metadata_map.items()}


def vectors(folder):
    index = json.loads((folder / "vectors.json").read_text())
    stages = {s["stage"]: {one["name"]: np.load(folder / one["file"]) for one in s["arrays"]} for s in index["stages"]}
    return stages, index["prediction"]


@pytest.mark.parametrize("name", ["x.tflite", "x.KERAS"])
def test_a_model_file_is_not_written_under_another_format_s_name(name, tmp_path):
    assert "use x.signkiosk" in cli("export", "letters", "--out", tmp_path / name, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_static_model_is_one_file_that_describes_its_own_use(tmp_path):
    cli("export", STARTER, "--out", tmp_path / "x.ONNX")
    cli("inspect", "--vectors", tmp_path / "vectors")
    (session, metadata), (stages, prediction) = opened(tmp_path / "x.ONNX"), vectors(tmp_path / "vectors")
    assert list(stages) == ["input", "observation", "head", "decision"]
    assert (metadata["preprocessing"]["order"], "L2-Hys" in session.get_modelmeta().description) == ("BGR", True)
    pixels = stages["observation"]["value"]
    gradients = hog(enhance(pixels) / 255, 9, (8, 8), (2, 2)).astype(np.float32)
    logits = session.run(None, {"pixels": pixels[None], "hog": gradients[None]})[0][0]
    np.testing.assert_allclose(logits, stages["decision"]["logits"], atol=1e-3)
    assert metadata["labels"][logits.argmax()] == prediction["label"] == "l"


def test_the_video_paper_s_backbone_and_head_are_one_graph(trained, clips, tmp_path):
    run, path = trained("words-paper")
    cli("export", run, "--out", tmp_path / "x.onnx")
    (session, metadata), model = opened(tmp_path / "x.onnx"), signkiosk.load(path)
    files = [min((clips / word).iterdir()) for word in ("nod", "wave")]
    logits = session.run(None, {"pixels": np.array([pick(read_frames(file)) for file in files])})[0]
    np.testing.assert_allclose(logits, [model.head.logits(model.extractor.observe_file(f)) for f in files], atol=1e-3)
    assert metadata["labels"] == list(model.labels)


def test_a_tracked_model_says_why_it_is_a_folder(shipped, tmp_path):
    assert "--out FOLDER/" in cli("export", "letters", "--out", tmp_path / "x.onnx", status=2).stderr
    assert not list(tmp_path.iterdir())
    for _ in range(2):
        cli("export", "letters", "--out", f"{tmp_path}/graphs/")
    hashes = {path.stem: hashlib.sha256(path.read_bytes()).hexdigest() for path in tmp_path.glob("graphs/*.onnx")}
    listed = json.loads((tmp_path / "graphs/manifest.json").read_text())["graphs"]
    assert hashes == listed == read_model(shipped / "letters.signkiosk")[0].graphs


def test_a_folder_keeps_no_graph_of_the_model_that_was_there(shipped, tmp_path):
    cli("export", shipped / "letters.signkiosk", "--out", tmp_path)
    (tmp_path / "own.onnx").touch()
    cli("export", STARTER, "--out", tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"head.onnx", "manifest.json", "own.onnx"}


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (theirs := tmp_path / "manifest.json").write_text('{"name": "an application"}')
    assert "holds other files" in cli("export", STARTER, "--out", tmp_path, status=1).stderr
    assert "holds other files" in cli("inspect", "--vectors", tmp_path, status=1).stderr
    assert (list(tmp_path.iterdir()), theirs.read_text()) == ([theirs], '{"name": "an application"}')


@pytest.mark.parametrize("name", ["letters", "words"])
def test_each_exported_graph_gives_its_vectors(name, shipped, tmp_path):
    cli("export", name, "--out", f"{tmp_path}/graphs/")
    cli("inspect", shipped / f"{name}.signkiosk", "--vectors", tmp_path / "vectors")
    stages, prediction = vectors(tmp_path / "vectors")
    graphs = [stage for stage in stages if stage not in ("input", "observation", "decision")]
    assert {"palm", "head"} < set(graphs)
    for graph in graphs:
        session = onnxruntime.InferenceSession(tmp_path / f"graphs/{graph}.onnx", providers=["CPUExecutionProvider"])
        found = session.run(None, {one.name: stages[graph][f"input.{one.name}"] for one in session.get_inputs()})
        for entry, array in zip(session.get_outputs(), found, strict=True):
            np.testing.assert_allclose(array, stages[graph][f"output.{entry.name}"], atol=1e-3)
    assert any(key.endswith("points") for key in stages["observation"])
    assert prediction["confidence"] in stages["decision"]["probabilities"].astype(float).round(4)


def test_vectors_of_a_picture_of_one_s_own(shipped, tmp_path):
    command = "inspect", shipped / "letters.signkiosk", "--vectors", tmp_path / "vectors", "--input"
    assert "shows no hand" in cli(*command, write_picture(tmp_path / "wall.png", wall()), status=1).stderr
    cli(*command, write_picture(tmp_path / "y.png", hand("y")))
    stages, prediction = vectors(tmp_path / "vectors")
    assert (prediction["label"], np.array_equal(stages["input"]["picture"], hand("y"))) == ("y", True)
