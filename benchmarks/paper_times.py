"""`signkiosk bench` on one thread, for each recipe in the papers' tables. Run it on a quiet machine."""

from pathlib import Path

from benchmarks.common import data_set, reported, save
from benchmarks.papers import experiment, final_model

FILES, SECONDS = 20, 5


def bench(model: Path, data: str) -> dict:
    samples = data_set(data).samples
    files = [sample.path for sample in samples[:: len(samples) // FILES]]
    report = reported("bench", model, "--threads", 1, "--seconds", SECONDS, *files)
    print(report["recipe"], report["latency_ms"], report["stages_ms"], flush=True)
    return {key: value for key, value in report.items() if key != "papers_ms"}


if __name__ == "__main__":
    models = [
        (experiment("static-paper-massey", 1).export("fold-1"), "massey"),
        (experiment("static-compact-massey-signer", 1).export("fold-1"), "massey"),
        (final_model("words-paper-official")[0], "wlasl100"),
        (experiment("words-hands-random", 1).export("fold-1"), "wlasl100"),
    ]
    save("paper-times", [bench(*model) for model in models])
