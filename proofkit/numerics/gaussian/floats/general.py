"""Expectations for any function: each pair goes to the cheapest method that is accurate for it."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from proofkit.numerics.gaussian.floats.mesh import KinkedFunction
from proofkit.numerics.gaussian.floats.pairs import (
    CLOSE,
    EPS,
    Angles,
    Array,
    PairBlock,
    Pairs,
    inverse,
    scale,
)
from proofkit.numerics.gaussian.floats.series import HermiteSeries
from proofkit.numerics.gaussian.floats.tables import Tables, span_of

# With slopes this small, f(U) is the constant f(0).
FLAT = 1e-100
PAIRS_AT_ONCE = 2**15


class Refined:
    """A method for most pairs, given by a subclass, with quadrature or an expansion for the others."""

    norms: Array
    slope_norms: Array

    def __init__(self, function: KinkedFunction, deviations: Array, tables: Tables) -> None:
        self.function, self.deviations, self._tables = function, deviations, tables

    @cached_property
    def parity(self) -> int:
        return self.function.parity(self.deviations.max())

    def correlations(self, block: PairBlock) -> tuple[Array, Array, np.ndarray | None]:
        """Those of the values and of the slopes, and a mask of the pairs for which they are not known."""
        raise NotImplementedError

    def moments(self, block: PairBlock) -> tuple[Array, Array]:
        values, slopes, unknown = self.correlations(block)
        if unknown is not None and len(places := np.flatnonzero(unknown)):
            below, _, slopes.ravel()[places] = self._refine(block, places, with_angles=False)
            values.ravel()[places] = 1 - below
        return _rescale(values, self.norms, block), _rescale(slopes, self.slope_norms, block)

    def angles(self, block: PairBlock) -> tuple[Angles, Array]:
        values, slopes, unknown = self.correlations(block)
        close = np.abs(values) > 1 - CLOSE
        below, above = 1 - values, 1 + values
        if len(places := np.flatnonzero(close if unknown is None else close | unknown)):
            found = self._refine(block, places, with_angles=True)
            below.ravel()[places], above.ravel()[places], slopes.ravel()[places] = found
        return Angles(below, above if above.min() < CLOSE else None), _rescale(
            slopes, self.slope_norms, block
        )

    def _refine(self, block: PairBlock, places: np.ndarray, with_angles: bool) -> Array:
        left, right = self.deviations[block.rows], self.deviations[block.columns]
        row, column = np.divmod(places, len(right))
        covariance = block.covariance.take(places)
        if block.angles is None:
            slack = 1 - np.abs(covariance) * inverse(left)[row] * inverse(right)[column]
            slack[slack < 8 * EPS] = 0
        else:
            slack = block.angles.slack().take(places)
        pairs = Pairs(row, column, np.minimum(slack, 1), covariance < 0)
        result = np.empty((3, len(places)))
        result[:] = [[0], [2], [1]]
        # Equal variables must stay exactly equal: a deep network can magnify any difference.
        equal, aligned = left[row] == right[column], slack < 4 * EPS**2
        twins = equal & ((aligned & ~pairs.opposed) | (left[row] == 0))
        twins |= (self.slope_norms[block.rows] < FLAT)[row] & (self.slope_norms[block.columns] < FLAT)[column]
        if (mirrored := equal & aligned & ~twins).any() and self.parity:
            result[:, mirrored] = [[1 - self.parity], [1 + self.parity], [-self.parity]]
            twins |= mirrored
        rest = np.flatnonzero(~twins)
        if len(rest) and self.function.lines is not None:
            doubts = []
            for part in np.array_split(rest, 1 + len(rest) // PAIRS_AT_ONCE):
                result[:, part], doubtful = self._expand(block, pairs.take(part), with_angles)
                doubts.append(part[doubtful])
            rest = np.concatenate(doubts)
        if len(rest):
            result[:, rest] = self._tabulated(left, right, pairs.take(rest), with_angles)
        return result

    def _expand(self, block: PairBlock, pairs: Pairs, with_angles: bool) -> tuple[Array, np.ndarray]:
        from proofkit.numerics.gaussian.floats import piecewise_linear

        kinks, lines = self.function.kinks(0), np.asarray(self.function.lines)
        u, v = (
            piecewise_linear.ScaledPieces(
                kinks, lines, self.deviations[part], self.norms[part], self.slope_norms[part]
            )
            for part in (block.rows, block.columns)
        )
        return piecewise_linear.evaluate(u, v, pairs, with_angles, mirrored=bool(self.parity))

    def _tabulated(self, left: Array, right: Array, pairs: Pairs, with_angles: bool) -> Array:
        """An odd or even function has the same tables for either sign of ρ."""
        flipped = pairs.opposed & bool(self.parity)
        folded = pairs._replace(opposed=pairs.opposed & ~flipped)
        result = self._tables.evaluate(span_of(self.deviations), left, right, folded, with_angles)
        if self.parity < 0:
            result[:2, flipped] = result[1::-1, flipped]
        else:
            result[2, flipped] *= -1
        return result


class General(Refined):
    """The Hermite series, wherever its bound allows."""

    def __init__(self, function: KinkedFunction, deviations: Array, tables: Tables) -> None:
        super().__init__(function, deviations, tables)
        self._series = HermiteSeries(function, deviations)
        self.norms, self.slope_norms = self._series.norms, self._series.slope_norms
        self.sensitivity = self._series.sensitivity
        self._constant = self.slope_norms < FLAT

    def correlations(self, block: PairBlock) -> tuple[Array, Array, np.ndarray | None]:
        left, right = self.deviations[block.rows], self.deviations[block.columns]
        correlation = scale(block.covariance, inverse(left), inverse(right))
        size = np.abs(correlation)
        # The diagonal needs no series, and must not decide how many terms the other pairs get.
        unknown = size > self._series.reach
        if block.rows.start == block.columns.start:
            np.fill_diagonal(unknown, True)
        # For a constant, the first term of the series is all of it.
        unknown[self._constant[block.rows]] = False
        unknown[:, self._constant[block.columns]] = False
        np.putmask(size, unknown, 0)
        values, slopes = self._series.evaluate(left, right, correlation, min(size.max(), self._series.reach))
        return values, slopes, unknown


def _rescale(correlations: Array, norms: Array, block: PairBlock) -> Array:
    return scale(correlations, norms[block.rows], norms[block.columns])
