"""Train `letters`, and score exported files on signers that they never saw."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import numpy as np

import signkiosk
from benchmarks.common import DATA, data_set, only, save, ship, tally
from benchmarks.training import Run
from signkiosk.arrays import Picture
from signkiosk.datasets import Sample
from signkiosk.media.pictures import read_picture
from signkiosk_export.shipped import HEADS
from signkiosk_train.recipes.lighting import cut_out_mask, desaturate, lay_on, relight

ASL = ("massey", "digits", "webcam_letters")


def asl_run() -> Run:
    """One fold for each of the nine named signers. Its final model is the one that ships."""
    return Run("letters", data_set(*ASL), "letters", folds=9, split="signer")


def in_the_wild(picture: Picture, rng: np.random.Generator) -> Picture:
    """A cut-out hand, tilted up to 35 degrees, often darkened, anywhere in a real scene, in other light."""
    pose = cv2.getRotationMatrix2D((200, 200), rng.uniform(-35, 35), rng.uniform(0.35, 1.1))
    pose[:, 2] += (rng.uniform(-20, 260), 40)
    hand = (desaturate(picture, 0.4) * rng.uniform(0.4, 1)).astype(np.uint8)
    scene = cv2.resize(read_picture(DATA / "backgrounds" / f"{rng.integers(1, 801):04}.jpg"), (640, 480))
    hand, mask = (cv2.warpAffine(part, pose, (640, 480)) for part in (hand, cut_out_mask(picture)))
    return relight(lay_on(scene, hand, mask), rng)


def answers(
    path: Path, samples: Iterable[Sample], change: Callable[[Picture], Picture] | None = None, *, apart: bool = True
) -> list[tuple[Sample, signkiosk.Prediction]]:
    """If `apart`, a digit is told from the other digits only, and a letter from the other letters."""
    models = {digit: signkiosk.load(path, allow=("0-9" if digit else "a-z") if apart else None) for digit in (0, 1)}
    return [
        (s, models[(s.label or "").isdigit()].predict(change(read_picture(s.path)) if change else s.path))
        for s in samples
    ]


def main() -> None:
    run, rng = asl_run(), np.random.default_rng(0)
    found = defaultdict(list)
    for path, held_out in run.folds():
        named = [sample for sample in held_out if sample.signer]
        if named[0].origin == "massey":
            found["Massey by signer, letters and digits apart"] += answers(path, named)
            found["Massey by signer, in the wild"] += answers(path, named[::5], lambda p: in_the_wild(p, rng))
        else:
            found["webcam signers held out in turn"] += answers(path, named)
            found["webcam signers, mirrored"] += answers(path, named, np.fliplr)
    data = data_set(*ASL)
    digits = [sample for sample in data.samples if sample.origin == "digits"]
    others = only(data, [sample for sample in data.samples if sample.origin != "digits"])
    path = Run("letters-without-digits", others, "letters", folds=2).export()
    found["digits, not trained on"] = answers(path, digits)
    found["digits, mirrored"] = answers(path, digits, np.fliplr)
    shipped = run.export()
    found['"no sign" on backgrounds'] = answers(shipped, data_set("backgrounds").samples, apart=False)
    asl = list(found)
    for path, held_out in Run("letters-isl", data_set("isl"), "letters", split="random").folds():
        found["ISL, random 5-fold"] += answers(path, held_out, apart=False)

    scores = {name: tally([s.label == p.label for s, p in pairs], name) for name, pairs in found.items()}
    signers = defaultdict(list)
    for name in ("webcam signers held out in turn", "Massey by signer, letters and digits apart"):
        for sample, prediction in found[name]:
            signers[sample.signer].append(sample.label == prediction.label)
    details = {
        name: {
            "hand seen": sum(bool(p.top) for _, p in pairs),
            "confused": dict(Counter(f"{s.label} as {p.label}" for s, p in pairs if s.label != p.label).most_common(8)),
        }
        for name, pairs in found.items()
    }
    massey = found["Massey by signer, letters and digits apart"]
    kinds = [
        tally([s.label == p.label for s, p in massey if s.label.isdigit() == digit], f"Massey by signer, {kind}")
        for digit, kind in enumerate(("letters", "digits"))
    ]
    by_signer = [tally(right, signer) for signer, right in sorted(signers.items())]
    save("letters", {"scores": [*scores.values(), *kinds], "signers": by_signer, "details": details})
    ship(shipped, HEADS["letters"], [scores[name] for name in asl])


if __name__ == "__main__":
    main()
