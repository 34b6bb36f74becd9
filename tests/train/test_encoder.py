"""The sign encoder's data, training and fine-tuning."""

import numpy as np
import pytest

import signkiosk
from signkiosk import drawn
from signkiosk.modelfile import HEAD, SPOTTER, read_model
from signkiosk.preprocess import movements, signs
from signkiosk.tracking import shapes
from signkiosk_train.dictionary import joined
from signkiosk_train.dictionary.fitting import Labelled, fit_encoder
from signkiosk_train.dictionary.landmark_set import LandmarkClip
from signkiosk_train.dictionary.takes import Take, TakePool
from signkiosk_train.networks.encoder import encoder
from signkiosk_train.recipes.sign_batches import SignBatches
from tests.support import WORDS, cli


def clip(letter, swing=(1, 0), side=-1):
    """As MediaPipe gives it: a right hand on the picture's left rises, swings and falls, in either slot."""
    shape = np.pad(drawn.joints(letter)[:, :2], ((0, 0), (0, 1))) * (-side, 1, 1)
    shape[4::4, 2] = -0.5  # the fingertips lean to the camera, which the palm faces
    heights = np.r_[3, 2.4, 1.7, [1] * 14, 1.7, 2.4, 3]
    places = np.column_stack([np.full(20, 0.8 * side), heights, np.zeros(20)])
    places[3:17, :2] += 0.3 * np.outer(np.sin(np.arange(14)), swing)
    points = np.zeros((20, 2, 21, 3), np.int16)
    points[np.arange(20), np.arange(20) // 3 % 2] = 128 * (0.5 * shape + places[:, None])
    return LandmarkClip("1", letter, "signer", "train", 12.5, points)


def test_landmarks_without_handedness_become_one_followed_hand_with_their_own_depth():
    for side, hand in ((-1, 0), (1, 1)):
        landmarks = clip("b", side=side)
        take = Take.of(landmarks.records())
        assert take.present.mean(0).tolist() == [1 - hand, hand]
        np.testing.assert_allclose(take.points[:, hand], landmarks.points.sum(1) / 128, atol=1e-5)


def test_the_stroke_leaves_out_the_way_up_and_down():
    take = Take.of(clip("b").records())
    assert take.span.tolist() == [0, 19]
    assert take.stroke.tolist() == [3, 16]


def test_a_pool_cuts_what_the_runtime_encodes():
    records = [clip("l").records(), clip("y", (0, 1), side=1).records()]
    pool = TakePool([Take.of(one) for one in records])
    points, present = pool.at(np.arange(2), np.linspace(*pool.spans.T, signs.STEPS).T, pool.left_leads > 0)
    for index, one in enumerate(records):
        inputs = signs.encode(one)
        np.testing.assert_allclose(points[index, :, 0], inputs["points"][0, :, 0], atol=1e-5)
        np.testing.assert_array_equal(present[index], inputs["present"][0])


@pytest.mark.parametrize("frames", [1, 2, 3])
def test_the_shortest_clips_encode(frames):
    inputs = signs.encode(clip("b").records()[5 : 5 + frames])
    assert inputs["present"][..., 0].all()
    assert np.isfinite(inputs["points"]).all()


def test_batches_repeat_with_their_seed_and_keep_a_hand_a_hand():
    batches = SignBatches([Take.of(clip(letter).records()) for letter in "bly"])
    first, again = (batches.batch(np.arange(60) % 3, 4, np.random.default_rng(1)) for _ in range(2))
    np.testing.assert_array_equal(first["points"], again["points"])
    assert first["points"].shape == (64, signs.STEPS, 2, 21, 3)
    size = np.median(shapes.size(movements.from_the_face(clip("b").records())).max(1))
    assert np.median(shapes.size(first["points"][:, :, 0])) == pytest.approx(size, rel=0.3)


@pytest.mark.parametrize("fluent_share", [0, 0.5, 1])
def test_joined_strokes_never_touch(fluent_share):
    takes = [Take.of(clip(letter).records()) for letter in "blyblybl"]
    stream = joined.concatenate(joined.join(takes, np.random.default_rng(0), fluent_share))
    assert np.diff(stream.inside.astype(int), prepend=0).clip(0).sum() == len(takes)
    lowest = shapes.centre(stream.points[stream.inside.argmax() : -stream.inside[::-1].argmax(), 0])[:, 1].max()
    assert (lowest < 2) == (fluent_share == 1)


def test_the_encoder_learns():
    made = {"b": (1, 0), "l": (0, 1), "y": (1, 1)}
    records = [clip(letter, swing).records() for letter, swing in made.items()]
    examples = list(map(Labelled, map(Take.of, records), made, strict=True))
    weights, directions, names = fit_encoder(examples, 14)
    network = encoder()
    network.set_weights(weights)
    vectors = [np.mean(network(signs.encode(one)), 0) for one in records]
    assert names[names != ""][(directions[names != ""] @ np.transpose(vectors)).argmax(0)].tolist() == list(made)


def test_train_from_a_file_keeps_its_spotter_and_its_terms(words, clips, tmp_path):
    run, out = tmp_path / "run", tmp_path / "own.signkiosk"
    cli("train", clips, "--from", words.path, "--folds", 0, "--epochs", 30, "--jobs", 1, "--out", run)
    cli("export", run, "--out", out)
    model = signkiosk.load(out)
    assert [model.predict(next((clips / word).iterdir())).label for word in WORDS] == list(WORDS)
    assert model.manifest.graphs[SPOTTER] == words.manifest.graphs[SPOTTER]
    assert model.manifest.graphs[HEAD] != words.manifest.graphs[HEAD]
    assert {"wlasl2000", "clips"} <= {credit.name for credit in read_model(out)[0].data}
    assert "holds a run with recipe" in cli("train", clips, "--folds", 0, "--out", run, status=1).stderr


def test_train_from_a_file_without_an_encoder_is_refused(letters, clips, tmp_path):
    assert "no sign encoder" in cli("train", clips, "--from", letters.path, "--out", tmp_path, status=1).stderr
