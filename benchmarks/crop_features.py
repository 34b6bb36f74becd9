"""What do the papers' features on the hand's crop add to landmarks? Measured on the design signers and on val.

Each crop model is trained apart, and its log-probabilities are added to the landmark head's with a weight.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.special import log_softmax
from sklearn.linear_model import RidgeClassifier

from benchmarks.common import save
from benchmarks.letters import asl_run
from benchmarks.words import official_run
from signkiosk.arrays import Array, Picture
from signkiosk.extractors.backbone import SIZE, Backbone
from signkiosk.extractors.motion import Motion
from signkiosk.media.pictures import read_picture
from signkiosk.media.scaling import resize
from signkiosk.sessions import Graphs
from signkiosk.tracking.roi import RotatedRoi, warp_crop
from signkiosk_export.pretrained import pretrained_graphs
from signkiosk_train.fitting import fit, predict
from signkiosk_train.observations import Observations
from signkiosk_train.recipes import RECIPES
from signkiosk_train.recipes.recipe import Examples
from signkiosk_train.survey import Item

DESIGN_SIGNERS = ("user3", "hand3", "hand4")
WEIGHTS = (0.25, 0.5, 1.0)
MOMENTS = 4

backbone = Backbone(Graphs(pretrained_graphs(["mobilenet"]), threads=1))


def crop(picture: Picture, hands: Array) -> Picture:
    """Of the highest hand, mirrored if it is a left one."""
    hand = min(hands[hands["presence"] > 0], key=lambda hand: hand["points"][:, 1].mean())
    low, high = hand["points"][:, :2].min(0), hand["points"][:, :2].max(0)
    square = warp_crop(picture, RotatedRoi(*(low + high) / 2, 1.3 * (high - low).max()), SIZE)
    return square if hand["handedness"] > 0.5 else np.ascontiguousarray(square[:, ::-1])


def crops(item: Item) -> list[Picture]:
    seen = Observations([item.observations])[0][0]
    if "time" not in seen.dtype.names:
        return [crop(read_picture(item.sample.path), seen)]
    frames, with_hand = list(Motion(backbone.graphs).read(item.sample.path)), seen["hands"]["presence"].any(1)
    chosen = np.quantile(np.flatnonzero(with_hand), np.linspace(0.25, 0.75, MOMENTS), method="nearest")
    return [crop(frames[index].picture, seen["hands"][index]) for index in chosen]


def compare(items: list[Item], targets: Array, scored: dict[int, Array], train: list[int], epochs: int) -> dict:
    """`scored` has the landmark head's logits, for samples that it never saw."""
    train, val = ([index for index in part if items[index].has_hand] for part in (train, scored))
    small, features, classes = {}, {}, targets.max() + 1
    for index in train + val:
        pictures = crops(items[index])
        small[index] = [resize(picture, 128, 128)[None] for picture in pictures]
        features[index] = backbone.embed(pictures).mean(0)
    ridge = RidgeClassifier(30).fit([features[i] for i in train], targets[train])
    recipe, each = RECIPES["static-compact"], len(small[val[0]])
    with TemporaryDirectory() as scratch:
        examples = Examples([one for i in train for one in small[i]], targets[train].repeat(each), None)
        network, _ = fit(recipe, examples, None, classes, epochs, 0, Path(scratch, "checkpoint.npz"))
    logits = {
        "HOG + CBAM": predict(recipe, network, [one for i in val for one in small[i]])
        .reshape(len(val), each, -1)
        .mean(1),
        "MobileNetV2": 6 * ridge.decision_function([features[i] for i in val]),
    }
    landmarks = log_softmax(np.array([scored[i][:classes] for i in val]), 1)
    digit = np.array(
        [any(i.sample.label.isdigit() for i, t in zip(items, targets, strict=True) if t == k) for k in range(classes)]
    )
    barred = np.where(digit[targets[val], None] == digit, 0, -1e9)

    def right(scores: Array) -> float:
        return round(float(((scores + barred).argmax(1) == targets[val]).sum() / len(scored)), 4)

    results = {"samples": len(scored), "landmarks": right(landmarks)}
    for name, alone in logits.items():
        joined = {weight: right(landmarks + weight * log_softmax(alone, 1)) for weight in WEIGHTS}
        results[name] = {"alone": right(alone), "joined, by weight": joined}
    print(results, flush=True)
    return results


def main() -> None:
    results = {}
    for name, outcome, epochs in (("letters", asl_run().outcome, 12), ("words", official_run().outcome, 6)):
        items = outcome.survey.items
        every = {
            i: row for f in outcome.scored for i, row in zip(f.held_out, outcome.results[f.name].logits, strict=True)
        }
        scored = {
            i: row
            for i, row in every.items()
            if items[i].sample.signer in DESIGN_SIGNERS or items[i].sample.part == "val"
        }
        train = [i for i, item in enumerate(items) if i not in scored and item.sample.part in (None, "train")]
        results[name] = compare(items, outcome.targets, scored, train, epochs)
    save("crop-features", results)


if __name__ == "__main__":
    main()
