"""Chebyshev interpolation along one axis."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial import chebyshev

from proofkit.numerics.gaussian.floats.pairs import Array

TOLERANCE = 2e-15
NOISE = 3e-14


@cache
def _transform(size: int) -> tuple[Array, Array]:
    # Whole multiples of π are removed exactly, since the cosine of a large angle is inexact.
    turns = np.outer(np.arange(size), 2 * np.arange(size) + 1) % (4 * size)
    matrix = np.cos(turns * (np.pi / (2 * size)))
    return matrix[1], matrix * np.where(np.arange(size) == 0, 1, 2)[:, None] / size


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    size: int

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def halves(self) -> tuple[Axis, Axis]:
        return Axis(self.low, self.middle, self.size), Axis(self.middle, self.high, self.size)

    def nodes(self) -> Array:
        return self.middle + (self.high - self.low) / 2 * _transform(self.size)[0]

    def local(self, points: Array) -> Array:
        return np.clip((points - self.middle) * (2 / (self.high - self.low)), -1, 1)

    def basis(self, points: Array, terms: int) -> Array:
        return np.cos(np.arccos(self.local(points))[:, None] * np.arange(terms))

    def derivative(self, samples: Array) -> Array:
        """At the nodes, of the interpolant of `samples`, which has a row for each node."""
        slope = chebyshev.chebder(coefficients(samples, 0), scl=2 / (self.high - self.low))
        return self.basis(self.nodes(), self.size - 1) @ slope


def coefficients(samples: Array, axis: int) -> Array:
    # Taking out a constant keeps the transform's rounding in proportion to how much the samples vary.
    first = np.moveaxis(samples, axis, 0)
    result = np.tensordot(_transform(len(first))[1], first - first[len(first) // 2], 1)
    result[0] += first[len(first) // 2]
    return np.moveaxis(result, 0, axis)


def terms_needed(series: Array, axis: int) -> int | None:
    """How many terms along an axis matter, for data of size 1; None if the series has not converged."""
    sizes = np.abs(np.moveaxis(series, axis, 0)).reshape(series.shape[axis], -1).max(axis=1)
    tail = sizes[-3:].max()
    on_noise_floor = tail < NOISE and sizes[-10:-3].max() < 3 * tail
    if not (tail < TOLERANCE or on_noise_floor):
        return None
    return 1 + int(np.flatnonzero(sizes > max(TOLERANCE / 8, tail)).max(initial=0))
