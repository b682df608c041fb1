"""A worker together with every process that its tasks have started."""

from __future__ import annotations

import os
import signal
import sys
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """On Linux, a process that loses its parent then stays among this one's descendants."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))


def kill_descendants(pid: int) -> None:
    """Kill all that a living process has started, even what has left its process group."""
    import psutil

    with suppress(psutil.Error):
        head = psutil.Process(pid)
        killed: set[psutil.Process] = set()
        if pid != os.getpid():
            head.suspend()
        # One of them may start another just before it is killed.
        while found := set(head.children(recursive=True)) - killed:
            killed |= found
            for process in found:
                with suppress(psutil.Error):
                    process.kill()


def kill_group(pid: int) -> None:
    """The process group that this process leads, or led before it died."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
