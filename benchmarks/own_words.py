"""Ten words with five examples each, laid out as recordings and trained by one command; scored on other signers."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import signkiosk
from benchmarks.common import data_set, save, tally
from signkiosk.datasets import Sample
from signkiosk_export.cache import cache_folder
from signkiosk_train.observations import Observations
from signkiosk_train.recipes import RECIPES
from signkiosk_train.survey import survey
from signkiosk_train.workers import Workers

DRAWS = 4


def draw(samples: list[Sample], labels: list[str], seed: int) -> tuple[list[Sample], list[Sample]]:
    """Five clips of each word, by the first signers in a random order; then all its clips by anyone else."""
    rng = np.random.default_rng(seed)
    order = {signer: rank for rank, signer in enumerate(rng.permutation(sorted({s.signer for s in samples})))}
    words = rng.choice(labels, 10, replace=False)
    clips = [sorted((s for s in samples if s.label == word), key=lambda s: order[s.signer]) for word in words]
    recorded = [sample for of_word in clips for sample in of_word[:5]]
    seen = {sample.signer for sample in recorded}
    return recorded, [sample for of_word in clips for sample in of_word if sample.signer not in seen]


def main() -> None:
    """The first draw is timed, with every default and no cached features. The others skip cross-validation."""
    data = data_set("wlasl100")
    files = {item.sample: item.observations for item in survey(data, RECIPES["words"], Workers()).items}
    right, seconds = [], 0.0
    for seed in range(DRAWS):
        recorded, others = draw(data.samples, data.labels, seed)
        with tempfile.TemporaryDirectory() as name:
            scratch, env = Path(name), dict(os.environ)
            for number, sample in enumerate(recorded):
                (folder := scratch / "signs" / sample.label).mkdir(parents=True, exist_ok=True)
                shutil.copy(sample.path, folder / f"{sample.signer}@20270101-{number:06}.mp4")
            if seed == 0:
                shutil.copytree(cache_folder() / "graphs", scratch / "cache" / "graphs")
                env["SIGNKIOSK_CACHE"] = str(scratch / "cache")
            command, started = [sys.executable, "-m", "signkiosk"], time.perf_counter()
            folds = ["--folds", "0"] * bool(seed)
            subprocess.run(
                [*command, "train", scratch / "signs", "--out", scratch / "run", *folds], check=True, env=env
            )
            seconds = seconds or time.perf_counter() - started
            subprocess.run([*command, "export", scratch / "run", "--out", scratch / "own.signkiosk"], check=True)
            model = signkiosk.load(scratch / "own.signkiosk")
        right.append([model.classify(Observations([files[s]])[0][0]).label == s.label for s in others])
    draws = [tally(of_draw, f"draw {seed}") for seed, of_draw in enumerate(right)]
    total = tally([one for of_draw in right for one in of_draw], "all draws")
    save("own-words", {"all": total, "draws": draws, "seconds to train": round(seconds)})


if __name__ == "__main__":
    main()
