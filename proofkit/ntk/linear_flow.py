"""The solution of ḟ = −K (f − y)/N for a constant kernel."""

from __future__ import annotations

import math

import numpy as np

from proofkit.ntk.inputs import Array


class LinearFlow:
    """f_t = f₀ + K α_t, where α_t = K⁻¹ (I − exp(−tK/N)) (y − f₀).

    Directions that K sends to zero, to within rounding, move no output and are left out.
    """

    def __init__(self, kernel: Array, count: int, ridge: float = 0.0) -> None:
        values, vectors = np.linalg.eigh(kernel)
        values = values + ridge
        keep = values > len(values) * np.finfo(float).eps * values[-1]
        self.values, self.vectors, self.count = values[keep], vectors[:, keep], count

    def coefficients(self, residuals: Array, time: float) -> Array:
        """α_t for each column of `residuals`."""
        learnt = 1.0 if math.isinf(time) else -np.expm1(-time * self.values / self.count)
        return (self.vectors * (learnt / self.values)) @ (self.vectors.T @ residuals)
