"""The page's socket, the call for staff and the page's text, without a browser."""

import re

import cv2
import pytest
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from signkiosk.errors import DataError
from signkiosk.media.cameras import Camera
from signkiosk.server.app import create_app
from signkiosk.server.kiosk import Kiosk
from signkiosk.server.text import ENGLISH, read_page_text
from tests.support import hand, shifted, wall

SCREEN, EVENTS = "ws://127.0.0.1/api/screen", "ws://127.0.0.1/api/events"


@pytest.fixture
def clock(monkeypatch):
    """Stream time, which a test moves by hand."""
    now = [0.0]
    monkeypatch.setattr(Kiosk, "now", lambda _: now[0])
    monkeypatch.setattr(Camera, "silent_seconds", 30)
    return now


@pytest.fixture
def client(letters, clock):
    with TestClient(create_app(letters), "http://127.0.0.1") as client:
        yield client


def until(screen, **wanted):
    for _ in range(20):
        if wanted.items() <= (state := screen.receive_json()).items():
            return state
    raise AssertionError(f"{wanted} never came")


def film(screen, frames, clock, sent=0, gap=0.1):
    for count, picture in enumerate(frames, sent + 1):
        clock[0] += gap
        screen.send_bytes(cv2.imencode(".jpg", picture)[1].tobytes())
        state = until(screen, frames=count)
    return state


def test_a_call_for_staff_is_held_until_it_is_acknowledged(client, clock):
    assert client.post("/api/staff/acknowledge").json()["staff"] == "none"
    with client.websocket_connect(SCREEN) as screen:
        assert client.post("/api/staff").json()["staff"] == "unheard"
        clock[0] = 3600
        for _ in range(2):  # the first application ends without acknowledging it
            with client.websocket_connect(EVENTS) as events:
                assert events.receive_json() == {"event": "staff", "time": 0}
                until(screen, staff="waiting")
            until(screen, staff="unheard")
        client.post("/api/staff/acknowledge")
        until(screen, staff="acknowledged")
    clock[0] += 61
    with client.websocket_connect(EVENTS) as events:
        assert client.post("/api/done").json()["staff"] == "none"
        client.post("/api/staff")
        assert events.receive_json()["time"] == 3661


def test_a_frozen_camera_is_lost_until_its_picture_changes(client, clock):
    with client.websocket_connect(SCREEN) as screen:
        assert film(screen, [wall()] * 5, clock, gap=1)["camera"] == "ok"
        assert film(screen, [wall()] * 3, clock, sent=5, gap=1)["camera"] == "lost"
        assert client.get("/api/health").status_code == 503
        assert film(screen, [hand("l")], clock, sent=8)["camera"] == "ok"
        assert client.get("/api/health").status_code == 200


def test_reports_do_not_hide_that_frames_have_stopped(client, clock, monkeypatch):
    monkeypatch.setattr(Camera, "silent_seconds", 0.3)
    with client.websocket_connect(SCREEN) as screen:
        film(screen, [wall()], clock)
        for _ in range(200):
            screen.send_json({"practising": False})
            if (camera := screen.receive_json()["camera"]) == "lost":
                break
        assert camera == "lost"
        screen.send_text("hello")
        with pytest.raises(WebSocketDisconnect) as closed:
            until(screen, camera="ok")
        assert closed.value.code == 1007


def test_the_camera_goes_to_the_newest_page_and_back(client, clock):
    with client.websocket_connect(SCREEN) as first:
        assert not film(first, [wall()], clock)["standby"]
        with client.websocket_connect(SCREEN) as second:
            assert not film(second, [wall()], clock)["standby"]
            ignored = film(first, [shifted(hand("l"), n) for n in range(6)], clock, sent=1)
            assert (ignored["standby"], ignored["hands"]) == (True, [])
        until(first, standby=False, camera="lost")
        assert film(first, [hand("l")], clock, sent=7)["camera"] == "ok"


def test_practice_stays_out_of_the_text_across_visitors_and_ends_with_its_page(client, clock):
    with client.websocket_connect(SCREEN) as screen:
        with client.websocket_connect(SCREEN) as chart:
            chart.send_json({"practising": True})
            until(chart, paused=True)
            assert film(screen, [shifted(hand("l"), 3 * n) for n in range(20)], clock)["present"]
            assert not film(screen, [hand("y")], clock, sent=20, gap=60)["present"]
            practised = film(screen, [hand("y")] * 8, clock, sent=21)
            assert (practised["guess"]["label"], practised["transcript"]) == ("y", "")
        until(screen, paused=False)
        assert film(screen, [hand("w")] * 10, clock, sent=29)["transcript"] == "w"
        client.post("/api/pause", json={"paused": True})
        screen.send_json({"practising": False})
        assert film(screen, [hand("w")], clock, sent=39)["paused"], "an application's pause is not the page's to end"


def test_the_setup_follows_the_step_and_never_holds_a_list(client):
    with client.websocket_connect(SCREEN) as screen:
        assert len(screen.receive_json()["setup"]["signs"]) == 26
        client.post("/api/expect", json={"digits": 4})
        assert sorted(until(screen, step="digits")["setup"]["signs"]) == list("0123456789")
        client.post("/api/expect", json={"spelling": ["Miller"]})
        assert "miller" not in str(until(screen, step="spelling")).lower()
        client.post("/api/clear")
        assert "setup" not in screen.receive_json()
    assert len(client.get("/api/sketch?label=A").json()["frames"][0][0]) == 42
    assert client.get("/api/sketch?label=unknown").json() is None


def test_a_translation_replaces_the_lines_that_it_has(tmp_path):
    (file := tmp_path / "de.toml").write_bytes('\ufeffclear = "Löschen"\r\n'.encode())
    assert read_page_text(file) == read_page_text(None) | {"clear": "Löschen"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'undu = "Back"', "did you mean undo"),
        (b"undo = Back", "line 1"),
        (b"undo = 3", "undo must be text"),
        (b'undo = " "', "not blank"),
        (b'direction = "up"', "ltr"),
        ('clear = "Löschen"'.encode("cp1252"), "UTF-8"),
    ],
)
def test_a_faulty_translation_is_refused_with_its_cause(tmp_path, content, cause):
    (file := tmp_path / "de.toml").write_bytes(content)
    with pytest.raises(DataError, match=f"de.toml: .*{cause}"):
        read_page_text(file)


def test_the_text_file_has_every_word_that_the_page_asks_for():
    source = "".join(file.read_text() for file in ENGLISH.parent.iterdir() if file != ENGLISH)
    asked = re.findall(r'(?:data-text=|data-spoken=|say\(|"(?=camera_))"?([a-z_]+)"', source)
    assert len(asked) > 20
    assert set(asked) <= set(read_page_text(None))
