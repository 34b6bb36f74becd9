import base64
import json
import random
import re
from pathlib import Path

import numpy as np
import pytest

import signkiosk
from signkiosk.datasets import DataSet, Sample
from signkiosk.extractors.pixels import Pixels
from signkiosk.media.clips import Frame
from signkiosk.preprocess import movements
from signkiosk_export.framework import keras
from signkiosk_train import acceleration
from signkiosk_train.fitting import build
from signkiosk_train.recipes import RECIPES, choose_recipe
from signkiosk_train.recipes.overrides import with_overrides
from signkiosk_train.recipes.recipe import Examples, join
from signkiosk_train.recipes.signs import Signs
from signkiosk_train.report import charts
from tests.support import cli, records, word_frames


@pytest.mark.parametrize("recipe", RECIPES)
def test_train_export_and_predict(recipe, trained, pictures, clips):
    run, path = trained(recipe)
    model = signkiosk.load(path)
    data = clips if model.reads_clips else pictures
    assert (model.manifest.recipe, list(model.labels)) == (recipe, sorted(entry.name for entry in data.iterdir()))
    assert records(cli("evaluate", data, "--model", path, "--json").stdout)[0]["accuracy"] > 0.9
    report = (run / "report.html").read_text()
    assert ("Attention over" if model.reads_clips else "its landmarks" if recipe == "letters" else "its HOG") in report
    assert all(address.startswith("data:") for address in re.findall(r'(?:src|href)="([^"]*)', report))


def test_the_run_folder_holds_settings_metrics_and_the_papers_figures(trained):
    run, path = trained("letters")
    settings, metrics = (json.loads((run / f"{name}.json").read_text()) for name in ("settings", "metrics"))
    assert (settings["split"], len(settings["data_fingerprint"])) == ("signer", 64)
    assert settings["hyperparameters"] == RECIPES["letters"].settings
    assert [(fold["name"], fold["samples"]) for fold in metrics["folds"]] == [("fold-1", 12), ("fold-2", 12)]
    assert {"accuracy", "precision", "recall", "f1"} < set(metrics["folds"][0])
    assert re.fullmatch(r"(CPU|GPU) \(\w+\)", metrics["device"])
    assert signkiosk.load(path).manifest.accuracy[0].method == "2-fold by signer"
    report = (run / "report.html").read_text()
    assert all(
        title in report
        for title in ("On strangers", "Learning curves", "Confusion matrix", "Most confused", "Scores by fold")
    )


def test_examples_of_no_sign_do_not_choose_the_recipe():
    fidgeting = [Sample(Path(f"{number}.mp4"), None) for number in range(3)]
    assert choose_recipe(None, DataSet([Sample(Path("a.jpg"), "a"), *fidgeting])).name == "letters"


def test_labels_stay_text_in_a_chart():
    chart = charts.as_data_url(charts.confusion(np.array([0, 1]), np.array([0, 1]), [r"$\x$", "<b>好", "", ""]))
    drawing = base64.b64decode(chart.partition(",")[2]).decode()
    assert r"$\x$" in drawing
    assert "&lt;b&gt;好" in drawing


def test_the_papers_networks_and_settings():
    network, optimizer, *_ = build(RECIPES["static-paper"], 36)
    dense = [layer for layer in network.layers if isinstance(layer, keras.layers.Dense)]
    assert [layer.units for layer in dense] == [300, 150, 36]
    assert [layer.kernel_regularizer.l2 for layer in dense[:2]] == pytest.approx([1e-4, 1e-4])
    assert (type(optimizer).__name__, optimizer.epsilon, round(network.count_params(), -5)) == (
        "Nadam",
        1e-8,
        12_400_000,
    )
    assert build(RECIPES["static-compact"], 37).network.count_params() <= 2_300_000
    network, optimizer, *_ = build(RECIPES["words-paper"], 100)
    assert (optimizer.beta_1, round(network.count_params(), -4)) == (0.99, 370_000)


@pytest.mark.parametrize("recipe", ["static-compact", "words-paper"])
def test_a_network_starts_the_same_whoever_else_draws_random_numbers(recipe, monkeypatch):
    def start(seed):
        return [variable.numpy() for variable in build(RECIPES[recipe], 3, seed=seed).network.variables]

    alone, other_seed = start(0), start(1)
    monkeypatch.setattr(random, "randint", random.Random(5).randint)
    assert all(map(np.array_equal, start(0), alone, strict=True))
    assert not all(map(np.array_equal, other_seed, alone, strict=True))


