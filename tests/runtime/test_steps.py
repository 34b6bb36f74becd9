"""Steps and clocks, with real models on drawn frames."""

import os
import pickle
import runpy
import subprocess
import sys

import cv2
import msgspec
import numpy as np
import pytest
from starlette.testclient import TestClient

import signkiosk
from signkiosk import drawn, perception
from signkiosk.modelfile import STARTER, read_model, write_model
from signkiosk.server.app import create_app
from signkiosk.server.kiosk import Kiosk
from tests.sketched import sketched_frames
from tests.support import cli, hand, records, wall, write_clip, write_picture

RATE = 25
STEPS = runpy.run_path("examples/check_in.py")["STEPS"]


@pytest.fixture(scope="module")
def files(shipped):
    return [shipped / "letters.signkiosk", shipped / "words.signkiosk"]


@pytest.fixture(scope="module")
def both(files):
    return signkiosk.load(files, threads=1)


def spelt(letters):
    return [hand(letter) for letter in letters for _ in range(RATE)]


def rest(seconds):
    return [wall()] * round(seconds * RATE)


def feed(stream, frames, start=0.0):
    return [event for index, frame in enumerate(frames) for event in stream.feed(frame, start + index / RATE)]


def labels(events, kind):
    return [event.label for event in events if event.event == kind]


@pytest.fixture(scope="module")
def visit(words):
    """The frames of each step, and the answers. Drawn hands are crude, so it takes a sign that reads well."""
    for reason in STEPS[2]["signs"]:
        frames, stream = sketched_frames(words.manifest.sketches[reason]), words.stream()
        stream.expect(**STEPS[2])
        answers = [event for event in feed(stream, rest(0.4) + frames + rest(1)) if event.event == "answer"]
        if [answer.label for answer in answers if answer.confidence > 0.95] == [reason]:
            return [spelt("way"), spelt("vw5v"), frames], ["Way", "2652", reason]
    pytest.fail("words reads none of the menu's signs from drawn hands")


def test_the_check_in_example_on_a_video(visit, files, tmp_path):
    parts, answers = visit
    video = write_clip(tmp_path / "visit.mp4", [frame for part in parts for frame in part + rest(4.4)])
    printed = subprocess.check_output([sys.executable, "examples/check_in.py", video, *files], text=True)
    assert printed.split() == ["arrive", "checked", "in:", *answers, "leave"]


def test_the_same_check_in_through_the_server(visit, both, monkeypatch):
    now, heard, shown = 0.0, [], []
    monkeypatch.setattr(Kiosk, "now", lambda _: now)
    with (
        TestClient(create_app(both), "http://127.0.0.1") as client,
        client.websocket_connect("ws://127.0.0.1/api/events") as events,
    ):
        with client.websocket_connect("ws://127.0.0.1/api/screen") as screen:
            screen.receive_json()
            for step, part in zip(STEPS, visit[0], strict=True):
                rate = client.post("/api/expect", json=step).json()["rate"]
                assert screen.receive_json()["prompt"] == step["prompt"]
                frames = rest(0.4) + part + rest(1)
                for index in np.arange(0, len(frames), RATE / rate).astype(int):
                    now += 1 / rate
                    screen.send_bytes(cv2.imencode(".jpg", frames[index])[1].tobytes())
                    shown.append(screen.receive_text())
                shown += [client.post("/api/done").text, screen.receive_text()]
        while not heard or heard[-1]["event"] != "leave":
            heard.append(events.receive_json())
    told = [event.get("label", event["event"]) for event in heard if event["event"] in ("arrive", "answer", "leave")]
    assert told == ["arrive", *visit[1], "leave"]
    answer = next(event for event in heard if event["event"] == "answer")
    assert set(answer) == {"event", "label", "confidence", "top", "start", "end", "time"}
    assert not any(name in state for name in STEPS[0]["spelling"] for state in shown)


