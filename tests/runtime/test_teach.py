import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import signkiosk
from signkiosk import drawn
from signkiosk.directions import forms, unit
from signkiosk.errors import DataError, ModelError
from signkiosk.modelfile import STARTER, read_model
from signkiosk.sketching import looks_like, sketch
from signkiosk.teaching import by_directions
from signkiosk.tracking.records import HAND
from tests.sketched import sketched_records
from tests.spelt import pose
from tests.support import SKINS, WORDS, cli, hand, records, wall, word_frames, write_clip, write_picture
from tests.test_layers import HEAVY, without


@pytest.fixture(scope="module")
def signs(clips, tmp_path_factory):
    """The drawn movements by three signers, under names that no dictionary has."""
    folder = tmp_path_factory.mktemp("taught") / "signs"
    for word in WORDS:
        shutil.copytree(clips / word, folder / f"my {word}", ignore=shutil.ignore_patterns("signer3*"))
    return folder


def by_a_stranger(model, clips, word):
    return model.predict(next((clips / word).glob("signer3*"))).label


def sketched_answers(model, sketches):
    return [model.classify(sketched_records(sketch)).label for sketch in sketches.values()]


def test_words_learns_signs_on_a_kiosk_and_keeps_its_own(signs, clips, words, tmp_path):
    done = without(HEAVY, "teach", signs, "--model", words.path, "--out", out := tmp_path / "own.signkiosk")
    assert done.returncode == 0, done.stderr
    assert "my wave: 3 of 3 right, held out by signer" in done.stdout
    model = signkiosk.load(out)
    assert model.labels == (*words.labels, "my circle", "my nod", "my wave")
    assert [by_a_stranger(model, clips, word) for word in ("wave", "nod")] == ["my wave", "my nod"]
    assert sketched_answers(model, words.manifest.sketches) == sketched_answers(words, words.manifest.sketches)
    assert model.manifest.graphs == words.manifest.graphs
    assert model.manifest.data[-1].name == "signs"
    assert model.manifest.sketches["my wave"].frames


def test_only_makes_them_the_vocabulary_and_other_signs_are_refused(signs, clips, shipped, words, tmp_path):
    out = shutil.copy(shipped / "dictionary.signkiosk", tmp_path / "own.signkiosk")
    (lesson,) = records(cli("teach", signs, "--model", out, "--out", out, "--only", "--json").stdout)
    assert [(sign["examples"], sign["tested"]) for sign in lesson["signs"]] == [(3, 3)] * 3
    model = signkiosk.load(out)
    assert set(model.labels) == set(model.manifest.sketches) == {f"my {word}" for word in WORDS}
    assert by_a_stranger(model, clips, "nod") == "my nod"
    assert sketched_answers(model, words.manifest.sketches).count(None) > 90


def test_a_sign_that_the_file_has_becomes_a_twin_and_no_sign_is_learnt(signs, clips, words, tmp_path):
    signkiosk.teach(signs, words.path, first := tmp_path / "first.signkiosk")
    shutil.copytree(signs / "my wave", tmp_path / "more/Goodbye!")
    lesson = signkiosk.teach(tmp_path / "more", first, out := tmp_path / "out.signkiosk", no_sign=[clips / "nod"])
    assert [(sign.label, sign.twin) for sign in lesson.signs] == [("Goodbye!", "my wave")]
    assert by_a_stranger(signkiosk.load(out), clips, "wave") == "my wave"
    assert by_a_stranger(signkiosk.load(out, allow="goodbye!,book"), clips, "wave") == "Goodbye!"
    assert by_a_stranger(signkiosk.load(out), clips, "nod") is None


def test_a_head_without_an_encoder_learns_a_movement(trained, clips, tmp_path):
    def diagonal(signer):
        swing = np.sin(np.linspace(signer, signer + 10, 30))
        return [hand("v", wrist=(0.5 + 0.1 * at, 0.75 + 0.1 * at), signer=signer) for at in swing.round(1)]

    paths = [write_clip(tmp_path / f"signs/slide/{signer}.mp4", diagonal(signer)) for signer in range(3)]
    stranger = paths[-1].rename(tmp_path / "stranger.mp4")
    signkiosk.teach(tmp_path / "signs", trained("words")[1], out := tmp_path / "own.signkiosk")
    model = signkiosk.load(out)
    assert model.predict(stranger).label == "slide"
    assert [by_a_stranger(model, clips, word) for word in WORDS] == list(WORDS)


def sideways(letter, signer):
    return np.rot90(drawn.draw(letter, (240, 240), wrist=(0.5, 0.8), palm=0.3, skin=SKINS[signer])).copy()


