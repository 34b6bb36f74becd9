import configparser
import fcntl
import socket
import struct
import sys
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import numpy as np
import pytest

from signkiosk import diagnosis
from signkiosk.media import devices
from signkiosk.media.cameras import Camera
from signkiosk.media.devices import Capture, camera_addresses
from tests.support import cli, wall, write_clip

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the devices are Linux's")


@pytest.fixture
def opencv(monkeypatch, tmp_path):
    """Devices are files under `tmp_path`, and OpenCV's capture only notes what it is asked."""

    class VideoCapture:
        def __init__(self, address, backend):
            self.address, self.thread, self.settings = address, threading.current_thread(), []
            opened.append(self)

        def set(self, *setting):
            self.settings.append(setting)

        def get(self, _):
            return -1

        def read(self):
            time.sleep(0.005)
            return True, np.zeros((4, 4, 3), np.uint8)

        def release(self):
            pass

    opened = []
    monkeypatch.setattr(cv2, "VideoCapture", VideoCapture)
    monkeypatch.setattr(devices, "_DEVICES", tmp_path)
    return opened


def test_a_size_is_asked_for_compressed(opencv):
    Capture(0, (1280, 720))
    mjpg = (cv2.CAP_PROP_FOURCC, int.from_bytes(b"MJPG", "little"))
    assert opencv[0].settings == [mjpg, (cv2.CAP_PROP_FRAME_WIDTH, 1280), (cv2.CAP_PROP_FRAME_HEIGHT, 720)]


@pytest.mark.parametrize("by_number", [True, False])
def test_a_camera_is_followed_to_another_number(by_number, opencv, tmp_path):
    (links := tmp_path / "v4l/by-id").mkdir(parents=True)
    for name, node in (("usb-door", "video0"), ("usb-kiosk", "video2")):
        (tmp_path / node).touch()
        (links / name).symlink_to(f"../../{node}")
    camera = Camera(2 if by_number else str(tmp_path / "video2"))
    (tmp_path / "video2").rename(tmp_path / "video5")
    (links / "usb-kiosk").unlink()
    (links / "usb-kiosk").symlink_to("../../video5")
    next(camera.frames())
    assert Path(opencv[0].address).resolve().name == "video5"


def test_a_name_for_a_port_is_kept(opencv, tmp_path):
    (tmp_path / "video0").touch()
    for kind in ("by-id", "by-path"):
        (tmp_path / "v4l" / kind).mkdir(parents=True)
        (tmp_path / "v4l" / kind / "usb").symlink_to("../../video0")
    next(Camera(str(tmp_path / "v4l/by-path/usb")).frames())
    assert "by-path" in opencv[0].address


@pytest.mark.parametrize("system", ["darwin", "linux"])
def test_macos_opens_a_camera_first_on_the_calling_thread(system, opencv, monkeypatch):
    monkeypatch.setattr(sys, "platform", system)
    next(Camera(0).frames())
    assert (opencv[0].thread is threading.main_thread()) == (system == "darwin")


def test_nodes_that_are_no_cameras_are_passed_over(opencv, tmp_path, monkeypatch):
    nodes = {
        "video0": (b"uvcvideo", 0x04200001),
        "video1": (b"uvcvideo", 0x04A00000),  # its metadata
        "video2": (b"unicam", 0x25A00001),  # the ribbon cable's, which only libcamera can drive
        "video10": (b"bcm2835-codec", 0x04204000),
        "video14": (b"bcm2835-isp", 0x04200001),
    }

    def query(device, request, _):
        driver, capabilities = nodes[Path(device.name).name]
        return struct.pack("16s32s32s6I", driver, b"card", b"bus", 1, 0xFFFFFFFF, capabilities, 0, 0, 0)

    for name in nodes:
        (tmp_path / name).touch()
    monkeypatch.setattr(fcntl, "ioctl", query)
    assert camera_addresses() == [str(tmp_path / "video0")]


def test_a_silent_network_camera_is_given_up_in_time(monkeypatch):
    monkeypatch.setattr(devices, "OPEN_TIMEOUT_MS", 300)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        started = time.monotonic()
        assert Capture(f"http://127.0.0.1:{silent.getsockname()[1]}/video", None).read() is None
        assert 0.25 < time.monotonic() - started < 10


def test_a_stream_s_pixels_are_made_square(tmp_path):
    write_clip(tmp_path / "a.ts", [wall((160, 240))] * 9, "libx264", aspect=2)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        capture = Capture(f"http://127.0.0.1:{server.server_port}/a.ts", None)
        assert capture.read().shape == (240, 320, 3)
        capture.release()
        server.shutdown()


def test_doctor_names_clashing_cudnn_wheels(monkeypatch):
    monkeypatch.setattr(diagnosis, "_version", {"nvidia-cudnn-cu12": "9", "nvidia-cudnn-cu13": "9"}.get)
    assert "nvidia-cudnn-cu12 and nvidia-cudnn-cu13 overwrite each other" in cli("doctor", status=1).stdout


def test_the_service_can_write_recordings_and_reach_a_gpu():
    unit = configparser.ConfigParser(strict=False, interpolation=None)
    unit.read(Path(__file__).parents[2] / "deploy/signkiosk.service")
    service = unit["Service"]
    assert service["WorkingDirectory"] == f"/var/lib/{service['StateDirectory']}"
    assert service["ExecStartPre"].startswith("-+/usr/bin/nvidia-modprobe")
