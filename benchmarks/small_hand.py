"""Train the small hand network on from the shipped one: `python -m benchmarks.small_hand [--ship]`. It resumes."""

import logging
import sys

import numpy as np
from safetensors.numpy import save_file

from benchmarks.common import RUNS, data_set
from benchmarks.training import WORKERS
from signkiosk.tracking.landmarks import FULL, SMALL
from signkiosk_export.pretrained import pretrained_graphs
from signkiosk_export.pretrained.small_hand import CHANGE
from signkiosk_train.distillation.crops import collect
from signkiosk_train.distillation.fitting import distil
from signkiosk_train.distillation.network import HandNetwork

STEPS = 7000


def main() -> None:
    """No label is read. The webcam signers, `r1` to `r6`, digits, spelt clips and WLASL's val and test stay out."""
    clips = [sample for sample in data_set("wlasl100").samples if sample.part == "train"]
    course = [sample for sample in data_set("rooms_letters").samples if sample.signer.startswith("c")]
    pictures = [*data_set("massey").samples, *data_set("isl").samples[::3], *course]
    scenes = [sample for index, sample in enumerate(data_set("backgrounds").samples) if index % 5]
    folder = RUNS / "small-hand"
    crops = collect([sample.path for sample in clips + pictures], [sample.path for sample in scenes], folder, WORKERS)

    graphs = pretrained_graphs([FULL, SMALL])
    tuned, original = distil(graphs[SMALL], crops, STEPS, folder / "checkpoint.npz"), HandNetwork(graphs[FULL]).weights
    out = CHANGE if "--ship" in sys.argv else folder / CHANGE.name
    save_file({name: (tuned[name] - original[name]).astype(np.float16) for name in tuned}, out)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.INFO)
    main()
