"""The flow of squared loss for a finite model's linearisation: from its kernel, or else from its Jacobian."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from proofkit.language.errors import InputError
from proofkit.ntk.inputs import Array
from proofkit.ntk.linear_flow import EPS, TOLERANCE, LinearFlow, gains
from proofkit.ntk.memory import require_memory
from proofkit.ntk.model import Model
from proofkit.ntk.network import Network
from proofkit.ntk.spanning_inputs import spanning_inputs


class Trajectory(NamedTuple):
    """The changes since time 0, with a row for each time, and estimates of their errors."""

    outputs: Array
    test_outputs: Array
    distances: Array
    shift: Callable[[int], Array]
    output_error: float
    test_error: float
    shift_error: float


def linear_path(
    model: Network | Model, x: Array, x_test: Array | None, kernel: Array, residual: Array, times: Array
) -> Trajectory:
    """`kernel` is a square matrix, and `residual` the flat y − f₀."""
    flow = LinearFlow(kernel, len(x), lambda: _rank(model, x))
    across = np.empty((0, len(kernel))) if x_test is None else model.ntk(x_test, x).reshape(-1, len(kernel))
    return _by_kernel(model, x, flow, kernel, across, residual, times) or _by_jacobian(
        model, x, x_test, residual, times
    )


def _rank(model: Network | Model, x: Array) -> int:
    """An upper bound on the rank of the Jacobian."""
    if isinstance(model, Model):
        return min(len(np.unique(x, axis=0)), model.parameters.size)
    spanning = spanning_inputs(x, model.activation, len(model.weights), model.beta, model.weight_scale)
    idle = 0 if model.beta else sum(model.widths[1:])
    return min(len(spanning) * model.widths[-1], model.parameters.size - idle)


def _by_kernel(
    model: Network | Model,
    x: Array,
    flow: LinearFlow,
    kernel: Array,
    across: Array,
    residual: Array,
    times: Array,
) -> Trajectory | None:
    """The trajectory, worked out from the kernel, or None if rounding would spoil it."""
    if not flow.resolves(times[-1]):
        return None
    alphas = np.array([flow.coefficients(residual, time) for time in times])
    moves, tested = alphas @ kernel, alphas @ across.T
    allowed = TOLERANCE * np.maximum(np.abs(np.append(moves[-1], tested[-1])), np.abs(residual).max())
    if (flow.error(np.vstack([kernel, across]), residual, times[-1]) > allowed).any():
        return None
    # First-order effect of an error of N·eps·‖K‖ in the kernel.
    gain = flow.gains(times[-1]).max(initial=0)
    in_outputs = float(len(kernel) * EPS * flow.values.max(initial=0) * flow.size(residual, times[-1]))
    return Trajectory(
        moves,
        tested,
        np.sqrt(np.maximum((alphas * moves).sum(axis=1), 0)),
        lambda index: model.gradient(x, alphas[index]),
        in_outputs,
        in_outputs * float(1 + gain * np.linalg.norm(across)),
        in_outputs * math.sqrt(gain),
    )


def _by_jacobian(
    model: Network | Model, x: Array, x_test: Array | None, residual: Array, times: Array
) -> Trajectory:
    """The kernel has the square of the Jacobian's condition number, so this loses half as many digits."""
    rows = len(residual) // len(x) * (3 * len(x) + (0 if x_test is None else 2 * len(x_test)))
    require_memory(rows * model.parameters.size, "the Jacobian, needed as the kernel is nearly singular,")
    left, values, right = np.linalg.svd(model.jacobian(x), full_matrices=False)
    noise = 8 * EPS * values[0] * math.sqrt(len(residual))
    rank = _rank(model, x)
    if _may_have_other_zeros(model, x):
        rank = min(rank, int((values > noise).sum()))
    left, values, right = left[:, :rank], values[:rank], right[:rank]
    parts = left.T @ residual
    with np.errstate(all="ignore"):
        rates = np.array([values * gains(values**2, time / len(x)) for time in times])
        shifts = rates * parts
        moves, distances = (shifts * values) @ left.T, np.linalg.norm(shifts, axis=1)
        # An error in a singular value may make it as large as the noise.
        blurred = np.maximum(values, noise)
        gain = gains(blurred**2, times[-1] / len(x))
        rate = (blurred * gain).max(initial=0)
        left_over = np.linalg.norm(residual - moves[-1])
        in_outputs = noise * (distances[-1] + rate * left_over)
        in_shift = noise * (rate * distances[-1] + gain.max(initial=0) * left_over)
        tests = np.empty((0, right.shape[1])) if x_test is None else model.jacobian(x_test)
        along = tests @ right.T
        tested = shifts @ along.T
        outside = np.linalg.norm(tests - along @ right, axis=1)
        in_tests = in_outputs * (1 + np.linalg.norm(along * blurred * gain, axis=1)) + outside * in_shift
    scale = np.abs(residual).max()
    if not (
        in_outputs <= TOLERANCE * scale
        and in_shift <= TOLERANCE * max(distances[-1], np.linalg.norm(model.parameters))
        and (in_tests <= TOLERANCE * np.maximum(np.abs(tested[-1]), scale)).all()
    ):
        raise InputError(
            "the Jacobian at the training inputs is too nearly singular for six right digits in float64 "
            f"at time {times[-1]:g}: give earlier times, or fewer inputs"
        )
    errors = map(float, (in_outputs, in_tests.max(initial=0), in_shift))
    return Trajectory(moves, tested, distances, lambda index: shifts[index] @ right, *errors)


def _may_have_other_zeros(model: Network | Model, x: Array) -> bool:
    """Straight pieces make rows depend on one another exactly, and so may a model that is not known.

    A singular value at the level of rounding is then a zero, unless two inputs nearly coincide.
    """
    from scipy.spatial.distance import pdist

    if isinstance(model, Network) and model.activation.lines is None:
        return False
    return bool(pdist(np.unique(x, axis=0), "chebyshev").min(initial=math.inf) > 1e-9 * np.abs(x).max())
