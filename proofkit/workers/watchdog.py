"""The clock inside a worker, which ends the process when its task overruns."""

from __future__ import annotations

import builtins
import faulthandler
import signal
import sys
import threading
import time
from typing import Any

# Loading libraries is no part of a task, so up to this much of it is not counted.
LOADING_SECONDS = 1.5


if sys.platform == "win32":
    TIMED_OUT = 1

    def _die_in(seconds: float) -> None:
        faulthandler.cancel_dump_traceback_later()
        if seconds:
            faulthandler.dump_traceback_later(seconds, exit=True)

else:
    TIMED_OUT = -signal.SIGALRM

    def _die_in(seconds: float) -> None:
        """Never, if `seconds` is 0. The signal needs neither the interpreter's lock nor a living parent."""
        signal.setitimer(signal.ITIMER_REAL, seconds)


class Watchdog:
    def __init__(self) -> None:
        self._deadline = self._latest = 0.0
        self._counting = False
        self._import, builtins.__import__ = builtins.__import__, self._import_uncounted

    def start(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds
        self._latest = self._deadline + LOADING_SECONDS
        self._counting = True
        self._exit_at(self._deadline)

    def stop(self) -> None:
        self._counting = False
        _die_in(0)

    def _exit_at(self, moment: float) -> None:
        _die_in(max(min(moment, self._latest) - time.monotonic(), 1e-3))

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
