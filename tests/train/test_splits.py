from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from signkiosk import UsageError
from signkiosk.datasets import Sample
from signkiosk.scoring import softmax
from signkiosk_train import metrics
from signkiosk_train.calibration import calibrate
from signkiosk_train.splits import default_split, plan
from signkiosk_train.survey import Item


def item(content, label="a", signer=None, part=None):
    return Item(Sample(Path(), label, signer, part=part), str(content), Path(), True)


FILES = st.tuples(st.integers(0, 60), st.sampled_from("abc"), st.sampled_from([None, *"pqrstuvwxyz"]))


@given(st.lists(FILES, min_size=4, max_size=80), st.sampled_from(["signer", "random"]), st.integers(2, 5))
def test_folds_hold_out_everything_once_and_keep_copies_and_signers_together(files, split, count):
    signers = {content: signer for content, _, signer in files}
    items = [item(content, label, signers[content]) for content, label, _ in files]
    try:
        *folds, final = plan(items, split, count, 0)
    except UsageError:
        assume(False)
    assert sorted(index for fold in folds for index in fold.held_out) == final.train == list(range(len(items)))
    for fold in folds:
        train, held_out = ([items[index] for index in part] for part in fold[1:])
        assert train
        assert not {one.identity for one in train} & {one.identity for one in held_out}
        if split == "signer":
            assert not ({one.sample.signer for one in train} & {one.sample.signer for one in held_out}) - {None}


def test_by_signer_is_the_default_where_signers_are_known():
    assert default_split([item(1, signer="p"), item(2, signer="q"), item(3)]) == "signer"
    assert default_split([item(1, signer="p"), item(2)]) == "random"


def test_the_official_split_never_trains_on_a_copy_of_a_test_clip():
    parts = [(1, "train"), (2, "train"), (3, "train"), (3, "val"), (4, "val"), (2, "test"), (5, "test")]
    val, final = plan([item(content, part=part) for content, part in parts], "official", 5, 0)
    assert (val.train, val.held_out, final.train, final.held_out) == ([0], [3, 4], [0, 2, 3, 4], [5, 6])


def test_no_hand_is_an_error_in_every_score():
    answered = metrics.answers(np.array([[2, 1], [np.nan, np.nan], [0, 1]]))
    scores = metrics.scores("fold", np.array([0, 0, 1]), answered)
    assert (scores.accuracy, scores.recall, scores.precision) == (0.6667, 0.75, 1)


def test_calibration_finds_the_temperature_and_needs_enough_samples():
    rng = np.random.default_rng(0)
    honest = rng.normal(0, 3, (3000, 6))
    targets = np.array([rng.choice(6, p=probabilities) for probabilities in softmax(honest)])
    found = calibrate(2 * honest, targets, 6, "test")
    assert found.temperature == pytest.approx(2, rel=0.1)
    assert 0 < found.predict < found.stream
    assert calibrate(honest[:20], targets[:20], 6, "test") is None
