"""Worker processes for uploads. Unlike a thread, a process can be killed, and takes no lock that the camera needs."""

import asyncio
import contextlib
import logging
import os
import pickle
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from signkiosk.errors import InputError
from signkiosk.server.model_files import Loaded

NICENESS = 10
"""Added to the server's. On a core that the camera wants, Linux then gives a worker a tenth of the time."""
IDLE_S = 300.0
"""A worker that has had no upload for this long gives its memory back."""

_LOWEST_PRIORITY = 19

log = logging.getLogger(__name__)


class _Worker:
    def __init__(self, loaded: Loaded) -> None:
        self.loaded, self.last_used = loaded, time.monotonic()
        self._first_requests = [(loaded.model.loader, [file.content for file in loaded.files])]
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-W", "ignore", "-m", "signkiosk.server.upload_worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,  # so that Ctrl-C reaches the server alone
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )
        if sys.platform != "win32":
            niceness = min(os.getpriority(os.PRIO_PROCESS, 0) + NICENESS, _LOWEST_PRIORITY)
            os.setpriority(os.PRIO_PROCESS, self.process.pid, niceness)

    def predict(self, upload: Path, top: int) -> dict[str, object] | Exception | None:
        """Blocks until it answers. None if it has died."""
        requests, answers = self.process.stdin, self.process.stdout
        assert requests is not None
        assert answers is not None
        try:
            for request in (*self._first_requests, (upload, top)):
                pickle.dump(request, requests)
            requests.flush()
            answer: dict[str, object] | Exception = pickle.load(answers)
        except OSError, ValueError, EOFError, pickle.UnpicklingError:
            return None
        self._first_requests, self.last_used = [], time.monotonic()
        return answer

    def stop(self) -> None:
        self.process.kill()
        with contextlib.suppress(OSError), self.process:  # closes the pipes, and waits
            pass


class Workers:
    """Lives on the event loop. A worker starts when an upload needs it, and reads one at a time on one thread."""

    def __init__(self, count: int) -> None:
        self._free = asyncio.Semaphore(count)
        self._threads = ThreadPoolExecutor(count, "upload")  # the loop's own threads fetch and decode the frames
        self._idle: list[_Worker] = []

    async def predict(self, loaded: Loaded, upload: Path, top: int) -> dict[str, object]:
        """`Model.predict` as JSON, of a file in a scratch folder of its own. To cancel this kills the worker."""
        async with self._free:
            self.retire(loaded)
            worker = self._idle.pop() if self._idle else _Worker(loaded)
            answer = None
            try:
                answer = await asyncio.get_running_loop().run_in_executor(self._threads, worker.predict, upload, top)
            finally:
                if answer is None:
                    worker.process.kill()
                    await asyncio.get_running_loop().run_in_executor(self._threads, worker.stop)
                else:
                    self._idle.append(worker)
        if answer is None:
            log.error("an upload's worker ended with status %s", worker.process.returncode)
            raise InputError(upload, "the process that read it died; it may be damaged, or need too much memory")
        if isinstance(answer, Exception):
            raise answer
        return answer

    def retire(self, current: Loaded | None) -> None:
        """Stop the idle workers that have waited too long, or have other files than these. None stops them all."""
        for worker in self._idle.copy():
            stale = time.monotonic() - worker.last_used > IDLE_S or worker.process.poll() is not None
            if stale or worker.loaded is not current:
                self._idle.remove(worker)
                worker.stop()
