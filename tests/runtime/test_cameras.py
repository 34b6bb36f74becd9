import itertools
import threading
import time

import numpy as np
import pytest

import signkiosk
from signkiosk.live.sources import play_camera
from signkiosk.media.cameras import Camera
from tests.support import cli


class Quick(Camera):
    first_frame_seconds, silent_seconds, frozen_seconds, longest_back_off = 3.0, 0.4, 0.3, 0.4


class Device:
    """Opens as `Capture` does. Each opening runs the next script: a generator of frames."""

    def __init__(self, *scripts):
        self.scripts, self.released = iter(scripts), threading.Event()

    def __call__(self, address, size):
        device, frames = self, next(self.scripts, iter(()))

        class Capture:
            def read(self):
                time.sleep(0.005)
                return next(frames, None)

            def release(self):
                device.released.set()

        return Capture()


def working(count=None, shape=(48, 64, 3)):
    return (np.full(shape, number % 251, np.uint8) for number in itertools.islice(itertools.count(), count))


def blocking():
    yield from working(5)
    time.sleep(30)


@pytest.mark.parametrize(
    "failing",
    [lambda: working(5), blocking, lambda: itertools.chain(working(5), itertools.repeat(next(working())))],
    ids=["ends", "blocks", "repeats its last frame"],
)
def test_a_failure_is_reported_and_the_camera_comes_back_in_another_size(failing):
    camera, events = Quick(0, opener=Device(failing(), iter(()), working(shape=(90, 120, 3)))), []
    stream, shapes = signkiosk.load().stream(), []
    stream.see = lambda frame, see=stream.see: (shapes.append(frame.picture.shape), see(frame))
    for _ in itertools.islice(play_camera(stream, camera), 2000):
        events += [event.event for event in stream.take_events() if event.event.startswith("camera")]
        if "camera_back" in events:
            break
    assert events == ["camera_lost", "camera_back"]
    assert shapes[-1] == (90, 120, 3)


def test_a_slow_reader_gets_the_newest_frame_and_the_dropped_are_counted():
    device = Device(itertools.chain(working(20), itertools.repeat(np.full((48, 64, 3), 19, np.uint8))))
    camera = Camera(0, opener=device)
    frames = camera.frames()
    next(frames)
    while camera.dropped < 20:
        time.sleep(0.01)
    assert next(frames).picture[0, 0, 0] == 19
    frames.close()
    assert device.released.wait(5)


def test_a_camera_must_prove_a_first_frame_and_its_password_is_not_shown():
    with pytest.raises(signkiosk.InputError, match=r"^camera rtsp://127.0.0.1/door: .*gives no frames.*Raspberry Pi"):
        next(Quick("rtsp://admin:secret@127.0.0.1/door?key=secret", opener=Device()).frames())


def test_live_names_a_source_that_is_not_there():
    assert "camera /dev/video-absent: cannot be opened" in cli("live", "/dev/video-absent", status=1).stderr
    assert "absent.mp4: no such file" in cli("live", "absent.mp4", status=1).stderr


def test_a_camera_that_is_slow_to_start_is_waited_for_when_it_comes_back_too():
    def slow():
        time.sleep(1.2)
        yield from working(shape=(9, 9, 3))

    frames = Quick(0, opener=Device(working(5), slow())).frames()
    assert any(frame and frame.picture.shape == (9, 9, 3) for frame in itertools.islice(frames, 100))
