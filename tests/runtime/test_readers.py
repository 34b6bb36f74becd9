"""The readers on made-up landmark records, with a head that is no network."""

from types import SimpleNamespace

import numpy as np
import pytest

from signkiosk import drawn
from signkiosk.decision import Decider
from signkiosk.manifest import Calibration, Manifest
from signkiosk.readers import clips, poses
from signkiosk.readers.base import ReaderSetup
from signkiosk.readers.held_pose import HeldPoseReader
from signkiosk.readers.signs import SignReader
from signkiosk.tracking.records import FRAME

RATE, PALM_PX = 12.5, 40
SHAPES = ["b", "l", "y"]
MANIFEST = Manifest(
    recipe="made up", extractor="motion", preprocessing={}, sign_language="ASL", labels=SHAPES, no_sign_output=False,
    thresholds=Calibration(stream=0.6), parameters=0, data=[], accuracy=[],
)  # fmt: skip


class CountingHead(Decider):
    """A record's embedding says which shape it shows. The commonest wins, but half a sign is misread."""

    def confidences(self, observation):
        hands = observation["hands"] if observation.dtype == FRAME else observation
        votes = hands["embedding"][hands["presence"] > 0, : len(SHAPES)].sum(0, dtype=float)
        if observation.dtype == FRAME and 0 < votes.sum() < 0.7 * RATE:
            return np.roll([0.1, 0.8, 0.1], votes.argmax())
        return np.eye(len(SHAPES))[votes.argmax()] if votes.any() else np.full(len(SHAPES), 1 / len(SHAPES))

    def margin(self, observation):
        return 0


def records_of(*scenes):
    """Each scene is a shape or None, its seconds, and optionally the wrist's place as a function of time."""
    records = []
    for shape, seconds, *path in scenes:
        for time in np.arange(0, seconds, 1 / RATE):
            record = np.zeros((), FRAME)
            record["time"], record["face"] = len(records) / RATE, (160, 50, 60)
            if shape:
                hand, wrist = record["hands"][0], path[0](time) if path else (120, 170)
                hand["presence"], hand["points"] = 1, drawn.joints(shape) * PALM_PX + (*wrist, 0)
                hand["embedding"][: len(SHAPES)] = [shape == known for known in SHAPES]
            records.append(record)
    return np.stack(records)


def swinging(time):
    return 120 + 40 * np.sin(9 * time), 170


def setup(observation=None):
    extractor = SimpleNamespace(observe_file=lambda *_: observation)
    return ReaderSetup(MANIFEST, extractor, CountingHead(MANIFEST))


def read(reader, records):
    return [candidate.label for record in records for candidate in reader.read(record)]


@pytest.mark.parametrize(
    ("scenes", "expected"),
    [
        ([("b", 3), ("y", 0.5)], ["b", "y"]),
        ([("l", 0.5), (None, 0.4), ("l", 0.5)], ["l", "l"]),
        ([("l", 0.5), (None, 0.08), ("l", 0.5)], ["l"]),
        ([("l", 2, lambda _: (120, 300))], []),
        ([("5", 2)], [""]),
    ],
    ids=["held", "lowered between", "lost for a frame", "below the waist", "unknown"],
)
def test_held_poses(scenes, expected):
    assert read(HeldPoseReader(setup(), poses.HandshapePoses()), records_of(*scenes)) == expected


@pytest.mark.parametrize(
    ("scenes", "expected"),
    [
        ([("b", 1, swinging), (None, 1), ("y", 1, swinging), ("y", 1)], ["b", "y"]),
        ([("b", 1, swinging), ("b", 0.6), ("b", 1, swinging), (None, 1)], ["b"]),
        ([("b", 3), (None, 1)], []),
        ([("5", 1, swinging), (None, 1)], [""]),
    ],
    ids=["dropped, then still", "repeated", "resting", "unknown"],
)
def test_moving_signs(scenes, expected):
    assert read(SignReader(setup(), poses.MotionPoses()), records_of(*scenes)) == expected


def test_a_sign_under_way_is_flushed_once_or_forgotten():
    reader = SignReader(setup(), poses.MotionPoses())
    assert read(reader, records_of(("b", 1, swinging))) == []
    assert [sign.label for sign in [*reader.flush(), *reader.flush()]] == ["b"]
    reader.reset()
    read(reader, records_of(("y", 1, swinging)))
    reader.reset()
    assert (reader.active, list(reader.flush())) == (False, [])


def predicted(*scenes):
    return clips.predict_signs(lambda made: SignReader(made, poses.MotionPoses()), setup(records_of(*scenes)), None, 5)


def test_a_clip_with_several_signs_lists_them():
    several = predicted(("b", 1, swinging), (None, 0.6), ("5", 1, swinging), (None, 0.6), ("y", 1.2, swinging))
    assert (several.label, [guess.label for guess in several.top]) == (None, ["b", "y"])
    signs = several.as_json()["signs"]
    assert [(sign["label"], round(sign["start"])) for sign in signs] == [("b", 0), (None, 2), ("y", 3)]


@pytest.mark.parametrize(
    ("first", "rest"),
    [(("b", 1.2, swinging), 0.6), (("b", 0.6, swinging), 0.6), (("b", 0.6, swinging), 8), (("y", 3), 8)],
    ids=["a repeat", "a false start", "a false start long before", "an idle hand"],
)
def test_what_is_no_second_sign(first, rest):
    prediction = predicted(first, (None, rest), ("b", 1.2, swinging), (None, 0.5))
    assert (prediction.label, "signs" in prediction.as_json()) == ("b", False)
