import contextlib
import re
import subprocess

import pytest

from signkiosk.server import workers
from tests.support import COMMAND


@pytest.fixture
def serve():
    """Start `signkiosk serve` on a free loopback port, and return the process and its address."""
    with contextlib.ExitStack() as stack:

        def start(*arguments, **options):
            command = [*COMMAND, "serve", "--port", "0", *map(str, arguments)]
            server = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options))
            stack.callback(server.kill)
            return server, re.search(r"http://[^/]+", server.stderr.readline())[0]

        yield start


@pytest.fixture
def eager_workers(monkeypatch):
    """On a busy machine, an upload's worker would give way to everything else."""
    monkeypatch.setattr(workers, "NICENESS", 0)