def test_letters_learns_a_handshape_and_names_a_twin(letters, tmp_path):
    for signer in range(3):
        write_picture(tmp_path / f"signs/flat/{signer}.png", sideways("w", signer))
        write_picture(tmp_path / f"signs/loser/{signer}.png", hand("l", signer=signer))
    lesson = signkiosk.teach(tmp_path / "signs", letters.path, out := tmp_path / "own.signkiosk")
    assert [(sign.label, sign.twin) for sign in lesson.signs] == [("flat", None), ("loser", "l")]
    model, before = signkiosk.load(out), signkiosk.load(letters.path)
    assert model.predict(sideways("w", 3)).label == model.predict(sideways("w", 3)[:, ::-1]).label == "flat"
    for letter in "ablvwy":
        assert model.predict(hand(letter)).label == before.predict(hand(letter)).label
    assert signkiosk.load(out, allow="loser,flat").predict(hand("l", signer=3)).label == "loser"
    stream = model.stream()
    assert [sign.label for n in range(20) for sign in stream.push(sideways("w", 3), n / 15)] == ["flat"]

    signkiosk.teach(tmp_path / "signs", out, out, only=True)
    model = signkiosk.load(out)
    answers = [model.predict(picture).label for picture in (sideways("w", 3), hand("l", signer=3), hand("b"))]
    assert answers == ["flat", "loser", None]


def test_a_new_label_takes_no_pose_that_is_an_old_letter(letters, tmp_path):
    """Two of its pictures show the letter, as when the second hand of a two-handed sign was missed."""
    for number, picture in enumerate([hand("l"), hand("l", signer=1), *(sideways("w", signer) for signer in range(3))]):
        write_picture(tmp_path / f"signs/flat/{number}.png", picture)
    signkiosk.teach(tmp_path / "signs", letters.path, out := tmp_path / "own.signkiosk")
    model = signkiosk.load(out)
    assert [model.predict(picture).label for picture in (hand("l", signer=1), sideways("w", 3))] == ["l", "flat"]


@given(signs=st.permutations("blvwy"), side=st.sampled_from([1, -1]), tilt=st.floats(-20, 20), scale=st.floats(0.3, 3))
def test_a_pose_looks_like_its_own_sketch_and_not_like_one_with_another_finger(signs, side, tilt, scale):
    def hands(sign, **view):
        found = np.zeros(2, HAND)
        found["points"][0], found["presence"][0] = pose(sign, **view), 1
        return found

    seen = hands(signs[0], turn=(0, 0, tilt))
    seen["points"] *= (side * scale, scale, scale)
    assert [looks_like(seen, sketch(hands(sign))) for sign in signs[:2]] == [True, False]


def test_bad_files_are_named_and_a_sign_without_examples_writes_nothing(words, tmp_path):
    write_clip(tmp_path / "signs/swing/good.mp4", word_frames("wave"))
    write_clip(tmp_path / "signs/swing/empty.mp4", [wall()] * 10)
    (tmp_path / "signs/swing/broken.mp4").write_bytes(b"no video")
    result = cli("teach", tmp_path / "signs", "--model", words.path, "--out", out := tmp_path / "a.signkiosk", status=1)
    assert "empty.mp4: shows no hand" in result.stderr
    assert "broken.mp4" in result.stderr
    assert "swing: not tested" in result.stdout
    write_clip(tmp_path / "signs/still/empty.mp4", [wall()] * 10)
    with pytest.raises(DataError, match=r"no usable example of still.*still.empty\.mp4: shows no hand"):
        signkiosk.teach(tmp_path / "signs", out, out)
    assert read_model(out)[0].labels[-1] == "swing"


def test_a_model_of_pixels_cannot_be_taught(pictures, tmp_path):
    with pytest.raises(ModelError, match="letters, words or dictionary"):
        signkiosk.teach(pictures, STARTER, tmp_path / "a.signkiosk")


@given(st.lists(st.integers(0, 3), min_size=1, max_size=20))
def test_each_way_of_signing_a_label_gets_one_direction(ways):
    axes = np.eye(64)
    found = forms(unit(axes[ways] + np.random.default_rng(0).normal(0, 0.03, (len(ways), 64))), 0.5)
    assert sorted(found.argmax(1)) == sorted(set(ways))


@given(seed=st.integers(0, 999), cosine=st.floats(0, 0.7))
def test_a_taught_direction_turns_away_from_an_old_one_and_keeps_its_own_takes(seed, cosine):
    old, other = np.linalg.qr(np.random.default_rng(seed).normal(size=(64, 2)))[0].T
    form = cosine * old + np.sqrt(1 - cosine**2) * other
    direction = by_directions._turned_away(form, np.tile(old, (20, 1)))
    assert direction @ form == pytest.approx(1)
    assert unit(direction) @ old == pytest.approx(min(cosine, 0.25), abs=0.01)
