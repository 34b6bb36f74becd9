from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from signkiosk import UsageError
from signkiosk.datasets import Sample
from signkiosk.scoring import softmax
from signkiosk_train.calibration import calibrate
from signkiosk_train.splits import default_split, plan
from signkiosk_train.survey import Item


def item(content, label="a", signer=None, part=None):
    return Item(Sample(Path(), label, signer, part=part), str(content), Path(), True)


FILES = st.tuples(st.integers(0, 60), st.sampled_from("abc"), st.sampled_from([None, *"pqrstuvwxyz"]))


@given(st.lists(FILES, min_size=4, max_size=80), st.sampled_from(["signer", "random"]), st.integers(2, 5))
def test_folds_hold_out_everything_once_and_keep_copies_and_signers_together(files, split, count):
    items = [item(*file) for file in files]
    try:
        *folds, final = plan(items, split, count, 0)
    except UsageError:
        assume(False)
    scored = [index for fold in folds for index in fold.held_out]
    assert len(set(scored)) == len(scored)
    assert final.train == list(range(len(items)))
    signers = {one.identity: {o.sample.signer for o in items if o.identity == one.identity} - {None} for one in items}
    for fold in folds:
        train, held_out = ({items[index].identity for index in part} for part in fold[1:])
        assert train
        assert not train & held_out
        if split == "signer":
            assert not set().union(*map(signers.get, train)) & set().union(*map(signers.get, held_out))
    if split == "random" or all(len(names) < 2 for names in signers.values()):
        assert sorted(scored) == final.train


def test_a_file_under_two_signers_is_in_neither_s_fold():
    items = [item(1, signer="p"), item(2, signer="q"), item(3, signer="r"), item(4, signer="p"), item(4, signer="q")]
    folds = {tuple(fold.held_out): fold.train for fold in plan(items, "signer", 3, 0)[:-1]}
    assert folds == {(0,): [1, 2], (1,): [0, 2], (2,): [0, 1, 3, 4]}


def test_by_signer_is_the_default_where_signers_are_known():
    assert default_split([item(1, signer="p"), item(2, signer="q"), item(3)]) == "signer"
    assert default_split([item(1, signer="p"), item(2)]) == "random"


def test_the_official_split_never_trains_on_a_copy_of_a_test_clip():
    parts = [(1, "train"), (2, "train"), (3, "train"), (3, "val"), (4, "val"), (2, "test"), (5, "test")]
    val, final = plan([item(content, part=part) for content, part in parts], "official", 5, 0)
    assert (val.train, val.held_out, final.train, final.held_out) == ([0], [3, 4], [0, 2, 3, 4], [5, 6])


def test_calibration_finds_the_temperature_and_needs_enough_samples():
    rng = np.random.default_rng(0)
    honest = rng.normal(0, 3, (3000, 6))
    targets = np.array([rng.choice(6, p=probabilities) for probabilities in softmax(honest)])
    found = calibrate(2 * honest, targets, 6, "test")
    assert found.temperature == pytest.approx(2, rel=0.1)
    assert 0 < found.predict < found.stream
    assert calibrate(honest[:20], targets[:20], 6, "test") is None
