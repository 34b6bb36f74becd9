"""Recording, deleting and teaching through the server, without a browser."""

import asyncio
import contextlib
import io
import itertools
import shutil
import time
from types import SimpleNamespace

import pytest
from PIL import Image
from starlette.testclient import TestClient

import signkiosk
from signkiosk.datasets import read_data
from signkiosk.live.stream import Stream
from signkiosk.media.clips import Frame, read_frames
from signkiosk.server import app, takes
from signkiosk.server.recorder import Recorder
from tests.support import hand, shifted, wall, word_frames, write_clip, write_picture

HELLO = {"label": "hello", "signer": "Ann"}


@contextlib.contextmanager
def serving(model, folder):
    with TestClient(app.create_app(model, record=folder), "http://127.0.0.1") as client:
        yield client


@pytest.fixture
def camera(monkeypatch):
    """A machine's camera whose `frames` loop at 25 a second."""
    camera = SimpleNamespace(frames=[wall()])

    async def run(kiosk):
        for index in itertools.count():
            await asyncio.sleep(0.04)
            if camera.frames:
                await kiosk.offer(camera.frames[index % len(camera.frames)])

    monkeypatch.setattr(app, "Feed", lambda *_: SimpleNamespace(run=run))
    return camera


def with_camera(model, folder):
    return TestClient(app.create_app(model, record=folder, camera="0"), "http://127.0.0.1")


def test_takes_are_read_as_they_lie_whatever_the_case_of_their_names(tmp_path):
    recorder, frames = Recorder(tmp_path), [Frame(f, n / 12.5) for n, f in enumerate(word_frames("nod", rate=12.5))]
    names = [("Thank you", "Zoë B.c"), ("thank  you", "ZOË b.C"), ("No_Sign", "zoe\u0308 b.c")]
    paths = [recorder.path(recorder.save(label, signer, frames)) for label, signer in names]
    expected = {(path, label, "Zoë B.c") for path, label in zip(paths, ["Thank you", "Thank you", None], strict=True)}
    assert {(sample.path, sample.label, sample.signer) for sample in read_data([tmp_path]).samples} == expected
    assert list(read_frames(paths[0]))[-1].time == pytest.approx(frames[-1].time, abs=0.05)


def test_a_take_that_cannot_be_written_leaves_nothing(tmp_path):
    frames = [Frame(hand("l"), 0), Frame(hand("l")[:100], 1)]  # OpenCV drops frames of another size in silence
    with pytest.raises(OSError, match="could not be written whole"):
        Recorder(tmp_path).save("a", "ann", frames)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_label_or_signer_cannot_leave_the_folder(letters, tmp_path):
    with serving(letters, tmp_path / "signs") as client:
        for name in ["../up", "a/b", "a\\b", ".", ".deleted", " ", "a\0", "NUL", "x" * 300, "__MACOSX"]:
            for field, path in itertools.product(HELLO, ["/api/recordings", "/api/recordings/check"]):
                assert client.post(path, json=HELLO | {field: name}).status_code == 400
    assert list(tmp_path.rglob("*")) == [tmp_path / "signs"]


def test_nothing_is_recorded_unless_asked(letters):
    with serving(letters, None) as client:
        assert client.post("/api/recordings", json=HELLO).status_code == 404


def test_the_first_release_s_takes_replay_and_are_deleted_by_name_reversibly(letters, tmp_path):
    names = [
        "hello/Ann@20270101-090000-0123456789ab",
        "hello/ann@20270101-090010-ba9876543210",
        "no sign/Bo@20270101-090020-00ff",
    ]
    paths = [write_clip(tmp_path / f"{name}.mp4", word_frames("wave")) for name in names]
    before = [path.read_bytes() for path in paths]
    with serving(letters, tmp_path) as client:
        listed = client.get("/api/recordings").json()
        assert listed["labels"][0] == {"label": "hello", "count": 2, "signers": {"Ann": 2}}
        assert (
            client.post("/api/recordings/check", json={"label": " HELLO", "signer": "aNN", "seconds": 3}).json()
            == HELLO
        )
        assert client.post("/api/recordings/check", json=HELLO).status_code == 409  # a picture among clips
        assert client.delete("/api/recordings").status_code == 405
        _, second, third = (f"/api/recordings/{take['id']}" for take in listed["takes"])
        for address in (second, second, third):  # a repeated request deletes no other
            deleted = [take["deleted"] for take in client.delete(address).json()["takes"]]
        assert deleted == [False, True, True]
        assert [sample.path for sample in read_data([tmp_path]).samples] == paths[:1]
        assert Image.open(io.BytesIO(client.get(second).content)).n_frames == pytest.approx(15, abs=1)
        assert client.delete("/api/recordings/0").status_code == 404
    with serving(letters, tmp_path) as restarted:
        restarted.post(f"{second}/restore")
        assert restarted.post(f"{third}/restore").json() == listed
    assert [path.read_bytes() for path in paths] == before


