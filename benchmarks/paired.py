"""What the speed-ups cost in accuracy: the same held-out samples, answered with them and without."""

import math
from unittest import mock

import numpy as np

import signkiosk
from benchmarks.common import save
from benchmarks.papers import experiment
from benchmarks.words import signers_run
from signkiosk.media.clips import read_frames
from signkiosk.scoring import softmax
from signkiosk.tracking import change, search
from signkiosk_train.observations import Observations

SIDES = np.array([-1, 1])


def compared(fast: list[bool], slow: list[bool]) -> dict:
    gains = np.subtract(fast, slow, dtype=float)
    reach = 1.96 * gains.std() / math.sqrt(len(gains))
    result = {
        "samples": len(gains),
        "right with the speed-ups": int(sum(fast)),
        "right without": int(sum(slow)),
        "answers that differ in rightness": int(np.count_nonzero(gains)),
        "95% interval of the gain, points": (100 * (gains.mean() + reach * SIDES)).round(1).tolist(),
    }
    print(result, flush=True)
    return result


def export_rewrites() -> dict:
    """`static-paper`'s exported files, rewritten and pruned, against Keras."""
    run, keras_logits, exported, targets = experiment("static-paper-massey"), [], [], []
    for fold in run.outcome.scored:
        model, items = signkiosk.load(run.export(fold.name)), run.outcome.survey.items
        exported += [model.head.logits(model.extractor.observe_file(items[i].sample.path)) for i in fold.held_out]
        keras_logits += list(run.outcome.results[fold.name].logits)
        targets += list(run.outcome.targets[fold.held_out])
    fast, slow = softmax(np.array(exported)), softmax(np.array(keras_logits))
    gap = {"largest difference in probability": float(f"{np.abs(fast - slow).max():.1e}")}
    return compared(fast.argmax(1) == targets, slow.argmax(1) == targets) | gap


def skipping() -> dict:
    """`words` on a third of the clips, against running the networks on every hand in every frame."""
    run, fast, slow = signers_run(), [], []
    files = {item.sample: item.observations for item in run.outcome.survey.items}
    with (
        mock.patch.multiple(change, is_slight=lambda *_: False, is_alike=lambda *_: False),
        mock.patch.object(search, "_OTHER_HAND_SECONDS", 0),
    ):
        for path, held_out in run.folds():
            model = signkiosk.load(path, threads=1)
            for sample in held_out[::3]:
                fast.append(model.classify(Observations([files[sample]])[0][0]).label == sample.label)
                slow.append(model.classify(model.extractor.observe(read_frames(sample.path))).label == sample.label)
    return compared(fast, slow)


if __name__ == "__main__":
    save("paired", {"export of static-paper": export_rewrites(), "skipping in words": skipping()})
