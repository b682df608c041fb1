"""Cut a Gram matrix into cache-sized blocks, and work through them on a thread pool."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from proofkit.ntk.inputs import Array

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

ROWS, ENTRIES = 128, 128 * 384
# NumPy holds the interpreter's lock between operations, so more threads than this gain nothing.
MAX_THREADS = 8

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


def for_each(work: Callable[[Tile], None], pending: list[Tile], progress: Progress | None) -> None:
    report = progress or (lambda done, total: None)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = min(cores, MAX_THREADS, len(pending) // 2)
    if threads < 2:
        for done, tile in enumerate(pending, 1):
            work(tile)
            report(done, len(pending))
        return
    pool = ThreadPoolExecutor(threads)
    try:
        with _blas().limit(limits=1):
            for done, _ in enumerate(pool.map(work, pending), 1):
                report(done, len(pending))
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _blas() -> ThreadpoolController:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
