"""`evaluate` and `bench` as a build script uses them."""

import hashlib
import math

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signkiosk import Event, drawn
from signkiosk.datasets import read_data
from signkiosk.modelfile import STARTER, read_model, write_model
from signkiosk.scoring import paired_difference
from signkiosk.stream_scoring import Span, score_stream
from signkiosk.timing import Latency
from tests.support import cli, records, wall, write_clip, write_picture


@pytest.fixture(scope="module")
def three_of_four(tmp_path_factory):
    folder = tmp_path_factory.mktemp("four")
    for name, sign in {"b/ann": "b", "b/bo": "y", "l/ann": "l", "y/ann": "y"}.items():
        write_picture(folder / f"{name}@20270101-000000.png", drawn.draw(sign))
    return folder


def test_the_json_names_the_model_and_the_machine(three_of_four):
    for command in (("evaluate", three_of_four), ("bench", "--seconds", 0)):
        (report,) = records(cli(*command, "--json", "--device", "cpu").stdout)
        assert report["sha256"] == hashlib.sha256(STARTER.read_bytes()).hexdigest()
        assert (report["recipe"], report["precision"]) == ("static-compact", "fp32")
        assert (report["provider"], report["versions"]["numpy"]) == ("CPUExecutionProvider", np.__version__)
        assert report["machine"]["cores"] > 0


def test_scores_by_class_and_signer_and_each_answer_on_request(three_of_four):
    assert "answers" not in records(cli("evaluate", three_of_four, "--json").stdout)[0]
    (report,) = records(cli("evaluate", three_of_four, "--json", "--per-sample").stdout)
    assert {name: score["accuracy"] for name, score in report["by_class"].items()} == {"b": 0.5, "l": 1, "y": 1}
    assert [(name, score["samples"]) for name, score in report["by_signer"].items()] == [("bo", 1), ("ann", 3)]
    assert [(one["expected"], one["label"]) for one in report["answers"] if not one["right"]] == [("b", "y")]
    text = cli("evaluate", three_of_four, "--per-sample").stdout
    assert all(part in text for part in (".png\tb\ty\n", "b 50% of 2", "bo 0% of 1"))


def test_a_signer_is_named_in_any_case_and_a_mistyped_one_is_an_error(three_of_four):
    assert records(cli("evaluate", three_of_four, "--signer", "ANN", "--json").stdout)[0]["samples"] == 3
    refused = cli("evaluate", three_of_four, "--signer", "ann", "--signer", "bob", status=1)
    assert "no sample by 'bob'; the signers are: ann, bo" in refused.stderr


def test_bench_does_not_time_a_drawing_in_place_of_an_empty_folder(tmp_path):
    assert "holds no pictures or clips" in cli("bench", tmp_path, status=1).stderr


def test_spelling_is_not_compared_with_a_model_that_cannot_spell(tmp_path, letters):
    write_clip(tmp_path / "way/1.mp4", [wall()] * 3)
    refused = cli("evaluate", tmp_path, "--model", letters.path, "--against", STARTER, status=1)
    assert "no label that both models can give" in refused.stderr


def test_a_build_can_gate_on_accuracy_and_time(three_of_four):
    cli("evaluate", three_of_four, "--min-accuracy", 0.75)
    failed = cli("evaluate", three_of_four, "--min-accuracy", 0.76, "--json", status=1)
    assert (records(failed.stdout)[0]["accuracy"], "3 right of 4 is under" in failed.stderr) == (0.75, True)
    cli("evaluate", three_of_four, "--min-accuracy", 75, status=2)
    cli("bench", "--seconds", 0, "--max-ms", 60_000)
    assert "is over --max-ms" in cli("bench", "--seconds", 0, "--max-ms", 0.001, status=1).stderr


def test_tails_need_runs_enough():
    assert Latency.of([0.001] * 19) == (1, None, None)
    assert Latency.of([0.001] * 99) == (1, 1, None)
    assert Latency.of([0.001] * 100) == (1, 1, 1)


def test_two_models_are_compared_on_the_same_samples(three_of_four, tmp_path):
    manifest, graphs = read_model(STARTER)
    swapped = [{"b": "y", "y": "b"}.get(label, label) for label in manifest.labels]
    write_model(other := tmp_path / "other.signkiosk", msgspec.structs.replace(manifest, labels=swapped), graphs)
    theirs = records(cli("evaluate", three_of_four, "--against", other, "--json").stdout)[0]["against"]
    paired = theirs["paired"]
    assert (theirs["model"], theirs["accuracy"]) == ("other.signkiosk", 0.5)
    assert (paired["difference"], paired["only_this"], paired["only_other"]) == (0.25, 2, 1)
    assert "difference +25.00 points" in cli("evaluate", three_of_four, "--against", other).stdout


