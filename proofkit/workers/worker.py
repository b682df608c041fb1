"""A process that runs tasks one at a time, and dies when a task overruns.

Messages are pickles on standard input and output. Each value that a task yields is sent at once, so the
last one survives the death of the process.
"""

from __future__ import annotations

import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from functools import cache
from typing import Any

from proofkit.workers.watchdog import Watchdog

_PACKAGE = os.path.dirname(os.path.dirname(__file__))


class _Line:
    """This process's replies to its parent, and its clock."""

    def __init__(self) -> None:
        self._replies, self.watchdog = os.fdopen(os.dup(1), "wb"), Watchdog()

    def send(self, kind: str, value: Any = None) -> None:
        self._replies.write(pickle.dumps((kind, value)))
        self._replies.flush()


_line = cache(_Line)


def checkpoint(seconds: float, value: Any) -> None:
    """For a task to call: leave `value` as its result so far, and allow it `seconds` from now."""
    _line().send("value", pickle.dumps(value))
    _line().watchdog.start(seconds)


def serve() -> None:
    requests, line = os.fdopen(os.dup(0), "rb"), _line()
    # A check that reads or prints must touch neither these pipes nor the JSON that the user asked for.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    threading.Thread(target=_follow, args=(os.getppid(),), daemon=True).start()
    try:
        while True:
            task, limit = pickle.load(requests)
            try:
                function, args = pickle.loads(task)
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
    except (EOFError, BrokenPipeError):
        os._exit(0)


def _follow(parent: int) -> None:
    """Leave when the parent was killed with no chance to stop its workers."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


def _describe(error: BaseException) -> str:
    """The exception and where it arose, in the author's code if it passed through any."""
    frames = traceback.extract_tb(error.__traceback__)
    authored = [f for f in frames if not f.filename.startswith((_PACKAGE, sys.prefix, sys.base_prefix, "<"))]
    frame = (authored or frames)[-1]
    message = f"{type(error).__name__}: {error}".removesuffix(": ")
    return f"{message[:500]} ({os.path.basename(frame.filename)}, line {frame.lineno})"
