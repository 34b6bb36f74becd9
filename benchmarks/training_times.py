"""Time each recipe's first random fold where Keras trains: `python -m benchmarks.training_times [RECIPE...]`."""

import shutil
import sys
import time

from benchmarks.common import RUNS, data_set, save, saved, tally
from benchmarks.training import WORKERS, Run
from signkiosk_train.recipes import RECIPES
from signkiosk_train.survey import survey

DATA_SETS = {
    "static-paper": "massey",
    "static-compact": "massey",
    "letters": "massey",
    "words-paper": "wlasl100",
    "words-hands": "wlasl100",
    "words": "wlasl100",
}


def timed(recipe: str) -> dict:
    """With the features in the cache. Compiling, scoring the fold and writing its report are in the time."""
    data, name = data_set(DATA_SETS[recipe]), f"timed-{recipe}"
    survey(data, RECIPES[recipe], WORKERS)
    shutil.rmtree(RUNS / name, ignore_errors=True)
    started = time.perf_counter()
    outcome = Run(name, data, recipe, split="random", stop_after=1).outcome
    seconds, fold = round(time.perf_counter() - started), outcome.folds[0]
    print(recipe, seconds, "s on", device := outcome.results[fold.name].device, flush=True)
    return {"device": device, "seconds": seconds, "top1": tally(outcome.is_top1([fold]).tolist(), "the first fold")}


if __name__ == "__main__":
    for recipe in sys.argv[1:] or DATA_SETS:
        result = timed(recipe)
        save("training-times", saved("training-times") | {recipe: result})
