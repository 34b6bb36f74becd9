"""The reader of files with a spotter, on the shipped `words` and its own sketches."""

from itertools import pairwise

import numpy as np
import pytest

from signkiosk.preprocess import movements, signs, spotting
from signkiosk.readers.spotted import SpottedSignReader
from signkiosk.readers.step import Step
from signkiosk.tracking import shapes
from tests.sketched import resting_records, sketched_records

STEP_S = 0.08


def timed(*parts):
    records = np.concatenate(parts)
    records["time"] = STEP_S * np.arange(len(records))
    return records


def read(words, records):
    reader = words.recognisers[0].reader(Step())
    assert isinstance(reader, SpottedSignReader)
    return [*(sign for record in records for sign in reader.read(record)), *reader.flush()]


@pytest.fixture(scope="module")
def strokes(words):
    """Of the one-handed sketches that are made above the chest and are read alone."""
    found = {}
    for label, sketch in words.manifest.sketches.items():
        records = sketched_records(sketch)
        times, movement = records["time"], movements.follow(records)
        start, end = signs.stroke_span(times, movement, (times[0], times[-1]))
        stroke = records[(times >= start) & (times <= end)]
        hands = stroke["hands"]
        is_high = shapes.centre(hands["points"][:, 0])[:, 1].max() < 130
        if (hands["presence"] == (1, 0)).all() and is_high and words.classify(stroke).label == label:
            found[label] = stroke
    return found


def test_signs_are_found_though_the_hand_never_drops(words, strokes):
    both = []
    for (first, one), (second, other) in pairwise(strokes.items()):
        between = one[[-1] * 5]
        shares = np.array([0, 0.1, 0.4, 0.7, 0.95])[:, None, None, None]
        between["hands"]["points"] += shares * (other["hands"]["points"][0] - one["hands"]["points"][-1])
        found = read(words, timed(resting_records(0, 0.5), one, between, other, resting_records(0, 1)))
        both.append([sign.label for sign in found] == [first, second])
    assert len(both) >= 10
    assert np.mean(both) > 0.4


def test_a_hand_that_stays_up_gives_its_sign_once_and_soon(words, strokes):
    once = []
    for label, stroke in strokes.items():
        reader, records = words.recognisers[0].reader(Step()), timed(resting_records(0, 0.5), stroke, stroke[[-1] * 70])
        found = [(sign.label, record["time"]) for record in records for sign in reader.read(record)]
        assert len(found) <= 1
        assert not reader.active
        once.append([name for name, time in found if time < records["time"][-55]] == [label])
    assert np.mean(once) > 0.7


def test_memory_does_not_grow_while_hands_stay_in_view(words, strokes):
    reader = words.recognisers[0].reader(Step())
    for record in timed(next(iter(strokes.values()))[[0] * 300]):
        reader.read(record)
    assert len(reader._records) < 100


def test_the_spotter_s_features_ignore_a_mirror_and_the_order_of_the_hands():
    rng, times = np.random.default_rng(0), np.arange(9) / 12.5
    points = (rng.normal(0, 0.2, (9, 2, 21, 3)) + np.array([[[-0.7, 1, 0]], [[0.7, 1, 0]]])).astype(np.float32)
    seen = rng.random((9, 2)) < 0.8
    features = spotting.features(times, points, seen)
    assert features.shape == (9, 2, spotting.WIDTH)
    mirrored = spotting.features(times, points[:, ::-1] * shapes.MIRROR, seen[:, ::-1])
    np.testing.assert_allclose(mirrored[:, ::-1], features, atol=1e-4)


def test_a_hand_that_the_tracker_doubts_must_make_a_clear_sign(words, strokes):
    named = {1.0: [], 0.93: [], 0.9: []}
    for presence, signs_named in named.items():
        for stroke in strokes.values():
            records = timed(resting_records(0, 0.5), stroke, resting_records(0, 1))
            records["hands"]["presence"] *= presence
            signs_named += [sign.prediction.confidence for sign in read(words, records) if sign.label]
    assert named[0.93] == pytest.approx([confidence for confidence in named[1.0] if confidence >= 0.75], abs=0.05)
    assert named[0.93]
    assert not named[0.9]


def test_a_gloved_hand_must_make_a_clearer_sign(words, strokes, monkeypatch):
    label, stroke = next(iter(strokes.items()))
    records = timed(resting_records(0, 0.5), stroke, resting_records(0, 1))
    just_over = np.zeros(len(words.labels) + 2)
    just_over[words.labels.index(label)] = words.head.thresholds.predict + 0.05
    monkeypatch.setattr(type(words.head), "confidences", lambda *_: just_over)
    answers = []
    for gloved in (False, True):
        records["poorly_seen"] = gloved
        answers.append((words.classify(records).label, [sign.label for sign in read(words, records) if sign.label]))
    assert answers == [(label, [label]), (None, [])]


def test_hands_that_move_apart_are_not_held():
    points = np.zeros((12, 2, 21, 3))
    points[..., 0] = np.outer(0.2 + 0.1 * np.arange(12), (-1, 1))[..., None]
    seen = np.ones((12, 2), bool)
    assert not spotting.held(points, seen).any()
    assert spotting.held(points[[0] * 12], seen)[-1]
