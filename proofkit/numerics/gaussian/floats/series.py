"""Mehler's series E f(U)f(V) = Σ a_k b_k ρ^k, in the Hermite coefficients of each variable.

After K terms the error is at most |ρ|^K times the root of the product of the two tails Σ_(k≥K) a_k², and
Parseval's identity gives those. The coefficients are smooth in the variance, so they are interpolated.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from proofkit.numerics.gaussian.floats import chebyshev, mesh
from proofkit.numerics.gaussian.floats.chebyshev import Axis
from proofkit.numerics.gaussian.floats.mesh import KinkedFunction, TooRough
from proofkit.numerics.gaussian.floats.pairs import Array

TERMS = 64
TOLERANCE = 2e-15
NODES = 28
TINY = 1e-300


@dataclass(frozen=True, eq=False)
class _Panel:
    """Coefficients of shape (s, f or f′, k): at these deviations, or as a Chebyshev series in asinh s."""

    deviations: Array
    axis: Axis | None
    table: Array

    def at(self, deviations: Array, terms: int) -> Array:
        table = self.table[:, :, :terms]
        if self.axis is None:
            return table[np.searchsorted(self.deviations, deviations)]
        return np.tensordot(self.axis.basis(np.arcsinh(deviations), len(table)), table, 1)


class HermiteSeries:
    """The Hermite coefficients of f(s·z) and f′(s·z), each divided by its norm, for each deviation s."""

    def __init__(self, function: KinkedFunction, deviations: Array) -> None:
        self._function = function
        self._panels: list[_Panel] = []
        self._tails = np.zeros(TERMS + 1)
        self.sensitivity = np.inf if function.slope_jumps else 1.0
        distinct, place = np.unique(deviations, return_inverse=True)
        parts = [self._cover(part) for part in np.split(distinct, [int(distinct[0] == 0)]) if len(part)]
        self.norms, self.slope_norms = np.concatenate(parts)[place].T.copy()
        self._starts = np.array([panel.deviations[0] for panel in self._panels])
        self.reach = float(
            np.max((TOLERANCE / np.maximum(self._tails[1:], TINY)) ** (1 / np.arange(1, TERMS + 1)))
        )
        """The largest |ρ| for which the series meets its tolerance."""

    def evaluate(self, left: Array, right: Array, correlation: Array, largest: float) -> Array:
        """Both series, for a block with these deviations, right wherever |ρ| ≤ `largest` ≤ `reach`."""
        bounds = self._tails * largest ** np.arange(TERMS + 1)
        terms = max(1, int(np.argmax(bounds <= TOLERANCE * 1.001)))
        a, b = self._coefficients(left, terms), self._coefficients(right, terms)
        result = np.empty((2, *correlation.shape))
        for total, rows, columns in zip(result, a, b, strict=True):
            _horner(total, rows, columns, correlation)
        return result

    def _coefficients(self, deviations: Array, terms: int) -> Array:
        result = np.empty((2, terms, len(deviations)))
        owner = np.searchsorted(self._starts, deviations, side="right") - 1
        for index in np.unique(owner):
            mine = owner == index
            result[:, :, mine] = self._panels[index].at(deviations[mine], terms).transpose(1, 2, 0)
        return result

    def _cover(self, deviations: Array) -> Array:
        """Add panels for these sorted deviations, and return their norms."""
        try:
            if len(deviations) <= NODES:
                table, norms = self._sample(deviations)
                self._panels.append(_Panel(deviations, None, table))
                return norms
            if (interpolated := self._interpolate(deviations)) is not None:
                return interpolated
        except TooRough:
            if len(deviations) == 1:
                raise
        position = np.arcsinh(deviations)
        cut = np.clip(np.searchsorted(position, (position[0] + position[-1]) / 2), 1, len(position) - 1)
        return np.concatenate([self._cover(deviations[:cut]), self._cover(deviations[cut:])])

    def _interpolate(self, deviations: Array) -> Array | None:
        position = np.arcsinh(deviations)
        axis = Axis(position[0], position[-1], NODES)
        nodes = np.sinh(axis.nodes())
        table, norms = self._sample(nodes)
        # If f(0) = 0, the norm of f is about proportional to a small s.
        powers = np.array([float(self._function.value(np.zeros(1))[0] == 0), 0])
        norms = np.maximum(norms / nodes[:, None] ** powers, TINY)
        logs = chebyshev.coefficients(np.log(norms / norms[NODES // 2]), 0)
        table = chebyshev.coefficients(table, 0)
        terms, log_terms = chebyshev.terms_needed(table, 0), chebyshev.terms_needed(logs, 0)
        if terms is None or log_terms is None:
            return None
        self._panels.append(_Panel(deviations, axis, table[:terms].copy()))
        factors = np.exp(np.polynomial.chebyshev.chebval(axis.local(position), logs[:log_terms])).T
        return factors * norms[NODES // 2] * deviations[:, None] ** powers

    def _sample(self, deviations: Array) -> tuple[Array, Array]:
        grid = mesh.sample(self._function, deviations, mesh.STEP / 2)
        z, weights = (part.ravel() for part in mesh.rule(grid.edges[:-1], grid.edges[1:]))
        weights = weights * mesh.density(z)
        samples = np.stack([grid.values, grid.slopes], axis=-1).reshape(len(z), -1)
        table = np.zeros((samples.shape[1], TERMS))
        for start in range(0, len(z), 2048):
            part = slice(start, start + 2048)
            table += (samples[part].T * weights[part]) @ _hermite(z[part].tobytes()).T
        energy = weights @ samples**2
        tails = (energy[:, None] - np.cumsum(table**2, axis=1)).max(axis=0)
        self._tails = np.maximum(self._tails, [1, *tails])
        gaps = np.diff(z)
        bends = np.diff(samples[:, 1::2], axis=0)[gaps > 0] ** 2
        self.sensitivity = max(
            self.sensitivity, ((mesh.density(z[1:]) / (gaps + TINY))[gaps > 0] @ bends).max()
        )
        return table.reshape(-1, 2, TERMS), np.column_stack([grid.norms, grid.slope_norms])


@lru_cache(maxsize=4)
def _hermite(nodes: bytes) -> Array:
    """The orthonormal Hermite polynomials. Successive layers often share a mesh."""
    z = np.frombuffer(nodes)
    values = np.empty((TERMS, len(z)))
    values[0], values[1] = 1, z
    for k in range(2, TERMS):
        values[k] = (z * values[k - 1] - (k - 1) ** 0.5 * values[k - 2]) / k**0.5
    return values


def _horner(total: Array, rows: Array, columns: Array, correlation: Array) -> None:
    """Σ_k rows[k] ⊗ columns[k] · ρ^k. An odd or even function has only every other term."""
    used = np.flatnonzero(np.abs(rows).max(axis=1) * np.abs(columns).max(axis=1) > TOLERANCE / 200)
    if not len(used):
        total[:] = 0
        return
    stride = 1 if (np.diff(used[used > 0]) % 2).any() else 2
    powers = {1: correlation, 2: correlation * correlation if stride == 2 else correlation}
    term, degree = np.empty_like(total), used[-1]
    np.multiply.outer(rows[degree], columns[degree], out=total)
    while degree > 0:
        step = min(stride, degree)
        degree -= step
        total *= powers[step]
        total += np.dot(rows[degree, :, None], columns[degree, None, :], out=term)
