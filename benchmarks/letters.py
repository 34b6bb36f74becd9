"""Train `letters`, and score its head on pictures of signers that it never saw.

Run `benchmarks.spelling` first: with `--ship`, its first scores go into the shipped file too.
`python -m benchmarks.letters others` scores the recipe on a set that it is not trained on, and on another alphabet.
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import msgspec
import numpy as np
from sklearn.cluster import KMeans

import signkiosk
from benchmarks import wlasl_idle, wlasl_spelling
from benchmarks.common import DATA, RESULTS, data_set, only, save, ship, tally
from benchmarks.training import Run
from signkiosk.arrays import Picture
from signkiosk.datasets import DataSet, Sample
from signkiosk.manifest import Accuracy
from signkiosk.media.pictures import read_picture
from signkiosk_export.shipped import HEADS
from signkiosk_train.recipes.lighting import cut_out_mask, desaturate, lay_on, relight

STILLS = ("massey", "digits", "webcam_letters", "rooms_letters", "idle_hands")
_HEAD_ALONE = ["speller_epochs=0"]

type Answers = list[tuple[Sample, signkiosk.Prediction]]


@cache
def asl_run() -> Run:
    """Six folds by signer, of which three also hold out spelt clips. Its final model is the one that ships."""
    data = with_idle_signers(data_set(*STILLS, "spelling"))
    data.samples += wlasl_idle.pictures()
    data.terms |= dict.fromkeys([wlasl_idle.NAME, wlasl_spelling.NAME], wlasl_spelling.TERMS)
    return Run("letters", data, "letters", folds=6, split="signer", tracked_clips=wlasl_spelling.training_clips())


def with_idle_signers(data: DataSet) -> DataSet:
    """`idle_hands` names neither of its two people, but each has a camera of their own, which the colours give away."""
    idle = [sample for sample in data.samples if sample.origin == "idle_hands"]
    colours = [cv2.resize(read_picture(sample.path), (8, 6), interpolation=cv2.INTER_AREA).ravel() for sample in idle]
    cameras = KMeans(2, n_init=5, random_state=0).fit_predict(colours)
    named = {s: replace(s, signer=f"idle{1 + (camera != cameras[0])}") for s, camera in zip(idle, cameras, strict=True)}
    return only(data, [named.get(sample, sample) for sample in data.samples])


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
) -> Answers:
    """If `apart`, a digit is read with `--allow 0-9`, and a letter with `--allow a-z`."""
    models = {digit: signkiosk.load(path, allow=("0-9" if digit else "a-z") if apart else None) for digit in (0, 1)}
    return [
        (s, models[(s.label or "").isdigit()].predict(change(read_picture(s.path)) if change else s.path))
        for s in samples
    ]


def held_out_answers(run: Run) -> dict[str, Answers]:
    found, rng = defaultdict(list), np.random.default_rng(0)
    for path, held_out in run.folds():
        massey, _, webcam, rooms, idle = ([s for s in held_out if s.origin == name] for name in STILLS)
        found["rooms r1 to r6, by signer"] += answers(path, [s for s in rooms if s.signer.startswith("r")])
        found["a class's own cameras, a to i, by signer"] += answers(path, [s for s in rooms if s.signer[0] == "c"])
        found["webcam signers, by signer"] += answers(path, webcam)
        found["webcam signers, mirrored"] += answers(path, webcam, np.fliplr)
        found["webcam signers, without --allow"] += answers(path, webcam, apart=False)
        found["Massey letters, by signer"] += answers(path, [s for s in massey if s.label.isalpha()])
        found["Massey digits, by signer"] += answers(path, [s for s in massey if s.label.isdigit()])
        found["Massey in the wild, by signer"] += answers(path, massey[::5], lambda p: in_the_wild(p, rng))
        found['"no sign" on idle hands, by person'] += answers(path, idle, apart=False)
    return found


def report(name: str, found: dict[str, Answers]) -> list[Accuracy]:
    scores = [tally([s.label == p.label for s, p in pairs], method) for method, pairs in found.items()]
    signers = defaultdict(list)
    for method in found:
        for sample, prediction in found[method] if method.startswith(("rooms", "webcam signers, by", '"no')) else ():
            signers[sample.signer].append(sample.label == prediction.label)
    details = {
        method: {
            "hand seen": sum(bool(p.top) for _, p in pairs),
            "confused": dict(Counter(f"{s.label} as {p.label}" for s, p in pairs if s.label != p.label).most_common(8)),
        }
        for method, pairs in found.items()
    }
    by_signer = [tally(signers[signer], signer) for signer in sorted(filter(None, signers))]
    save(name, {"scores": scores, "signers": by_signer, "details": details})
    return scores


def main() -> None:
    run = asl_run()
    found, shipped = held_out_answers(run), run.export()
    found['"no sign" on backgrounds'] = answers(shipped, data_set("backgrounds").samples, apart=False)
    spelt = msgspec.convert(json.loads((RESULTS / "spelling.json").read_text())["scores"][:3], list[Accuracy])
    ship(shipped, HEADS["letters"], report("letters", found) + spelt)


def others() -> None:
    digits, rest = data_set("digits").samples, data_set(*(name for name in STILLS if name != "digits"))
    path = Run("letters-without-digits", rest, "letters", _HEAD_ALONE, folds=0).export()
    found = {"digits, not trained on": answers(path, digits), "digits, mirrored": answers(path, digits, np.fliplr)}
    folds = Run("letters-isl", data_set("isl"), "letters", _HEAD_ALONE, split="random").folds()
    found["ISL, random 5-fold"] = [pair for path, held_out in folds for pair in answers(path, held_out, apart=False)]
    report("letters-others", found)


if __name__ == "__main__":
    others() if "others" in sys.argv else main()
