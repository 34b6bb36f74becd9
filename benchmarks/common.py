"""Where the data, the run folders and the results are."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import msgspec

from signkiosk.datasets import DataSet, Sample, read_data
from signkiosk.manifest import Accuracy
from signkiosk.modelfile import HEAD, SPELLER, read_model, write_model
from signkiosk.scoring import accuracy, describe

DATA = Path(os.environ.get("SIGNKIOSK_DATA", "../shared/data"))
RUNS, MODELS, RESULTS = Path("runs"), Path("models"), Path("benchmarks/results")

_NO_SIGN = ("backgrounds", "idle_hands")
_TERMS = {
    "backgrounds": "NUS Hand Posture II: Pisharady, Vadakkepat and Loh; academic use only",
    "digits": "Mavi and Ankara Ayranci Anadolu High School, 2020; Apache-2.0",
    "idle_hands": "emrecandir9/custom-gesture-dataset on GitHub; MIT",
    "rooms_letters": "seven hobby and course projects, named in docs/data.md; one is MIT, and six state no licence",
    "spelling": "ChicagoFSWild (Shi and others, 2018) and four course projects; no licence stated",
    "isl": "Nachane, Makode and Huse; no licence stated",
    "webcam_letters": "makers unknown; no licence stated",
}


def data_set(*names: str) -> DataSet:
    """Those folders under `DATA`, with their makers' credit."""
    found = read_data([DATA / n for n in names if n not in _NO_SIGN], [DATA / n for n in names if n in _NO_SIGN])
    found.terms |= {name: _TERMS[name] for name in names if name in _TERMS}
    found.sign_language = "ISL" if "isl" in names else "ASL"
    return found


def only(data: DataSet, samples: list[Sample]) -> DataSet:
    return replace(data, samples=samples)


def reported(verb: str, model: Path, *arguments: object) -> dict:
    """The JSON of a `signkiosk` command."""
    command = [sys.executable, "-m", "signkiosk", verb, "--json", "--model", model, *arguments]
    return json.loads(subprocess.check_output(list(map(str, command))))


def tally(right: list[bool], method: str) -> Accuracy:
    score = accuracy(sum(map(bool, right)), len(right), method)
    print(describe(score), flush=True)
    return score


def save(name: str, results: object) -> None:
    RESULTS.mkdir(parents=True, exist_ok=True)
    (RESULTS / f"{name}.json").write_text(json.dumps(msgspec.to_builtins(results), indent=1) + "\n")


def saved(name: str) -> dict:
    """What was last saved, for a benchmark whose parts can be run alone."""
    path = RESULTS / f"{name}.json"
    return json.loads(path.read_text()) if path.exists() else {}


def ship(model: Path, destination: Path, scores: list[Accuracy]) -> None:
    """With --ship on the command line, put this model's head and its scores into the package."""
    if "--ship" in sys.argv:
        manifest, graphs = read_model(model)
        own = {name: graphs[name] for name in (HEAD, SPELLER) if name in graphs}
        write_model(destination, msgspec.structs.replace(manifest, accuracy=scores, notices=[]), own)
