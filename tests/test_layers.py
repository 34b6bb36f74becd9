import ast
import graphlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
HEAVY = {"tensorflow", "keras", "onnx", "tf2onnx", "skimage", "scipy", "sklearn", "matplotlib", "joblib"}


def imports(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


@pytest.mark.parametrize(
    ("folder", "barred"),
    [("runtime", HEAVY | {"signkiosk_export", "signkiosk_train"}), ("export", {"signkiosk_train"})],
)
def test_imports_go_one_way(folder, barred):
    assert not barred & set(imports(folder))


def runtime_imports():
    """For each folder or top-level module of the runtime, the others that it imports."""
    package, parts = ROOT / "runtime/signkiosk", {}
    names = {path.stem for path in package.iterdir()} - {"__init__"}
    for path in package.rglob("*.py"):
        part = Path(path.relative_to(package).parts[0]).stem
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                dotted = [f"{prefix}{alias.name}.".split(".") for alias in node.names]
                used = {path[1] for path in dotted if path[0] == "signkiosk"}
                parts.setdefault(part, set()).update(used & names - {part})
    return parts


def test_the_runtime_s_folders_import_each_other_one_way():
    order = list(graphlib.TopologicalSorter(parts := runtime_imports()).static_order())  # raises for a cycle
    layers = ["media", "tracking", "preprocess", "extractors", "readers", "kinds", "live", "model", "server", "cli"]
    assert set(layers) < set(order)
    for number, layer in enumerate(layers):
        assert not parts[layer] & set(layers[number + 1 :]), layer
    assert not parts["live"] & {"sessions", "tracking", "preprocess", "extractors"}
    assert not parts["server"] & {"tracking", "preprocess", "extractors", "readers"}


def test_streams_and_the_server_never_ask_for_a_model_s_type():
    package = ROOT / "runtime/signkiosk"
    sources = [package / "model.py", *(path for name in ("live", "server") for path in (package / name).glob("*.py"))]
    switch = re.compile(r"manifest\.extractor|manifest\.recipe ==|isinstance\([^)]*extractor", re.IGNORECASE)
    assert [path.name for path in sources if switch.search(path.read_text())] == []


def without(modules, *arguments):
    code = f"import sys; sys.modules.update(dict.fromkeys({sorted(modules)})); import signkiosk.__main__"
    return subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True)


def test_the_kiosk_s_commands_need_no_workstation_library(pictures):
    for arguments in (["--help"], ["predict", pictures], ["evaluate", pictures], ["inspect"], ["doctor"]):
        assert without(HEAVY, *arguments).returncode == 0


@pytest.mark.parametrize(
    ("modules", "arguments", "extra"),
    [
        ({"onnxruntime"}, ["predict", "a.jpg"], "[cpu]"),
        ({"cv2"}, ["predict", "a.jpg"], "[cpu]"),
        (HEAVY, ["train", "data", "--out", "run"], "[train]"),
        (HEAVY, ["export", "letters", "--out", "a"], "[train]"),
    ],
)
def test_a_missing_library_gets_one_line_with_its_remedy(modules, arguments, extra):
    done = without(modules, *arguments)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert f"pip install '.{extra}'" in done.stderr
