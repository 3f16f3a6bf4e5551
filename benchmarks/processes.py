"""Measuring whole processes."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

# A child's peak starts at its parent's size, so the parent has to be a small process.
_WATCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], capture_output=True, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Run(NamedTuple):
    command: list[str]
    folder: Path
    stdin: str = ""
    statuses: tuple[int, ...] = (0,)
    expected: str = ""  # a part of its output


def milliseconds(run: Run) -> float:
    # Whatever comes after a large process runs slower, which would flatter ratios to it.
    for _ in range(3):
        subprocess.run([sys.executable, "-c", "pass"], check=True)
    start = time.perf_counter()
    done = subprocess.run(
        run.command, cwd=run.folder, input=run.stdin.encode(), capture_output=True
    )
    elapsed = time.perf_counter() - start
    if done.returncode not in run.statuses or run.expected.encode() not in done.stdout:
        sys.exit(f"{run.command} failed:\n{(done.stdout + done.stderr).decode()[-2000:]}")
    return elapsed * 1000


def peak_megabytes(run: Run) -> float:
    command = [sys.executable, "-c", _WATCHER, *run.command]
    size = subprocess.check_output(command, cwd=run.folder, input=run.stdin.encode())
    return int(size) / (2**20 if sys.platform == "darwin" else 2**10)


def interleaved(cases: dict[str, Callable[[int], Run]], rounds: int) -> dict[str, float]:
    """Each case's median milliseconds. One more round, first, warms the caches.

    A case is given the round's number, and may prepare files before it returns what to time.
    """
    times = [{name: milliseconds(c(n)) for name, c in cases.items()} for n in range(rounds + 1)]
    return {name: statistics.median(found[name] for found in times[1:]) for name in cases}
