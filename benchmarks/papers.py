"""The two papers' experiments: `python -m benchmarks.papers [NAME[:FOLDS]...]`. Each is one `signkiosk train`."""

import sys
from pathlib import Path

from benchmarks.common import RUNS, data_set, save
from benchmarks.training import Run
from signkiosk.scoring import describe
from signkiosk_export.trained import FINAL, Trained

# Each one's recipe, data, split and epochs.
EXPERIMENTS = {
    "static-compact-massey-random": ("static-compact", "massey", "random", None),
    "static-compact-massey-signer": ("static-compact", "massey", "signer", 20),
    "static-compact-isl": ("static-compact", "isl", "random", 12),
    "static-paper-massey": ("static-paper", "massey", "random", None),
    "words-paper-random": ("words-paper", "wlasl100", "random", None),
    "words-paper-official": ("words-paper", "wlasl100", "official", None),
    "words-hands-random": ("words-hands", "wlasl100", "random", None),
}


def experiment(name: str, folds: int = 5, switch_off: str | None = None) -> Run:
    """The first `folds` of its five folds. Only the official split needs the final model."""
    recipe, data, split, epochs = EXPERIMENTS[name]
    folder, overrides = (f"{name}-no-{switch_off}", [f"{switch_off}=false"]) if switch_off else (name, [])
    return Run(folder, data_set(data), recipe, overrides, split=split, epochs=epochs, stop_after=folds)


def final_model(name: str) -> tuple[Path, list[str]]:
    """An experiment's model file and labels. A finished run needs neither its data nor its features."""
    from signkiosk_export.exporting import export_run

    folder = RUNS / name
    if not (folder / FINAL / "manifest.json").exists():
        experiment(name, folds=6)
    export_run(folder, path := folder / f"{FINAL}.signkiosk")
    return path, Trained.open(folder).manifest.labels


if __name__ == "__main__":
    for name, _, folds in (argument.partition(":") for argument in sys.argv[1:] or EXPERIMENTS):
        summary = experiment(name, int(folds or 5)).outcome.summary()
        print(name, describe(summary.top1), describe(summary.accuracy[0]), sep="\n  ", flush=True)
        save(name, {key: getattr(summary, key) for key in ("parameters", "top1", "accuracy", "folds", "most_confused")})
