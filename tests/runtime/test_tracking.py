from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import staging
from signkiosk import drawn
from signkiosk.media.clips import Frame, read_frames
from signkiosk.tracking import flow, shapes
from signkiosk.tracking.colour import tone_for
from signkiosk.tracking.faces import owner
from signkiosk.tracking.roi import RotatedRoi, warp_crop
from signkiosk.tracking.stills import find_again, find_hands
from signkiosk.tracking.tracker import Tracker
from tests.support import hand, shifted, show_faces, wall


def two_hands(gap=0):
    left = shifted(hand("5", (240, 360), (0.5, 0.7), 0.2), -gap)
    return np.hstack([left, shifted(hand("l", (240, 360), (0.5, 0.7), 0.2), -gap)[:, ::-1]])


@pytest.mark.parametrize(
    ("size", "wrist", "palm"),
    [
        ((200, 200), (0.42, 0.99), 0.5),
        ((1920, 1080), (0.8, 0.6), 0.055),
        ((1500, 300), (0.2, 0.8), 0.3),
        ((300, 900), (0.5, 0.4), 0.1),
    ],
    ids=["fills the picture", "small in 1080p", "wide", "tall"],
)
def test_landmarks_lie_on_the_joints_that_were_drawn(letters, size, wrist, palm):
    (found,) = find_hands(letters.graphs, hand("5", size, wrist, palm))
    expected = drawn.joints("5")[:, :2] * palm * size[1] + np.multiply(wrist, size)
    assert shapes.length(found.points[:, :2] - expected).mean() < 0.15 * palm * size[1]


