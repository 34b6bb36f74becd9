"""Both screens in headless Chromium, by touch. Set SIGNKIOSK_SCREENSHOTS to a folder to get pictures of each state."""

import base64
import contextlib
import itertools
import json
import os
import shutil
import socket
import threading
import time
from pathlib import Path

import cv2
import httpx
import msgspec
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright
from websockets.sync.client import connect

import signkiosk
from signkiosk.datasets import read_data
from signkiosk.live.stream import Stream
from signkiosk.manifest import Calibration
from signkiosk.media.cameras import Camera
from signkiosk.modelfile import read_model, write_model
from signkiosk.server.app import create_app
from signkiosk.server.kiosk import Kiosk
from tests.support import hand, wall, word_frames, write_clip

expect.set_options(timeout=30_000)

SIZES = [{"width": 1024, "height": 600}, {"width": 1080, "height": 1920}]
DOUBLE_TAP_MS = 450
LAYOUT_FAULTS = """() => {
  const faults = [];
  const root = document.querySelector("dialog[open]") ?? document.body;
  for (const box of root.querySelectorAll("button, a, input, select, h1, h2, p, span")) {
    if (!box.checkVisibility() || box.closest("#library, #known")) continue;
    const { left, top, right, bottom, width, height } = box.getBoundingClientRect();
    const name = box.id || box.textContent;
    const size = parseFloat(getComputedStyle(box).fontSize);
    if (left < 0 || top < 0 || right > innerWidth || bottom > innerHeight) faults.push(`${name} is off the screen`);
    const cut = box.scrollWidth > box.clientWidth + 1 || box.scrollHeight > box.clientHeight + size / 4;
    if (cut) faults.push(`${name} is cut`);
    if (box.textContent && size < 13) faults.push(`${name} is too small to read`);
    if (!box.matches("button, a") || (box.closest("#signs") && !document.getElementById("unsure").hidden)) continue;
    if (Math.min(width, height) < 44) faults.push(`${name} is too small to tap`);
    if (!box.contains(document.elementFromPoint(left + width / 2, top + height / 2))) faults.push(`${name} is covered`);
  }
  return faults;
}"""


class Server:
    """In this process, so that it starts at once. It keeps its port when it starts again."""

    def __init__(self):
        self.port, self._running = 0, None

    def start(self, model, **options):
        listener = socket.create_server(("127.0.0.1", self.port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = listener.getsockname()[1]
        self.address = f"http://127.0.0.1:{self.port}"
        config = uvicorn.Config(create_app(model, **options), log_config=None, timeout_graceful_shutdown=1)
        self._running = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._running.run, args=([listener],))
        self._thread.start()

    def stop(self):
        self._running.should_exit = True
        self._thread.join()

    def post(self, name, **body):
        return httpx.post(f"{self.address}/api/{name}", json=body, timeout=30).raise_for_status().json()

    def health(self):
        return httpx.get(f"{self.address}/api/health", timeout=30).json()["status"]

    def events(self):
        return connect(f"ws://127.0.0.1:{self.port}/api/events")


@pytest.fixture
def server():
    yield (server := Server())
    server.stop()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def visit(browser, server):
    """Opens a page whose camera shows `picture`. With none, the camera is Chromium's own test pattern."""
    faults = []

    def open_page(picture=None, path="/", prepare=lambda page: None):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith((server.address, "data:")) or faults.append(sent.url))
        if picture is not None:
            page.add_init_script(path=Path(__file__).with_name("browser_camera.js"))
        prepare(page)
        page.goto(server.address + path)
        if picture is not None:
            show(page, picture)
        return page

    with contextlib.closing(browser.new_context(viewport=SIZES[0], has_touch=True)) as context:
        yield open_page
    assert not faults


@pytest.fixture
def pretend(monkeypatch):
    """What is put into this dictionary overrides the state, for states that are slow to sign."""
    changes, real = {}, Kiosk.state
    monkeypatch.setattr(Kiosk, "state", lambda kiosk: real(kiosk) | changes)
    return changes


