"""Where work runs: on this machine's cores, or on a Dask cluster."""

import logging
import os
import shutil
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import joblib

from signkiosk.errors import SetupError
from signkiosk.sessions import usable_cores

_CONNECT_SECONDS = 10

log = logging.getLogger(__name__)
# loky replaces a worker that has grown, as one with TensorFlow does, between its tasks. No work is lost.
warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")


@dataclass(frozen=True)
class Workers:
    """Local processes, or with the address of a `scheduler`, a Dask cluster's."""

    jobs: int | None = None
    """How many cores to use here. None is all of them."""
    scheduler: str | None = None

    def map[Result](
        self, function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]], *, gpu: bool = False
    ) -> Iterator[Result]:
        """Results in order. Tasks that use a `gpu` get one each, where there are any."""
        calls = [joblib.delayed(function)(*task) for task in tasks]
        if calls:
            with self._cluster(gpu) if self.scheduler else self._local(len(calls), gpu):
                yield from joblib.Parallel(return_as="generator", batch_size=1, pre_dispatch="all")(calls)

    @contextmanager
    def _local(self, tasks: int, gpu: bool) -> Iterator[None]:
        cores = self.jobs or usable_cores()
        processes = 1 if gpu and shutil.which("nvidia-smi") else min(cores, tasks)
        threads = cores // processes
        # TensorFlow reads these when it starts, here or in a worker.
        os.environ.update(TF_NUM_INTRAOP_THREADS=str(threads), TF_NUM_INTEROP_THREADS="1")
        with joblib.parallel_config("loky", n_jobs=processes, inner_max_num_threads=threads):
            yield

    @contextmanager
    def _cluster(self, gpu: bool) -> Iterator[None]:
        with self._client() as client:
            if not client.nthreads():
                log.info("waiting for a worker to join the scheduler at %s", self.scheduler)
                client.wait_for_workers(1)
            have_gpus = any("GPU" in worker["resources"] for worker in client.scheduler_info(-1)["workers"].values())
            needs = {"resources": {"GPU": 1}} if gpu and have_gpus else {}
            with joblib.parallel_config("dask", n_jobs=max(sum(client.nthreads().values()), 2), **needs):
                yield

    def _client(self) -> Any:
        from distributed import Client

        try:
            return Client(self.scheduler, timeout=_CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise SetupError(f"no Dask scheduler answers at {self.scheduler}: {error}") from error
