import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import pytest

import signkiosk
from signkiosk import diagnosis, drawn, sessions
from signkiosk.modelfile import STARTER
from tests.support import COMMAND, cli, hand, process, records, wall, write_picture


def test_the_starter_is_the_default_and_keeps_its_budget():
    model = signkiosk.load()
    assert [model.predict(drawn.draw(letter)).label for letter in "bily"] == list("bily")
    assert model.manifest.parameters <= 2_300_000
    assert STARTER.stat().st_size < 10_000_000


def test_bad_inputs_get_a_line_each_and_the_others_go_on(tmp_path):
    good = write_picture(tmp_path / "good.png", drawn.draw("l"))
    (tmp_path / "bad.jpg").write_bytes(good.read_bytes()[:200])
    (tmp_path / ".DS_Store").write_text("x")
    bad, found, absent = records(cli("predict", tmp_path, "absent.png", "--json", "--top", 2, status=1).stdout)
    assert (set(bad), absent["source"]) == ({"source", "error"}, "absent.png")
    assert (found["source"], found["label"], len(found["top"])) == (str(good), "l", 2)
    assert found["top"][0] == {"label": "l", "confidence": found["confidence"]}
    done = process("predict", tmp_path)
    assert (done.returncode, done.stdout.count("\n"), done.stderr.count("\n")) == (1, 1, 1)
    assert done.stderr.startswith(f"{tmp_path / 'bad.jpg'}: the picture is cut off")


def test_no_sign_is_an_answer_and_the_starter_hints_at_tracking(tmp_path, letters):
    assert letters.predict(wall()) == signkiosk.Prediction(None, 0.0)
    result = cli("predict", write_picture(tmp_path / "far.png", hand("l", palm=0.08)), "--json")
    assert records(result.stdout)[0]["label"] is None
    assert "tracks hands" in result.stderr


def test_allow_narrows_the_labels(shipped):
    path = shipped / "letters.signkiosk"
    assert signkiosk.load(path, allow="0-9").predict(hand("v")).label == "2"
    assert signkiosk.load(path, allow=["V", "a"]).predict(hand("v")).label == "v"
    assert signkiosk.load(path, allow="b, w").predict(hand("a")).label is None
    assert "cannot allow 'hello'" in cli("predict", "a.jpg", "--allow", "a,hello", status=2).stderr


def test_the_environment_names_the_model(shipped, monkeypatch):
    monkeypatch.setenv("SIGNKIOSK_MODEL", str(shipped / "words.signkiosk"))
    assert signkiosk.load().reads_clips
    described = cli("inspect").stdout
    assert all(text in described for text in ("book", "no commercial use", "evaluation only", "Google", "test split"))


def test_several_threads_get_the_answers_of_one(shipped):
    pictures = [hand(sign) for sign in drawn.SIGNS] * 4
    model = signkiosk.load(shipped / "letters.signkiosk", threads=2)
    with ThreadPoolExecutor(6) as pool:
        together = [prediction.label for prediction in pool.map(model.predict, pictures)]
    assert together == [model.predict(picture).label for picture in pictures]
    assert together == [prediction.label for _, prediction in model.predict_many(pictures)]


