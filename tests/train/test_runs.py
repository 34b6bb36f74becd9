import errno
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from numpy.lib import recfunctions

import signkiosk
from signkiosk.datasets import read_data
from signkiosk_export.trained import Trained
from signkiosk_train import fitting, observations
from signkiosk_train.recipes import RECIPES
from signkiosk_train.run_folder import FoldResult
from signkiosk_train.survey import survey
from signkiosk_train.workers import Workers
from tests.support import COMMAND, cli, hand, process, records, wall, write_picture


def arguments(data, run, *more):
    return ["train", data, "--folds", 2, "--epochs", 60, "--out", run, *more]


def assert_same_results(run, other, folds, tolerance):
    for fold in folds:
        found, expected = (np.load(folder / fold / "result.npz") for folder in (run, other))
        for name in ("logits", "curve"):
            np.testing.assert_allclose(found[name], expected[name], atol=tolerance)


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_a_full_disk_mid_fold_costs_nothing_but_time(trained, pictures, tmp_path, monkeypatch):
    save, epochs = fitting.save_checkpoint, []

    def save_until_full(checkpoint, state, curve):
        epochs.append(len(curve))
        if epochs == [1, 2, 3, 4]:
            raise OSError(errno.ENOSPC, "No space left on device", str(checkpoint))
        if len(curve) <= 3:
            save(checkpoint, state, curve)

    expected, _ = trained("letters")
    monkeypatch.setattr(fitting, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(fitting, "save_checkpoint", save_until_full)
    command = arguments(pictures, tmp_path, "--jobs", 1, "--stop-after", 1)
    assert "No space left" in cli(*command, status=1).stderr
    cli(*command)
    assert epochs[:6] == [1, 2, 3, 4, 4, 5]
    assert_same_results(tmp_path, expected, ["fold-1"], 1e-5)
    assert not (tmp_path / "fold-2").exists()


def test_after_a_kill_the_same_command_finishes_quietly(trained, pictures, tmp_path):
    with subprocess.Popen([*COMMAND, *map(str, arguments(pictures, tmp_path))], stderr=subprocess.DEVNULL) as first:
        wait_for((tmp_path / "fold-1/result.npz").exists)
        first.kill()
    kept = (tmp_path / "fold-1/result.npz").stat().st_mtime_ns
    done = process(*arguments(pictures, tmp_path))
    assert done.returncode == 0, done.stderr
    assert "resuming" in done.stderr
    assert "tensorflow" not in done.stderr.lower().replace("(tensorflow)", "")
    assert (tmp_path / "fold-1/result.npz").stat().st_mtime_ns == kept
    assert_same_results(tmp_path, trained("letters")[0], ["fold-1", "fold-2", "final"], 1e-3)


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(trained, pictures, tmp_path):
    def start(*words):
        return subprocess.Popen([sys.executable, "-m", *map(str, words)], cwd=tmp_path, stderr=subprocess.DEVNULL)

    where, run = tmp_path / "scheduler.json", tmp_path / "run"
    common = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", where)
    cluster = [start("distributed.cli.dask_scheduler", "--port", 0, *common)]
    cluster += [start("distributed.cli.dask_worker", "--nthreads", 1, "--memory-limit", "4GB", *common) for _ in "12"]
    try:
        wait_for(lambda: where.exists() and where.read_text().endswith("}"))
        address = json.loads(where.read_text())["address"]
        training = start("signkiosk", *arguments(pictures, run, "--scheduler", address, "--stop-after", 2))
        cluster.append(training)
        nanny = psutil.Process(cluster[1].pid)

        def busy():  # psutil's `memory_maps` is too slow to poll
            return [one for one in nanny.children() if "tensorflow" in Path(f"/proc/{one.pid}/maps").read_text()]

        wait_for(lambda: training.poll() or busy())
        busy()[0].kill()
        assert training.wait(240) == 0
    finally:
        for member in cluster:
            member.kill()  # a nanny's worker ends with it
            member.wait()
    assert_same_results(run, trained("letters")[0], ["fold-1", "fold-2"], 1e-3)


def test_a_run_folder_is_never_reused_for_something_else(trained, pictures, tmp_path):
    run, _ = trained("letters")
    before = (run / "final/model.keras").read_bytes()
    assert "holds a run with seed" in cli(*arguments(pictures, run, "--seed", 1), status=1).stderr
    assert "holds a run with dropout" in cli(*arguments(pictures, run, "--set", "dropout=0.45"), status=1).stderr
    changed = shutil.copytree(pictures, tmp_path / "changed")
    write_picture(min(changed.rglob("*.png")), hand("b"))
    assert "holds a run with other data" in cli(*arguments(changed, run, "--jobs", 1), status=1).stderr
    assert "is not a run folder" in cli(*arguments(pictures, changed), status=1).stderr
    assert (run / "final/model.keras").read_bytes() == before


def test_check_finds_what_is_wrong(tmp_path):
    files = {"train/a/1": "a", "train/a/copy": "a", "train/b/1": "b", "test/l/wrong": "b", "test/l/1": "l"}
    for name, sign in files.items():
        write_picture(tmp_path / f"{name}.png", hand(sign))
    write_picture(tmp_path / "train/b/ann@20270101-000000.png", wall())
    (tmp_path / "train/b/empty.jpg").touch()
    (report,) = records(cli("check", tmp_path, "--json", "--jobs", 1, status=1).stdout)
    assert (report["classes"], report["signers"]) == (["a: 2", "b: 2", "l: 2"], ["ann: 1"])
    for heading, name in {
        "unreadable or missing files": "empty.jpg: the file is empty",
        "duplicates within a class": "copy.png",
        "duplicates across classes": "wrong.png",
        "duplicates across the official splits": "wrong.png",
        "samples in which no hand was seen": "ann@",
    }.items():
        (line,) = report[heading]
        assert name in line
    assert len(report["classes too small for 5 folds"]) == 3


def test_the_cache_serves_nothing_stale_or_cut_off(tmp_path, monkeypatch):
    def observed():
        return survey(read_data([tmp_path]), RECIPES["letters"], Workers(1)).items[0]

    write_picture(tmp_path / "a/1.png", hand("a"))
    first = observed()
    written = first.observations.stat().st_mtime_ns
    assert observed().observations.stat().st_mtime_ns == written
    first.observations.write_bytes(first.observations.read_bytes()[:-9])
    assert observed().has_hand
    write_picture(tmp_path / "a/1.png", wall())
    assert not (second := observed()).has_hand
    graphs = observations.pretrained_graphs
    monkeypatch.setattr(observations, "pretrained_graphs", lambda names: graphs(names) | {"newer": b"tracker"})
    assert observed().observations != second.observations


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--folds", 1], "2 or more"),
        (["--recipe", "x"], "choose from"),
        (["--set", "momentum=1"], "batch_size=128, learning_rate="),
        (["--set", "dropout=1"], "cannot set dropout"),
        (["--set", "learning_rate=nan"], "cannot set learning_rate"),
        (["--set", "batch_size=2.5"], "cannot set batch_size"),
        (["--split", "official"], "divided into train"),
    ],
)
def test_wrong_calls(pictures, tmp_path, more, cause):
    assert cause in cli(*arguments(pictures, tmp_path / "run", "--jobs", 1, *more), status=2).stderr
    assert not (tmp_path / "run").exists()


