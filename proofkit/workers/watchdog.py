"""The clock inside a worker, which tells the parent when the task's time is up.

The parent does the stopping, since a task can ignore or cancel any alarm in its own process.
"""

from __future__ import annotations

import builtins
import faulthandler
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

# Loading libraries is no part of a task, so up to this much of it is not counted.
LOADING_SECONDS = 1.5
# A worker that is stuck in C cannot notice that its parent was killed. It ends itself this much too late.
ORPHAN_SECONDS = 5.0


if sys.platform == "win32":

    def _die_in(seconds: float) -> None:
        faulthandler.cancel_dump_traceback_later()
        if seconds:
            faulthandler.dump_traceback_later(seconds, exit=True)

else:

    def _die_in(seconds: float) -> None:
        """Never, if `seconds` is 0. The signal needs neither the interpreter's lock nor a living parent."""
        signal.setitimer(signal.ITIMER_REAL, seconds)


class Watchdog:
    def __init__(self, announce: Callable[[float], None]) -> None:
        """`announce` takes each new deadline, on the monotonic clock that all processes share."""
        self._announce = announce
        self._deadline = self._latest = 0.0
        self._counting = False
        self._import, builtins.__import__ = builtins.__import__, self._import_uncounted
        if sys.platform != "win32":
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])

    def start(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self._latest = self._deadline + LOADING_SECONDS
        self._counting = True
        self._exit_at(self._deadline)
        _die_in(seconds + LOADING_SECONDS + ORPHAN_SECONDS)

    def stop(self) -> None:
        self._counting = False
        _die_in(0)

    def _exit_at(self, moment: float) -> None:
        self._announce(min(moment, self._latest))

    def _import_uncounted(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        # A relative import is one within a library that is already here.
        is_new = level == 0 and name not in sys.modules
        if not (is_new and self._counting and threading.current_thread() is threading.main_thread()):
            return self._import(name, globals, locals, fromlist, level)
        self._counting, began = False, time.monotonic()
        self._exit_at(self._latest)
        try:
            return self._import(name, globals, locals, fromlist, level)
        finally:
            self._deadline += time.monotonic() - began
            self._counting = True
            self._exit_at(self._deadline)
