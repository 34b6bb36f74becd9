"""Train the small hand network: `python -m benchmarks.small_hand MINUTES [--ship]`. It wants a GPU, and 20 GB."""

import logging
import shutil
import sys

import numpy as np
from safetensors.numpy import save_file

from benchmarks.common import RUNS, data_set, save
from signkiosk_export.pretrained.small_hand import CHANGE
from signkiosk_train.distillation.crops import collect
from signkiosk_train.workers import Workers


def main(minutes: float) -> None:
    """No label is read. The webcam signers, `r1` to `r6`, digits, spelt clips and WLASL's val and test stay out."""
    clips = [sample for sample in data_set("wlasl100").samples if sample.part == "train"]
    course = [sample for sample in data_set("rooms_letters").samples if sample.signer.startswith("c")]
    pictures = [*data_set("massey").samples, *data_set("isl").samples[::3], *course, *course]
    scenes = [sample for index, sample in enumerate(data_set("backgrounds").samples) if index % 5]
    crops = collect([sample.path for sample in clips + pictures], [sample.path for sample in scenes], Workers())
    counts = {kind: len(part) for kind, part in crops._asdict().items()}
    print(counts, flush=True)

    from signkiosk_train.acceleration import device_name
    from signkiosk_train.distillation.fitting import distil

    folder = RUNS / "small-hand"
    changes = distil(crops, minutes, folder / "checkpoint.npz")
    save_file({name: change.astype(np.float16) for name, change in changes.items()}, folder / "change.safetensors")
    seconds, samples = np.load(folder / "checkpoint.npz")["progress"].round().tolist()
    save("small-hand", {"crops": counts, "device": device_name(), "seconds": seconds, "samples": samples})
    if "--ship" in sys.argv:
        shutil.copy(folder / "change.safetensors", CHANGE)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.INFO)
    main(float(sys.argv[1]))
