"""Training a sequence reader: synthesis, the folds of its clips, and the way to a model file."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import signkiosk
from signkiosk import drawn
from signkiosk.datasets import DataSet, Sample
from signkiosk.modelfile import SPELLER
from signkiosk.tracking import shapes
from signkiosk_train import splits
from signkiosk_train.recipes import RECIPES
from signkiosk_train.spelling import batches, plan, poses, synthesis
from signkiosk_train.spelling.alphabet import Alphabet, Handshape
from signkiosk_train.survey import Item, Survey
from tests.spelt import moving, pose
from tests.support import cli, hand, write_clip

SIGNS = sorted(drawn.SIGNS)


@pytest.fixture(scope="module")
def alphabet():
    return Alphabet(SIGNS, [Handshape(pose(sign), label, "drawn") for label, sign in enumerate(SIGNS)])


@given(st.sampled_from(SIGNS), st.tuples(*[st.floats(-80, 80)] * 3))
def test_a_pose_gives_back_its_landmarks(sign, turn):
    points = pose(sign, turn=turn)[None]
    vector = poses.from_points(points)
    again = poses.to_points(vector, poses.bone_lengths(vector))
    assert shapes.normalised(again) == pytest.approx(shapes.normalised(points), abs=1e-4)


@given(st.integers(0, 999))
def test_slow_synthetic_spelling_shows_its_text_in_order_with_blanks_between(alphabet, seed):
    said = synthesis.spell(alphabet, (1, 3), np.random.default_rng(seed))
    shown = said.shown[said.shown >= 0]
    assert np.isfinite(said.points).all()
    assert shown[np.diff(shown, prepend=-1) != 0].tolist() == [
        label for before, label in zip([None, *said.text], said.text, strict=False) if label != before
    ]


def test_j_and_z_are_traced_only_in_asl():
    stills = {"b": "b", "i": "i", "l": "l", "s": "a", "u": "v", "w": "w", "j": "i"}
    for shown, traced in ((stills, 6), (stills | {"b": "y"}, None)):
        handshapes = [Handshape(pose(sign), label, "") for label, sign in enumerate(shown.values())]
        assert Alphabet(list(shown), handshapes).j == traced


def planned(tmp_path, labels, second_hand=None, epochs=None):
    hands = moving([(0, pose("b"))])["hands"]
    if second_hand:
        hands[:, 1] = moving([(0, pose("b", *second_hand))])["hands"][:, 0]
    np.save(file := tmp_path / "still.npy", hands)
    stills = [Item(Sample(Path(), label, who), label + who, file, True) for label in labels for who in "pqrs"]
    clips = [Item(Sample(Path(), "abc", who), f"{who}{take}", file, True) for who in "sxyz" for take in range(3)]
    folds = splits.plan(stills, "signer", 4, 0)
    survey = Survey(DataSet(), stills, clips=clips)
    return plan.plan_spellers(RECIPES["letters"], survey, folds, "signer", epochs), folds, stills


def test_a_signer_s_clips_are_held_out_once_and_with_their_stills(tmp_path):
    spellers, folds, stills = planned(tmp_path, "abcdefghij", second_hand=(3, 3))
    assert sorted(clip.identity for fold in folds for clip in spellers.held_out(fold)) == [
        clip.identity for clip in spellers.clips
    ]
    for fold in folds:
        seen = {item.sample.signer for item in [*spellers.training(fold), *(stills[i] for i in fold.train)]}
        assert not seen & {clip.sample.signer for clip in spellers.held_out(fold)}


@pytest.mark.parametrize(
    "case",
    [
        {"labels": "abc"},
        {"labels": [f"sign {number}" for number in range(12)]},
        {"labels": "abcdefghij", "second_hand": (1, 0)},
        {"labels": "abcdefghij", "epochs": 2},
    ],
)
def test_held_poses_are_read_where_a_sequence_reader_would_be_worse(tmp_path, case):
    assert planned(tmp_path, **case)[0] is None


def test_train_gives_stills_and_spelt_clips_a_reader_that_exports_and_that_teach_drops(pictures, tmp_path, monkeypatch):
    monkeypatch.setattr(plan, "_FEWEST_LABELS", 3)
    for name, fewer in {"BATCHES": 100, "ROWS": 4, "_QUICK": 100, "_SLOW": 50}.items():
        monkeypatch.setattr(batches, name, fewer)
    data, run, file = tmp_path / "words", tmp_path / "run", tmp_path / "own.signkiosk"
    for text in ("blv", "lvb", "bay"):
        write_clip(data / f"{text}.mp4", [hand(letter) for letter in text for _ in range(12)])
    (data / "labels.csv").write_text("path,label,split\nblv.mp4,BLV,train\nlvb.mp4,lvb,test\nbay.mp4,bay,train\n")
    for part, signers in (("train", "012"), ("test", "3")):
        for picture in pictures.glob(f"*/signer[{signers}]*"):
            (folder := tmp_path / "stills" / part / picture.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copy(picture, folder)
    settings = ("--split", "official", "--epochs", 50, "--set", "speller_epochs=1", "--jobs", 1)
    trained = cli("train", tmp_path / "stills", data, *settings, "--out", run)
    assert "100.00% of 3 (95% interval 100.0% to 100.0%), letter accuracy" in trained.stdout
    cli("export", run, "--out", file)
    model = signkiosk.load(file)
    assert SPELLER in model.manifest.graphs
    assert {credit.name: credit.samples for credit in model.manifest.data}["words"] == 1
    assert model.predict(data / "lvb.mp4").label == "lvb"
    assert "sequence reader" in " ".join(signkiosk.teach(pictures, file, file).notes)
    assert SPELLER not in signkiosk.load(file).manifest.graphs
