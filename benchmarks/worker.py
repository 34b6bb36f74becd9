"""One contender in a process of its own. It times the inputs that `turns` sends it."""

import json
import os
import pickle
import pkgutil
import sys
import time
from pathlib import Path

factory, *arguments = json.loads(sys.argv[1])
requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "w")
os.dup2(2, 1)  # libraries print
work = pkgutil.resolve_name(factory)(*arguments)
print(file=replies, flush=True)
while requests.peek(1):
    rows = []
    for item in pickle.load(requests):
        wall, cpu = time.perf_counter(), time.process_time()
        rows.append([work(item), time.perf_counter() - wall, time.process_time() - cpu])
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
    print(json.dumps([[*row, peak / 1000] for row in rows]), file=replies, flush=True)
