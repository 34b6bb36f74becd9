"""Train the sign encoders and the spotter, and export them: `python -m benchmarks.encoders [NAME...]`.

`landmarks` learns from `wlasl2000` alone. `open-set` goes on from it with `wlasl100` too; it sets the thresholds and
meets the glosses that both lack. `final` goes on from that, and ships. Each `fold-N` starts from nothing.
"""

import json
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

import signkiosk
from benchmarks import wlasl
from benchmarks.common import RUNS, data_set
from signkiosk.directions import unit
from signkiosk.extractors.signs import Signs
from signkiosk.manifest import Accuracy, Calibration, DataCredit, Manifest, NamedVectors, Sketch
from signkiosk.modelfile import HEAD, SPOTTER, write_model
from signkiosk.preprocess.movements import Movement
from signkiosk.sessions import Graphs
from signkiosk.sketching import moving_sketch
from signkiosk_export.shipped import HEADS
from signkiosk_train.dictionary.forms import by_form
from signkiosk_train.dictionary.takes import TakePool
from signkiosk_train.dictionary.thresholds import calibrate
from signkiosk_train.recipes.sign_batches import SignBatches

if TYPE_CHECKING:
    from signkiosk_train.dictionary.fitting import Encoder

FOLDER = RUNS / "dictionary"
FOLDS = [f"fold-{number}" for number in range(1, 6)]
STEPS = {"landmarks": 2800, "open-set": 2600, "final": 2600} | dict.fromkeys(FOLDS, 1400)
STARTS = {"open-set": "landmarks", "final": "open-set"}
VIDEO_WEIGHTS = dict.fromkeys(STEPS, 3) | dict.fromkeys(FOLDS, 8)
"""How much more often a take of `wlasl100` is drawn. A fold's short training goes mostly to those glosses."""
SPOTTER_EPOCHS = 6


def train(name: str) -> None:
    """Write the encoder's weights and directions, in the precision in which they ship."""
    from signkiosk_train.acceleration import device_name
    from signkiosk_train.dictionary.fitting import Labelled, fit_encoder

    clips, start = wlasl.training_clips(name), as_encoder(STARTS[name]) if name in STARTS else None
    drawn = {"wlasl100": VIDEO_WEIGHTS[name], "wlasl2000": 1}
    examples = [Labelled(take, clip.gloss, clip.origin, drawn[clip.origin]) for clip in clips for take in clip.takes]
    started = time.process_time()
    weights, directions, names = fit_encoder(examples, STEPS[name], start, seed=list(STEPS).index(name))
    record = {"steps": STEPS[name], "CPU seconds": round(time.process_time() - started), "device": device_name()}
    record |= {"clips": Counter(clip.origin for clip in clips), "parameters": sum(map(np.size, [*weights, directions]))}
    weights = [one.astype(np.float16) if one.ndim > 1 else one for one in weights]
    FOLDER.mkdir(parents=True, exist_ok=True)
    np.savez(FOLDER / name, *weights, directions=directions.astype(np.float16), names=names, facts=json.dumps(record))


def as_encoder(name: str) -> Encoder:
    from signkiosk_train.dictionary.fitting import Encoder

    saved = trained(name)
    weights = [saved[key].astype(np.float32) for key in saved if key.startswith("arr_")]
    return Encoder(weights, saved["directions"].astype(np.float32), saved["names"])


def trained(name: str) -> np.lib.npyio.NpzFile:
    if not (FOLDER / f"{name}.npz").exists():
        train(name)
    return np.load(FOLDER / f"{name}.npz")


def facts(name: str) -> dict:
    """On what, where and for how long it was trained."""
    return json.loads(trained(name)["facts"].item())


def spotter_graph() -> bytes:
    if not (path := FOLDER / "spotter.onnx").exists():
        from signkiosk_export.named_weights import to_graph
        from signkiosk_train.dictionary.fitting import fit_spotter

        clips = wlasl.training_clips("open-set")
        takes, signers = zip(*((take, clip.signer) for clip in clips for take in clip.takes), strict=True)
        FOLDER.mkdir(parents=True, exist_ok=True)
        path.write_bytes(to_graph(fit_spotter(takes, signers, SPOTTER_EPOCHS)))
    return path.read_bytes()


@cache
def encoder_graph(name: str) -> bytes:
    if not (path := FOLDER / f"{name}.onnx").exists():
        from signkiosk_export.named_weights import to_graph
        from signkiosk_train.networks.encoder import encoder

        network = encoder()
        network.set_weights(as_encoder(name).weights)
        path.write_bytes(to_graph(network))
    return path.read_bytes()


def training_vectors(name: str) -> np.ndarray:
    """(training clips, width), of their plain takes."""
    if not (path := FOLDER / f"{name}-vectors.npy").exists():
        clips, graphs = wlasl.training_clips(name), Graphs({HEAD: encoder_graph(name)}, threads=1)
        pool, vectors = TakePool([clip.takes[0] for clip in clips]), []
        for chosen in np.array_split(np.arange(len(clips)), 100):
            frames = np.linspace(*pool.spans[chosen].T, Signs.settings["steps"]).T
            points, present = pool.at(chosen, frames, pool.left_leads[chosen] > 0)
            vectors.append(graphs.run(HEAD, {"points": points, "present": present})[0])
        np.save(path, np.concatenate(vectors))
    return np.load(path)


