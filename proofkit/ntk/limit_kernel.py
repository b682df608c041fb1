"""The NNGP and tangent kernels of an infinitely wide, fully connected network."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from proofkit.language.errors import InputError
from proofkit.ntk import inputs, tiling
from proofkit.ntk.activation import Activation
from proofkit.ntk.activation import activation as read_activation
from proofkit.ntk.inputs import Array, Number
from proofkit.ntk.memory import require_memory
from proofkit.ntk.recursion import Recursion
from proofkit.ntk.tiling import Progress

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

MAX_DEPTH = 10_000
MAX_DIGITS = 1_000


@dataclass(frozen=True, eq=False)
class Layer:
    """Σ^r, Σ̇^r and Θ^r = Θ^(r−1) Σ̇^r + Σ^r. Σ̇ includes the squared weight scale, and is 1 at layer 1."""

    nngp: np.ndarray
    dot: np.ndarray
    ntk: np.ndarray


@dataclass(frozen=True, eq=False)
class Kernels:
    """Σ^L and Θ^L. `layers[r − 1]` is layer r, if layers were asked for."""

    nngp: np.ndarray
    ntk: np.ndarray
    layers: tuple[Layer, ...] = field(default=(), repr=False)


def limit(
    x: ArrayLike,
    x2: ArrayLike | None = None,
    *,
    activation: str | Activation,
    depth: int,
    beta: Number,
    weight_scale: Number = 1,
    layers: bool = False,
    digits: int | None = None,
    progress: Progress | None = None,
) -> Kernels:
    """The limit kernels between the rows of `x`, or between those of `x` and of `x2`.

    `depth` counts affine layers, and `activation` is a name or an expression in `x`. Entries are float64,
    within about 1e-12 of the largest. With `digits` they are rigorous `flint.arb` balls, and decimal strings
    are read exactly. `layers` keeps every layer. `progress(done, total)` is called as the work proceeds.

    >>> limit([[1, 1], [1, -1]], activation="relu", depth=2, beta=0).ntk.round(4).tolist()
    [[1.0, 0.1592], [0.1592, 1.0]]
    """
    sets = [inputs.points(x)]
    if x2 is not None:
        sets.append(inputs.points(x2, "x2", sets[0].shape[1]))
    function, depth = read_activation(activation), inputs.whole(depth, "depth", MAX_DEPTH)
    exact = inputs.exact_nonnegative(beta, "beta"), inputs.exact_nonnegative(weight_scale, "weight_scale")
    height, width = len(sets[0]), len(sets[-1])
    what = f"kernels of {height:,} × {width:,} entries"
    if digits is None:
        require_memory(height * width * (3 * depth if layers else 2) + 3 * depth * (height + width), what)
        with tiling.serial_blas():
            return _floats(sets, function, depth, *exact, layers, progress)

    from proofkit.ntk import rigorous

    digits = inputs.whole(digits, "digits", MAX_DIGITS)
    require_memory(height * width * 3 * depth * (20 + digits / 8), f"rigorous {what}")
    found = rigorous.layers(
        _fractions(x, "x"),
        None if x2 is None else _fractions(x2, "x2"),
        function,
        depth,
        *exact,
        digits,
        progress,
    )
    kept = [
        Layer(*(_balls(matrix, (height, width)) for matrix in (layer.nngp, layer.slope, layer.ntk)))
        for layer in (found if layers else found[-1:])
    ]
    return Kernels(kept[-1].nngp, kept[-1].ntk, tuple(kept) if layers else ())


def _fractions(values: ArrayLike, name: str) -> list[list[Fraction]]:
    return [
        [inputs.exact(value, f"each entry of {name}") for value in row] for row in np.asarray(values, object)
    ]


def _balls(matrix: Any, shape: tuple[int, int]) -> np.ndarray:
    from flint import arb

    entries = [arb(1)] * (shape[0] * shape[1]) if matrix is None else matrix.entries()
    return np.array(entries, dtype=object).reshape(shape)


def _floats(
    sets: list[Array],
    activation: Activation,
    depth: int,
    beta: Fraction,
    weight_scale: Fraction,
    every_layer: bool,
    progress: Progress | None,
) -> Kernels:
    shape, symmetric = (len(sets[0]), len(sets[-1])), len(sets) == 1
    tiles, offset = tiling.tiles(*shape, symmetric), 0 if symmetric else shape[0]
    try:
        results = [
            [np.empty(shape) for _ in range(2 + every_layer)] for _ in range(depth if every_layer else 1)
        ]
    except MemoryError as error:
        raise InputError(f"too large for memory: kernels of {shape[0]:,} × {shape[1]:,} entries") from error
    with np.errstate(all="ignore"):
        recursion = Recursion(sets, activation, depth, float(beta), float(weight_scale), len(tiles))
    if every_layer and recursion.loses_slopes:
        raise InputError(
            "a variance falls below 1e-300, where float64 loses Σ̇: rescale the inputs, or give digits"
        )

    def work(tile: tiling.Tile) -> None:
        rows, columns = tile
        with np.errstate(all="ignore"):
            steps = recursion.run(rows, slice(offset + columns.start, offset + columns.stop))
            for matrices, (nngp, dot, ntk) in zip(
                results, steps if every_layer else deque(steps, 1), strict=True
            ):
                if not np.isfinite(ntk.sum()):
                    raise InputError(
                        "the tangent kernel overflows float64: lower the depth or the weight scale"
                    )
                for matrix, block in zip(matrices, (nngp, ntk, dot), strict=False):
                    tiling.store(matrix, tile, block, symmetric)

    tiling.for_each(work, tiles, progress, recursion.stop)
    mended = (
        recursion.close_pairs.mended(activation, depth, beta, weight_scale) if recursion.close_pairs else {}
    )
    for (row, column), entries in mended.items():
        for matrices, values in zip(results, entries[-len(results) :], strict=True):
            for matrix, value in zip(matrices, values, strict=False):
                matrix[row, column - offset] = value
                if symmetric:
                    matrix[column, row] = value
    kept = tuple(Layer(nngp, dot, ntk) for nngp, ntk, dot in results) if every_layer else ()
    return Kernels(results[-1][0], results[-1][1], kept)
