"""Gradient flow θ̇ = −Jᵀd/N of a finite model, and the flow of its linearisation."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from proofkit.language.errors import InputError
from proofkit.ntk import inputs
from proofkit.ntk.inputs import Array
from proofkit.ntk.linearised import linear_path
from proofkit.ntk.memory import require_memory
from proofkit.ntk.model import Model
from proofkit.ntk.network import Network

KEPT_FLOATS = 2**24

Trainable = Network | Model
Direction = Callable[[float, Array], ArrayLike]


@dataclass(frozen=True)
class FlowError:
    """Estimates of the largest error in any entry of the fields of these names; `parameters` is a norm."""

    outputs: float
    kernels: float
    distances: float
    test_outputs: float
    parameters: float


@dataclass(frozen=True, eq=False)
class Flow:
    """A path of training. The first axis of each array is time; a single output has no axis of its own."""

    times: Array
    outputs: Array
    directions: Array
    kernels: Array
    distances: Array
    """‖θ_t − θ₀‖."""
    test_outputs: Array
    error: FlowError
    network: Callable[[int], Trainable] = field(repr=False)
    """The model at `times[i]`."""

    @property
    def parameters(self) -> Array:
        """θ_t, a row for each time."""
        return np.array([self.network(index).parameters for index in range(len(self.times))])


def train(
    network: Trainable,
    x: ArrayLike,
    y: ArrayLike | None = None,
    *,
    times: ArrayLike,
    direction: Direction | ArrayLike | None = None,
    x_test: ArrayLike | None = None,
    rtol: float | None = None,
) -> Flow:
    """Integrate θ̇ = −Jᵀd/N from time 0, so that ḟ = −K_t d/N.

    With targets `y`, d = f − y: the flow of the risk ‖f − y‖²/2N. Otherwise `direction` is d, as an array
    or as a function of the time and the outputs. `rtol` is the solver's tolerance for θ_t − θ₀. It defaults
    to 1e-8, or to 1e-3 if the activation has a kink, where the velocity jumps.
    """
    from proofkit.ntk.solver import solve

    x, times = inputs.points(x), _times(times)
    x_test = None if x_test is None else inputs.points(x_test, "x_test", x.shape[1])
    network = network.with_parameters(network.parameters)
    size = network.parameters.size
    require_memory(12 * size, f"training {size:,} parameters")
    steer = _direction(_outputs(network, x), y, direction)
    smooth = isinstance(network, Model) or not network.activation.kinks
    tolerance = (1e-8 if smooth else 1e-3) if rtol is None else rtol
    if not 1e-13 <= tolerance <= 1e-2:
        raise InputError(f"rtol must lie between 1e-13 and 1e-2, not {rtol}")

    # On a smooth flow, the solution is far better than the embedded one whose error steers the solver.
    per_step = min(100 * tolerance, 1e-2) if smooth else tolerance

    def observe(shift: Array) -> tuple[Array, ...]:
        moved = network.with_parameters(network.parameters + shift)
        tested = np.empty(0) if x_test is None else _outputs(moved, x_test)
        return _outputs(moved, x), moved.ntk(x), np.asarray(np.linalg.norm(shift)), tested

    first = observe(np.zeros(size))
    records, kept, errors = [], [], np.zeros(5)
    for shift, rough in solve(network, x, steer, times, per_step):
        records.append(observe(shift))
        gaps = [np.abs(a - b).max(initial=0) for a, b in zip(records[-1], observe(rough), strict=True)]
        errors = np.maximum(errors, [*gaps, np.linalg.norm(shift - rough)])
        if len(times) * size <= KEPT_FLOATS:
            kept.append(shift)

    def network_at(index: int) -> Trainable:
        shift = kept[index] if kept else next(solve(network, x, steer, times[[index]], per_step))[0]
        return network.with_parameters(network.parameters + shift)

    outputs, kernels, distances, tested = (np.array(column) for column in zip(*records, strict=True))
    directions = np.array([steer(time, values) for time, values in zip(times, outputs, strict=True)])
    sizes = [np.abs(a).max(initial=0) for a in (outputs, kernels, distances, tested)]
    rounding = np.finfo(float).eps * np.array([*sizes, np.linalg.norm(network.parameters)])
    # The two solutions can agree by chance, most of all across kinks, so the tolerance sets a floor.
    changes = [
        np.abs(a - b).max(initial=0)
        for a, b in zip((outputs, kernels, distances, tested), first, strict=True)
    ]
    floor = tolerance * np.array([*changes, distances.max()])
    error = FlowError(*(2 * errors + floor + 8 * rounding).tolist())
    return Flow(times, outputs, directions, kernels, distances, tested, error, network_at)


def train_linearised(
    network: Trainable, x: ArrayLike, y: ArrayLike, *, times: ArrayLike, x_test: ArrayLike | None = None
) -> Flow:
    """The flow of squared loss for f(θ₀) + J₀(θ − θ₀), in closed form; a time may be infinite.

    The outputs are the linear model's. `network(i)` is the original model at the linear model's parameters.
    A time by which rounding would leave fewer than six right digits is refused.
    """
    x, times = inputs.points(x), _times(times, endless=True)
    network = network.with_parameters(network.parameters)
    start, kernel = _outputs(network, x), network.ntk(x)
    residual = -_direction(start, y, None)(0.0, start).ravel()
    square = kernel.reshape(start.size, start.size)
    x_test = None if x_test is None else inputs.points(x_test, "x_test", x.shape[1])
    path = linear_path(network, x, x_test, square, residual, times)
    outputs, tested = start + path.outputs.reshape(-1, *start.shape), path.test_outputs
    if x_test is not None:
        before = _outputs(network, x_test)
        tested = before + tested.reshape(-1, *before.shape)
    rounding = start.size * np.finfo(float).eps
    in_parameters = path.shift_error + rounding * np.linalg.norm(network.parameters)
    errors = (
        path.output_error + rounding * np.abs(outputs).max(),
        rounding * np.linalg.norm(square),
        in_parameters,
        path.test_error + rounding * np.abs(tested).max(initial=0),
        in_parameters,
    )

    def network_at(index: int) -> Trainable:
        return network.with_parameters(network.parameters + path.shift(index))

    kernels = np.broadcast_to(kernel, (len(times), *kernel.shape))
    directions = (path.outputs - residual).reshape(outputs.shape)
    error = FlowError(*map(float, errors))
    return Flow(times, outputs, directions, kernels, path.distances, tested, error, network_at)


def _outputs(network: Trainable, x: Array) -> Array:
    values = network(x)
    return values[:, 0] if values.shape[1] == 1 else values


def _times(values: ArrayLike, endless: bool = False) -> Array:
    times = np.atleast_1d(np.asarray(values, dtype=float))
    if times.ndim != 1 or not times.size or not (times >= 0).all() or (times[1:] < times[:-1]).any():
        raise InputError("times must be a list of increasing numbers, none below 0")
    if not endless and math.isinf(times[-1]):
        raise InputError("times must be finite: only the linearised flow has a closed form at infinity")
    return times


def _direction(
    start: Array, y: ArrayLike | None, direction: Direction | ArrayLike | None
) -> Callable[[float, Array], Array]:
    def shaped(values: ArrayLike, name: str) -> Array:
        array = inputs.targets(values, len(start), name)
        if array.size != start.size:
            raise InputError(f"mismatched shapes: {name} has shape {array.shape}, the outputs {start.shape}")
        return array.reshape(start.shape)

    if y is not None and direction is None:
        wanted = shaped(y, "y")
        return lambda time, outputs: outputs.reshape(start.shape) - wanted
    if y is not None or direction is None:
        raise InputError("give either the targets y or a direction")
    return lambda time, outputs: shaped(
        direction(time, outputs.reshape(start.shape)) if callable(direction) else direction, "direction"
    )
