"""Σ¹ and the angles between the inputs."""

from __future__ import annotations

import math

import numpy as np

from proofkit.numerics.gaussian.floats.pairs import CLOSE, Angles, Array, PairBlock, scale

GATHERED_FLOATS = 2**16
TINY = 1e-140


class FirstLayer:
    """Σ¹ is the Gram matrix of the vectors (weight_scale · x/√n₀, β)."""

    def __init__(self, sets: list[Array], beta: float, weight_scale: float) -> None:
        width = sets[0].shape[1]
        self._units = np.full((sum(map(len, sets)), width + 1), beta)
        np.concatenate(sets, out=self._units[:, :width])
        self._units[:, :width] *= weight_scale / math.sqrt(width)
        self.deviations = np.sqrt(np.einsum("ij,ij->i", self._units, self._units))
        if self.deviations.min() >= TINY:
            self._units *= 1 / self.deviations[:, None]
            return
        # The squares of a tiny input underflow, but it still has a direction.
        tiny = self.deviations < TINY
        self.deviations[tiny] = np.hypot.reduce(self._units[tiny], axis=1)
        self._units /= np.where(self.deviations, self.deviations, 1)[:, None]

    def block(self, rows: slice, columns: slice, with_angles: bool) -> PairBlock:
        left, right = self._units[rows], self._units[columns]
        correlation = left @ right.T
        covariance = scale(correlation, self.deviations[rows], self.deviations[columns])
        if not with_angles:
            return PairBlock(rows, columns, covariance, None)
        above = _sharpen(1 + correlation, left, -right) if correlation.min() < CLOSE - 1 else None
        below = _sharpen(np.subtract(1, correlation, out=correlation), left, right)
        if above is not None:
            np.minimum(below, 2, out=below)
        return PairBlock(rows, columns, covariance, Angles(below, above))


def _sharpen(gaps: Array, left: Array, right: Array) -> Array:
    """Replace each small 1 − u·v by ‖u − v‖²/2, which keeps its digits."""
    if gaps.min() >= CLOSE:
        return gaps
    close = gaps < CLOSE
    # A whole cluster costs one product, about one of its members: the error is then eps · radius².
    for _ in range(32):
        counts = close.sum(axis=1)
        if counts.max() < 16:
            break
        pivot = counts.argmax()
        columns = np.flatnonzero(close[pivot])
        rows = np.flatnonzero(close[:, columns].any(axis=1))
        u, v = left[rows] - left[pivot], right[columns] - left[pivot]
        radii = np.add.outer(np.einsum("ij,ij->i", u, u), np.einsum("ij,ij->i", v, v)) / 2
        cluster, found = np.ix_(rows, columns), radii - u @ v.T
        settled = close[cluster] & (found >= radii * np.maximum(CLOSE * radii, 2.0**-40))
        gaps[cluster] = np.where(settled, found, gaps[cluster])
        close[cluster] &= ~settled
    places = np.flatnonzero(close)
    step = max(1, GATHERED_FLOATS // left.shape[1])
    for start in range(0, len(places), step):
        row, column = np.divmod(places[start : start + step], len(right))
        difference = left[row] - right[column]
        gaps[row, column] = np.einsum("ij,ij->i", difference, difference) / 2
    return gaps
