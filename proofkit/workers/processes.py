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
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, LifoQueue
from typing import Any

from proofkit.language.errors import InputError
from proofkit.workers.watchdog import TIMED_OUT

MAX_SECONDS = 86_400.0
_ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# Ctrl-C reaches the whole process group, and it is the parent that decides what happens next.
_START = """
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.path[:] = sys.argv[1:]
from proofkit.workers.worker import serve
serve()
"""


@dataclass(frozen=True)
class Outcome:
    """How a task ended. `value` is what it returned, or the last thing that it yielded."""

    value: Any = None
    timed_out: bool = False
    crash: str = ""


def require_timeout(seconds: float) -> None:
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"a timeout is above 0 and at most {MAX_SECONDS:,.0f} seconds, not {seconds}")


class Worker:
    def __init__(self) -> None:
        self.setting = _setting()
        self.pure = True  # it has run none but proofkit's own code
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
        value = None
        try:
            pickle.dump((task, limit), self.requests)
            self.requests.flush()
            while True:
                kind, content = pickle.load(self.replies)
                if kind != "value":
                    return Outcome(value, crash=content)
                value = pickle.loads(content)
        except (EOFError, OSError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(1)
            code = self.stop()
        if code == TIMED_OUT:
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
    """The workers of one executor, which can all be stopped at once."""

    def __init__(self) -> None:
        self._busy: set[Worker] = set()
        self._idle: list[Worker] = []
        self._lock = threading.Lock()
        self._stopped = False

    def start_one(self) -> None:
        with self._lock:
            self._idle.append(self._take())

    def run(self, task: bytes, limit: float, pure: bool = False) -> Outcome:
        with self._lock:
            if self._stopped:
                return Outcome(crash="the run was interrupted")
            worker = self._take()
            self._busy.add(worker)
        worker.pure &= pure
        try:
            return worker.run(task, limit)
        except BaseException:
            worker.stop()
            raise
        finally:
            with self._lock:
                self._busy.discard(worker)
                self._idle.append(worker)

    def stop(self) -> None:
        """Kill what is busy. Called again once `run` has returned, it also collects what was killed."""
        with self._lock:
            self._stopped = True
            for worker in self._busy:
                worker.pure = False
                worker.process.kill()
            while self._idle:
                if (worker := self._idle.pop()).pure:
                    _spare.put(worker)
                else:
                    worker.stop()

    def _take(self) -> Worker:
        with suppress(Empty):
            while True:
                worker = self._idle.pop() if self._idle else _spare.get_nowait()
                if worker.setting == _setting() and worker.process.poll() is None:
                    return worker
                worker.stop()
        return Worker()


# Workers outlive their executor, so that calling `check` in a loop starts one process. Not those that
# have run an author's code: they would not see an edit to a module that they have loaded.
_spare: LifoQueue[Worker] = LifoQueue()
_cluster_crew = Crew()


def run_for_cluster(task: bytes, limit: float) -> Outcome:
    """What a Dask worker is asked to call."""
    return _cluster_crew.run(task, limit)


def _setting() -> tuple[object, ...]:
    """What a worker inherits, and so must still agree with when it is reused."""
    return tuple(sys.path), os.getcwd()


@atexit.register
def _stop_spare() -> None:
    _cluster_crew.stop()
    while not _spare.empty():
        _spare.get().stop()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_spare.queue.clear)