def test_the_paired_interval_holds_the_true_difference_95_times_in_100():
    kinds = np.random.default_rng(0).choice(4, (2000, 60), p=[0.75, 0.1, 0.05, 0.1])  # both, this, the other, neither
    intervals = [paired_difference(list(row < 2), list(row % 2 == 0)).interval for row in kinds]
    assert np.mean([low <= 0.05 <= high for low, high in intervals]) == pytest.approx(0.955, abs=0.02)


def sign(label, start, end):
    return Event("sign", end + 0.2, label, 1.0, start, end)


def test_a_stream_s_signs_are_right_wrong_or_missed():
    spans = [Span(label, 10 * n, 10 * n + 2) for n, label in enumerate("abcde")]
    events = [sign("A", 0, 2), sign("x", 10, 11), sign("c", 20, 21), sign("c", 21, 23), sign("d", 35, 36)]
    events += [sign("x", 40, 41), Event("undo", 41.5, "x"), sign("e", 40, 42), Event("leave", 50)]
    assert score_stream(events, spans, 1800).as_json() == {
        "signs": 5,
        "right": 2,
        "wrong": 2,
        "missed": 1,
        "seconds": 1800,
        "false_events": 3,
        "false_events_per_hour": 6,
        "median_delay_ms": 200,
    }


def test_the_sign_del_and_the_letter_that_it_deletes_are_both_right():
    events = [sign("a", 0, 1), sign("del", 2, 3), Event("undo", 3.2, "a")]
    assert score_stream(events, [Span("a", 0, 1), Span("del", 2, 3)], 4).is_right == [True, True]


TIMED = st.tuples(st.sampled_from("ab"), st.integers(0, 20), st.sampled_from([0, 1, 3]))


@given(st.lists(TIMED, max_size=8), st.lists(TIMED, max_size=8))
def test_every_event_is_a_hit_or_false(shown, seen):
    spans = [Span(label, start, start + (length or math.inf)) for label, start, length in shown]
    score = score_stream([sign(label, start, start + length) for label, start, length in seen], spans, 30)
    counts = score.as_json()
    assert min(counts["wrong"], counts["false_events"]) >= 0
    assert counts["wrong"] <= counts["false_events"] <= len(seen) - counts["right"]
    assert (score + score).as_json()["false_events_per_hour"] == counts["false_events_per_hour"]


def test_a_labelled_video_is_scored_as_a_kiosk_sees_it(tmp_path, shipped):
    shown = [drawn.draw(letter, (320, 240), wrist=(0.5, 0.75), palm=0.25) for letter in "lyb"]
    write_clip(tmp_path / "a.mp4", [frame for still in shown for frame in [still] * 25 + [wall()] * 25])
    (tmp_path / "broken.mp4").touch()
    rows = ["path,label,start,end", "a.mp4,l,0,1", "a.mp4,y,2,3", "a.mp4,w,5.4,6", "broken.mp4,l,0,1"]
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    command = "evaluate", tmp_path, "--stream", "--model", shipped / "letters.signkiosk", "--allow", "a-z"
    (report,) = records(cli(*command, "--json", "--per-sample", status=1).stdout)
    assert [report[key] for key in ("right", "wrong", "missed", "false_events", "failed")] == [2, 0, 2, 1, 1]
    assert (report["accuracy"], report["false_events_per_hour"]) == (0.5, pytest.approx(600, rel=0.03))
    assert [answer["label"] for answer in report["answers"]] == ["l", "y", None, None]
    assert {label: score["accuracy"] for label, score in report["by_class"].items()} == {"w": 0, "l": 0.5, "y": 1}
    assert "1 false events" in cli(*command, status=1).stdout


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1,5;2.25", (1.5, 2.25)),
        (";3E+00", (0, 3)),
        ("2;", (2, math.inf)),
        ("1,240;9", "write seconds"),
        ("3;2", "after"),
    ],
)
def test_a_table_gives_a_sign_s_seconds_or_says_what_is_wrong(tmp_path, cells, expected):
    (tmp_path / "a.mp4").touch()
    (tmp_path / "labels.csv").write_text(f"path;label;start;end\na.mp4;yes;{cells}\n")
    if isinstance(expected, str):
        assert expected in cli("evaluate", tmp_path, "--stream", status=1).stderr
    else:
        assert read_data([tmp_path]).samples[0].span == expected
