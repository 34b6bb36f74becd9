"""How well and how fast `teach` learns: `python -m benchmarks.teaching signs|letters|time`."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import signkiosk
from benchmarks import encoders, wlasl
from benchmarks.common import MODELS, data_set, save, tally
from benchmarks.own_words import draw
from signkiosk.datasets import Sample
from signkiosk.sessions import usable_cores
from signkiosk.teaching import learner_for
from signkiosk.teaching.learner import Example, Learner

DRAWS = 20
WORKSTATION = ["tensorflow", "keras", "onnx", "scipy", "sklearn", "skimage"]


def lessons(examples: list[Example], count: int, seed: int) -> tuple[list[Example], list[Example]]:
    """Each sign's first examples in a random order of signers, and its examples by everybody else."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(sorted({example.sample.signer for example in examples})).tolist()
    taught, others = [], []
    for name in sorted({example.name for example in examples}):
        theirs = sorted((one for one in examples if one.name == name), key=lambda one: order.index(one.sample.signer))
        teachers = {one.sample.signer for one in theirs[:count]}
        taught += theirs[:count]
        others += [one for one in theirs if one.sample.signer not in teachers]
    return taught, others


def shares(learner: Learner, new: list[Example], old: list[Example], count: int) -> dict:
    """Means over the draws, with the range of the first."""
    found = defaultdict(list)
    for seed in range(DRAWS):
        taught, others = lessons(new, count, seed)
        manifest = learner.manifest(taught)
        answers = list(zip(others, learner.predictions(manifest, others), strict=True))
        found["top-1"].append(np.mean([answer.top[0].label == one.name for one, answer in answers]))
        found["right"].append(np.mean([answer.label == one.name for one, answer in answers]))
        found["wrong"].append(np.mean([answer.label not in (one.name, None) for one, answer in answers]))
        answers = list(zip(old, learner.predictions(manifest, old), strict=True))
        if learner.only:
            found["answers to the old signs"].append(np.mean([answer.label is not None for _, answer in answers]))
        else:
            found["old signs right"].append(np.mean([answer.label == one.name for one, answer in answers]))
    result = {name: round(float(np.mean(values)), 4) for name, values in found.items()}
    result["top-1 of the worst and best draw"] = np.round([min(found["top-1"]), max(found["top-1"])], 3).tolist()
    print(count, result, flush=True)
    return result


def signs(part: str = "test") -> None:
    """`open-set` has seen no clip of 20 glosses, so all their clips outside val are a test."""
    model, results = encoders.load("open-set", "words"), {}
    added, alone = (learner_for(model.recognisers[0], only=only) for only in (False, True))
    new, old = [], []
    for clip in wlasl.videos():
        is_new = clip.gloss not in model.labels
        if clip.takes and (clip.split == part or (is_new and part == "test" and clip.split == "train")):
            (new if is_new else old).extend(added.examples(clip.item.sample, clip.records()))
    before = [answer.label == one.name for one, answer in zip(old, added.predictions(model.manifest, old), strict=True)]
    results |= {"clips of the new signs": len(new), "before teaching": tally(before, "the 80 old signs")}
    for count in (1, 3, 5) if part == "test" else (1, 2):
        results[f"--only, from {count}"] = shares(alone, new, old, count)
        results[f"beside 80 old signs, from {count}"] = shares(added, new, old, count)
    save(f"teaching-signs-{part}", results)


def letters() -> None:
    """ISL's 26 letters are taught to ASL's, as `isl a` and so on. ISL's frames come from few recordings."""
    model = signkiosk.load(MODELS / "letters.signkiosk", threads=1)
    learner = learner_for(model.recognisers[0])

    def examples(samples: list[Sample]) -> list[Example]:
        seen = ((sample, model.extractor.observe_file(sample.path)) for sample in samples)
        return [one for pair in seen if model.extractor.sees_hand(pair[1]) for one in learner.examples(*pair)]

    isl = [Sample(s.path, f"isl {s.label}", s.path.name) for s in data_set("isl").samples[::4] if s.label.isalpha()]
    (taught, others), old = lessons(examples(isl), 5, 0), examples(data_set("webcam_letters").samples[::3])
    manifest = learner.manifest(taught)

    def right(chosen: list[Example], of: object, method: str) -> object:
        answers = learner.predictions(of, chosen)
        return tally([answer.label == one.name for one, answer in zip(chosen, answers, strict=True)], method)

    twins = dict(pair[::-1] for pair in manifest.twins if pair not in model.manifest.twins)
    results = {
        "twins": twins,
        "new": right(
            [one for one in others if one.name not in twins], manifest, "the other taught signs, not by signer"
        ),
        "before": right(old, model.manifest, "webcam letters, which it was trained on, before teaching"),
        "after": right(old, manifest, "the same, after"),
    }
    save("teaching-letters", results)


def timed() -> None:
    """Ten signs of five clips, through the command line, where none of the workstation's libraries can be imported."""
    data = data_set("wlasl100")
    code = f"import sys; sys.modules.update(dict.fromkeys({WORKSTATION})); import signkiosk.__main__"
    with tempfile.TemporaryDirectory() as name:
        for number, sample in enumerate(draw(data.samples, data.labels, 0)[0]):
            (folder := Path(name, "signs", f"my {sample.label}")).mkdir(parents=True, exist_ok=True)
            shutil.copy(sample.path, folder / f"{sample.signer}@20270101-{number:06}.mp4")
        command = [
            "teach",
            f"{name}/signs",
            "--model",
            MODELS / "dictionary.signkiosk",
            "--out",
            f"{name}/own.signkiosk",
        ]
        seconds = []
        for _ in range(3):
            started = time.perf_counter()
            subprocess.run([sys.executable, "-c", code, *command], check=True)
            seconds.append(round(time.perf_counter() - started, 1))
    save("teaching-time", {"seconds": seconds, "cores": usable_cores()})


if __name__ == "__main__":
    {"signs": signs, "letters": letters, "time": timed}[sys.argv[1]](*sys.argv[2:])
