import subprocess
import sys
from collections.abc import Sized

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import signkiosk
from signkiosk import drawn
from signkiosk.manifest import Calibration
from signkiosk.modelfile import read_model, write_model
from signkiosk.tracking.roi import RotatedRoi
from tests.support import cli, hand, records, shifted, show_faces, wall, word_frames, write_clip


def play(stream, scenes, rate=25):
    """Each scene is a picture and its seconds, or a list of frames."""
    frames = [f for s in scenes for f in (s if isinstance(s, list) else [s[0]] * round(s[1] * rate))]
    return [event for index, frame in enumerate(frames) for event in stream.feed(frame, index / rate)]


def told(events):
    return [
        event.label if event.event == "sign" else (event.event, event.label) if event.label else [event.event]
        for event in events
    ]


def signs(events):
    return [event.label for event in events if event.event == "sign"]


@pytest.mark.parametrize("rate", [10, 25, 60])
def test_a_visit_from_arrival_to_departure(letters, rate):
    events = play(letters.stream(), [(wall(), 1), (hand("b"), 3), (hand("y"), 0.6), (wall(), 6)], rate)
    assert told(events) == [["arrive"], "b", "y", ("word", "by"), ["leave"]]
    assert 1 <= events[1].start < events[1].time < 1.45


def test_a_letter_is_doubled_by_a_slide_or_by_lowering_the_hand(letters):
    slide = [shifted(hand("l"), right) for right in range(0, 70, 10)]
    assert signs(play(letters.stream(), [(hand("l"), 0.6), slide, (slide[-1], 0.6)])) == ["l", "l"]
    assert signs(play(letters.stream(), [(hand("l"), 0.6), (wall(), 0.5), (hand("l"), 0.6)])) == ["l", "l"]


def test_a_drifting_hand_is_one_letter_and_a_waving_one_is_none(letters):
    assert signs(play(letters.stream(), [[shifted(hand("l"), right / 2) for right in range(-100, 100)]])) == ["l"]
    circling = [shifted(hand("l"), 45 * np.cos(turn), 35 * np.sin(turn)) for turn in np.arange(0, 18, 0.3)]
    assert signs(play(letters.stream(), [circling])) == []
    assert signs(play(letters.stream(), [word_frames("wave", seconds=6)])) == []


def test_rotation_and_zone(letters):
    sideways = np.rot90(np.hstack([hand("b"), hand("y")]))
    for zone, letter in (((0, 0, 0.5, 1), "b"), ((0.5, 0, 1, 1), "y")):
        stream = letters.stream(rotate=90, zone=zone)
        assert signs(play(stream, [(sideways, 0.6)])) == [letter]
        assert zone[0] < stream.overlay().hands[0][0, 0] < zone[2]
    with pytest.raises(signkiosk.UsageError, match="from 0 to 1"):
        letters.stream(zone=(0, 0, 640, 480))


def test_the_starter_reads_its_guide_box():
    def framed(letter):
        frame = wall((640, 480)).copy()
        frame[96:384, 176:464] = drawn.draw(letter, (288, 288))
        return frame

    scenes = [(wall((640, 480)), 1), (framed("l"), 2), (framed("y"), 1), (wall((640, 480)), 2)]
    assert signs(play(signkiosk.load().stream(), scenes)) == ["l", "y"]


@pytest.mark.parametrize("recipe", ["words", "words-paper"])
def test_one_event_for_each_word_soon_after_it_ends(trained, recipe):
    scenes = []
    for word in ("wave", "nod", "circle"):
        frames = word_frames(word)
        scenes += [frames, (frames[-1] if recipe == "words-paper" else wall(), 1.6)]
    events = [e for e in play(signkiosk.load(trained(recipe)[1]).stream(), scenes) if e.event == "sign"]
    assert signs(events) == ["wave", "nod", "circle"]
    assert all(0 < event.time - (2.8 * index + 1.2) < 1 for index, event in enumerate(events))


def test_a_hand_that_only_rests_gives_no_word(words):
    assert signs(play(words.stream(), [(wall(), 1), (hand("5"), 4), (wall(), 1)])) == []


