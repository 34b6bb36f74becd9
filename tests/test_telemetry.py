"""onnxruntime keeps its device id and its queue of events under the home folder, from the moment of its import."""

import os
import subprocess
import sys

import pytest

from tests.support import hand, write_picture


def left_in_an_empty_home(tmp_path, *arguments):
    (home := tmp_path / "home").mkdir()
    inherited = {name: os.environ[name] for name in ("PATH", "PYTHONPATH", "SIGNKIOSK_CACHE") if name in os.environ}
    subprocess.run([sys.executable, *arguments], env=inherited | {"HOME": str(home)}, cwd=tmp_path, check=True)
    return [path.relative_to(home).as_posix() for path in home.rglob("*") if path.is_file()]


@pytest.mark.parametrize("package", ["signkiosk", "signkiosk_export", "signkiosk_train"])
def test_a_package_turns_telemetry_off_before_any_of_its_modules_runs(package, tmp_path):
    code = f"import os, {package}; assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'; import onnxruntime"
    assert left_in_an_empty_home(tmp_path, "-c", code) == []


@pytest.mark.parametrize(
    "command", ["predict signs", "doctor", "check signs --jobs 2 --folds 0", "export letters --out a.signkiosk"]
)
def test_commands_leave_no_device_id_and_no_event(command, tmp_path, shipped):
    write_picture(tmp_path / "signs/y/1.png", hand("y"))
    assert left_in_an_empty_home(tmp_path, "-m", "signkiosk", *command.split()) == []
