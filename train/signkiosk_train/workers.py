"""Where work runs: on this machine's cores, or on a Dask cluster."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, TypeVar

import joblib

from signkiosk.errors import SetupError
from signkiosk.sessions import usable_cores

Result = TypeVar("Result")

_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    """How many cores to use here. None is all of them."""
    scheduler: str | None = None

    def map(
        self, function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]], *, at_once: int | None = None
    ) -> Iterator[Result]:
        """Results in order. Locally, the cores are shared out among at most `at_once` processes."""
        calls = [joblib.delayed(function)(*task) for task in tasks]
        if not calls:
            return
        with ExitStack() as stack:
            if self.scheduler:
                stack.enter_context(self._client())
                yield from joblib.Parallel(-1, backend="dask", return_as="generator", batch_size=1)(calls)
                return
            cores = self.jobs or usable_cores()
            processes = min(cores, len(calls), at_once or cores)
            threads = cores // processes
            # TensorFlow reads these when it starts, here or in a worker.
            os.environ.update(TF_NUM_INTRAOP_THREADS=str(threads), TF_NUM_INTEROP_THREADS="1")
            stack.enter_context(joblib.parallel_config("loky", inner_max_num_threads=threads))
            yield from joblib.Parallel(processes, return_as="generator")(calls)

    def _client(self) -> Any:
        try:
            from distributed import Client
        except ImportError as error:
            raise SetupError("--scheduler needs Dask: install signkiosk[dask]") from error
        try:
            return Client(self.scheduler, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise SetupError(f"no Dask scheduler answers at {self.scheduler}: {error}") from error
