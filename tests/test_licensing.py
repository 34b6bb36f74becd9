import tomllib
from pathlib import Path

import signkiosk

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_the_metadata_states_the_terms_of_all_data_behind_the_embedded_model():
    assert "Evaluation-Only" in PROJECT["license"]
    stated = "".join((ROOT / name).read_text(encoding="utf-8") for name in PROJECT["license-files"])
    assert all(f"`{credit.name}`" in stated for credit in signkiosk.load().manifest.data)


def test_only_a_workstation_gets_the_heic_codecs():
    extras = PROJECT["optional-dependencies"]
    kiosk = [*PROJECT["dependencies"], *extras["cpu"], *extras["gpu"], *extras["serve"]]
    assert not [requirement for requirement in kiosk if "hei" in requirement]
    assert "signkiosk[heic]" in extras["train"]