def show(page, picture):
    png = base64.b64encode(cv2.imencode(".png", picture)[1]).decode()
    page.evaluate("address => camera.show(address)", f"data:image/png;base64,{png}")


def tap(page, selector):
    """A single tap, which is not the second of a double one."""
    page.wait_for_timeout(DOUBLE_TAP_MS)
    page.tap(selector)


def check_layout(page, name):
    """At both sizes, all text is whole and legible, and each button can be tapped."""
    for size in reversed(SIZES):
        page.set_viewport_size(size)
        page.evaluate("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
        if folder := os.environ.get("SIGNKIOSK_SCREENSHOTS"):
            page.wait_for_timeout(500)
            page.screenshot(path=f"{folder}/{name}-{size['width']}.png")
        assert page.evaluate(LAYOUT_FAULTS) == [], (name, size)


def expect_picture(page, shown=True):
    blank = "[width='0']"
    expect(page.locator(f"#preview:not({blank})" if shown else f"#preview{blank}")).to_have_count(1)
    expect(page.locator("#trouble")).to_be_visible(visible=not shown)


def test_spelling_correcting_and_practising(server, visit, letters):
    server.start(letters, word_pause=60, leave_after=60)
    server.post("expect", spelling=["Way"], prompt="Spell your last name")
    page, size = visit(wall()), (640, 480)
    text = page.locator("#transcript")
    expect(page.locator("#hint")).to_have_text("Raise your hand")
    for spelt in ("w", "wa", "way"):
        show(page, hand(spelt[-1], size))
        expect(text).to_have_text(spelt)
    check_layout(page, "kiosk")

    page.tap("#show-chart")
    expect(page.locator("#signs canvas")).to_have_count(26)
    show(page, hand("l", size))
    expect(page.locator("#signs .seen")).to_have_text("l")
    check_layout(page, "alphabet")
    tap(page, "#close")
    with server.events() as events:
        page.dblclick("#done")
        heard = [json.loads(events.recv(30)) for _ in range(2)]
        assert [(event["event"], event["label"]) for event in heard] == [("word", "way"), ("answer", "Way")]
    page.dblclick("#undo")
    expect(text).to_have_text("wa")
    page.keyboard.press("c")
    expect(text).to_have_text("Your signs appear here")


def test_choices_stay_text_and_survive_a_double_tap(server, visit, shipped, tmp_path):
    manifest, graphs = read_model(shipped / "letters.signkiosk")
    labels = [label.replace("l", "<i>l</i>") for label in manifest.labels]
    unsure = msgspec.structs.replace(manifest, labels=labels, thresholds=Calibration(stream=1))
    write_model(tmp_path / "unsure.signkiosk", unsure, graphs)
    server.start(signkiosk.load(tmp_path / "unsure.signkiosk", threads=1), word_pause=60)
    page = visit(hand("l"))
    expect(page.locator("#choices button")).to_have_count(3)
    check_layout(page, "choices")
    page.locator("#choices button").first.dblclick()
    expect(page.locator("#transcript")).to_have_text("<i>l</i>")
    expect(page.locator("i, #hint.problem")).to_have_count(0)
    show(page, hand("y"))
    tap(page, "#reject")
    expect(page.locator("#unsure")).to_be_hidden()
    expect(page.locator("#transcript")).to_have_text("<i>l</i>")


def test_a_menu_long_text_and_a_translation_fit_both_screens(server, visit, letters, words, pretend, tmp_path):
    translation = 'undo = "Rückgängig"\ntoo_far = "Bitte kommen Sie näher"\nstaff_none = "Mitarbeitende herbeirufen"'
    (tmp_path / "de.toml").write_text(translation)
    server.start(signkiosk.load([words.path, letters.path], threads=1), text=tmp_path / "de.toml")
    server.post("expect", signs=words.labels[:12], prompt="What brings you here today?")
    page = visit(wall())
    expect(page.locator("#page")).to_have_text("1 / 2")
    drawing = "document.querySelector('#signs canvas').toDataURL()"
    assert any(page.wait_for_timeout(100) or page.evaluate(drawing) != first for first in [page.evaluate(drawing)] * 50)
    check_layout(page, "menu")
    page.tap("#next")
    page.tap(f"#signs [value={words.labels[11]}]")
    expect(page.locator("#signs button")).to_have_text([words.labels[11]])
    check_layout(page, "menu-enlarged")
    pretend.update(choices=["thanksgiving", "who", "birthday"], transcript="thanksgiving")
    expect(page.locator("#unsure")).to_be_visible()
    check_layout(page, "menu-choices")

    server.post("expect", prompt="Please tell us, in your own words, why you have come to the clinic today. " * 4)
    said = [f"computer{number}" for number in range(60)]
    pretend.update(
        choices=[], transcript=" ".join(said), reason="too_far", guess={"label": "thanksgiving", "confidence": 0.6}
    )
    expect(page.locator("#hint")).to_have_text("Bitte kommen Sie näher")
    check_layout(page, "long-text")
    ellipsis, *shown = page.inner_text("#transcript").split()
    assert (ellipsis, shown) == ("…", said[-len(shown) :])

    server.post("expect", digits=4, prompt="Your year of birth")
    pretend.update(transcript="19", reason="wrong_length", guess=None)
    expect(page.locator("#transcript")).to_have_text("19__")
    check_layout(page, "digits")


def test_a_chart_of_thousands_has_an_index(server, visit, words, monkeypatch):
    endings = ["".join(pair) for pair in itertools.product("aeiou", "bdkt")]
    signs = (*words.labels, *(f"{label}-{ending}" for label in words.labels for ending in endings))
    monkeypatch.setattr(Kiosk, "labels", signs)
    server.start(words)
    page = visit(wall())
    expect_picture(page)
    page.tap("#show-chart")
    expect(page.locator("#signs button")).to_have_count(8)
    check_layout(page, "chart")
    for beginning in ("b", "bo"):
        tap(page, f"#index button:text-is('{beginning}')")
    expect(page.locator("#signs button").first).to_have_text("book")
    check_layout(page, "chart-index")
    page.keyboard.press("Escape")
    expect(page.locator("#transcript")).to_be_visible()


def test_a_camera_that_is_unplugged_or_freezes_comes_back_and_leaves_no_face(server, visit, letters, monkeypatch):
    monkeypatch.setattr(Camera, "frozen_seconds", 1.5)
    server.start(letters)
    page = visit(hand("l"))
    expect(page.locator("#transcript")).to_have_text("l")
    page.evaluate("camera.unplug()")
    expect(page.locator("#trouble p")).to_have_text("No camera is plugged in")
    expect_picture(page, False)
    expect(page.locator("#transcript")).to_have_text("Your signs appear here")
    assert server.health() == "camera lost"
    page.tap("#staff")
    expect(page.locator("#staff")).to_have_text("Cannot reach staff yet")
    check_layout(page, "unplugged")
    page.evaluate("camera.fault = ''")
    expect_picture(page)

    opened = page.evaluate("camera.frozen = true, camera.opened")
    expect(page.locator("#trouble p")).to_have_text("No new picture")
    expect_picture(page, False)
    assert server.health() == "camera lost"
    assert any(page.wait_for_timeout(100) or page.evaluate("camera.opened") > opened for _ in range(300))
    page.evaluate("camera.frozen = false")
    expect_picture(page)
    assert server.health() == "ok"


def test_a_restart_with_another_model_and_camera_loses_no_call_for_staff(server, visit, letters, words, tmp_path):
    server.start(letters)
    page = visit(wall())
    staff = page.locator("#staff")
    expect_picture(page)
    server.stop()
    expect(page.locator("#trouble h2")).to_have_text("Not connected")
    expect_picture(page, False)
    page.tap("#staff")
    expect(staff).to_have_text("Call not sent yet")
    check_layout(page, "offline")

    server.start(letters)
    with server.events() as events:
        expect(staff).to_have_text("Calling. No answer yet")
        assert json.loads(events.recv(30))["event"] == "staff"
        check_layout(page, "staff-waiting")
    server.stop()
    server.start(words, camera=str(write_clip(tmp_path / "machine.mp4", [wall()] * 25)))
    with server.events() as events:
        assert json.loads(events.recv(30))["event"] == "staff"
    server.post("staff/acknowledge")
    expect(staff).to_have_text("Staff have your call")
    expect_picture(page)
    assert page.evaluate("camera.track.readyState") == "ended"
    page.tap("#show-chart")
    expect(page.locator("#signs button").first).to_have_text(min(words.labels))
    check_layout(page, "staff-acknowledged")


def test_failed_first_requests_and_a_second_tab_need_no_reload(server, visit, tmp_path):
    def fail_once(page):
        for address in ("**/gallery.js", "**/api/text"):
            page.route(address, lambda route: route.abort(), times=1)

    server.start(signkiosk.load(threads=1), record=tmp_path)
    first = visit(prepare=fail_once)
    expect_picture(first)
    second = visit(wall(), "/record")
    expect(first.locator("#trouble h2")).to_have_text("Another screen has the camera")
    check_layout(first, "second-tab")
    first.tap("#take-camera")
    expect(second.locator("#trouble h2")).to_have_text("Another screen has the camera")
    expect(first.locator("#hint")).to_have_text("Put your hand in the box")  # and not "Practice only"
    first.close()
    expect_picture(second)


def test_recording_by_touch_on_a_slow_machine_and_teaching(server, visit, words, tmp_path, monkeypatch):
    monkeypatch.setattr(Stream, "see", lambda stream, frame, see=Stream.see: (time.sleep(0.7), see(stream, frame)))
    write_clip(tmp_path / "greet" / "Ann@20270101-090000-0123456789ab.mp4", word_frames("wave", signer=1))
    server.start(words, record=tmp_path)
    page = visit(hand("5"), "/record")
    page.evaluate("camera.moving = true")
    status = page.locator("#status")
    expect_picture(page)
    page.tap("#record")
    expect(status).to_have_text("Name the sign first")
    page.tap("#label")
    page.tap("#known button")
    tap(page, "#signer")
    for key in "ann":
        page.tap(f"#keys button:text-is('{key}')")
    check_layout(page, "record-names")
    page.tap("#picker form button")
    page.tap("#record")
    expect(page.locator("#countdown")).to_be_visible()
    expect(page.locator("#signer")).to_be_disabled()
    expect(page.locator("#takes")).to_have_attribute("inert", "")
    expect(status).to_have_text("Saved greet by Ann")
    expect(page.locator("#takes small")).to_have_text("2 takes, 1 signer")
    old, new = (sample.path for sample in read_data([tmp_path]).samples)

    page.tap("[aria-label='greet, take 1 by Ann']")
    expect(page.locator("#replay")).to_have_js_property("naturalWidth", 320)
    check_layout(page, "record-replay")
    page.dblclick("#delete")
    expect(status).to_have_text("Deleted greet, take 1 by Ann")
    expect(page.locator("#record")).to_be_focused()  # so Enter cannot delete another
    assert (old.exists(), new.exists()) == (False, True)
    check_layout(page, "record")
    page.tap(".deleted")
    page.tap("#restore")
    expect(page.locator("#takes small")).to_have_text("2 takes, 1 signer")

    page.tap("#teach")
    expect(page.locator("#lesson-title")).to_have_text("The kiosk now uses 1 taught sign", timeout=120_000)
    check_layout(page, "record-lesson")
    assert "greet" in [sign["label"] for sign in httpx.get(f"{server.address}/api/model").json()["signs"]]