@cache
def uncalibrated(name: str) -> tuple[Manifest, dict[str, bytes]]:
    """With every gloss that it was trained on as a label."""
    saved, glosses = trained(name), np.array([clip.gloss for clip in wlasl.training_clips(name)])
    directions, names = by_form(saved["directions"].astype(np.float32), saved["names"], training_vectors(name), glosses)
    names = [gloss or None for gloss in names.tolist()]
    terms = data_set("wlasl100").terms["wlasl100"]
    manifest = Manifest(
        recipe="dictionary", extractor="signs", tracker="tuned", preprocessing=Signs.settings, sign_language="ASL",
        labels=sorted(set(names) - {None}), no_sign_output=True, thresholds=Calibration(),
        parameters=facts(name)["parameters"], accuracy=[], directions=NamedVectors.of(names, directions),
        data=[DataCredit(origin, count, terms) for origin, count in facts(name)["clips"].items()],
    )  # fmt: skip
    return manifest, {HEAD: encoder_graph(name), SPOTTER: spotter_graph()}


@cache
def thresholds() -> Calibration:
    """Every encoder gets those of `open-set`. No clip of WLASL-100's glosses has a say, as those score the folds."""
    if not (path := FOLDER / "thresholds.json").exists():
        (manifest, graphs), words = uncalibrated("open-set"), set(wlasl.words())
        known = set(manifest.labels) - words
        val = [clip for clip in wlasl.landmarks() if clip.split == "val" and clip.takes and clip.gloss in known]
        encoder, directions = Graphs(graphs, threads=1), manifest.directions.matrix()
        vectors = unit(np.array([encoder.run(HEAD, Signs.encode(clip.records()))[0].mean(0) for clip in val]))
        idle = SignBatches([clip.takes[0] for clip in val]).batch(np.zeros(0, int), 1000, np.random.default_rng(0))
        method = "set on WLASL's val split, against signs outside the vocabulary and made-up idle hands"
        glosses = np.array([clip.gloss for clip in val])
        found = calibrate(manifest, vectors @ directions.T, glosses, encoder.run(HEAD, idle)[0] @ directions.T, method)
        path.write_bytes(msgspec.json.encode(found))
    return msgspec.json.decode(path.read_bytes(), type=Calibration)


@cache
def sketches(name: str) -> dict[str, Sketch]:
    """Of each gloss, the training clip that the encoder finds clearest."""
    clips, saved, best = wlasl.training_clips(name), trained(name), {}
    learnt = dict(zip(saved["names"].tolist(), saved["directions"].astype(np.float32), strict=True))
    for index, (clip, vector) in enumerate(zip(clips, training_vectors(name), strict=True)):
        best[clip.gloss] = max(best.get(clip.gloss, (-np.inf, 0)), (learnt[clip.gloss] @ vector, index))
    takes = {gloss: clips[index].takes[0] for gloss, (_, index) in sorted(best.items())}
    return {gloss: moving_sketch(t.times, Movement(t.points, t.present, t.present)) for gloss, t in takes.items()}


def narrowed(manifest: Manifest) -> Manifest:
    """`words`: WLASL-100's glosses are its labels, and the others stay as their rivals."""
    labels = [label for label in wlasl.words() if label in manifest.labels]
    drawn = {label: manifest.sketches[label] for label in labels if label in manifest.sketches}
    return msgspec.structs.replace(manifest, recipe="words", labels=labels, sketches=drawn)


def export(name: str, vocabulary: str) -> Path:
    """The model file of one encoder, as `words` or `dictionary`."""
    from signkiosk_export.pretrained import with_pretrained

    manifest, graphs = uncalibrated(name)
    manifest = msgspec.structs.replace(manifest, thresholds=thresholds())
    path = FOLDER / f"{name}-{vocabulary}.signkiosk"
    write_model(path, *with_pretrained(narrowed(manifest) if vocabulary == "words" else manifest, graphs))
    return path


def load(name: str, vocabulary: str) -> signkiosk.Model:
    return signkiosk.load(export(name, vocabulary), threads=1)


def ship(vocabulary: str, scores: list[Accuracy]) -> None:
    """With --ship on the command line, put `final` and its scores into the package. Only `words` holds the weights."""
    if "--ship" in sys.argv:
        manifest, graphs = uncalibrated("final")
        manifest = msgspec.structs.replace(
            manifest, thresholds=thresholds(), accuracy=scores, sketches=sketches("final")
        )
        write_model(
            HEADS[vocabulary],
            *(
                (narrowed(manifest), graphs)
                if vocabulary == "words"
                else (msgspec.structs.replace(manifest, directions=None), {})
            ),
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or STEPS:
        print(name, facts(name), flush=True)
    thresholds()
