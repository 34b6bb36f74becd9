import ast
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
