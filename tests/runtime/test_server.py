import asyncio
import json
import os
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import cv2
import httpx
import psutil
import pytest
from starlette.testclient import TestClient
from websockets.sync.client import connect

import signkiosk
from signkiosk.server import guard, uploads
from signkiosk.server.app import create_app
from signkiosk.server.kiosk import MAX_BACKLOG, Kiosk
from tests.support import COMMAND, hand, wall, write_clip

HERE = "http://127.0.0.1:8000"


def jpeg(picture):
    return cv2.imencode(".jpg", picture)[1].tobytes()


def client(model, **options):
    return TestClient(create_app(model, **options), HERE)


@pytest.mark.usefixtures("eager_workers")
def test_posting_a_picture_or_a_clip(letters, trained, clips):
    assert client(letters).post("/api/predict?top=2", content=jpeg(hand("l"))).json()["label"] == "l"
    clip = min((clips / "nod").iterdir()).read_bytes()
    assert client(signkiosk.load(trained("words")[1])).post("/api/predict", content=clip).json()["label"] == "nod"
    refused = client(letters).post("/api/predict", content=jpeg(hand("l"))[:900])
    assert refused.status_code == 422
    assert refused.json()["error"].startswith("the upload: the picture is cut off")


def test_limits_on_size_and_rate(letters, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", 1000)
    monkeypatch.setattr(guard, "BURST", 5)
    monkeypatch.setattr(guard, "REQUESTS_A_SECOND", 0.01)
    browser = client(letters)
    assert browser.post("/api/predict", content=bytes(1001)).status_code == 413
    assert browser.post("/api/predict", content=iter([bytes(600)] * 2)).status_code == 413
    assert [browser.get("/api/health").status_code for _ in range(4)] == [200, 200, 200, 429]


def test_from_a_browser_s_frames_to_another_program_s_events(serve, shipped, tmp_path):
    server, address = serve(
        "--model", shipped / "letters.signkiosk", cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)}
    )
    sockets, before = address.replace("http", "ws"), set(tmp_path.rglob("*"))
    with (
        connect(f"{sockets}/api/events") as events,
        socket.create_connection(("127.0.0.1", httpx.URL(address).port)) as slow,
    ):
        slow.sendall(b"POST /api/predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n\r\n")
        with connect(f"{sockets}/api/screen") as screen:
            for _ in range(300):
                if json.loads(screen.recv(20))["transcript"] == "l":
                    break
                screen.send(jpeg(hand("l")))
            httpx.post(f"{address}/api/staff")
        kinds = [json.loads(events.recv(20))["event"] for _ in range(6)]
        assert kinds == ["arrive", "sign", "staff", "camera_lost", "word", "leave"]
        assert all(link.raddr.ip == "127.0.0.1" for link in psutil.Process(server.pid).net_connections() if link.raddr)
    server.terminate()
    assert (server.wait(20), "ERROR" in server.stderr.read()) == (0, False)
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("verb", [["serve", "--port", "0", "--camera"], ["live"]])
def test_it_reports_to_systemd_and_stops_cleanly(verb, stop, tmp_path):
    clip = write_clip(tmp_path / "a.mkv", [wall()] * 400, times=[20.0 * n for n in range(400)], codec="libx264")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(name := str(tmp_path / "n"))
        systemd.settimeout(30)
        env = os.environ | {"NOTIFY_SOCKET": name}
        with subprocess.Popen([*COMMAND, *verb, clip], env=env, stderr=subprocess.PIPE, text=True) as running:
            assert b"WATCHDOG=1" in systemd.recv(100)
            running.send_signal(stop)
            assert running.wait(20) == 0
            assert "Traceback" not in running.stderr.read()


def test_a_listener_that_reads_nothing_holds_nobody_up(letters):
    async def scene():
        kiosk = Kiosk(letters.stream())
        with kiosk.listening() as deaf, kiosk.listening() as alert:
            for _ in range(2 * MAX_BACKLOG):
                kiosk.call_staff()
                assert alert.get_nowait().event == "staff"
            return deaf.qsize()

    with ThreadPoolExecutor(1) as pool:  # the browser tests keep a loop running on this thread
        assert pool.submit(asyncio.run, scene()).result() == MAX_BACKLOG
