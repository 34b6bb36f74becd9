"""A run's scores, from made-up logits."""

from pathlib import Path

import numpy as np

from signkiosk.datasets import DataSet, Sample
from signkiosk_train.outcome import Outcome
from signkiosk_train.recipes import RECIPES
from signkiosk_train.report import plain_answers
from signkiosk_train.run_folder import FoldResult, Settings
from signkiosk_train.splits import plan
from signkiosk_train.survey import Item, Survey

LABELS = ["a", "b", "c", "d"]
SURE = 9 * np.eye(5)
UNSURE_OF_A = np.array([0.1, 0, 0, 0, 0])  # 22%, under static-compact's default threshold
NO_HAND = np.full(5, np.nan)


def outcome(rows):
    """From each sample's signer, label and held-out logits."""
    items = [Item(Sample(Path(), label, who), str(n), Path(), True) for n, (who, label, _) in enumerate(rows)]
    folds, logits = plan(items, "signer", 2, 0), np.array([row[2] for row in rows])
    settings = Settings(recipe="", split="signer", folds=2, epochs=1, seed=0, labels=LABELS, data_fingerprint="")
    results = {fold.name: FoldResult(logits[fold.held_out], np.zeros((1, 5)), 1, "CPU") for fold in folds}
    targets = np.array([[*LABELS, None].index(label) for _, label, _ in rows])
    survey = Survey(DataSet(terms={"": ""}), items)
    return Outcome(RECIPES["static-compact"], settings, survey, targets, folds, results)


def test_an_unsure_answer_and_no_hand_are_errors_as_in_the_runtime():
    rows = [("p", "a", SURE[0]), ("p", "b", SURE[1]), ("q", "a", UNSURE_OF_A), ("q", "b", NO_HAND)]
    summary = outcome(rows).summary()
    assert (summary.accuracy[0].top1, summary.top1.top1) == (0.5, 0.75)
    assert summary.most_confused == [("a", "no sign", 1), ("b", "no hand", 1)]


def test_a_fold_is_scored_with_the_other_folds_thresholds():
    rows = [("p", "a", UNSURE_OF_A)] * 40 + [("q", "a", UNSURE_OF_A)] * 2
    by_size = {fold.samples: fold.accuracy for fold in outcome(rows).summary().folds}
    assert by_size == {40: 0, 2: 1}  # only the large fold has samples enough to lower a threshold


def test_one_signer_s_sign_is_not_tested_and_the_headline_is_the_folds_mean():
    rows = [(who, label, SURE[LABELS.index(label)]) for who in "pq" for label in "abc"]
    rows += [("p", "d", SURE[0]), ("p", "a", SURE[1]), ("p", None, SURE[0]), ("q", None, NO_HAND)]
    summary = outcome(rows).summary()
    signs, no_sign = summary.accuracy
    assert (summary.not_tested, "d" in summary.recall_by_class) == (["d"], False)
    assert "1 samples are not tested" in signs.method
    assert signs.samples == sum(fold.samples for fold in summary.folds) == 7
    assert round(signs.top1 * 7) == sum(round(fold.accuracy * fold.samples) for fold in summary.folds) == 6
    assert no_sign.top1 == 0.5


def test_the_report_opens_with_plain_answers():
    rows = [(who, label, SURE[LABELS.index(label)]) for who in "pq" for label in "abc"]
    found = outcome([*rows, ("p", "d", SURE[0]), ("p", "a", SURE[1])])
    assert plain_answers.verdict(found, found.summary().accuracy).startswith("On strangers, it is right 86% of")
    scores = plain_answers.sign_scores(found)
    assert scores[:3] == [("d", 0, 0, 1, None), ("a", 2, 3, 2, "b"), ("b", 2, 2, 2, None)]
    more_people, more_takes = plain_answers.what_to_record(found, scores)
    assert (more_people.endswith("d, a, b, c."), more_takes.endswith('a (often "b").')) == (True, True)


def test_signers_who_share_no_sign_give_no_figure():
    found = outcome([("p", "a", SURE[2]), ("p", "b", SURE[2]), ("q", "c", SURE[0]), ("q", "d", SURE[0])])
    summary = found.summary()
    assert (summary.accuracy, summary.not_tested) == ([], LABELS)
    assert "not known" in plain_answers.verdict(found, summary.accuracy)
