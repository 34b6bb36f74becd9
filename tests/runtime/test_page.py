"""The kiosk's page in headless Chromium, whose fake camera plays a clip."""

import json
import os
import shutil

import msgspec
import pytest
from playwright.sync_api import expect, sync_playwright
from websockets.sync.client import connect

from signkiosk.datasets import read_data
from signkiosk.manifest import Calibration
from signkiosk.modelfile import read_model, write_model
from tests.support import hand, wall, word_frames, write_clip

expect.set_options(timeout=30_000)


@pytest.fixture
def visit(tmp_path):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    faults = []
    with sync_playwright() as playwright:

        def open_page(address, frames, **options):
            clip = write_clip(tmp_path / "camera.y4m", frames, "rawvideo")
            flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream", "--disable-quic"]
            flags.append(f"--use-file-for-fake-video-capture={clip}")
            browser = playwright.chromium.launch(executable_path=chromium, args=flags)
            page = browser.new_page(viewport={"width": 1280, "height": 720}, **options)
            page.on("pageerror", faults.append)
            page.on("request", lambda request: request.url.startswith((address, "blob:")) or faults.append(request.url))
            page.goto(address)
            return page

        yield open_page
    assert not faults


def screenshot(page, name):
    if folder := os.environ.get("SIGNKIOSK_SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png")


def test_from_frames_to_transcript_and_away_again(serve, visit, shipped):
    _, address = serve("--model", shipped / "letters.signkiosk", "--allow", "a-z")
    size = (640, 480)
    spelling = [hand(letter, size) for letter in "way" for _ in range(25)]
    page = visit(address, [wall(size)] * 60 + spelling + [spelling[-1]] * 75 + [wall(size)] * 150)
    expect(page.locator("#hint")).to_have_text("Raise your hand to sign")
    expect(page.locator("#transcript")).to_have_text("way")
    expect(page.locator("#guess")).to_have_text("y")
    screenshot(page, "kiosk")
    page.keyboard.press("Backspace")
    expect(page.locator("#transcript")).to_have_text("wa")
    expect(page.locator("#transcript")).to_be_empty()
    page.keyboard.press("s")
    expect(page.locator("#signs canvas")).to_have_count(26)
    screenshot(page, "chart")


def test_picking_and_calling_staff_by_touch_with_labels_that_stay_text(serve, visit, shipped, tmp_path):
    manifest, graphs = read_model(shipped / "letters.signkiosk")
    labels = [label.replace("l", "<i>l</i>") for label in manifest.labels]
    unsure = msgspec.structs.replace(manifest, labels=labels, thresholds=Calibration(stream=1))
    write_model(tmp_path / "unsure.signkiosk", unsure, graphs)
    _, address = serve("--model", tmp_path / "unsure.signkiosk")
    page = visit(address, [hand("l")] * 5, has_touch=True)
    expect(page.locator("#choices button")).to_have_count(3)
    screenshot(page, "unsure")
    with connect(f"{address.replace('http', 'ws')}/api/events") as events:
        page.locator("#choices button").first.tap()
        expect(page.locator("#transcript")).to_have_text("<i>l</i>")
        page.locator("#staff").tap()
        assert [json.loads(events.recv(20))["event"] for _ in range(2)] == ["sign", "staff"]
    expect(page.locator("i")).to_have_count(0)


@pytest.mark.parametrize(("model", "suffix"), [("letters", ".jpg"), ("words", ".mp4")])
def test_from_recording_to_files(serve, visit, shipped, tmp_path, model, suffix):
    frames, arguments = word_frames("wave"), ["--model", shipped / f"{model}.signkiosk", "--record", tmp_path / "signs"]
    if model == "words":  # the machine's camera, this time
        arguments += ["--camera", write_clip(tmp_path / "machine.mp4", frames)]
    page = visit(serve(*arguments)[1], frames)
    page.fill("#label", "hello")
    page.fill("#signer", "one")
    page.keyboard.press("Enter")
    expect(page.locator("#countdown")).to_be_visible()
    expect(page.locator("#counts")).to_contain_text("hello1 by 1 signer")
    page.click("#record-none")
    expect(page.locator("#counts li")).to_have_count(2)
    screenshot(page, f"record-{model}")
    samples = read_data([tmp_path / "signs"]).samples
    assert [(s.label, s.signer, s.path.suffix) for s in samples] == [("hello", "one", suffix), (None, "one", suffix)]
    page.click("#record-undo")
    expect(page.locator("#counts li")).to_have_count(1)
    assert not samples[1].path.exists()
