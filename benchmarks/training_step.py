"""CPU time of one `static-paper` step of 32 pictures on one thread, with each of our speed-ups and without."""

import os
import time

import numpy as np

from benchmarks.common import data_set, save
from signkiosk.extractors.pixels import Pixels
from signkiosk.timing import processor
from signkiosk_train.recipes import RECIPES
from signkiosk_train.recipes.recipe import join

ROUNDS = 8


def main() -> None:
    os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1")  # before TensorFlow starts
    from signkiosk_train.acceleration import feature_precision, keras_step, training_step
    from signkiosk_train.fitting import build

    samples = data_set("massey").samples[::78][:32]
    batch = join([Pixels.encode(Pixels(None).observe_file(s.path)) for s in samples]), np.eye(32, 36, dtype=np.float32)
    steps = {
        "Keras": keras_step(build(RECIPES["static-paper"], 36)),
        "compiled update": training_step(build(RECIPES["static-paper"], 36)._replace(blocks=())),
        "compiled update and fused blocks": training_step(build(RECIPES["static-paper"], 36)),
    }
    seconds = {name: [] for name in steps}
    for _ in range(ROUNDS + 1):
        for name, step in steps.items():
            start = time.process_time()
            step(*batch)
            seconds[name].append(time.process_time() - start)
    medians = {name: round(1000 * np.median(taken[1:])) for name, taken in seconds.items()}  # the first compiles
    print(results := {"processor": processor(), "fused blocks' precision": feature_precision(), "ms": medians})
    save("training-step", results)


if __name__ == "__main__":
    main()
