"""The decision among a sign encoder's directions, and the commands that help to choose a menu."""

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import signkiosk
from signkiosk.directions import MenuDecider, confusable_pairs, unit
from signkiosk.errors import ModelError, UsageError
from signkiosk.manifest import Calibration, Manifest, NamedVectors
from signkiosk.modelfile import read_model, write_model
from tests.support import cli, records

GLOSSES = [f"sign{number}" for number in range(400)]
AXES = unit(np.random.default_rng(0).normal(size=(len(GLOSSES) + 3, 256)))
SECOND_FORM, NO_SIGN, UNKNOWN = AXES[-3:]
NAMES = [*GLOSSES, "sign0", "twin of 1", "like 2", None]
DIRECTIONS = 16 * unit(np.vstack([AXES[:-3], SECOND_FORM, AXES[1] + 0.2 * AXES[9], AXES[2] + 1.2 * AXES[9], NO_SIGN]))
MANIFEST = Manifest(
    recipe="dictionary", extractor="signs", preprocessing={}, sign_language="ASL", no_sign_output=True, parameters=0,
    labels=[*GLOSSES, "twin of 1", "like 2"], directions=NamedVectors.of(NAMES, DIRECTIONS), data=[], accuracy=[],
    thresholds=Calibration(by_menu_size=[(2, 0.7), (200, 0.3)]),
)  # fmt: skip
MENU = GLOSSES[:12]


def answer(vector, menu=MENU, manifest=MANIFEST):
    return MenuDecider(manifest, menu).predict(DIRECTIONS @ vector)


def test_either_sign_of_a_gloss_names_it():
    assert answer(AXES[0]).label == answer(SECOND_FORM).label == "sign0"


def test_another_sign_an_unknown_one_and_idle_hands_are_refused():
    other, unknown, idle = map(answer, (AXES[100], 0.3 * UNKNOWN, NO_SIGN))
    assert other.label is unknown.label is idle.label is None
    assert other.looks_like_signing
    assert not idle.looks_like_signing
    assert {guess.label for guess in other.top} <= set(MENU)


def test_a_twin_off_the_menu_does_not_block_the_one_on_it():
    assert answer(DIRECTIONS[NAMES.index("twin of 1")] / 16, ["sign1", "sign5"]).confidence > 0.99
    assert answer(AXES[1], ["twin of 1", "sign5"]).label == "twin of 1"
    assert answer(DIRECTIONS[NAMES.index("like 2")] / 16, ["sign2", "sign5"]).label is None


def test_of_listed_twins_on_one_menu_the_older_answers():
    manifest = msgspec.structs.replace(MANIFEST, twins=[("sign1", "twin of 1")])
    assert answer(DIRECTIONS[NAMES.index("twin of 1")] / 16, None, manifest).label == "sign1"


def test_a_short_menu_takes_a_vaguer_sign_than_the_whole_dictionary():
    vague = 0.3 * AXES[3] + 0.36 * AXES[50]
    assert answer(vague).label == "sign3"
    assert answer(vague, None).label != "sign3"


def test_the_threshold_follows_the_menu_s_size():
    thresholds = [MenuDecider(MANIFEST, GLOSSES[:size]).thresholds for size in (1, 2, 20, 200, 400)]
    assert [one.predict for one in thresholds] == [one.stream for one in thresholds] == [0.7, 0.7, 0.5, 0.3, 0.3]


@given(st.sets(st.sampled_from(MANIFEST.labels), min_size=1, max_size=30), st.integers(0, 402), st.floats(0, 1))
def test_any_menu_gives_probabilities_and_only_its_own_labels(menu, sign, clarity):
    decider, logits = MenuDecider(MANIFEST, menu), DIRECTIONS @ (clarity * AXES[sign])
    assert decider.probabilities(logits).sum() == pytest.approx(1)
    assert decider.predict(logits).label in {None, *menu}


def test_look_alikes_on_a_menu_are_found_twins_first():
    pairs = confusable_pairs(MANIFEST, ["sign0", "sign1", "sign2", "twin of 1", "like 2"])
    assert [(pair.labels, pair.twins) for pair in pairs] == [
        (("sign1", "twin of 1"), True),
        (("like 2", "sign2"), False),
    ]


def test_the_dictionary_has_what_a_kiosk_asks_for(shipped):
    model = signkiosk.load(shipped / "dictionary.signkiosk", allow="hello,Thank You,please,where,ticket,pay")
    assert (len(model.manifest.labels), len(model.manifest.sketches), len(model.labels)) == (2000, 2000, 6)
    words = read_model(shipped / "words.signkiosk")[0]
    assert (words.graphs, words.directions) == (model.manifest.graphs, model.manifest.directions)
    assert words.format == model.manifest.format == 2


def test_a_mistyped_label_gets_near_matches(shipped):
    with pytest.raises(UsageError, match="did you mean thank you"):
        signkiosk.load(shipped / "dictionary.signkiosk", allow="yes,thankyou")
    with pytest.raises(UsageError, match="did you mean ticket"):
        signkiosk.load(shipped / "dictionary.signkiosk").stream().expect(signs=["yes", "tikcet"])


def test_inspect_searches_the_labels(shipped):
    path = shipped / "dictionary.signkiosk"
    assert cli("inspect", path, "--search", "PAY").stdout.splitlines()[0] == "pay"
    assert "pay attention" in records(cli("inspect", path, "--search", "pay", "--json").stdout)[0]["labels"]
    assert "teach" in cli("inspect", path, "--search", "zzzzzz", status=1).stderr


def test_inspect_warns_of_a_menu_s_look_alikes(shipped):
    path = shipped / "dictionary.signkiosk"
    assert "warning: doctor and physician" in cli("inspect", path, "--allow", "doctor,hello,physician").stdout
    assert "warning" not in cli("inspect", path, "--allow", "hello,book").stdout
    (menu,) = records(cli("inspect", shipped / "letters.signkiosk", "--allow", "a,v,2", "--json").stdout)
    assert menu["confusable"] == [{"labels": ["2", "v"], "cosine": 1, "twins": True}]


def test_directions_that_do_not_fit_the_encoder_are_refused(shipped, tmp_path):
    manifest, graphs = read_model(shipped / "words.signkiosk")
    narrow = NamedVectors.of(manifest.directions.names, manifest.directions.matrix()[:, :8])
    write_model(path := tmp_path / "a.signkiosk", msgspec.structs.replace(manifest, directions=narrow), graphs)
    with pytest.raises(ModelError, match="do not match"):
        signkiosk.load(path)
