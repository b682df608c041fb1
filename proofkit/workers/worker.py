"""A process that runs tasks one at a time.

Messages are pickles on standard input and output. Each value that a task yields is sent at once, so the
last one survives the death of the process.
"""

from __future__ import annotations

import gc
import os
import pickle
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from queue import SimpleQueue
from typing import Any, NoReturn, TypeVar

from proofkit.workers import family
from proofkit.workers.watchdog import Watchdog

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
# Terms are made by the million, and few form a circle. An author's code may leave large arrays in one.
_COLLECT_RARELY, _COLLECT_AS_USUAL = (50_000, 50), gc.get_threshold()
_COLLECT_AT_LAST = (1_500_000, 50)
_Task = TypeVar("_Task")


class _Line:
    """This process's pipes to its parent, and its clock."""

    def __init__(self) -> None:
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        self.watchdog = Watchdog(partial(self.send, "deadline"))
        self.tasks: SimpleQueue[tuple[bytes, float, bool]] = SimpleQueue()

    def send(self, kind: str, value: Any = None) -> None:
        self._replies.write(pickle.dumps((kind, value)))
        self._replies.flush()

    def listen(self) -> None:
        """The pipe closes with the parent, on every system and however the parent ends."""
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self.tasks.put(pickle.load(self._requests))
        _leave()

    def mute(self) -> None:
        """A task's forked child must neither answer for the worker nor hide its death."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), self._replies.fileno())


_line = cache(_Line)


def checkpoint(seconds: float, value: Any) -> None:
    """For a task to call: leave `value` as its result so far, and allow it `seconds` from now."""
    _line().send("value", pickle.dumps(value))
    _line().watchdog.start(seconds)


def keeps_its_terms(function: _Task) -> _Task:
    """Marks a task that leaves little garbage, so that looking for it would be wasted."""
    function.gc_threshold = _COLLECT_AT_LAST  # type: ignore[attr-defined]
    return function


def serve() -> None:
    line, pid = _line(), os.getpid()
    # A check that reads or prints must touch neither these pipes nor the JSON that the user asked for.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    family.adopt_orphans()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=line.mute)
    threading.Thread(target=line.listen, daemon=True).start()
    with suppress(BrokenPipeError):
        while os.getpid() == pid:
            task, limit, pure = line.tasks.get()
            try:
                function, args = pickle.loads(task)
                usual = _COLLECT_RARELY if pure else _COLLECT_AS_USUAL
                gc.set_threshold(*getattr(function, "gc_threshold", usual))
                line.watchdog.start(limit)
                result = function(*args)
                for value in result if isinstance(result, Iterator) else [result]:
                    line.send("value", pickle.dumps(value))
                ending: tuple[str, str] = ("done", "")
            except (Exception, SystemExit) as error:
                ending = ("crashed", _describe(error))
            line.watchdog.stop()
            sys.stdout.flush()
            line.send(*ending)
    _leave()


def _leave() -> NoReturn:
    try:
        family.kill_descendants(os.getpid())
        family.kill_group(os.getpid())
    finally:
        os._exit(0)


def _describe(error: BaseException) -> str:
    """The exception and where it arose, in the author's code if it passed through any."""
    frames = traceback.extract_tb(error.__traceback__)
    authored = [f for f in frames if not f.filename.startswith((_PACKAGE, sys.prefix, sys.base_prefix, "<"))]
    frame = (authored or frames)[-1]
    message = f"{type(error).__name__}: {error}".removesuffix(": ")
    return f"{message[:500]} ({os.path.basename(frame.filename)}, line {frame.lineno})"
