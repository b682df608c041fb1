"""What an infinitely wide network predicts after training on squared loss."""

from __future__ import annotations

import math
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from proofkit.language.errors import InputError
from proofkit.ntk import inputs
from proofkit.ntk.activation import Activation
from proofkit.ntk.activation import activation as read_activation
from proofkit.ntk.inputs import Array, Number
from proofkit.ntk.limit_kernel import limit
from proofkit.ntk.linear_flow import TOLERANCE, LinearFlow
from proofkit.ntk.memory import require_memory
from proofkit.ntk.spanning_inputs import spanning_inputs

if TYPE_CHECKING:
    from proofkit.ntk.precise_flow import PreciseFlow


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
    singular, and then the flow fits the average of their targets. Where float64 cannot give six digits, more
    are used; where that would take too long, `InputError` says what ridge would do.

    >>> x = [[1.0, 0.0], [0.0, 1.0]]
    >>> predict(x, [3, -1], x, activation="relu", depth=2, beta=0.1).mean.round(9).tolist()
    [3.0, -1.0]
    """
    x = inputs.points(x)
    x_test, y = inputs.points(x_test, "x_test", x.shape[1]), inputs.targets(y, len(x))
    activation = read_activation(activation)
    shift, times = inputs.nonnegative(ridge, "ridge"), np.asarray(time, dtype=float)
    if times.ndim > 1 or not times.size or not (times >= 0).all():
        raise InputError(f"time must be a number that is at least 0, or a list of them, not {time!r}")
    require_memory(len(x) * (6 * len(x) + 2 * len(x_test)), f"training on {len(x):,} inputs")

    def kernels(left: Array, right: Array | None = None) -> tuple[Array, Array]:
        k = limit(left, right, activation=activation, depth=depth, beta=beta, weight_scale=weight_scale)
        return k.nngp, k.ntk

    bias, scale = inputs.exact(beta, "beta"), inputs.exact(weight_scale, "weight_scale")

    @cache
    def spanning() -> list[int]:
        return spanning_inputs(x, activation, depth, float(bias), float(scale))

    @cache
    def precise() -> PreciseFlow:
        from proofkit.ntk.precise_flow import FlowProblem, PreciseFlow

        problem = FlowProblem(
            x, x_test, activation, depth, bias, scale, inputs.exact(ridge, "ridge"), spanning()
        )
        # Eigenvalues mostly go on falling as they do until float64 loses them.
        lost = 14 * len(spanning()) / max(int((flow.values > flow.noise).sum()), 1)
        needed = min(lost, math.log10(max(flow.gains(times.max()).max(initial=0) * flow.values[-1], 1)))
        return PreciseFlow(problem, 20 + round(1.2 * needed))

    (prior, tangent), (prior_across, tangent_across) = kernels(x), kernels(x_test, x)
    flow = LinearFlow(tangent, len(x), lambda: len(spanning()), shift)

    def settle(
        rounded: Callable[[LinearFlow, float], Array | None], exact: Callable[[float], Array | None]
    ) -> Array:
        def at(time: float) -> Array:
            if (result := rounded(flow, time)) is None and (result := exact(time)) is None:
                raise _ill_conditioned(flow, lambda other: rounded(other, time) is not None)
            return result

        return np.array([at(t) for t in times.tolist()]) if times.ndim else at(float(times))

    def covariance() -> Array:
        prior_test = kernels(x_test)[0]
        result = settle(
            partial(_covariance, prior, prior_across, prior_test, tangent_across),
            lambda time: precise().covariance(prior_test, time),
        )
        # A variance of 0 may be rounded to either side.
        result = (result + result.mT) / 2
        diagonal = np.arange(len(x_test))
        result[..., diagonal, diagonal] = result[..., diagonal, diagonal].clip(0)
        return result

    return Prediction(settle(partial(_mean, tangent_across, y), lambda t: precise().mean(y, t)), covariance)


def _mean(across: Array, y: Array, flow: LinearFlow, time: float) -> Array | None:
    """The mean prediction at this time, or None if rounding would spoil it."""
    if not flow.resolves(time):
        return None
    mean = across @ flow.coefficients(y, time)
    allowed = TOLERANCE * np.maximum(np.abs(mean), np.abs(y).max(axis=0))
    return mean if (flow.error(across, y, time) <= allowed).all() else None


def _covariance(
    prior: Array, prior_across: Array, prior_test: Array, across: Array, flow: LinearFlow, time: float
) -> Array | None:
    """That of f₀(x_test) − G f₀(x), where G is `across` times φ(K). None if rounding would spoil it."""
    if not flow.resolves(time):
        return None
    weights = flow.coefficients(across.T, time)
    left = prior @ weights - prior_across.T
    result = prior_test + weights.T @ left - prior_across @ weights
    reach = 1 + np.linalg.norm(weights, axis=0)
    scale = np.sqrt(np.maximum(result.diagonal(), prior_test.diagonal().max()))
    with np.errstate(invalid="ignore", divide="ignore"):
        error = flow.noise * (reach / scale).max() * ((reach + 2 * flow.size(left, time)) / scale).max()
    return result if error <= TOLERANCE or not prior_test.any() else None


def _ill_conditioned(flow: LinearFlow, is_accurate: Callable[[LinearFlow], bool]) -> InputError:
    other = copy(flow)
    for power in range(2, 16):
        other.ridge = 10.0 ** (math.ceil(math.log10(flow.noise)) + power)
        if is_accurate(other):
            break
    return InputError(
        "the tangent kernel of the training inputs is too nearly singular for six right digits in float64, "
        f"and more would take too long: give ridge={other.ridge:g} or more, an earlier time, or fewer inputs"
    )