def test_the_server_s_other_actions_and_refusals(both):
    client = TestClient(create_app(both), "http://127.0.0.1")
    assert client.post("/api/expect", json={"spelling": [f"name{n}" for n in range(10_000)]}).status_code == 200
    for body in ({"digit": 4}, {"digits": 0}, {"digits": 4, "signs": ["yes"]}, {"signs": ["yez"]}, {"spelling": "a"}):
        assert client.post("/api/expect", json=body).status_code == 400
    assert client.post("/api/pause", json={"paused": True}).json()["paused"]
    assert {client.post(f"/api/{action}").json()["step"] for action in ("undo", "reject", "clear")} == {"spelling"}
    assert client.post("/api/pick", json={"label": "a"}).status_code == 409
    assert client.post("/api/expect", json={}).json()["step"] == "free"
    described = client.get("/api/model").json()
    assert [file["reads_clips"] for file in described["models"]] == [False, True]
    assert {"a", "book"} < {sign["label"] for sign in described["signs"]}


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"spelling": "miller"}, "must be a list of strings"),
        ({"spelling": ["", " "]}, "is an empty list"),
        ({"spelling": ["ann", None]}, "entry 2 of spelling must be text"),
        ({"spelling": map(str, range(10**9))}, "over the limit of 10,000"),
        ({"digits": True}, "whole number from 1 to 64"),
        ({"signs": ["yes", "a-c"]}, "a-c|range"),
        ({"signs": ["yes", "yez"]}, "yez"),
        ({"spelling": True}, "no loaded model has an alphabet"),
        ({"digits": 4}, "no loaded model has digits"),
    ],
)
def test_a_step_that_cannot_be_read_is_refused_and_the_last_one_stays(words, asked, message):
    stream = words.stream()
    stream.expect(signs=["yes", "no"])
    with pytest.raises(signkiosk.UsageError, match=message):
        stream.expect(**asked)
    assert stream.state().menu == ("yes", "no")


def test_entries_match_in_any_case_and_without_accents_or_punctuation(letters):
    stream = letters.stream()
    stream.expect(spelling=["Miller\n", "", "W' Á-y"])
    assert labels(feed(stream, spelt("way") + rest(1)) + stream.finish(), "answer") == ["W' Á-y"]


def test_a_step_s_labels_are_spelt_as_in_the_model_file(tmp_path):
    manifest, graphs = read_model(STARTER)
    upper = msgspec.structs.replace(manifest, labels=[label.upper() for label in manifest.labels], twins=[])
    write_model(tmp_path / "upper", upper, graphs)
    stream = signkiosk.load(tmp_path / "upper").stream()
    stream.expect(spelling=True)
    assert "".join(stream.labels) == "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def test_a_pose_left_over_from_the_last_step_does_not_answer_the_next(both):
    stream = both.stream()
    stream.expect(signs=["v", "y"])
    assert labels(feed(stream, spelt("v")), "answer") == ["v"]
    stream.expect(digits=1)
    assert labels(feed(stream, spelt("vv") + rest(1) + spelt("w") + rest(1), start=1) + stream.finish(), "answer") == [
        "6"
    ]


def test_files_share_a_tracker_unless_their_graphs_differ(files, tmp_path, monkeypatch):
    manifest, graphs = read_model(files[1])
    names = [name and f"{name}2" for name in manifest.directions.names]
    directions = msgspec.structs.replace(manifest.directions, names=names)
    renamed = msgspec.structs.replace(manifest, labels=[f"{name}2" for name in manifest.labels], directions=directions)
    write_model(tmp_path / "same", renamed, graphs)
    described = b"\x32\x01x"  # a doc string, which changes the graph's hash and nothing else
    write_model(tmp_path / "other", renamed, graphs | {"hand": graphs["hand"] + described})
    made, tracker = [], perception.Tracker
    monkeypatch.setattr(perception, "Tracker", lambda own, **options: made.append(own) or tracker(own, **options))
    for name, trackers in (("same", 1), ("other", 2)):
        made.clear()
        stream = (model := signkiosk.load([files[1], tmp_path / name])).stream()
        feed(stream, rest(0.2))
        stream.expect(signs=["yes2"])
        feed(stream, rest(0.2), start=0.2)
        assert made == [recogniser.graphs for recogniser in model.recognisers[:trackers]]


