"""Timing whole processes and single calls, and printing tables."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median


@dataclass
class Run:
    seconds: float
    megabytes: float  # the most that the process and its workers held together
    answer: dict


def run(module, *arguments, cache=None):
    """Run a module that prints JSON, with an empty cache unless one is given."""
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile("w+") as errors:
        environment = os.environ | {"COMS_VIZ_CACHE": str(cache or empty)}
        started, peaks = time.perf_counter(), [0.0]
        command = [sys.executable, "-m", module, *map(str, arguments)]
        process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=errors)

        def watch():
            while process.poll() is None:
                peaks.append(_megabytes(process.pid))
                time.sleep(0.05)

        threading.Thread(target=watch).start()
        printed = process.communicate()[0]
        seconds = time.perf_counter() - started
        errors.seek(0)
        assert process.returncode == 0, errors.read()
    return Run(seconds, max(peaks), json.loads(printed))


def coms_viz(*arguments, cache=None):
    return run("coms_viz", *arguments, "--json", cache=cache)


def middle(runs):
    ordered = sorted(runs, key=lambda one: one.seconds)
    return ordered[len(ordered) // 2]


def seconds(call, repeats=5):
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return median(times)


def heading(*columns):
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def _megabytes(pid):
    """Read from /proc, so on Linux only."""
    try:
        own = (
            int(Path(f"/proc/{pid}/statm").read_text().split()[1])
            * os.sysconf("SC_PAGE_SIZE")
            / 1e6
        )
        lists = (path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children"))
        return own + sum(_megabytes(child) for listed in lists for child in listed.split())
    except OSError:
        return 0.0
