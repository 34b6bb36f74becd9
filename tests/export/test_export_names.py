import pytest

from tests.support import cli


@pytest.mark.parametrize("name", ["x.onnx", "x.ONNX", "x.tflite", "x.keras"])
def test_a_model_file_is_not_written_under_another_format_s_name(name, tmp_path):
    assert "use x.signkiosk" in cli("export", "letters", "--out", tmp_path / name, status=2).stderr
    assert not list(tmp_path.iterdir())