def test_a_pixel_model_and_a_tracking_one_take_turns(files):
    stream = signkiosk.load([STARTER, files[1]]).stream()
    for number, (step, whole_frame) in enumerate([({}, False), ({"signs": ["yes"]}, True), ({"digits": 1}, False)]):
        stream.expect(**step)
        feed(stream, spelt("l")[:5], start=number / 5)
        assert (stream.overlay().zone == (0, 0, 1, 1), bool(stream.overlay().hands)) == (whole_frame, whole_frame)


def test_several_models_on_the_command_line(files, tmp_path, visit):
    several = [argument for file in files for argument in ("--model", file)]
    inputs = write_picture(tmp_path / "l.png", hand("l")), write_clip(tmp_path / "sign.mp4", visit[0][2])
    picture, clip = records(cli("predict", *inputs, *several, "--allow", "a-z", "--json").stdout)
    assert picture["label"] == "l"
    assert visit[1][2] in [guess["label"] for guess in clip["top"]]
    assert signkiosk.load(files).predict(inputs[1].rename(tmp_path / "upload")).label == clip["label"]
    assert "takes one --model" in cli("bench", *several, status=2).stderr
    video = write_clip(tmp_path / "two.mp4", spelt("l") + rest(2) + spelt("y") + rest(1))
    events = records(cli("live", video, *several, "--word-pause", 0.5, "--json").stdout)
    assert [event["label"] for event in events if event["event"] == "word"] == ["l", "y"]


def test_a_model_pickles_as_its_paths_and_options(letters):
    assert len(pickled := pickle.dumps(letters)) < 1000 + len(os.fsencode(letters.path))
    assert pickle.loads(pickled).labels == letters.labels


@pytest.mark.parametrize("seed", range(3))
def test_jitter_in_the_timestamps_changes_nothing(letters, seed):
    stream, frames = letters.stream(), spelt("lllly") + rest(1)
    times = np.arange(len(frames)) / RATE + np.random.default_rng(seed).uniform(-0.06, 0.06, len(frames))
    events = [event for frame, time in zip(frames, times, strict=True) for event in stream.feed(frame, time)]
    events += stream.finish()
    assert (labels(events, "word"), len(labels(events, "arrive"))) == (["ly"], 1)


@pytest.mark.parametrize(
    ("interval", "named"),
    [(0, "constant"), (33, "milliseconds"), (200, "milliseconds"), (40_000, "microseconds"), (3.3e7, "nanoseconds")],
)
def test_a_wrong_clock_is_named(letters, interval, named):
    stream = letters.stream()
    with pytest.raises(signkiosk.InputError, match=f"^timestamp: .*{named}"):
        [stream.push(wall(), 7 + index * interval) for index in range(12)]


@pytest.mark.parametrize("timestamp", [None, "1.5", float("nan"), float("inf")])
def test_a_timestamp_must_be_a_number(letters, timestamp):
    with pytest.raises(signkiosk.InputError, match="must be a number of seconds"):
        letters.stream().push(wall(), timestamp)


@pytest.mark.parametrize("rate", [12.5, 25, 30])
def test_a_file_s_frames_are_paced_once(words, tmp_path, rate):
    stream, seen = words.stream(), []
    stream.see = lambda frame, see=stream.see: (seen.append(frame.time), see(frame))
    times = (np.arange(4 * rate) / rate).tolist()
    list(stream.events(write_clip(tmp_path / "a.mkv", [wall()] * len(times), "libx264", times=times)))
    assert len(seen) == pytest.approx(4 * min(stream.rate, rate), abs=1)


@pytest.mark.parametrize(
    ("dimming", "palm", "wrist_y", "problem"),
    [(1, 60, 200, None), (4, 60, 200, "too_dark"), (1, 12, 200, "too_far"), (1, 60, 80, "hand_out_of_view")],
)
def test_what_keeps_a_sign_from_being_read(dimming, palm, wrist_y, problem):
    points = drawn.joints("5")[None] * palm + (160, wrist_y, 0)
    assert perception.problem_with(hand("5") // dimming, points) == problem
