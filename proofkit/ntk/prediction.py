"""What an infinitely wide network predicts after training on squared loss."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from proofkit.language.errors import InputError
from proofkit.ntk import inputs
from proofkit.ntk.activation import Activation
from proofkit.ntk.inputs import Array, Number
from proofkit.ntk.limit_kernel import limit
from proofkit.ntk.linear_flow import LinearFlow
from proofkit.ntk.memory import require_memory


@dataclass(frozen=True, eq=False)
class Prediction:
    """The Gaussian law of the test outputs over random initialisations."""

    mean: Array
    _covariance: Callable[[], Array] = field(repr=False)

    @cached_property
    def covariance(self) -> Array:
        """Between test inputs, the same for each output. It is computed when first read."""
        return self._covariance()


def predict(
    x: ArrayLike,
    y: ArrayLike,
    x_test: ArrayLike,
    *,
    activation: str | Activation,
    depth: int,
    beta: Number,
    weight_scale: Number = 1,
    time: ArrayLike = math.inf,
    ridge: Number = 0,
) -> Prediction:
    """Train on ‖f − y‖²/2N for `time`; a list of times adds a first axis to the result.

    The mean is Θ(x_test, x) K⁻¹ (I − exp(−tK/N)) y with K = Θ(x, x) + ridge · I. Repeated inputs make K
    singular, and then the flow fits the average of their targets.

    >>> x = [[1.0, 0.0], [0.0, 1.0]]
    >>> predict(x, [3, -1], x, activation="relu", depth=2, beta=0.1).mean.round(9).tolist()
    [3.0, -1.0]
    """
    x = inputs.points(x)
    x_test, y = inputs.points(x_test, "x_test", x.shape[1]), inputs.targets(y, len(x))
    ridge, times = inputs.nonnegative(ridge, "ridge"), np.asarray(time, dtype=float)
    if times.ndim > 1 or not times.size or not (times >= 0).all():
        raise InputError(f"time must be a number that is at least 0, or a list of them, not {time!r}")
    require_memory(len(x) * (6 * len(x) + 2 * len(x_test)), f"training on {len(x):,} inputs")

    def kernels(left: Array, right: Array | None = None) -> tuple[Array, Array]:
        k = limit(left, right, activation=activation, depth=depth, beta=beta, weight_scale=weight_scale)
        return k.nngp, k.ntk

    def at_each_time(value: Callable[[float], Array]) -> Array:
        return np.array([value(t) for t in times]) if times.ndim else value(float(times))

    (prior, tangent), (prior_across, tangent_across) = kernels(x), kernels(x_test, x)
    flow = LinearFlow(tangent, len(x), ridge)

    def covariance() -> Array:
        prior_test = kernels(x_test)[0]

        def at(time: float) -> Array:
            gain = flow.coefficients(tangent_across.T, time)
            mixed = prior_across @ gain
            return prior_test + gain.T @ prior @ gain - mixed - mixed.T

        return at_each_time(at)

    return Prediction(at_each_time(lambda time: tangent_across @ flow.coefficients(y, time)), covariance)
