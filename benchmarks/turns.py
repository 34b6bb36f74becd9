"""Let contenders take turns at the same inputs, each in its own process on the same cores. For Linux."""

import contextlib
import json
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

PEERS_PYTHON = ".venv-peers/bin/python"
_ROUNDS = 4


class Contender(NamedTuple):
    factory: str
    """`module:function` under `benchmarks`. It is called with `before`, the thread count and `after`."""
    after: tuple[Any, ...] = ()
    before: tuple[Any, ...] = ()
    python: str = sys.executable


def pinned(threads: int, *command: Any) -> list[str]:
    return ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:threads])), *map(str, command)]


@contextlib.contextmanager
def started(contender: Contender, threads: int) -> Iterator[Any]:
    """A function from inputs to rows of the answer, wall seconds, CPU seconds and the peak of memory in MB."""
    call = json.dumps([f"benchmarks.{contender.factory}", *contender.before, threads, *contender.after], default=str)
    # What our own import of Keras has set must not reach the peers.
    env = {name: value for name, value in os.environ.items() if not name.startswith(("TF_", "OPENBLAS_"))}
    env["PYTHONPATH"] = str(Path("runtime").absolute())
    command = pinned(threads, contender.python, "-m", "benchmarks.worker", call)
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=env
    ) as worker:

        def ask(*items: Any) -> list[Any]:
            pickle.dump(items, worker.stdin, protocol=4)
            worker.stdin.flush()
            return json.loads(worker.stdout.readline())

        if not worker.stdout.readline():
            raise RuntimeError(f"this contender did not start: {' '.join(command)}")
        yield ask


def race(contenders: dict[str, Contender], inputs: Sequence[Any], labels: Sequence[str] | None, threads: int) -> dict:
    """The first input warms each contender up, and is not counted. Inputs come one at a time."""
    replies = {name: [] for name in contenders}
    with contextlib.ExitStack() as stack:
        askers = {name: stack.enter_context(started(one, threads)) for name, one in contenders.items()}
        for ask in askers.values():
            ask(inputs[0])
        for part in np.array_split(range(1, len(inputs)), _ROUNDS):
            for name, ask in askers.items():
                time.sleep(0.1)  # for the last contender's threads to stop spinning
                for index in part:
                    replies[name] += ask(inputs[index])
    results = {}
    for name, rows in replies.items():
        answers, wall, cpu, peak = zip(*rows, strict=True)
        p50, p95 = (np.percentile(wall, (50, 95)) * 1000).tolist()
        results[name] = {
            "p50": round(p50, 3),
            "p95": round(p95, 3),
            "cpu": round(1000 * sum(cpu) / len(cpu), 3),
            "MB": round(peak[-1]),
        }
        if labels:
            results[name]["accuracy"] = round(
                float(np.mean([a == b for a, b in zip(answers, labels[1:], strict=True)])), 4
            )
    return results
