"""One `concurrent.futures` executor for every check, on this machine or on a Dask cluster."""

from __future__ import annotations

import concurrent.futures
import functools
import io
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import Any, NamedTuple

import cloudpickle

from proofkit.language.errors import InputError
from proofkit.workers.processes import Crew, TaskEnd, usable_cores

DEFAULT_LIMIT = 600.0


class _Task(NamedTuple):
    future: Future[TaskEnd]
    function: Callable[..., Any]
    args: tuple[Any, ...]
    limit: float


class Executor(concurrent.futures.Executor):
    """Runs each task in a process that is stopped after `limit` seconds, whatever the task is doing.

    A future's result is an `TaskEnd`: a task that raises, overruns or is killed does not raise here.
    """

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"jobs must be at least 1, not {jobs}")
        self._crew = Crew()
        self._cluster = None
        if scheduler is not None:
            from proofkit.runner.cluster import Cluster

            self._cluster = Cluster(scheduler)
        self.jobs = jobs or (self._cluster.slots if self._cluster else usable_cores())
        self._threads = ThreadPoolExecutor(self.jobs)
        # By whether they are pure.
        self._waiting: dict[bool, deque[_Task]] = {False: deque(), True: deque()}
        self._running: Counter[bool] = Counter()
        self._lock = threading.Lock()

    def submit(  # type: ignore[override]
        self, function: Callable[..., Any], /, *args: Any, limit: float = DEFAULT_LIMIT, pure: bool = False
    ) -> Future[TaskEnd]:
        """`pure` promises that the task loads no code of an author's, so later runs may reuse its worker."""
        task = _Task(Future(), function, args, limit)
        self._waiting[pure].append(task)
        self._threads.submit(self._run_next)
        return task.future

    def warm_up(self) -> None:
        """Start a worker now, so that it boots while the input is being read."""
        if not self._cluster:
            self._crew.start_one()

    def _run_next(self) -> None:
        """Run a task of the kind that fewer workers run, so that each loads only what one kind needs."""
        with self._lock:
            pure = min(filter(self._waiting.get, self._waiting), key=self._running.__getitem__)
            task = self._waiting[pure].popleft()
            self._running[pure] += 1
        try:
            if task.future.set_running_or_notify_cancel():
                task.future.set_result(self._run(task, pure))
        except BaseException as error:
            task.future.set_exception(error)
        finally:
            with self._lock:
                self._running[pure] -= 1

    def _run(self, task: _Task, pure: bool) -> TaskEnd:
        sent = io.BytesIO()
        try:
            _Pickler(sent).dump((task.function, task.args))
        except Exception as error:
            return TaskEnd(crash=f"it cannot be sent to a worker process: {error}")
        return (self._cluster or self._crew).run(sent.getvalue(), task.limit, pure)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        if cancel_futures:
            self._threads.shutdown(wait=False, cancel_futures=True)
            with self._lock:
                for task in chain(*self._waiting.values()):
                    task.future.cancel()
            (self._cluster or self._crew).stop()
        self._threads.shutdown(wait)
        if wait:
            (self._cluster or self._crew).stop()

    def __enter__(self) -> Executor:
        return self

    def __exit__(self, *_: object) -> None:
        """Whatever still runs is unwanted by now, whether the block ended or was interrupted."""
        self.shutdown(cancel_futures=True)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        """Send a cached function of a script or a document by value, as a plain one is sent."""
        if isinstance(obj, functools._lru_cache_wrapper):
            module = obj.__module__
            if module == "__main__" or module not in sys.modules:
                return _cached, (obj.__wrapped__,)
        return super().reducer_override(obj)


def _cached(function: Callable[..., Any]) -> Callable[..., Any]:
    return functools.cache(function)