def test_signing_that_cannot_be_named_is_not_understood(shipped, tmp_path):
    manifest, graphs = read_model(shipped / "letters.signkiosk")
    write_model(tmp_path / "a", msgspec.structs.replace(manifest, thresholds=Calibration(stream=1)), graphs)
    stream = signkiosk.load(tmp_path / "a", allow="a-z").stream()
    arrive, unclear = play(stream, [(hand("l"), 3)])
    assert (arrive.event, unclear.event, unclear.label) == ("arrive", "not_understood", None)
    assert [guess["label"] for guess in unclear.as_json()["top"]][:1] == ["l"]


def test_a_stall_forgets_the_half_seen_sign_and_a_new_size_is_followed(trained):
    stream, frames = signkiosk.load(trained("words")[1]).stream(), word_frames("wave")
    events = [event for index, frame in enumerate(frames) for event in stream.push(frame, index / 25)]
    later = [wall()] * 25 + [np.pad(f, ((0, 40), (0, 80), (0, 0)), "edge") for f in word_frames("nod") + [wall()] * 25]
    events += [event for index, frame in enumerate(later) for event in stream.push(frame, 60 + index / 25)]
    assert signs(events) == ["nod"]


def test_a_file_gives_the_same_events_every_time(tmp_path, shipped, letters):
    path = write_clip(tmp_path / "a.mp4", [wall()] * 10 + [hand("l")] * 20 + [hand("y")] * 20)
    first, second = (cli("live", path, "--json", "--model", shipped / "letters.signkiosk").stdout for _ in range(2))
    assert first == second
    assert [record["event"] for record in records(first)] == ["arrive", "sign", "sign", "word", "leave"]
    assert list(records(first)[1]) == ["event", "label", "confidence", "start", "end", "time"]
    assert [sign.label for sign in letters.watch(path)] == ["l", "y"]
    example = [sys.executable, "examples/own_camera.py", shipped / "letters.signkiosk", path]
    assert subprocess.check_output(example, text=True).split()[::2] == ["l", "y"]


def test_a_held_frame_in_a_file_of_variable_rate_still_counts(tmp_path, letters):
    path = write_clip(tmp_path / "a.mkv", [wall(), hand("l"), wall(), wall()], "libx264", times=[0, 0.1, 3, 3.1])
    assert [sign.label for sign in letters.watch(path)] == ["l"]


SCENES = st.tuples(
    st.sampled_from(["l", "y", None]),
    st.sampled_from([(320, 240), (240, 240)]),
    st.sampled_from([-5, 0, 0.08, 1, 9]),
    st.integers(1, 9),
)


@settings(max_examples=25)
@given(st.lists(SCENES, max_size=6), st.booleans())
def test_events_keep_their_order_whatever_the_source_does(letters, words, scenes, moving):
    stream, events, time = (words if moving else letters).stream(), [], 0
    for sign, size, jump, frames in scenes:
        time += jump
        for _ in range(frames):
            events += stream.feed(hand(sign, size) if sign else wall(size), time := time + 0.08)
    present = False
    for event in events + stream.finish():
        assert present == (event.event != "arrive")
        present = event.event != "leave"
        assert event.start is None or event.start <= event.end <= event.time
    assert not present


@pytest.mark.parametrize("name", ["letters", "words"])
def test_what_a_stream_keeps_does_not_grow(request, name):
    stream, kept = request.getfixturevalue(name).stream(), []
    for index in range(900):
        stream.feed(hand("l") if index % 300 < 250 else wall(), index * 0.08)
        if index % 300 == 200:
            state = {key: value for key, value in vars(stream.session.reader).items() if isinstance(value, Sized)}
            kept.append(sum(map(len, state.values())))
    assert max(kept) <= 1.2 * kept[0]


@pytest.mark.parametrize("signer", range(4))
@pytest.mark.parametrize("size", [(320, 240), (640, 480)])
def test_a_hand_that_is_there_from_the_first_frame_is_read_as_its_picture_is(letters, signer, size):
    assert signs(play(letters.stream(), [(hand("b", size, signer=signer), 1)])) == ["b"]


def test_it_takes_a_sure_face_to_arrive_but_not_to_stay(letters, monkeypatch):
    stream, flickering = letters.stream(), [wall() + 60 * (n % 2) for n in range(60)]
    for start, sure, expected in ((0, False, []), (5, True, ["arrive"]), (10, False, [])):
        show_faces(monkeypatch, RotatedRoi(160, 70, 50), score=0.9 if sure else 0.6)
        assert [e.event for n, frame in enumerate(flickering) for e in stream.feed(frame, start + n / 12)] == expected
