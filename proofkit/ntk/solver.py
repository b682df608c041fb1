"""A Runge–Kutta solver for θ̇ = −Jᵀd/N that keeps a wide network's stages in low-rank form.

The method is Dormand and Prince's of order 8. The unknown is θ_t − θ₀, which is tiny beside θ₀ in a wide
network. A second solution takes two half steps for each adaptive step, and the two differ by about the
error of the first, which is the larger.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
from scipy.integrate import DOP853

from proofkit.language.errors import InputError
from proofkit.ntk.inputs import Array
from proofkit.ntk.model import Model
from proofkit.ntk.network import Factors, Network
from proofkit.numerics.gaussian.floats.mesh import spans_narrow_cells

MAX_STEPS = 20_000

Trainable = Network | Model
Steer = Callable[[float, Array], Array]

# Twelve stages make the step, the next is the velocity at its end, and three more give the interpolant.
_NODES = np.concatenate([DOP853.C, [1], DOP853.C_EXTRA])
_WEIGHTS = [*DOP853.A, DOP853.B, *DOP853.A_EXTRA]
_END = len(DOP853.B)


class _Dense:
    """A velocity is a flat vector."""

    def __init__(self, x: Array, steer: Steer) -> None:
        self.x, self.steer = x, steer

    def velocity(self, base: Any, time: float, weights: Array, stages: list) -> Any:
        """The velocity at the parameters of `base` plus the weighted sum of `stages`."""
        moved = (
            base.with_parameters(base.parameters + self.combine(base, weights, stages)) if stages else base
        )
        if isinstance(moved, Network):  # one forward pass serves for the outputs too
            return moved.expand(moved.gradient_factors(self.x, lambda outputs: self._pull(time, outputs)))
        return moved.gradient(self.x, self._pull(time, moved(self.x)))

    def combine(self, base: Any, weights: Array, stages: list) -> Array:
        return weights @ np.array(stages)

    def _pull(self, time: float, outputs: Array) -> Array:
        return self.steer(time, outputs) / -len(self.x)


class _LowRank(_Dense):
    """A velocity is the `Factors` of a gradient, so a stage only reads the weight matrices."""

    def velocity(self, base: Network, time: float, weights: Array, stages: list[Factors]) -> Factors:
        pending = self._stack(weights, stages) if stages else None
        return base.gradient_factors(self.x, lambda outputs: self._pull(time, outputs), pending)

    def combine(self, base: Network, weights: Array, stages: list[Factors]) -> Array:
        return base.expand(self._stack(weights, stages))

    def _stack(self, weights: Array, stages: list[Factors]) -> Factors:
        scales = np.repeat(weights, len(self.x))[:, None]
        return [
            (np.vstack([z for z, _ in layer]), scales * np.vstack([delta for _, delta in layer]))
            for layer in zip(*stages, strict=True)
        ]


class _Step:
    def __init__(self, field: _Dense, origin: Trainable, shift: Array, time: float, size: float) -> None:
        self._field, self._shift, self._time, self._size = field, shift, time, size
        self._base = origin.with_parameters(origin.parameters + shift)
        self._stages: list = []

    def _sum(self, weights: Array) -> Array:
        for index in range(len(self._stages), len(weights)):
            time, earlier = self._time + _NODES[index] * self._size, self._size * _WEIGHTS[index][:index]
            self._stages.append(self._field.velocity(self._base, time, earlier, self._stages))
        return self._field.combine(self._base, self._size * weights, self._stages[: len(weights)])

    def error(self) -> float:
        """The step's error, as the embedded method of order 5 estimates it."""
        return float(np.linalg.norm(self._sum(DOP853.E5[:_END])))

    def at(self, fraction: float) -> Array:
        weights = DOP853.B if fraction >= 1 else _interpolant(fraction)
        result = self._sum(weights)
        result += self._shift
        return result


@cache
def _interpolant_terms() -> Array:
    whole, (first, last) = np.pad(DOP853.B, (0, len(_NODES) - _END)), np.eye(len(_NODES))[[0, _END]]
    return np.array([whole, first - whole, 2 * whole - first - last, *DOP853.D])


def _interpolant(fraction: float) -> Array:
    terms = _interpolant_terms()
    return np.cumprod(np.resize([fraction, 1 - fraction], len(terms))) @ terms


def _steps_over_a_feature(origin: Trainable, x: Array, start: Array, end: Array) -> bool:
    """A narrow bump in the activation can stop a neuron, though no stage of the step lands on it."""
    if not isinstance(origin, Network) or origin.activation.name:
        return False
    before, after = (
        origin.with_parameters(origin.parameters + shift).preactivations(x) for shift in (start, end)
    )
    for u, v in zip(before[:-1], after[:-1], strict=True):
        cells = origin.activation.narrow_cells(max(np.abs(u).max(), np.abs(v).max()))
        # Cells shrink without end towards a kink, and a kink shows in the error of the step.
        to_kink = np.abs(np.subtract.outer(cells[0], origin.activation.kinks)).min(axis=1, initial=np.inf)
        cells = cells[:, to_kink > 4 * cells[1]]
        if cells.size and spans_narrow_cells(u, v, cells, 2).any():
            return True
    return False


def solve(
    origin: Trainable, x: Array, steer: Steer, times: Array, rtol: float
) -> Iterator[tuple[Array, Array]]:
    """θ_t − θ₀ at each time, from the half steps and from the whole ones."""
    wide = isinstance(origin, Network) and 16 * len(x) * sum(origin.widths) < origin.parameters.size
    field = (_LowRank if wide else _Dense)(x, steer)
    end, stiffness = float(times[-1]), np.abs(origin.ntk(x)).max()
    size = min(end, 1 / stiffness) if stiffness > 0 else end
    time, fine = 0.0, np.zeros_like(origin.parameters)
    rough, waiting = fine, list(times[::-1])
    for _ in range(MAX_STEPS):
        while waiting and waiting[-1] <= time:
            waiting.pop()
            yield fine, rough
        if not waiting:
            return
        stop = min(time + size, end)
        if stop == time:
            raise InputError(f"the flow blows up or jumps near time {time:.6g}")
        size = stop - time
        whole = _Step(field, origin, rough, time, size)
        reached = whole.at(1)
        # Rounding of θ itself leaves a noise in the velocity that no shorter step removes.
        allowed = rtol * float(np.linalg.norm(reached)) + 1e-15 * size * stiffness * np.sqrt(fine.size)
        error = whole.error()
        if error <= allowed and _steps_over_a_feature(origin, x, rough, reached):
            size /= 2
            continue
        if error <= allowed:
            for start in (time, time + size / 2):
                half = _Step(field, origin, fine, start, size / 2)
                while waiting and waiting[-1] < min(start + size / 2, stop):
                    wanted = waiting.pop()
                    yield half.at(2 * (wanted - start) / size), whole.at((wanted - time) / size)
                fine = half.at(1)
            time, rough = stop, reached
        size *= np.clip(np.nan_to_num(0.85 * (allowed / error) ** (1 / 6)), 0.2, 4) if error else 4
    raise InputError(
        f"the solver reached only time {time:.6g} of {end:.6g} in {MAX_STEPS:,} steps: raise rtol"
    )
