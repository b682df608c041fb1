"""Chebyshev tables in the two deviations and the angle, for when many pairs need quadrature.

A table that does not converge is split. Pairs that end up too few to pay for a table are integrated directly.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from proofkit.numerics.gaussian.floats import chebyshev, mesh, quadrature
from proofkit.numerics.gaussian.floats.chebyshev import Axis
from proofkit.numerics.gaussian.floats.mesh import KinkedFunction, TooRough
from proofkit.numerics.gaussian.floats.pairs import CLOSE, EPS, Array, Indices, Pairs

DEVIATION_NODES, ANGLE_NODES = 40, 30
# A table costs about as much as this many direct integrals.
WORTHWHILE = 48
ANGLE_TOLERANCE = 2e-14


@dataclass(frozen=True)
class _Cell:
    """The axes are asinh of each deviation, and arccos |ρ|."""

    left: Axis
    right: Axis
    angle: Axis
    opposed: bool
    with_angles: bool


@dataclass(frozen=True)
class _Split:
    deviations: bool
    angle: bool


class Tables:
    """The tables of one function, built when first needed and shared by all layers, blocks and threads."""

    def __init__(self, function: KinkedFunction, blocks: int, stop: threading.Event) -> None:
        self._function, self._stop = function, stop
        self._built: dict[_Cell, list[Array] | _Split] = {}
        self._locks: dict[_Cell, threading.Lock] = {}
        # Kinks away from 0 enlarge a table's mesh; other blocks will probably share the table.
        self._enough = WORTHWHILE * (1 + np.count_nonzero(function.kinks(8.0))) / min(blocks, 12)

    def evaluate(self, span: Axis, left: Array, right: Array, pairs: Pairs, with_angles: bool) -> Array:
        """Three rows: 1 − ρ and 1 + ρ of f(U) and f(V), and the ρ of their slopes."""
        result = np.empty((3, len(pairs.row)))
        angles = 2 * np.arcsin(np.sqrt(pairs.slack / 2))
        positions = np.arcsinh(left), np.arcsinh(right)
        pending, singles = [], []
        for opposed in (False, True):
            if len(chosen := np.flatnonzero(pairs.opposed == opposed)):
                top = 16.0 ** math.ceil(math.log(max(angles[chosen].max(), 1e-17), 16))
                axis = Axis(0, min(top, np.pi / 2), ANGLE_NODES)
                pending.append((_Cell(span, span, axis, opposed, with_angles), chosen))
        while pending:
            cell, chosen = pending.pop()
            if len(chosen) < self._enough:
                singles.append(chosen)
                continue
            row, column, angle = pairs.row[chosen], pairs.column[chosen], angles[chosen]
            table = self._table(cell)
            if isinstance(table, _Split):
                parts = _divide(cell, table, positions[0][row], positions[1][column], angle)
                pending += [(part, chosen[inside]) for part, inside in parts]
                continue
            result[:, chosen], doubtful = _look_up(cell, table, *positions, row, column, angle)
            singles.append(chosen[doubtful])
        if len(chosen := np.concatenate(singles)):
            few = pairs.take(chosen)
            signed = np.where(few.opposed, -1, 1) * right[few.column]
            cases = np.column_stack([left[few.row], signed, few.slack])
            distinct, place = np.unique(cases, axis=0, return_inverse=True)
            found = np.array([self._direct(*case) for case in distinct])
            result[:, chosen] = found[place.ravel()].T
        return result

    def _direct(self, left: float, right: float, slack: float) -> tuple[float, float, float]:
        self._heed_stop()
        return quadrature.direct(self._function, left, right, slack)

    def _heed_stop(self) -> None:
        """One block can take minutes here, and Ctrl-C reaches only the main thread."""
        if self._stop.is_set():
            raise CancelledError

    def _table(self, cell: _Cell) -> list[Array] | _Split:
        with self._locks.setdefault(cell, threading.Lock()):
            if cell not in self._built:
                self._built[cell] = _build(self._function, cell, self._heed_stop)
            return self._built[cell]


def span_of(deviations: Array) -> Axis:
    """An axis that holds the deviations, with round ends, so that similar layers share their tables."""
    low, high = np.arcsinh([deviations.min(), deviations.max()]).tolist()
    unit = 2.0 ** math.floor(math.log2(max(high - low, 1e-6 * high, 1e-150)) - 1)
    return Axis(unit * math.floor(low / unit), unit * (math.floor(high / unit) + 1), DEVIATION_NODES)


def _divide(
    cell: _Cell, split: _Split, left: Array, right: Array, angles: Array
) -> Iterator[tuple[_Cell, np.ndarray]]:
    def parts(axis: Axis, cut: bool, values: Array) -> list[tuple[Axis, np.ndarray]]:
        upper = values > axis.middle
        return list(zip(axis.halves(), (~upper, upper), strict=True)) if cut else [(axis, upper | True)]

    for angle, in_angle in parts(cell.angle, split.angle, angles):
        # Trouble at the angle 0 says nothing about the upper half.
        cut = split.deviations and not (cell.angle.low == 0 < angle.low)
        for (u, in_u), (v, in_v) in product(parts(cell.left, cut, left), parts(cell.right, cut, right)):
            yield replace(cell, left=u, right=v, angle=angle), in_u & in_v & in_angle


def _build(function: KinkedFunction, cell: _Cell, heed_stop: Callable[[], None]) -> list[Array] | _Split:
    """Series in (angle, left, right) for the two correlations, and for the two parts of a small 1 − ρ."""
    u, v = cell.left.nodes(), cell.right.nodes()
    alike = cell.left == cell.right and not cell.opposed
    deviations = np.sinh(u if alike else np.concatenate([u, -v if cell.opposed else v]))
    left, right = slice(len(u)), slice(-len(v), None)
    if _could_miss_a_ridge(function, cell):
        return _Split(deviations=True, angle=cell.angle.low == 0)
    try:
        grid = mesh.sample(function, deviations)
    except TooRough:
        return _Split(deviations=True, angle=False)
    samples: list[list[Array]] = []
    own_slopes = []
    for angle in cell.angle.nodes()[::-1]:
        heed_stop()
        found = quadrature.smooth(grid, 2 * np.sin(angle / 2) ** 2, with_spread=False)
        fields = [part[left] @ part[right].T for part in (found.values, found.slopes)]
        if cell.with_angles:
            # 1 − ρ = apart · (u − v)² + spread · angle², and both factors are smooth.
            apart = np.array([np.square(found.values[right] - row).sum(axis=1) for row in found.values[left]])
            if not cell.opposed:
                apart /= np.subtract.outer(u, v) ** 2 + alike * np.eye(len(u))
            if alike:
                np.fill_diagonal(apart, np.square(cell.left.derivative(found.values)).sum(axis=1))
            fields.append(apart / 2)
            own_slopes.append(np.square(found.slopes).sum(axis=1))
        # The smallest angle is the hardest for the deviations, so a failure there spares the rest.
        if not samples and any(
            chebyshev.terms_needed(chebyshev.coefficients(np.array(fields[:2]), axis), axis) is None
            for axis in (1, 2)
        ):
            return _Split(deviations=True, angle=cell.angle.low == 0 and bool(grid.kinks.any()))
        samples.append(fields)
    series = np.array(samples[::-1]).swapaxes(0, 1)
    if cell.with_angles:
        if (spread := _spread(grid, deviations, cell.angle, np.array(own_slopes[::-1]))) is None:
            return _Split(deviations=False, angle=True)
        series = np.concatenate([series, [(spread[:, left, None] + spread[:, None, right]) / 2]])
    for axis in (1, 2, 3):
        series = chebyshev.coefficients(series, axis)
    terms = [chebyshev.terms_needed(series[:2], axis) for axis in (1, 2, 3)]
    if None in terms:
        return _Split(deviations=None in terms[1:], angle=terms[0] is None)
    kept = tuple(slice(count) for count in terms)
    # Division has magnified the late terms of the last two fields.
    longer = tuple(slice(part.stop + 3) for part in kept)
    return [field[kept if index < 2 else longer].copy() for index, field in enumerate(series)]


def _could_miss_a_ridge(function: KinkedFunction, cell: _Cell) -> bool:
    """Two narrow features of f meet only at one ratio of the deviations, unless the angle smooths them."""
    for deviations in (np.sinh(cell.left.nodes()), np.sinh(cell.right.nodes())):
        reach = mesh.REACH * deviations.max()
        cells = np.abs(function.narrow_cells(reach))
        centres, widths = cells[:, cells[0] < reach]
        if not len(widths):
            continue
        # Cells of a width that fills the range are an oscillation, which counts where the mass is.
        ordered = np.sort(widths)
        filled = np.cumsum(ordered)[np.searchsorted(ordered, widths, side="right") - 1] > reach / 2
        sharpest = (widths / np.where(filled, deviations.max(), centres)).min()
        gaps = np.abs(np.diff(deviations)) / np.maximum(deviations[:-1], centres.min() / mesh.REACH)
        if sharpest < 1 / 4 and gaps.max() > 2 * max(sharpest, cell.angle.low):
            return True
    return False


def _spread(grid: mesh.Mesh, deviations: Array, angle: Axis, own_slopes: Array) -> Array | None:
    """Each function's 1 − ρ with itself, over the squared angle, at the nodes; None if they are too few.

    By Price's theorem it is an integral over the angle of its slope's ρ with itself, which `own_slopes`
    holds. That has no cancellation, and costs far less than a conditional variance at each point.
    """
    series = chebyshev.coefficients(own_slopes, 0)
    if chebyshev.terms_needed(series, 0) is None:
        return None
    ends = angle.nodes()
    points, weights = mesh.rule(np.full_like(ends, angle.low), ends)
    values = (angle.basis(points.ravel(), len(series)) @ series).reshape(*points.shape, -1)
    spread = np.einsum("ap,aps->as", weights * np.sin(points), values)
    spread *= np.square(deviations * grid.slope_norms / np.where(grid.norms > 0, grid.norms, 1))
    if angle.low > 0:
        spread += quadrature.smooth(grid, 2 * np.sin(angle.low / 2) ** 2, with_spread=True).spread
    return spread / ends[:, None] ** 2


def _look_up(
    cell: _Cell, table: list[Array], left: Array, right: Array, row: Indices, column: Indices, angle: Array
) -> tuple[Array, np.ndarray]:
    """The three results for each pair, and the pairs whose angle the table cannot give well enough."""

    def interpolate(fields: list[Array], chosen: np.ndarray | slice) -> list[Array]:
        (rows, i), (columns, j) = _compact(row[chosen], len(left)), _compact(column[chosen], len(right))
        a = cell.left.basis(left[rows], fields[0].shape[1])
        b = cell.right.basis(right[columns], fields[0].shape[2]).T
        place, point = i * len(columns) + j, cell.angle.local(angle[chosen])
        return [_clenshaw(a @ field, b, place, point) for field in fields]

    correlation, slopes = interpolate(table[:2], slice(None))
    below, doubtful = 1 - correlation, np.zeros(len(row), dtype=bool)
    if cell.with_angles:
        doubtful = correlation < CLOSE - 1
        if len(close := np.flatnonzero(below < CLOSE)):
            apart, spread = interpolate(table[2:], close)
            factors = 1 if cell.opposed else (left[row[close]] - right[column[close]]) ** 2, angle[close] ** 2
            below[close] = np.abs(apart * factors[0] + spread * factors[1])
            error = EPS * (np.abs(table[2]).sum() * factors[0] + np.abs(table[3]).sum() * factors[1])
            doubtful[close] = error > ANGLE_TOLERANCE * np.sqrt(2 * below[close])
    return np.array([below, 1 + correlation, slopes]), doubtful


def _compact(indices: Indices, size: int) -> tuple[Indices, Indices]:
    """Like np.unique with its inverse, without sorting."""
    present = np.zeros(size, dtype=bool)
    present[indices] = True
    return np.flatnonzero(present), (np.cumsum(present) - 1)[indices]


def _clenshaw(rows: Array, columns: Array, place: Indices, point: Array) -> Array:
    """Σ_k (rows[k] @ columns) T_k(point), at the given flat places."""
    current, previous, twice = np.zeros_like(point), np.zeros_like(point), 2 * point
    for k in reversed(range(len(rows))):
        term = (rows[k] @ columns).take(place)
        term -= previous
        term += (twice if k else point) * current
        current, previous = term, current
    return current