@pytest.fixture
def format_1_run(trained, tmp_path):
    """A finished run of `letters`, laid out as format 1 was."""
    run = shutil.copytree(trained("letters")[0], tmp_path / "run")
    for name, newer in {"settings": ("hyperparameters", "code_fingerprint"), "final/manifest": ("twins",)}.items():
        content = json.loads((path := run / f"{name}.json").read_text())
        path.write_text(json.dumps({key: value for key, value in content.items() if key not in newer} | {"format": 1}))
    with np.load(run / "final/probes.npz") as packed:
        arrays = {name: packed[name] for name in packed}
    older = np.dtype([("presence", "f4"), ("right", "f4"), ("points", "f4", (21, 3)), ("world", "f4", (21, 3))])
    for name, probe in arrays.items():
        if probe.dtype.names:
            arrays[name] = probe[["presence", "handedness", "points", "world"]].astype(older)
    np.savez(run / "final/probes.npz", **arrays)
    return run


def test_another_release_s_finished_run_exports_and_is_left_as_it_is(format_1_run, trained, pictures, tmp_path):
    before = {path: path.read_bytes() for path in format_1_run.rglob("*.*")}
    assert "2-fold by signer" in cli(*arguments(pictures, format_1_run, "--jobs", 1)).stdout
    assert {path: path.read_bytes() for path in format_1_run.rglob("*.*")} == before
    cli("export", format_1_run, "--out", path := tmp_path / "a.signkiosk")
    model = signkiosk.load(path)
    assert model.predict(hand("l")) == signkiosk.load(trained("letters")[1]).predict(hand("l"))
    assert model.manifest.accuracy[0].method == "top-1, 2-fold by signer"


def test_probes_open_whole_under_a_field_s_older_name(trained, tmp_path):
    run = shutil.copytree(trained("words")[0], tmp_path / "run")
    with np.load(run / "final/probes.npz") as packed:
        arrays = dict(packed)
    arrays["arr_0"]["poorly_seen"] = True
    expected = arrays["arr_0"].copy()
    arrays["arr_0"] = recfunctions.rename_fields(expected, {"poorly_seen": "gloved_or_grey"})
    np.savez(run / "final/probes.npz", **arrays)
    np.testing.assert_array_equal(Trained.open(run).probes[0], expected)


def test_folds_of_another_network_give_no_accuracy(format_1_run, pictures):
    FoldResult.open(format_1_run / "fold-1")._replace(parameters=7).save(format_1_run / "fold-1")
    assert Trained.open(format_1_run).manifest.accuracy == []
    assert "another release" in cli(*arguments(pictures, format_1_run, "--jobs", 1), status=1).stderr


def test_another_release_s_half_trained_run_is_not_carried_on(format_1_run, pictures):
    shutil.rmtree(format_1_run / "final")
    assert "begun by another release" in cli(*arguments(pictures, format_1_run, "--jobs", 1), status=1).stderr
    assert not (format_1_run / "final").exists()
