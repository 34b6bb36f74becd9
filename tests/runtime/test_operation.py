"""What a team that runs kiosks relies on: reloads, uploads that end, metrics and the log."""

import hashlib
import logging
import shutil
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import httpx
import msgspec
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families
from starlette.testclient import TestClient

import signkiosk
from signkiosk.modelfile import STARTER, read_model, write_model
from signkiosk.server import machine_log
from signkiosk.server.app import create_app
from signkiosk.server.monitor import Monitor
from tests.support import hand, word_frames, write_clip

JPEG = cv2.imencode(".jpg", hand("l"))[1].tobytes()


def eventually(condition):
    for _ in range(1200):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("it never happened")


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def metrics(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}


def rewrite(path, labels=lambda label: label, **graphs):
    manifest, own = read_model(path)
    changes = {"labels": list(map(labels, manifest.labels)), "twins": []}
    if directions := manifest.directions:
        names = [name and labels(name) for name in directions.names]
        changes["directions"] = msgspec.structs.replace(directions, names=names)
    write_model(path, msgspec.structs.replace(manifest, **changes), own | graphs)


def sign(screen):
    """Show a hand until it is read, and return the state."""
    for _ in range(100):
        if (state := screen.receive_json())["transcript"]:
            return state
        screen.send_bytes(JPEG)
    pytest.fail("the hand was not read")


@pytest.fixture
def file(shipped, tmp_path):
    return shutil.copy(shipped / "letters.signkiosk", tmp_path / "letters.signkiosk")


@pytest.fixture
def client(file, eager_workers):
    with TestClient(create_app(signkiosk.load(file, allow="a-z", threads=1)), "http://127.0.0.1") as client:
        yield client


def test_new_files_wait_for_the_end_of_the_visit_and_keep_the_step(client, file, caplog):
    caplog.set_level(logging.INFO)
    old = sha256(file)
    client.post("/api/expect", json={"spelling": True, "prompt": "Your name"})
    rewrite(file, str.upper)
    with client.websocket_connect("ws://127.0.0.1/api/screen") as screen:
        assert sign(screen)["transcript"] == "l"
        reloading = client.portal.start_task_soon(client.app.state.models.reload)
        while "wait for the end of the visit" not in caplog.text:
            screen.send_bytes(JPEG)
            assert screen.receive_json()["transcript"].islower()
        assert client.get("/api/model").json()["sha256"] == old
    reloading.result(60)
    assert client.get("/api/model").json()["sha256"] == sha256(file) != old
    with client.websocket_connect("ws://127.0.0.1/api/screen") as screen:
        state = sign(screen)
        assert (state["transcript"], state["prompt"]) == ("L", "Your name")
        shutil.copy(STARTER, file)
        client.portal.call(partial(client.app.state.models.reload, at_once=True))
        assert [each["sha256"] for each in client.get("/api/model").json()["models"]] == [sha256(STARTER)]


def test_broken_files_leave_the_old_in_use(client, file):
    old, whole = sha256(file), file.read_bytes()
    client.post("/api/expect", json={"digits": 4})
    faults = {
        "no loaded model has digits": lambda: rewrite(file, lambda label: label * (1 + label.isdecimal())),
        "graph palm cannot be loaded": lambda: rewrite(file, palm=b"no graph"),
        "cut off": lambda: file.write_bytes(whole[:9999]),
        "no such file": file.unlink,
    }
    for cause, spoil in faults.items():
        spoil()
        with pytest.raises(signkiosk.SignkioskError, match=cause):
            client.portal.call(client.app.state.models.reload)
    assert client.get("/api/model").json()["sha256"] == old
    assert client.post("/api/predict", content=JPEG).json()["label"] == "l"  # by a worker that starts only now
    assert metrics(client)["signkiosk_reloads_total", "failed"] == len(faults)


def test_metrics_and_the_log_count_signs_and_name_none(client, caplog):
    caplog.set_level(logging.DEBUG, "signkiosk")
    client.post("/api/expect", json={"spelling": ["Lovelace"], "prompt": "Whose name?"})
    with client.websocket_connect("ws://127.0.0.1/api/screen") as screen:
        sign(screen)
        client.post("/api/done")
    eventually(lambda: metrics(client)["signkiosk_events_total", "leave"])
    counts = metrics(client)
    assert counts["signkiosk_events_total", "sign"] == counts["signkiosk_not_understood_total", "not_on_list"] == 1
    assert counts["signkiosk_frames_total",] == counts["signkiosk_frame_seconds_count",] > 1
    assert not {"l", "Lovelace"} & {part for key in counts for part in key}
    logged = [record.message for record in caplog.records if record.name.startswith("signkiosk")]
    assert logged == ["the camera gives frames", "the camera is lost"]


@pytest.mark.parametrize(("gaps", "dropped"), [([1 / 15, 1 / 15, 2 / 15, 1 / 15, 1 / 15], 0), ([0.16], 100)])
def test_slowness_counts_as_dropped_frames_and_jitter_does_not(gaps, dropped):
    monitor, now = Monitor(), 0.0
    for gap in gaps * 100:
        monitor.frame(now := now + gap, now, 12.5)
    assert monitor.registry.get_sample_value("signkiosk_frames_dropped_total") == pytest.approx(dropped, rel=0.05)


def test_the_log_leaves_out_what_an_error_quotes_and_keeps_to_a_line():
    error = KeyError("signed")
    record = logging.makeLogRecord({"msg": "using a\nb", "exc_info": (KeyError, error, None)})
    assert machine_log._Formatter().format(record) == "using a\\x0ab\nKeyError"


def test_one_server_s_uploads_signals_and_log(serve, shipped, tmp_path):
    file, log = shutil.copy(shipped / "words.signkiosk", tmp_path / "words.signkiosk"), tmp_path / "machine.log"
    frames = word_frames("wave", seconds=1.2) * 50
    clip = write_clip(tmp_path / "long.mkv", frames, times=[index / 12.5 for index in range(len(frames))]).read_bytes()
    server, address = serve("--model", file, "--threads", 1, "--log", log, "--token", "secret")
    assert "replace TOKEN in the link" in server.stderr.readline()
    process, headers = psutil.Process(server.pid), {"authorization": "Bearer secret"}
    head = f"POST /api/predict?token=secret HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(clip)}\r\n\r\n".encode()
    with httpx.Client(base_url=address, headers=headers, timeout=60) as client, ThreadPoolExecutor(1) as pool:
        uploads = [socket.create_connection(("127.0.0.1", client.base_url.port)) for _ in range(3)]
        for upload in uploads:
            upload.sendall(head + clip)
        eventually(lambda: [worker.nice() > process.nice() for worker in process.children()] == [True, True])
        for upload in uploads:
            upload.close()
        eventually(lambda: metrics(client).get(("signkiosk_uploads_total", "abandoned")) == 3)
        assert not process.children()

        rewrite(file, str.upper)
        server.send_signal(signal.SIGHUP)
        eventually(lambda: metrics(client)["signkiosk_reloads_total", "loaded"])
        assert ("signkiosk_model_info", file.name, sha256(file)) in metrics(client)

        waiting = pool.submit(client.post, "/api/predict", content=clip)
        [worker] = eventually(process.children)
        server.terminate()
        assert (waiting.result().json(), server.wait(20)) == ({"error": "the server is stopping"}, 0)
    assert not worker.is_running()
    lines = [line.split()[1:3] for line in log.read_text().splitlines()]
    assert lines == [["INFO", word] for word in ("started", "using", "SIGHUP:", "using", "stopped")]
