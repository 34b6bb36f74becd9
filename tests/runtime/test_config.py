"""`serve`'s options from a file and from the environment. No server starts here."""

from pathlib import Path

import pytest

from signkiosk.cli.serve import serve
from tests.support import cli

FILE = """\
# The lobby
model = ["letters.signkiosk", "/models/words.signkiosk"]
allow = ["a-z", "hello"]
port = 8001
Word_Pause = 2.5
size = [1280, 720]
zone = "0.2,0,0.8,1"
rotate = 90
camera = 0
allow-origin = "https://app.example"
"""


def options(*arguments):
    return serve.make_context("serve", list(map(str, arguments))).params


@pytest.mark.parametrize("content", [FILE.encode(), FILE.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_file_gives_what_the_command_line_would(tmp_path, content):
    (file := tmp_path / "kiosk.toml").write_bytes(content)
    typed = "--allow a-z,hello --port 8001 --word-pause 2.5 --size 1280x720 --zone 0.2,0,0.8,1 --rotate 90 --camera 0"
    models = ["--model", tmp_path / "letters.signkiosk", "--model", "/models/words.signkiosk"]
    assert options("--config", file) == options(*typed.split(), *models, "--allow-origin", "https://app.example")


def test_the_command_line_comes_first_and_the_file_last(tmp_path, monkeypatch):
    (file := tmp_path / "kiosk.toml").write_text(FILE)
    for name, value in {"CONFIG": file, "PORT": 8002, "WORD_PAUSE": 5, "MODEL": "my model"}.items():
        monkeypatch.setenv(f"SIGNKIOSK_{name}", str(value))
    given = options("--port", 8003)
    assert [given[name] for name in ("port", "word_pause", "model", "rotate")] == [8003, 5, (Path("my model"),), 90]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("prot = 1", "'prot' is no option; did you mean port?"),
        ("[serve]\nport = 1", "'serve' is no option"),
        ("port = 80.5", "port: '80.5' is not a valid integer"),
        ("size = 1280", "size: write it as WxH"),
        (r'record = "D:\takes"', "record: holds a control character"),
        ("token = true", "token: must be text"),
        ("model = ''", "model: is empty"),
        ("word-pause = 1\nword_pause = 2", "word_pause is given twice"),
        ("port = 1\nhost = localhost", "is not TOML: Invalid value (at line 2"),
        ("port = " + "[" * 9999, "is not TOML"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_names_the_file_and_the_cause(tmp_path, content, cause):
    (file := tmp_path / "kiosk.toml").write_text(content)
    assert f"{file}: {cause}" in cli("serve", "--port", 0, "--config", file, status=1).stderr
