"""Train the small hand network: `python -m benchmarks.small_hand [--ship]`. It resumes, and needs 16 GB of memory."""

import logging
import sys

import numpy as np
from safetensors.numpy import save_file

from benchmarks.common import RUNS, data_set
from benchmarks.training import WORKERS
from signkiosk_export.pretrained.small_hand import CHANGE
from signkiosk_train.distillation.crops import collect
from signkiosk_train.distillation.fitting import distil

STEPS = 20_000


def main() -> None:
    """No label is read. The webcam signers, `r1` to `r6`, digits, spelt clips and WLASL's val and test stay out."""
    clips = [sample for sample in data_set("wlasl100").samples if sample.part == "train"]
    course = [sample for sample in data_set("rooms_letters").samples if sample.signer.startswith("c")]
    pictures = [*data_set("massey").samples, *data_set("isl").samples[::3], *course]
    scenes = [sample for index, sample in enumerate(data_set("backgrounds").samples) if index % 5]
    crops = collect([sample.path for sample in clips + pictures], [sample.path for sample in scenes], WORKERS)

    folder = RUNS / "small-hand"
    changes = distil(crops, STEPS, folder / "checkpoint.npz")
    out = CHANGE if "--ship" in sys.argv else folder / CHANGE.name
    save_file({name: change.astype(np.float16) for name, change in changes.items()}, out)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.INFO)
    main()
