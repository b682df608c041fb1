"""Worker processes, started on demand and reused.

They are fresh interpreters, so a script needs no main guard and a notebook's threads are not forked.
"""

from __future__ import annotations

import atexit
import math
import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, LifoQueue
from typing import Any

from proofkit.language.errors import InputError
from proofkit.workers import family

MAX_SECONDS = 86_400.0
TICK_SECONDS = 0.025
_ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
# On Windows Ctrl-C reaches every process of the console, and it is the parent that decides what happens next.
_START = """
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
sys.path[:] = sys.argv[1:]
from proofkit.workers.worker import serve
serve()
"""


@dataclass(frozen=True)
class TaskEnd:
    """How a task ended. `value` is what it returned, or the last thing that it yielded."""

    value: Any = None
    timed_out: bool = False
    crash: str = ""


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def require_timeout(seconds: float) -> None:
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"a timeout is above 0 and at most {MAX_SECONDS:,.0f} seconds, not {seconds}")


class Worker:
    def __init__(self) -> None:
        self.setting = _setting()
        self.pure = True  # it has run none but proofkit's own code
        self.deadline = math.inf
        self.killed, self._killing = False, threading.Lock()
        # A fixed hash seed makes the order of sets, and so the search, the same in every worker.
        environment = {**os.environ, **_ONE_THREAD, "PYTHONHASHSEED": "0"}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            process_group=None if sys.platform == "win32" else 0,
        )
        self.requests: Any = self.process.stdin
        self.replies: Any = self.process.stdout

    def run(self, task: bytes, limit: float, pure: bool) -> TaskEnd:
        value = pickle.dumps(None)  # opened last, since that can load libraries while deadlines wait
        try:
            pickle.dump((task, limit, pure), self.requests)
            self.requests.flush()
            while True:
                kind, content = pickle.load(self.replies)
                if kind == "deadline":
                    self.deadline = content
                elif kind == "value":
                    value = content
                else:
                    self.deadline = math.inf
                    return TaskEnd(pickle.loads(value), crash=content)
        except (EOFError, OSError, pickle.UnpicklingError):
            late = time.monotonic() >= self.deadline
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(1)
            code = self.stop()
        if late:
            return TaskEnd(pickle.loads(value), timed_out=True)
        cause = f"was killed by signal {-code}" if code < 0 else f"exited with code {code}"
        return TaskEnd(pickle.loads(value), crash=f"its worker process {cause}")

    def kill(self) -> None:
        """Kill the worker and all that it started. Only once, since its id may then be reused."""
        with self._killing:
            if self.killed:
                return
            self.killed = True
            if not self.pure and self.process.poll() is None:
                family.kill_descendants(self.process.pid)
            family.kill_group(self.process.pid)
            self.process.kill()

    def stop(self) -> int:
        self.kill()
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
        self._stopped = self._watching = False

    def start_one(self) -> None:
        with self._lock:
            self._idle.append(self._take())

    def run(self, task: bytes, limit: float, pure: bool = False) -> TaskEnd:
        with self._lock:
            if self._stopped:
                return TaskEnd(crash="the run was interrupted")
            worker = self._take()
            self._busy.add(worker)
            if not self._watching:
                self._watching = True
                threading.Thread(target=self._watch, daemon=True).start()
        worker.pure &= pure
        try:
            return worker.run(task, limit, pure)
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
                worker.kill()
            while self._idle:
                if (worker := self._idle.pop()).pure and not worker.killed:
                    _spare.put(worker)
                else:
                    worker.stop()

    def _watch(self) -> None:
        """Kill the workers that are past their deadlines, for as long as any is busy."""
        while True:
            # Waiting after the reading leaves time to hear of a deadline that was just put off.
            now = time.monotonic()
            time.sleep(TICK_SECONDS)
            with self._lock:
                if not self._busy:
                    self._watching = False
                    return
                for worker in self._busy:
                    if worker.deadline <= now:
                        worker.kill()

    def _take(self) -> Worker:
        with suppress(Empty):
            while True:
                worker = self._idle.pop() if self._idle else _spare.get_nowait()
                if worker.setting == _setting() and not worker.killed and worker.process.poll() is None:
                    return worker
                worker.stop()
        return Worker()


# Workers outlive their executor, so that calling `check` in a loop starts one process. Not those that
# have run an author's code: they would not see an edit to a module that they have loaded.
_spare: LifoQueue[Worker] = LifoQueue()
_cluster_crew = Crew()


def run_for_cluster(task: bytes, limit: float) -> TaskEnd:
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