@pytest.mark.parametrize("quarters", range(4))
def test_a_hand_from_any_side_in_grey(letters, quarters):
    grey = cv2.cvtColor(cv2.cvtColor(np.rot90(hand("5"), quarters), cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    assert len(find_hands(letters.graphs, grey)) == 1


@pytest.mark.parametrize("signer", range(4))
def test_either_hand_in_any_skin_tilted_in_warm_light(letters, signer):
    picture = cv2.warpAffine(
        hand("y", signer=signer), cv2.getRotationMatrix2D((160, 120), 20, 1), (320, 240), borderMode=1
    )
    warm = (picture * (0.6, 0.85, 1)).astype(np.uint8)
    assert letters.predict(warm).label == letters.predict(warm[:, ::-1]).label == "y"


def test_a_second_hand_lower_down_does_not_change_the_letter(letters):
    picture = np.hstack([hand("y", (240, 480), (0.5, 0.4), 0.15), hand("5", (240, 480), (0.5, 0.98), 0.15)])
    assert len(find_hands(letters.graphs, picture)) == 2
    assert letters.predict(picture).label == "y"


def test_identities_last_through_movement_and_a_lapse(letters):
    tracker, sides = Tracker(letters.graphs), set()
    for index in range(16):
        picture = wall((480, 360)) if index in (7, 8) else two_hands(4 * index - 30)
        hands = tracker.track(picture, index * 0.08).hands
        assert len(hands) == (0 if index in (7, 8) else 2)
        sides |= {(identity, hand.roi.x < 240) for identity, hand in hands.items()}
    assert len(sides) == 2


@pytest.mark.parametrize("scene", [wall(), hand("l")], ids=["empty", "a hand held still"])
def test_networks_rest_while_nothing_moves(letters, scene, monkeypatch):
    runs, run, rng = Counter(), letters.graphs.run, np.random.default_rng(0)
    monkeypatch.setattr(letters.graphs, "run", lambda name, *a, **k: runs.update([name]) or run(name, *a, **k))
    tracker = Tracker(letters.graphs)
    for index in range(100):
        tracker.track(cv2.add(scene, rng.integers(0, 12, scene.shape, np.uint8)), index * 0.08)
    assert runs.total() < 25


def test_a_tiny_false_face_does_not_make_a_raised_hand_a_resting_one(letters, monkeypatch):
    show_faces(monkeypatch, RotatedRoi(160, 70, 18))
    stream = letters.stream()
    assert [sign.label for index in range(40) for sign in stream.push(hand("y"), index * 0.08)] == ["y"]


def test_a_hand_belongs_to_the_face_that_fits_it():
    signer, bystander = RotatedRoi(400, 100, 100), RotatedRoi(100, 80, 45)
    assert owner(RotatedRoi(330, 220, 75), [signer, bystander]) == signer
    assert owner(RotatedRoi(130, 130, 30), [signer, bystander]) == bystander
    assert owner(RotatedRoi(1500, 220, 75), [signer]) is None


def test_it_stays_with_the_signer_while_a_bystander_signs(real_data, words):
    signer, other = (list(read_frames(real_data / f"wlasl100/videos/{name}.mp4")) for name in ("69241", "65225"))
    frames = []
    for (near, time), (far, _) in zip(signer[::2], other[::2] * 2, strict=False):
        scene = np.full((480, 800, 3), 90, np.uint8)
        scene[:, 320:], scene[60:316, 20:276] = cv2.resize(near, (480, 480)), far
        frames.append(Frame(scene, time))
    seen = words.extractor.observe(frames)
    assert (seen["face"][:, 0] > 320).all()
    assert (seen["hands"]["points"][seen["hands"]["presence"] > 0][..., 0] > 320).all()
    assert words.classify(seen).label == "book"


@given(st.floats(-3, 3), st.floats(80, 900), st.floats(-0.3, 0.3), st.floats(-0.3, 0.3))
def test_a_point_of_a_cut_maps_back_to_the_picture(angle, side, across, down):
    region, picture = RotatedRoi(500, 480, side, angle), np.zeros((1000, 1000, 3), np.uint8)
    x, y = (np.array([across, down]) * side @ region.turn + (500, 480)).round().astype(int).tolist()
    moments = cv2.moments(warp_crop(cv2.circle(picture, (x, y), int(side / 20), (255,) * 3, -1), region, 100)[..., 0])
    found = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    assert np.allclose(found, np.array([across, down]) * 100 + 49.5, atol=2)


@settings(max_examples=20)
@given(st.integers(-30, 30), st.integers(-25, 25))
def test_optical_flow_finds_a_hand_that_set_off_without_warning(letters, right, down):
    picture = hand("l")
    (found,) = find_hands(letters.graphs, picture)
    moved = flow.shift(flow.surroundings(picture, found), shifted(picture, right, down), found, np.zeros(2))
    assert np.allclose(moved, (right, down), atol=3)


def test_hands_that_keep_their_shape_are_propagated_and_the_leading_one_for_less_long(letters):
    tracker, embeddings = Tracker(letters.graphs), []
    scene = np.hstack([hand("l", (240, 360), (0.5, 0.5), 0.2), hand("5", (240, 360), (0.5, 0.8), 0.2)])
    for index in range(20):
        hands = sorted(
            tracker.track(shifted(scene, 4 * index - 40), index * 0.04).hands.values(), key=lambda h: h.roi.y
        )
        embeddings.append([one.embedding.tobytes() for one in hands])
    leading, other = (len(set(each)) for each in zip(*embeddings[4:], strict=True))
    assert 3 <= other < leading <= 8


def test_a_leading_hand_that_changes_its_shape_is_read_at_once(letters):
    tracker = Tracker(letters.graphs)
    for index, sign in enumerate("llllwwbbyyllw"):
        (found,) = tracker.track(picture := shifted(hand(sign), 3 * index - 20), index / 30).hands.values()
        assert found.distance(find_hands(letters.graphs, picture)[0]) < 0.04


def test_a_frame_says_whether_its_hand_is_poorly_seen(letters):
    bare = hand("5")
    gloved = drawn.draw("5", (320, 240), wrist=(0.5, 0.75), palm=0.25, skin=(200, 130, 60))
    grey = cv2.cvtColor(cv2.cvtColor(bare, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    dark_skin = drawn.draw("5", (320, 240), wrist=(0.5, 0.75), palm=0.25, skin=(45, 55, 80))
    (backlit,) = staging.back_light([hand("5", signer=1)], [], np.random.default_rng(0))
    frames = []
    for picture in (bare, dark_skin, gloved, grey, backlit):
        tracker = Tracker(letters.graphs)
        frames.append([tracker.track(shifted(picture, 5 * index), index * 0.08) for index in range(8)][-1])
    assert [(len(frame.hands), frame.poorly_seen) for frame in frames] == [(1, False)] * 2 + [(1, True)] * 3


@pytest.mark.parametrize("red", [70, 185, 230])
def test_a_face_sets_the_exposure(red):
    tone = tone_for(np.full((100, 100, 3), red, np.uint8), RotatedRoi(50, 50, 40))
    assert abs(int(tone[red]) - 185) <= abs(red - 185) * 0.9 + 1
    assert (tone[0], tone[255]) == (0, 255)


@pytest.mark.parametrize("wrist", [(0.5, 0.75), (0.8, 0.98)], ids=["in the middle", "in a corner"])
def test_a_region_that_closed_round_the_fist_is_opened_from_the_palm(letters, wrist):
    picture = hand("y", wrist=wrist)
    (whole,) = find_hands(letters.graphs, picture)
    middle = shapes.centre(whole.points)
    shrunk = replace(whole, points=middle + 0.7 * (whole.points - middle))
    assert find_again(letters.graphs, picture, shrunk).distance(whole) < 0.03


@given(st.floats(-200, 500), st.floats(-200, 500), st.floats(1, 900))
def test_a_region_s_box_lies_in_the_picture(x, y, side):
    left, top, right, bottom = RotatedRoi(x, y, side).box(0.5, wall())
    assert 0 <= left < right <= 320
    assert 0 <= top < bottom <= 240
