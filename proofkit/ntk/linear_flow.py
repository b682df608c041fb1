"""The solution of ḟ = −K (f − y)/N for a constant kernel, in float64."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from proofkit.ntk.inputs import Array

# A result whose estimated error passes this part of its size is computed more precisely, or refused.
TOLERANCE = 1e-6
EPS = float(np.finfo(float).eps)
# The typical error in an entry of a kernel, as a part of the largest.
ENTRY_ERROR = 8 * EPS


class LinearFlow:
    """f_t = f₀ + K α_t, where α_t = φ(K) (y − f₀) and φ(λ) = (1 − exp(−tλ/N))/λ.

    A small eigenvalue is lost in rounding, but training for long enough learns its direction all the same.
    So none is left out, except the zeros that `rank` vouches for, and `error` says what the rounding costs.
    """

    def __init__(self, kernel: Array, count: int, rank: Callable[[], int], ridge: float = 0.0) -> None:
        values, self.vectors = np.linalg.eigh(kernel)
        # That of an entry, and that of the decomposition spread over the entries.
        self.noise = (
            ENTRY_ERROR * kernel.diagonal().max() + EPS * values[-1] / math.sqrt(len(values)) + 1e-300
        )
        self._blur = 100 * self.noise * math.sqrt(len(values))
        self._dropped = np.empty((len(values), 0))
        if values[0] < self._blur:
            zeros = len(values) - rank()
            if zeros and values[zeros - 1] < self._blur and (values[zeros:] > self._blur).all():
                self._dropped, self.vectors = np.hsplit(self.vectors, [zeros])
                values = values[zeros:]
        self.values, self.count, self.ridge = np.maximum(values, 0), count, ridge

    def gains(self, time: float) -> Array:
        """φ at each eigenvalue."""
        return gains(self.values + self.ridge, time / self.count)

    def coefficients(self, residuals: Array, time: float) -> Array:
        """α_t for each column of `residuals`."""
        return (self.vectors * self.gains(time)) @ (self.vectors.T @ residuals)

    def resolves(self, time: float) -> bool:
        """Whether the rounding is small beside every eigenvalue that matters by this time."""
        return bool(self.gains(time).max(initial=0) * self._blur < 1)

    def error(self, across: Array, residuals: Array, time: float) -> Array:
        """An estimate for each entry of `across @ coefficients(residuals, time)`.

        To first order, errors E in K and F in `across` change it by F α − across φ(K) E α.
        """
        reach = np.linalg.norm(across @ self.coefficients(_probes(len(self.vectors)), time), axis=1)
        return self.noise * np.multiply.outer(1 + reach, self.size(residuals, time))

    def size(self, residuals: Array, time: float) -> Array:
        """The norm of α for each column, with what an error in the directions of the zeros would add."""
        rates = self.gains(time)
        size = np.linalg.norm((residuals.T @ self.vectors) * rates, axis=-1)
        stray = np.linalg.norm(residuals.T @ self._dropped, axis=-1)
        return size + stray / (self.values.min(initial=math.inf) + self.ridge) if self._dropped.size else size


def gains(values: Array, time: float) -> Array:
    """(1 − exp(−time · λ))/λ, which is `time` at 0."""
    positive = np.maximum(values, 1e-300)
    with np.errstate(over="ignore"):
        exponent = time * positive
        return np.where(exponent < EPS, time, -np.expm1(-exponent) / positive)


def _probes(size: int) -> Array:
    """A row times these has about the row's norm, and they are far fewer than the rows' entries."""
    return np.random.default_rng(0).standard_normal((size, 16)) / 4
