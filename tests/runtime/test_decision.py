"""The decision, on made-up logits."""

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signkiosk.decision import Decider
from signkiosk.manifest import Manifest
from signkiosk.modelfile import STARTER, read_model
from tests.support import cli, hand, records, write_picture

ASL = read_model(STARTER)[0]
WORDS = msgspec.structs.replace(ASL, labels=["book", "medicine", "film", "movie"], twins=[("film", "movie")])


def logits(manifest, **probabilities):
    return np.log([probabilities.get(label, 1e-6) for label in [*manifest.labels, "none"]])


def test_a_sign_that_another_label_explains_better_is_refused_but_is_signing():
    prediction = Decider(WORDS, "medicine,film").predict(logits(WORDS, book=0.55, medicine=0.45))
    assert (prediction.label, prediction.looks_like_signing) == (None, True)
    assert prediction.top[0] == ("medicine", pytest.approx(0.45, abs=1e-3))


def test_a_twin_stands_in_only_where_it_is_not_allowed_itself():
    shown = logits(WORDS, movie=0.5, film=0.1, book=0.4)
    assert Decider(WORDS, "film,book").predict(shown).top[0] == ("film", pytest.approx(0.6, abs=1e-3))
    assert Decider(WORDS, "film,movie").predict(shown).top[0] == ("movie", pytest.approx(0.5, abs=1e-3))


@pytest.mark.parametrize("pair", ["0o", "1d", "2v", "6w", "9f"])
def test_a_file_that_lists_no_twins_has_those_of_its_language(pair):
    fields = {key: value for key, value in msgspec.to_builtins(ASL).items() if key != "twins"}
    asl, isl = (msgspec.convert(fields | {"sign_language": name}, Manifest) for name in ("ASL", "ISL"))
    digit, letter = pair
    assert Decider(asl, "a-z").predict(logits(asl, **{digit: 1})).label == letter
    assert Decider(asl, "0-9").predict(logits(asl, **{letter: 1})).label == digit
    assert Decider(isl, "0-9").predict(logits(isl, **{letter: 1})).label is None


def test_a_twin_must_be_a_label():
    with pytest.raises(msgspec.ValidationError, match="twin"):
        msgspec.convert(msgspec.to_builtins(WORDS) | {"twins": [["film", "cinema"]]}, Manifest)


@given(st.integers(0, 2**32), st.sets(st.sampled_from(ASL.labels), min_size=1))
def test_without_twins_an_allow_list_is_a_filter(seed, allowed):
    manifest = msgspec.structs.replace(ASL, sign_language="other", twins=[])
    shown = np.random.default_rng(seed).normal(0, 4, manifest.outputs)
    free = Decider(manifest).predict(shown).label
    assert Decider(manifest, allowed).predict(shown).label == (free if free in allowed else None)


def test_evaluate_counts_the_other_signs_that_got_an_answer(tmp_path, shipped):
    for name, sign in {"l/1": "l", "b/1": "b", "y/1": "y", "y/mislabelled": "l", "2/twin": "v"}.items():
        write_picture(tmp_path / f"{name}.png", hand(sign))
    result = cli("evaluate", tmp_path, "--json", "--allow", "l,v", "--model", shipped / "letters.signkiosk")
    (report,) = records(result.stdout)
    assert (report["accuracy"], report["samples"]) == (1, 1)
    assert (report["scores"][-1]["top1"], report["scores"][-1]["samples"]) == (0.3333, 3)
