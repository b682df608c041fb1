"""Worker processes, started on demand and reused.

They are fresh interpreters, so a script needs no main guard and a notebook's threads are not forked.
"""

from __future__ import annotations

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

_ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_START = "import sys; sys.path[:] = sys.argv[1:]; from proofkit.runner.worker import serve; serve()"


@dataclass(frozen=True)
class Outcome:
    """How a task ended. `value` is what it returned, or the last thing that it yielded."""

    value: Any = None
    timed_out: bool = False
    crash: str = ""


class Worker:
    def __init__(self) -> None:
        self.setting = _setting()
        # A fixed hash seed makes the order of sets, and so the search, the same in every worker.
        environment = {**os.environ, **_ONE_THREAD, "PYTHONHASHSEED": "0"}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
        )
        self.requests: Any = self.process.stdin
        self.replies: Any = self.process.stdout

    def run(self, task: bytes, limit: float) -> Outcome:
        started, value = float("inf"), None
        try:
            pickle.dump((task, limit), self.requests)
            self.requests.flush()
            while True:
                kind, content = pickle.load(self.replies)
                if kind == "started":
                    started = time.monotonic()
                elif kind == "value":
                    value = pickle.loads(content)
                else:
                    return Outcome(value, crash=content)
        except (EOFError, OSError, pickle.UnpicklingError):
            code = self.stop()
        # The watchdog exits with 1. The margin allows for this thread having seen the start late.
        if code == 1 and time.monotonic() - started > limit / 2:
            return Outcome(value, timed_out=True)
        cause = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        return Outcome(value, crash=f"its worker process {cause}")

    def stop(self) -> int:
        self.process.kill()
        for pipe in (self.requests, self.replies):
            with suppress(OSError):
                pipe.close()
        return self.process.wait()


class Crew:
    """The workers that are busy for one executor, which can all be stopped at once."""

    def __init__(self) -> None:
        self._busy: set[Worker] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def run(self, task: bytes, limit: float) -> Outcome:
        with self._lock:
            if self._stopped:
                return Outcome(crash="the run was interrupted")
            worker = _idle_worker()
            self._busy.add(worker)
        try:
            outcome = worker.run(task, limit)
        except BaseException:
            worker.stop()
            raise
        finally:
            with self._lock:
                self._busy.discard(worker)
        _idle.append(worker)
        return outcome

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for worker in self._busy:
                worker.process.kill()


def run_alone(task: bytes, limit: float) -> Outcome:
    """What a Dask worker is asked to call."""
    return Crew().run(task, limit)


# Idle workers outlive their executor, so that calling `check` in a loop starts one process.
_idle: list[Worker] = []


def _setting() -> tuple[object, ...]:
    """What a worker inherits, and so must still agree with when it is reused."""
    return os.getpid(), os.getcwd(), tuple(sys.path)


def _idle_worker() -> Worker:
    with suppress(IndexError):
        while worker := _idle.pop():
            if worker.setting == _setting() and worker.process.poll() is None:
                return worker
            if worker.setting[0] == os.getpid():
                worker.stop()
    return Worker()


def start_idle() -> None:
    _idle.append(_idle_worker())


@atexit.register
def stop_idle() -> None:
    with suppress(IndexError):
        while worker := _idle.pop():
            if worker.setting[0] == os.getpid():
                worker.stop()