def test_a_closed_pipe_ends_quietly(pictures):
    with subprocess.Popen([*COMMAND, "predict", *[pictures] * 99], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as p:
        p.stdout.readline()
        p.stdout.close()
        assert p.stderr.read() == b""


def test_a_shipped_model_s_name_is_answered_with_its_export_command():
    assert "`signkiosk export words --out words.signkiosk`" in cli("inspect", "words", status=1).stderr


def test_every_verb_s_summary_fits_its_line():
    assert "..." not in cli("--help").stdout.partition("Commands:")[2]


def test_a_file_s_name_cannot_steer_the_terminal(tmp_path):
    write_picture(tmp_path / "a\x1b[2J\nb.png", drawn.draw("l"))
    assert r"a\x1b[2J\x0ab.png" in cli("predict", tmp_path).stdout
    assert r"gone\x1b[2J: no such file" in cli("inspect", "gone\x1b[2J", status=1).stderr


def test_evaluate_counts_every_failure_as_an_error(tmp_path, shipped):
    for name, picture in {"L/1.png": hand("l"), "L/2.png": wall(), "y/1.png": hand("b"), "?/1.png": wall()}.items():
        write_picture(tmp_path / name, picture)
    (tmp_path / "y/2.png").touch()
    result = cli("evaluate", tmp_path, "--json", "--model", shipped / "letters.signkiosk", status=1)
    (report,) = records(result.stdout)
    assert (report["accuracy"], report["samples"], report["interval"]) == (0.25, 4, [0.0456, 0.6994])
    assert {pair["answer"] for pair in report["most_confused"]} == {"no hand", "b", "unreadable"}
    assert "1 samples are left out" in result.stderr


@pytest.mark.parametrize("name", ["letters", "words"])
def test_bench_reports_stages_memory_and_provider(name, shipped):
    (report,) = records(cli("bench", "--json", "--seconds", 0, "--model", shipped / f"{name}.signkiosk").stdout)
    assert list(report["stages_ms"]) == ["extract", "encode", "head"]
    assert report["latency_ms"]["p50"] > 0
    assert (report["runs"], report["latency_ms"]["p95"], report["latency_ms"]["p99"]) == (5, None, None)
    assert report["provider"].endswith("ExecutionProvider")
    assert report["peak_memory_mb"] > 10
    assert "other hardware" in cli("bench", "--seconds", 0).stdout


def test_cuda_that_is_listed_but_does_not_load(monkeypatch, caplog):
    compile_graph = sessions._compile
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: print("Failed to load"))
    monkeypatch.setattr(
        sessions, "_compile", lambda graph, _, threads: compile_graph(graph, "CPUExecutionProvider", threads)
    )
    with pytest.raises(signkiosk.SetupError, match=r"did not load.*nvidia-smi"):
        signkiosk.load(device="cuda")
    assert signkiosk.load(device="auto").graphs.provider == "CPUExecutionProvider"
    assert "running on the CPU" in caplog.text
    assert records(cli("bench", "--json", "--seconds", 0).stdout)[0]["provider"] == "CPUExecutionProvider"
    assert "FAULT  cuda" in cli("doctor", status=1).stdout


def test_threads_do_not_spin_between_frames():
    options = signkiosk.load(threads=2).graphs.session("head").get_session_options()
    assert options.get_session_config_entry("session.force_spinning_stop") == "1"


def test_doctor_names_clashing_wheels_and_accepts_a_vendor_s_build(monkeypatch):
    monkeypatch.setattr(diagnosis, "_version", {"onnxruntime": "1", "onnxruntime-gpu": "1"}.get)
    report = cli("doctor", status=1).stdout
    assert "onnxruntime and onnxruntime-gpu overwrite each other" in report
    assert "pip uninstall -y onnxruntime onnxruntime-gpu" in report
    assert report.count("FAULT") == 1
    assert "from the system or a vendor" in report


def test_real_pictures_and_clips(real_data, letters, shipped):
    for label in "bcly":
        assert letters.predict(real_data / f"webcam_letters/{label}/user5_{label.upper()}1.jpg").label == label
        assert signkiosk.load().predict(min((real_data / "massey" / label).iterdir())).label == label
    assert signkiosk.load(shipped / "words.signkiosk").predict(real_data / "wlasl100/videos/69241.mp4").label == "book"


def test_an_input_that_exhausts_memory_does_not_end_the_batch(monkeypatch):
    model = signkiosk.load()

    def observe(picture, observe=model.extractor.observe):
        return np.empty(2**60, np.uint8) if len(picture) == 1 else observe(picture)

    monkeypatch.setattr(model.extractor, "observe", observe)
    (_, error), (_, prediction) = model.predict_many([np.zeros((1, 1), np.uint8), drawn.draw("l")])
    assert (error.cause, prediction.label) == ("there is not enough memory for it", "l")
