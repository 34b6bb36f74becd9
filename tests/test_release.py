"""What users stored with the first release still opens, and its documented calls work. Its code comes from git."""

import io
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import signkiosk
from signkiosk.datasets import read_data
from tests.sketched import sketched_frames
from tests.support import cli, hand, records, wall, write_clip, write_picture

RELEASE = "fae17c7"
STORE = """
import sys
from pathlib import Path

from signkiosk import drawn
from signkiosk.cli import main
from signkiosk.media.clips import Frame
from signkiosk.server.recorder import Recorder

assert drawn.__file__.startswith(sys.argv[1])
recorder = Recorder(Path("signs"))
for letter in "bly":
    for signer, palm in (("one", 0.36), ("two", 0.4)):
        recorder.save(letter, signer, [Frame(drawn.draw(letter, palm=palm), 0)])
for command in (
    "export letters --out models/letters.signkiosk",
    "export words --out models/words.signkiosk",
    "train signs --folds 0 --epochs 100 --jobs 1 --out run",
):
    main(command.split(), standalone_mode=False)
"""


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """A folder with the release's checkout, and the model files, run folder and recordings that it made."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=Path(__file__).parents[1], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout lacks the commit {RELEASE}")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    packages = os.pathsep.join(str(folder / name) for name in ("runtime", "export", "train"))
    subprocess.run(
        [sys.executable, "-c", STORE, folder], cwd=folder, env=os.environ | {"PYTHONPATH": packages}, check=True
    )
    return folder


def test_its_documented_python_and_example_run_on_its_files(stored, tmp_path):
    write_picture(stored / "models/samples/b.png", hand("b"))
    (code,) = re.findall(r"<!-- run -->\n```python\n(.*?)```", (stored / "docs/commands.md").read_text(), re.DOTALL)
    picture, sample, sign = subprocess.check_output([sys.executable, "-c", code], cwd=stored, text=True).splitlines()
    assert (picture[0], sample[-1], sign[0]) == ("y", "b", "l")
    video = write_clip(tmp_path / "a.mp4", [wall()] * 10 + [hand("l")] * 20 + [hand("y")] * 20)
    example = [sys.executable, "examples/own_camera.py", "models/letters.signkiosk", video]
    assert subprocess.check_output(example, cwd=stored, text=True).split()[::2] == ["l", "y"]
    model = signkiosk.load(stored / "models/letters.signkiosk", allow="a-z", device="cpu", threads=1)
    assert [sign.label for sign in model.watch(video, size=None, rotate=0, zone=(0, 0, 1, 1))] == ["l", "y"]
    events = records(cli("live", video, "--json", "--model", model.path).stdout)
    assert [event["event"] for event in events] == ["arrive", "sign", "sign", "word", "leave"]


def test_its_files_read_steps_beside_today_s(stored, shipped):
    old_letters, old_words = (stored / f"models/{name}.signkiosk" for name in ("letters", "words"))
    model = signkiosk.load([shipped / "letters.signkiosk", old_words, old_letters])
    stream, frames = model.stream(), sketched_frames(model.recognisers[1].manifest.sketches["time"])
    stream.expect(signs=["time", "book"])
    events = [event for n, frame in enumerate(frames + [wall()] * 25) for event in stream.feed(frame, n / 25)]
    assert [event.label for event in events if event.event == "answer"] == ["time"]
    assert signkiosk.load(stored / "runtime/signkiosk/starter.signkiosk").manifest.format == 1


def test_its_run_folder_exports_and_its_recordings_are_read(stored, tmp_path):
    samples = read_data([stored / "signs"]).samples
    assert {(sample.label, sample.signer) for sample in samples} == {(a, b) for a in "bly" for b in ("one", "two")}
    cli("export", stored / "run", "--out", tmp_path / "own.signkiosk")
    model = signkiosk.load(tmp_path / "own.signkiosk")
    assert [model.predict(sample.path).label for sample in samples] == [sample.label for sample in samples]