def test_a_take_that_could_teach_nothing_is_refused_with_its_cause(letters, camera, tmp_path, monkeypatch):
    monkeypatch.setattr(takes, "_FIRST_FRAME_S", 1)
    cases = [([wall()], 0, "no hand"), ([hand("l")], 0.5, "too few frames"), ([], 0, "gave no frames")]
    with with_camera(letters, tmp_path) as client:
        for camera.frames, seconds, cause in cases:
            time.sleep(0.2)
            refused = client.post("/api/recordings", json=HELLO | {"seconds": seconds})
            assert (refused.status_code, cause in refused.json()["error"]) == (422, True), refused.text
    assert not list(tmp_path.iterdir())


def test_slow_recognition_does_not_thin_a_take_out(letters, camera, tmp_path, monkeypatch):
    monkeypatch.setattr(Stream, "see", lambda *_: time.sleep(0.6))
    camera.frames = word_frames("circle")
    with with_camera(letters, tmp_path) as client:
        saved = client.post("/api/recordings", json=HELLO | {"seconds": 1}).json()
    assert [take["id"] for take in saved["takes"]] == [saved["take"]]
    pictures = [frame.picture.astype(int) for frame in read_frames(next(tmp_path.rglob("*.mp4")))]
    assert sum(abs(one - other).mean() > 0.5 for one, other in itertools.pairwise(pictures)) >= 12


def test_teaching_takes_effect_at_once_lasts_and_leaves_the_user_s_file_alone(shipped, tmp_path):
    own = shutil.copy(shipped / "letters.signkiosk", tmp_path / "own.signkiosk")
    before, model = own.read_bytes(), signkiosk.load(own, allow="a-c", threads=1)
    for label, letter in {"hello": "5", "oops": "y"}.items():
        for signer in range(2):
            picture = shifted(hand(letter, signer=signer), 9 * signer)
            write_picture(tmp_path / "signs" / label / f"s{signer}@20270101-090000-00.jpg", picture)

    def signs(client):
        return [sign["label"] for sign in client.get("/api/model").json()["signs"]]

    with serving(model, tmp_path / "signs") as client:
        lesson = client.post("/api/teach").json()
        assert [(sign["label"], sign["examples"]) for sign in lesson["signs"]] == [("hello", 2), ("oops", 2)]
        assert signs(client) == ["a", "b", "c", "hello", "oops"]
        for take in client.get("/api/recordings").json()["takes"][2:]:
            client.delete(f"/api/recordings/{take['id']}")
        assert client.post("/api/teach").json()["file"] == lesson["file"]
    with serving(model, tmp_path / "signs") as restarted:
        assert signs(restarted) == ["a", "b", "c", "hello"]
        assert own.read_bytes() == before
        shutil.copy(signkiosk.load().path, own)
        restarted.portal.call(restarted.app.state.models.reload)
        assert signs(restarted) == ["a", "b", "c"], "it stands in only for the file that it was taught from"


def test_teaching_that_cannot_work_says_why(letters, tmp_path):
    with serving(letters, tmp_path) as client:
        assert "no takes" in client.post("/api/teach").json()["error"]
        picture = write_picture(tmp_path / "hello" / "Ann@20270101-090000-00.jpg", wall())
        assert "no usable example of hello" in client.post("/api/teach").json()["error"]
        write_clip(picture.with_suffix(".mp4"), word_frames("wave"))
        picture.unlink()
        assert "words or dictionary" in client.post("/api/teach").json()["error"]
