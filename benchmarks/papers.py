"""The two papers' experiments: `python -m benchmarks.papers [NAME[:FOLDS]...]`. Each is one `signkiosk train`."""

import sys

from benchmarks.common import data_set, save
from benchmarks.training import Run
from signkiosk.scoring import describe

EXPERIMENTS = {
    "static-compact-massey-random": ("static-compact", "massey", "random", None),
    "static-compact-massey-signer": ("static-compact", "massey", "signer", 20),
    "static-compact-isl": ("static-compact", "isl", "random", 12),
    "static-paper-massey": ("static-paper", "massey", "random", None),
    "words-paper-random": ("words-paper", "wlasl100", "random", None),
    "words-paper-official": ("words-paper", "wlasl100", "official", None),
}


def experiment(name: str, folds: int = 5) -> Run:
    """The first `folds` of its five folds. Only the official split needs the final model."""
    recipe, data, split, epochs = EXPERIMENTS[name]
    return Run(name, data_set(data), recipe, split=split, epochs=epochs, stop_after=folds)


if __name__ == "__main__":
    for name, _, folds in (argument.partition(":") for argument in sys.argv[1:] or EXPERIMENTS):
        summary = experiment(name, int(folds or 5)).outcome.summary()
        print(name, describe(summary.accuracy[0]), flush=True)
        save(name, {key: getattr(summary, key) for key in ("parameters", "accuracy", "folds", "most_confused")})
