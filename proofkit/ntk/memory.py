"""Refuses a job at once, where the system would stop it halfway for want of memory."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from proofkit.language.errors import InputError

# Where Linux shows a container its own cap, in version 2 and version 1 of control groups.
CONTAINER_CAPS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def require_memory(floats: float, what: str) -> None:
    needed = 8 * floats
    if needed <= 1e8:
        return
    free, where = min(_headrooms())
    if needed > free:
        raise InputError(
            f"too large for memory: {what} would take {needed / 1e9:,.1f} GB, "
            f"and {max(free, 0) / 1e9:.1f} GB is free{where}"
        )


def _headrooms() -> Iterator[tuple[int, str]]:
    """The bytes that each limit on this process leaves."""
    yield psutil.virtual_memory().available, ""
    if sys.platform != "linux":
        return
    process = psutil.Process()
    used = process.memory_info()
    for kind, taken, flag in ((psutil.RLIMIT_AS, used.vms, "-v"), (psutil.RLIMIT_DATA, used.data, "-d")):
        if (cap := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
            yield cap - taken, f" under ulimit {flag}"
    for path in CONTAINER_CAPS:
        with suppress(OSError, ValueError):  # no such file, or "max"
            yield int(path.read_text()) - used.rss, " in this container"
