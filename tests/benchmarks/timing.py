"""What the benchmarks share: timing a function or a whole process, and the import unit."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache


def best_of(job: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def run_process(args: Sequence[str], expect: Sequence[int] = (0,)) -> tuple[float, float]:
    """Wall seconds, and the peak resident megabytes of the largest process in the tree."""
    start = time.perf_counter()
    process = subprocess.Popen([str(arg) for arg in args], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in expect:
        raise subprocess.CalledProcessError(process.returncode, args)
    return seconds, usage.ru_maxrss / 1024


@cache
def import_unit() -> float:
    command = [sys.executable, "-c", "import sympy, numpy, mpmath, networkx"]
    return min(run_process(command)[0] for _ in range(5))
