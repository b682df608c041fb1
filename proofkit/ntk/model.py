"""Any differentiable model, in the form that the training flows take."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from proofkit.ntk.inputs import Array


@dataclass(frozen=True, eq=False)
class Model:
    """One output for each input: `function(θ, x)` gives N values, `derivative(θ, x)` their N × p Jacobian."""

    function: Callable[[Array, Array], ArrayLike]
    derivative: Callable[[Array, Array], ArrayLike]
    parameters: Array

    def with_parameters(self, parameters: ArrayLike) -> Model:
        return replace(self, parameters=np.asarray(parameters, dtype=float))

    def __call__(self, x: Array) -> Array:
        return np.asarray(self.function(self.parameters, x), dtype=float).reshape(len(x), 1)

    def jacobian(self, x: Array) -> Array:
        return np.asarray(self.derivative(self.parameters, x), dtype=float).reshape(len(x), -1)

    def gradient(self, x: Array, direction: ArrayLike) -> Array:
        return np.ravel(direction) @ self.jacobian(x)

    def ntk(self, x: Array, x2: Array | None = None) -> Array:
        return self.jacobian(x) @ self.jacobian(x if x2 is None else x2).T
