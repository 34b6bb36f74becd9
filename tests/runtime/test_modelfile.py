import json
import zipfile

import msgspec
import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import signkiosk
from signkiosk import ModelError, SignkioskError, modelfile
from signkiosk.extractors.pixels import Pixels
from signkiosk.labels import is_legible
from signkiosk.manifest import Calibration, Manifest
from signkiosk.modelfile import read_model, write_model
from tests.support import hand, mutations

GRAPH = onnx.parser.parse_model("""
    <ir_version: 8, opset_import: ["": 18]>
    head (uint8[N, 128, 128, 3] pixels, float[N, 8100] hog) => (float[N, 2] output)
    <int64[2] chosen = {5, 4000}> { output = Gather<axis = 1>(hog, chosen) }
""")
GRAPHS = {"head": GRAPH.SerializeToString()}
MANIFEST = Manifest(
    recipe="tiny", extractor="pixels", preprocessing=Pixels.settings, sign_language="ASL", labels=["b", "a"],
    no_sign_output=False, thresholds=Calibration(), parameters=0, data=[], accuracy=[],
)  # fmt: skip


@pytest.fixture
def path(tmp_path):
    write_model(tmp_path / "tiny.signkiosk", MANIFEST, GRAPHS)
    return tmp_path / "tiny.signkiosk"


def rewrite(path, **members):
    with zipfile.ZipFile(path) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()} | members
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)


def edit(path, **fields):
    rewrite(path, **{"manifest.json": json.dumps(msgspec.to_builtins(read_model(path)[0]) | fields)})


@given(st.lists(st.text(min_size=1).filter(is_legible), min_size=1, unique=True), st.floats(0.01, 100), st.floats(0, 1))
def test_a_manifest_comes_back_as_it_was_written(tmp_path_factory, labels, temperature, threshold):
    path = tmp_path_factory.getbasetemp() / "round.signkiosk"
    written = msgspec.structs.replace(MANIFEST, labels=labels, thresholds=Calibration(temperature, threshold))
    write_model(path, written, GRAPHS)
    manifest, graphs = read_model(path)
    assert (msgspec.structs.replace(manifest, graphs={}), graphs) == (written, GRAPHS)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"format": 3, "labels": 7}, "format 3.*upgrade"),
        ({"labels": ["a", "b", "c"]}, "3 labels do not match"),
        ({"labels": ["a", "a"]}, "listed twice"),
        ({"labels": ["a", "\x1b[2J"]}, "control characters"),
        ({"extractor": "handshape"}, "lacks the graph"),
        ({"preprocessing": Pixels.settings | {"order": "RGB"}}, "other preprocessing: order is 'RGB' in the file"),
        ({"preprocessing": Pixels.settings | {"gamma": 2}}, "other preprocessing: gamma is 2.0 in the file"),
        ({"thresholds": {"temperature": 0}}, "temperature"),
        ({"graphs": {"../outside": ""}}, "has no ../outside.onnx"),
    ],
)
def test_a_wrong_manifest(path, fields, cause):
    edit(path, **fields)
    with pytest.raises(ModelError, match=rf"tiny\.signkiosk: .*{cause}"):
        signkiosk.load(path)


def test_altered_cut_off_and_foreign_files(path):
    whole = path.read_bytes()
    rewrite(path, **{"head.onnx": GRAPHS["head"] + b"\0"})
    with pytest.raises(ModelError, match="altered"):
        signkiosk.load(path)
    for content in (whole[:-30], b"", GRAPHS["head"], whole.replace(b'"b","a"', b'"a","b"')):
        path.write_bytes(content)
        with pytest.raises(ModelError, match="cut off, damaged or not a model"):
            signkiosk.load(path)


def test_loading_reads_no_other_file_and_writes_none(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    rewrite(path, **{"../escaped.txt": "x", "inside.txt": "x"})
    signkiosk.load(path)
    assert list(path.parent.iterdir()) == [path]
    assert not (path.parent.parent / "escaped.txt").exists()

    np.array([1, 2]).tofile("secret.bin")
    graph = onnx.load_from_string(GRAPHS["head"])
    tensor = graph.graph.initializer[0]
    tensor.ClearField("int64_data")
    tensor.data_location = onnx.TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="secret.bin")
    write_model(path, MANIFEST, {"head": graph.SerializeToString()})
    with pytest.raises(ModelError, match="another file"):
        signkiosk.load(path)


def test_a_file_that_unpacks_past_the_limit(path, monkeypatch):
    monkeypatch.setattr(modelfile, "MAX_BYTES", 2**20)
    rewrite(path, **{"head.onnx": bytes(2**21)})
    with pytest.raises(ModelError, match="over the limit of 1 MB"):
        signkiosk.load(path)


def test_mutations_give_an_answer_or_a_named_error(path):
    """Of the zip, and of the manifest and the graph inside a zip that is valid again."""
    whole, text, outcomes = path.read_bytes(), msgspec.json.encode(read_model(path)[0]), []

    def attempt():
        try:
            outcomes.append(type(signkiosk.load(path, threads=1).predict(hand("l"))))
        except SignkioskError as error:
            outcomes.append(type(error))

    for content in mutations(whole, 2000):
        path.write_bytes(content)
        attempt()
    for content in mutations(text, 500):
        path.write_bytes(whole)
        rewrite(path, **{"manifest.json": content})
        attempt()
    for content in mutations(GRAPHS["head"], 300):
        write_model(path, MANIFEST, {"head": content})
        attempt()
    assert set(outcomes) == {signkiosk.Prediction, ModelError}
