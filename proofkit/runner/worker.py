"""A process that runs tasks one at a time, and dies when a task overruns.

Messages are pickles on standard input and output. Each value that a task yields is sent at once, so the
last one survives the death of the process.
"""

from __future__ import annotations

import faulthandler
import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from typing import Any

_PACKAGE = os.path.dirname(os.path.dirname(__file__))


def serve() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    # A check that reads or prints must touch neither these pipes nor the JSON that the user asked for.
    os.dup2(nowhere, 0)
    os.dup2(2, 1)
    threading.Thread(target=_follow, args=(os.getppid(),), daemon=True).start()

    def send(kind: str, value: Any = None) -> None:
        replies.write(pickle.dumps((kind, value)))
        replies.flush()

    try:
        while True:
            task, limit = pickle.load(requests)
            try:
                function, args = pickle.loads(task)
                send("started")
                # This watchdog is a C thread: it needs neither the interpreter's lock nor a living parent.
                faulthandler.dump_traceback_later(limit, file=nowhere, exit=True)
                result = function(*args)
                for value in result if isinstance(result, Iterator) else [result]:
                    send("value", pickle.dumps(value))
                ending: tuple[str, str] = ("done", "")
            except (Exception, SystemExit) as error:
                ending = ("crashed", _describe(error))
            faulthandler.cancel_dump_traceback_later()
            sys.stdout.flush()
            send(*ending)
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
