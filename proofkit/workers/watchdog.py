"""The clock inside a worker, which ends the process when its task overruns."""

from __future__ import annotations

import builtins
import faulthandler
import os
import sys
import threading
import time
from typing import Any

# Loading libraries is no part of a task, so up to this much of it is not counted.
LOADING_SECONDS = 1.5


class Watchdog:
    """A C thread does the watching: it needs neither the interpreter's lock nor a living parent."""

    def __init__(self) -> None:
        self._nowhere = os.open(os.devnull, os.O_WRONLY)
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
        faulthandler.cancel_dump_traceback_later()

    def _exit_at(self, moment: float) -> None:
        seconds = max(min(moment, self._latest) - time.monotonic(), 1e-3)
        faulthandler.dump_traceback_later(seconds, file=self._nowhere, exit=True)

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
