"""The right person, in hard scenes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import staging
from benchmarks.scenes import heads
from signkiosk.datasets import Sample
from signkiosk.media.clips import Frame
from signkiosk.readers import pictures as picture_reader
from signkiosk.sessions import Graphs
from signkiosk.tracking.colour import AutoGain
from signkiosk.tracking.faces import Face
from signkiosk.tracking.landmarks import FULL
from signkiosk.tracking.records import clip_records
from signkiosk.tracking.roi import RotatedRoi
from signkiosk.tracking.stills import find_hands
from signkiosk.tracking.tracker import Tracker
from tests.support import hand, shifted, show_faces, wall

LEFT, RIGHT = RotatedRoi(160, 50, 60), RotatedRoi(480, 50, 60)


def waving(index, sign="l", palm=0.25):
    return shifted(hand(sign, palm=palm), 30 * np.sin(index * 0.7))


def sides(tracked):
    """Of each frame with hands: whether they are all on the right."""
    return [all(one.roi.x > 320 for one in frame.hands.values()) for frame in tracked if frame.hands]


def track(model, frames):
    tracker = Tracker(model.graphs)
    return [tracker.track(frame, index * 0.08) for index, frame in enumerate(frames)]


def test_still_hands_never_take_the_turn(letters, monkeypatch):
    show_faces(monkeypatch, LEFT._replace(side=66), RIGHT)
    tracked = track(letters, [np.hstack([hand("5"), waving(index)]) for index in range(20)])
    assert sides(tracked) == [True] * len(sides(tracked))
    assert len(sides(tracked)) >= 16
    assert tracked[-1].face == RIGHT


def test_the_turn_passes_to_the_one_who_moves(letters, monkeypatch):
    show_faces(monkeypatch, LEFT, RIGHT)
    first = [np.hstack([waving(index, "5"), hand("l")]) for index in range(9)]
    then = [np.hstack([waving(9, "5"), waving(index)]) for index in range(30)]
    tracked = track(letters, first + then)
    assert not any(sides(tracked[:9]))
    assert all(sides(tracked[20:]))
    records = clip_records(tracked)
    assert (records["hands"]["points"][records["hands"]["presence"] > 0][..., 0] > 320).all()


def test_a_signer_beside_a_larger_person_is_followed(letters, monkeypatch):
    show_faces(monkeypatch, LEFT._replace(side=110), RIGHT)
    assert sum(sides(track(letters, [np.hstack([wall(), waving(index)]) for index in range(15)]))) >= 12


def test_a_pause_does_not_lose_the_turn_to_somebody_further_off(letters, monkeypatch):
    show_faces(monkeypatch, RIGHT, LEFT._replace(side=36))
    frames = [np.hstack([waving(n, "5", 0.15), waving(n) if n < 12 else wall()]) for n in range(35)]
    assert all(sides(track(letters, frames)[4:]))


def test_a_nearer_person_takes_the_turn_from_one_who_moves_as_much(letters, monkeypatch):
    show_faces(monkeypatch, RIGHT, LEFT._replace(side=45))
    tracked = track(letters, [np.hstack([waving(n, "5", 0.19), waving(max(n - 6, 0))]) for n in range(30)])
    assert not any(sides(tracked[3:6]))
    assert sides(tracked[25:]) == [True] * 5


def test_a_fist_that_passes_for_a_face_does_not_take_its_own_hand(letters, monkeypatch):
    faces = [Face(RotatedRoi(60, 50, 70), 0.9), Face(RotatedRoi(160, 140, 48), 0.7)]
    monkeypatch.setattr("signkiosk.tracking.people.find_faces", lambda *_, **__: faces)
    assert all(frame.hands and frame.face == faces[0].roi for frame in track(letters, [hand("a")] * 5))


def test_a_doubtful_face_without_hands_does_not_hold_back_the_first_letter(letters, monkeypatch):
    show_faces(monkeypatch, LEFT._replace(side=80), RIGHT, score=0.6)
    assert sides(track(letters, [np.hstack([wall(), hand("l")])] * 3)) == [True] * 3


def test_without_a_face_the_small_network_alone_cannot_start_a_track(letters, monkeypatch):
    run = Graphs.run

    def full_network_sees_no_hand(graphs, name, inputs):
        outputs = run(graphs, name, inputs)
        return [outputs[0], 0 * outputs[1], *outputs[2:]] if name == FULL else outputs

    monkeypatch.setattr(Graphs, "run", full_network_sees_no_hand)
    assert not sides(track(letters, [waving(index) for index in range(4)]))
    show_faces(monkeypatch, LEFT)
    assert len(sides(track(letters, [waving(index) for index in range(4)]))) == 4


def test_in_a_picture_the_nearer_person_counts(letters):
    picture = np.hstack([hand("y", wrist=(0.3, 0.95), palm=0.3), hand("b", wrist=(0.6, 0.5), palm=0.19)])
    assert letters.predict(picture).label == "y"


@pytest.mark.parametrize("stage", [staging.dim, staging.gloves, staging.infrared])
def test_a_letter_in_dim_light_a_glove_or_infrared(letters, stage):
    frames = stage([hand("y")], [], np.random.default_rng(0))
    assert letters.predict(frames[0]).label == "y"
    assert track(letters, [shifted(frames[0], 3 * index) for index in range(8)])[-1].hands


def test_a_hand_that_is_hard_to_see_is_named_only_if_two_looks_agree(letters, monkeypatch):
    (another_letter,) = find_hands(letters.graphs, hand("l"))
    monkeypatch.setattr("signkiosk.extractors.handshape.in_a_mirror", lambda *_: another_letter)
    refused = letters.predict(staging.infrared([hand("y")], [], np.random.default_rng(0))[0])
    assert refused.label is None
    assert refused.confidence < 0.5
    assert letters.predict(hand("y")).label == "y"


@given(st.integers(30, 255))
def test_only_a_dim_video_is_amplified(highlight):
    picture = np.tile(np.linspace(0, highlight, 64).astype(np.uint8)[None, :, None], (48, 1, 3))
    amplified = AutoGain().apply(picture, 0)
    assert amplified is picture if highlight > 120 else amplified.max() > 100


@pytest.mark.parametrize("stage", [staging.still_bystander, staging.larger_bystander, staging.dim])
def test_a_real_word_in_a_hard_scene(real_data, words, stage):
    signer, other = (list(words.extractor.read(real_data / f"wlasl100/videos/{n}.mp4")) for n in ("69241", "65225"))
    pictures, times = zip(*signer, strict=True)
    staged = stage(pictures, [frame.picture for frame in other], np.random.default_rng(0))
    assert words.classify(words.extractor.observe(map(Frame, staged, times, strict=True))).label == "book"


def test_a_real_head_is_no_hand(real_data, letters, words):
    samples = [Sample(path, None) for path in sorted((real_data / "wlasl100/videos").iterdir())[::50]]
    named = [letters.predict(head).label for head in heads(words, samples)]
    assert len(named) > 25
    assert sum(map(bool, named)) <= 1


def test_the_full_network_is_asked_only_where_the_head_is_in_doubt(letters):
    rough, precise = (letters.extractor.observe_until(hand("y"), lambda _, a=answer: a) for answer in (True, False))
    assert np.array_equal(precise, letters.extractor.observe(hand("y")))
    assert 0 < np.abs(rough["points"] - precise["points"]).max() < 15


def test_one_raised_finger_always_gets_the_full_network(letters, monkeypatch):
    monkeypatch.setattr(picture_reader, "_CLEAR", 0.0)
    monkeypatch.setattr(picture_reader, "_ONE_FINGER", ("l",))
    setup = letters.recognisers[0].setup
    assert [picture_reader.observe_picture(setup, hand(sign))[0][0]["by_full"] for sign in "ly"] == [True, False]