@pytest.mark.parametrize(
    ("recipe", "switch"),
    [("static-compact", "hog=off"), ("static-compact", "cbam=0"), ("words-paper", "attention=False")],
)
def test_a_switch_takes_its_part_out_of_the_network(recipe, switch):
    whole, changed = RECIPES[recipe], with_overrides(RECIPES[recipe], [switch, "learning_rate=1e-4", "batch_size = 8"])
    assert (changed.settings["learning_rate"], changed.batch_size) == (1e-4, 8)
    assert build(changed, 3).network.count_params() < build(whole, 3).network.count_params()


@pytest.mark.parametrize(("precision", "share", "tolerance"), [("float32", 1, 0.01), ("bfloat16", 0.5, 0.25)])
def test_the_accelerated_step_is_the_stock_step(precision, share, tolerance, monkeypatch):
    if precision == "bfloat16" != acceleration.feature_precision():
        pytest.skip("this processor has no bfloat16")
    monkeypatch.setattr(acceleration, "feature_precision", lambda: precision)
    pictures = np.random.default_rng(0).integers(0, 256, (4, 128, 128, 3), np.uint8)
    inputs, targets, stepped = join([Pixels.encode(picture) for picture in pictures]), np.eye(4), []
    losses = []
    for make_step in (acceleration.training_step, acceleration.keras_step):
        design = build(RECIPES["static-paper"], 4)._replace(optimizer=keras.optimizers.SGD(1.0))
        before = design.network.get_weights()
        losses.append(make_step(design)(inputs, targets.astype(np.float32))[0])
        stepped.append([new - old for new, old in zip(design.network.get_weights(), before, strict=True)])
    assert losses[0] == pytest.approx(losses[1], rel=tolerance / 5)
    pairs = [(fast, stock) for fast, stock in zip(*stepped, strict=True) if fast.any() or stock.any()]
    errors = [np.linalg.norm(fast - stock) / np.linalg.norm(stock) for fast, stock in pairs]
    assert np.quantile(errors, share) <= tolerance


def test_the_stock_step_s_optimiser_holds_the_variables_in_the_order_that_jax_gives_them():
    design = build(RECIPES["letters"], 3)
    acceleration.keras_step(design)
    momentums = [tuple(variable.shape) for variable in design.optimizer.variables if "momentum" in variable.name]
    assert momentums == [tuple(variable.shape) for variable in design.members.trainable_variables]


def test_a_sign_s_features_do_not_depend_on_framing_or_on_which_hand_leads(words):
    seen = words.extractor.observe(Frame(picture, n / 12.5) for n, picture in enumerate(word_frames("wave", rate=12.5)))
    moved = seen.copy()
    moved["hands"]["points"] = seen["hands"]["points"] * (-3, 3, 3) + (2000, 50, 0)
    moved["hands"]["world"] *= (-1, 1, 1)
    moved["hands"]["handedness"] = 1 - seen["hands"]["handedness"]
    np.testing.assert_allclose(movements.encode(moved)["hands"], movements.encode(seen)["hands"], atol=2e-3)


def test_a_crossed_sign_keeps_its_movement_and_is_neither_word():
    rng, columns = np.random.default_rng(0), movements.SHAPE_COLUMNS
    before = rng.random((64, movements.STEPS, 2, movements.HAND_WIDTH), np.float32)
    inputs, probabilities = {"hands": before.copy()}, np.eye(64, dtype=np.float32)
    Signs(Examples([], np.zeros(0), None), RECIPES["words"].extractor).add_hard_negatives(inputs, probabilities, rng)
    crossed = (inputs["hands"] != before).any((1, 2, 3))
    assert 0 < crossed.sum() < 20
    assert np.array_equal(np.delete(inputs["hands"], columns, -1), np.delete(before, columns, -1))
    assert np.array_equal(probabilities.max(1) < 0.75, crossed)
    np.testing.assert_allclose(probabilities.sum(1), 1, atol=1e-5)
