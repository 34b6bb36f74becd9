"""What the speed-ups cost in accuracy: the same held-out samples, answered with them and without.

`python -m benchmarks.paired [PART...]`
"""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from unittest import mock

import msgspec
import numpy as np

import signkiosk
from benchmarks import scenes
from benchmarks.common import save, saved
from benchmarks.letters import in_the_wild
from benchmarks.papers import experiment
from signkiosk.media.clips import read_frames
from signkiosk.media.pictures import read_picture
from signkiosk.modelfile import read_model, write_model
from signkiosk.scoring import paired_difference
from signkiosk.tracking import change
from signkiosk.tracking.landmarks import SMALL


def compared(fast: Sequence[bool], slow: Sequence[bool]) -> dict:
    counts = {"samples": len(fast), "right with": int(sum(fast)), "right without": int(sum(slow))}
    print(result := counts | {"gain": paired_difference(list(map(bool, fast)), list(map(bool, slow)))}, flush=True)
    return result


def without_small_network(model: signkiosk.Model) -> signkiosk.Model:
    """The same head on Google's networks alone."""
    manifest, graphs = read_model(model.path)
    del graphs[SMALL]
    with tempfile.TemporaryDirectory() as folder:
        write_model(path := Path(folder, "original"), msgspec.structs.replace(manifest, tracker="original"), graphs)
        return signkiosk.load(path, allow=model.labels, threads=1)


def export_rewrites() -> dict:
    """The first fold of `static-paper`, rewritten and pruned, against Keras."""
    run = experiment("static-paper-massey", folds=1)
    fold, items = run.outcome.scored[0], run.outcome.survey.items
    model, targets = signkiosk.load(run.export(fold.name)), run.outcome.targets[fold.held_out]
    exported = [model.head.logits(model.extractor.observe_file(items[i].sample.path)) for i in fold.held_out]
    in_keras = run.outcome.results[fold.name].logits
    return {"export of static-paper": compared(np.argmax(exported, 1) == targets, in_keras.argmax(1) == targets)}


def words() -> dict:
    """The likeliest label of each val clip."""
    model, val = scenes.val_clips()

    def right(reader: signkiosk.Model, read=model.extractor.read) -> list[bool]:
        return [s.label in dict(reader.classify(reader.extractor.observe(read(s.path))).top[:1]) for s in val]

    as_shipped = right(model)
    with mock.patch.multiple(change, is_unchanged=lambda *_, **__: False, is_alike=lambda *_: False):
        unskipped = right(model, read_frames)
    return {
        "small network, words": compared(as_shipped, right(without_small_network(model))),
        "skipping, words": compared(as_shipped, unskipped),
    }


def letters(origin: str, every: int, stage=lambda picture, rng: picture) -> dict:
    rng, fast, slow = np.random.default_rng(0), [], []
    for model, samples in scenes.held_out_pictures(origin):
        original = without_small_network(model)
        for sample in [sample for sample in samples if sample.label in model.labels][::every]:
            picture = stage(read_picture(sample.path), rng)
            fast.append(model.predict(picture).label == sample.label)
            slow.append(original.predict(picture).label == sample.label)
    return compared(fast, slow)


def letters_in_rooms_and_clutter() -> dict:
    return {
        "small network, letters in people's rooms": letters("rooms_letters", 1),
        "small network, letters laid on clutter": letters("massey", 4, in_the_wild),
    }


PARTS = {"export": export_rewrites, "words": words, "letters": letters_in_rooms_and_clutter}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        results = PARTS[part]()
        save("paired", saved("paired") | results)
