"""Time a model stage by stage."""

import itertools
import platform
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from signkiosk import drawn
from signkiosk.extractors.base import ClipExtractor
from signkiosk.media.clips import Frame
from signkiosk.model import Model
from signkiosk.modelfile import HEAD
from signkiosk.readers.pictures import observe_picture

PAPERS_HARDWARE = "an Intel Core i7 with a GTX 1060"
# Milliseconds, as the two papers report them for their own models and for those that they compare with.
PAPERS_MS: dict[str, dict[str, float]] = {
    "picture": {
        "HOG + CBAM": 23,
        "ResNet-50": 25,
        "Canny, HOG and KNN": 390,
        "spatial feature network": 2230,
    },
    "clip": {"MobileNetV2 + LSTM": 30.2, "MIPA-ResGCN": 39.1, "SIGNGRAPH": 40.4, "SPOTER": 50, "I3D": 550},
}
_FEWEST_RUNS = 5


class Latency(NamedTuple):
    """Milliseconds. A tail is None until there are runs enough for one to lie in it: 20 for p95, 100 for p99."""

    p50: float
    p95: float | None
    p99: float | None

    @classmethod
    def of(cls, seconds: Sequence[float]) -> Latency:
        """Percentiles of timed runs, where there are enough of them."""
        p50, p95, p99 = np.percentile(np.multiply(seconds, 1000), (50, 95, 99)).round(3).tolist()
        return cls(p50, p95 if len(seconds) >= 20 else None, p99 if len(seconds) >= 100 else None)


def time_stages(model: Model, files: Sequence[Path], seconds: float) -> tuple[int, dict[str, Latency]]:
    """Go round the files, or a drawn sample, for `seconds` and at least 5 runs. Returns the runs and the times."""
    extractor, setup = model.extractor, model.recognisers[0].setup
    stages: dict[str, Callable[[Any], Any]] = {
        "decode": (lambda path: list(extractor.read(path))) if isinstance(extractor, ClipExtractor) else extractor.read,
        "extract": extractor.observe if model.reads_clips else lambda picture: observe_picture(setup, picture)[0],
        "encode": extractor.encode,
        "head": lambda inputs: model.head.graphs.run(HEAD, inputs),
    }
    if not files:
        del stages["decode"]
    taken: dict[str, list[float]] = defaultdict(list)
    deadline = float("inf")
    for run, value in enumerate(itertools.cycle(files or [drawn_sample(model)])):
        began = time.perf_counter()
        for name, stage in stages.items():
            start = time.perf_counter()
            value = stage(value)
            taken[name].append(time.perf_counter() - start)
            if name == "extract" and not extractor.sees_hand(value):
                break
        taken["total"].append(time.perf_counter() - began)
        if run == 0:  # it compiled the graphs
            taken.clear()
            deadline = time.perf_counter() + seconds
        elif run >= _FEWEST_RUNS and time.perf_counter() > deadline:
            break
    return len(taken["total"]), {name: Latency.of(taken[name]) for name in (*stages, "total") if name in taken}


def peak_memory_mb() -> float | None:
    """Of this process. None on Windows."""
    if sys.platform == "win32":
        return None
    if sys.platform == "linux":  # there `getrusage` starts at the size of whatever started this process
        return round(int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1e3, 1)
    import resource

    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, 1)


def processor() -> str:
    """The name of this machine's CPU."""
    listing = Path("/proc/cpuinfo")
    lines = listing.read_text().splitlines() if listing.exists() else []
    named = (line.partition(":")[2].strip() for line in lines if line.startswith(("model name", "Model")))
    return next(named, platform.processor() or platform.machine())


def drawn_sample(model: Model) -> Any:
    """A picture, or a clip's list of frames, in which this model can find a hand."""
    if not isinstance(model.extractor, ClipExtractor):
        return drawn.draw("l") if "hand" not in model.extractor.graph_names else drawn.draw("l", (640, 480), palm=0.2)
    times = np.arange(0, 2, 1 / model.extractor.rate).tolist()
    return [Frame(drawn.draw("5", (320, 240), wrist=(0.5 + 0.2 * np.sin(6 * t), 0.7), palm=0.2), t) for t in times]
