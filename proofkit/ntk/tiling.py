"""Cut a Gram matrix into cache-sized blocks, and work through them on a thread pool."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from proofkit.ntk.inputs import Array
from proofkit.workers.processes import usable_cores

ROWS, ENTRIES = 128, 128 * 640
# Each thread needs its own temporaries, and holds the interpreter's lock between NumPy operations.
MAX_THREADS = 4

Tile = tuple[slice, slice]
Progress = Callable[[int, int], None]


def tiles(height: int, width: int, symmetric: bool) -> list[Tile]:
    """Blocks that cover the matrix; only those that reach the upper triangle, if it is symmetric."""
    rows = min(height, ROWS if symmetric else max(ROWS, ENTRIES // width))
    columns = ENTRIES // rows
    return [
        (slice(top, min(top + rows, height)), slice(left, min(left + columns, width)))
        for top in range(0, height, rows)
        for left in range(top if symmetric else 0, width, columns)
    ]


def store(matrix: Array, tile: Tile, block: Array | float, symmetric: bool) -> None:
    rows, columns = tile
    matrix[tile] = block
    if not symmetric:
        return
    if rows.start == columns.start:
        square = matrix[rows, rows]
        np.copyto(square, square.T.copy(), where=np.tri(len(square), dtype=bool))
        columns = slice(rows.stop, columns.stop)
    matrix[columns, rows] = matrix[rows, columns].T


def for_each(
    work: Callable[[Tile], None], pending: list[Tile], progress: Progress | None, stop: threading.Event
) -> None:
    """`stop` is set on the way out, so that after an error the running tiles can give up."""
    # Freeing one large block makes glibc keep, and not unmap, the temporaries of each tile: twice as fast.
    np.empty(2**21)
    threads = min(usable_cores(), MAX_THREADS, len(pending) // 2)
    pool = ThreadPoolExecutor(max(threads, 1))
    try:
        for done, _ in enumerate(pool.map(work, pending) if threads > 1 else map(work, pending), 1):
            if progress:
                progress(done, len(pending))
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def serial_blas() -> AbstractContextManager:
    """The products here are small, and BLAS threads would only compete with ours."""
    return _controller().limit(limits=1, user_api="blas")


_controller = cache(ThreadpoolController)
