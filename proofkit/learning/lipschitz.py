"""Bounds on the Lipschitz constant of a network's Jacobian, on a ball around its parameters."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from proofkit.ntk import inputs
from proofkit.ntk.activation import Activation
from proofkit.ntk.inputs import Array
from proofkit.ntk.network import Network
from proofkit.numerics.piecewise.values import ball, precision, stable_near, taylor

POWER_STEPS = 6
HALVINGS = 8
CELLS_PER_OCTAVE = 64
LARGEST_PREACTIVATION = 2.0**20


def lipschitz_above(network: Network, x: ArrayLike, radius: float) -> float:
    """An L with ‖J(θ) − J(θ′)‖ ≤ L ‖θ − θ′‖ for all θ, θ′ within `radius` of the network's parameters.

    It is infinite where no bound is known: for more than one hidden layer, or a slope that may jump.
    """
    x, radius = inputs.points(x, "x", network.widths[0]), inputs.nonnegative(radius, "radius")
    if len(network.widths) != 3:
        return 0.0 if len(network.widths) == 2 else math.inf
    scale = network.weight_scale
    lifted = np.hstack([scale * x / math.sqrt(x.shape[1]), np.full((len(x), 1), network.beta)])
    reach = np.abs(network.preactivations(x)[0]).max() + radius * np.linalg.norm(lifted, axis=1).max()
    if not reach < LARGEST_PREACTIVATION:
        return math.inf
    slope, curvature = _derivative_bounds(network.activation, math.ceil(math.log2(max(reach, 1))))
    if math.isinf(slope + curvature):
        return math.inf
    # The Hessian of u·f, for a unit u, has one block for each neuron: its outer weights a against its
    # inner ones. The inner-inner part is at most `inner`, the mixed part at most `mixed`, the rest is 0.
    gram = lifted @ lifted.T
    outer = np.linalg.norm(network.weights[1], axis=0).max() + radius
    inner = outer * curvature * math.sqrt(np.linalg.eigvalsh(gram * gram)[-1])
    mixed = slope * math.sqrt(np.linalg.eigvalsh(gram)[-1])
    return float(scale * (inner + math.hypot(inner, 2 * mixed)) / (2 * math.sqrt(network.widths[1])))


@lru_cache(maxsize=64)
def _derivative_bounds(activation: Activation, octaves: int) -> tuple[float, float]:
    """Bounds on |σ′| and on the Lipschitz constant of σ′ for |x| ≤ 2**octaves, by ball arithmetic."""
    reach = 2**octaves
    pieces = [
        piece for piece in activation.within(reach).intervals if piece.low <= reach and piece.high >= -reach
    ]
    steps = range(CELLS_PER_OCTAVE)
    grid = {Fraction(k, CELLS_PER_OCTAVE) for k in steps}
    grid |= {2**octave * (1 + Fraction(k, CELLS_PER_OCTAVE)) for octave in range(octaves) for k in steps}
    cuts = sorted({*grid, *(-point for point in grid)})
    slope = curvature = 0.0
    with precision(64):
        for left, right in pairwise(pieces):
            before, after = (taylor(piece.formula, ball(left.high), 2)[1] for piece in (left, right))
            if left.high != right.low or not (before - after).is_zero():
                return math.inf, math.inf
        for piece in pieces:
            low, high = max(piece.low, -reach), min(piece.high, reach)
            for a, b in pairwise([low, *(cut for cut in cuts if low < cut < high), high]):
                _, first, second = taylor(stable_near(piece.formula, (a + b) / 2), ball(a).union(ball(b)), 3)
                if not (first.is_finite() and second.is_finite()):
                    return math.inf, math.inf
                slope = max(slope, float(first.abs_upper()))
                curvature = max(curvature, 2 * float(second.abs_upper()))
    return slope, curvature


def lipschitz_below(network: Network, x: ArrayLike, radius: float, seed: int = 0) -> float:
    """The largest ‖J(θ) − J(θ′)‖/‖θ − θ′‖ found within `radius` of the network's parameters.

    No Lipschitz constant on that ball is smaller. A larger quotient may have been missed.
    """
    x, radius = inputs.points(x, "x", network.widths[0]), inputs.nonnegative(radius, "radius")
    if radius == 0:
        return 0.0

    def jacobian(shift: Array) -> Array:
        return network.with_parameters(network.parameters + shift).jacobian(x)

    centre = network.jacobian(x)
    # Less than this is rounding, which a short step would magnify.
    noise = 64 * np.finfo(float).eps * np.linalg.norm(centre) * max(1.0, np.abs(network.parameters).max())
    direction = np.random.default_rng(seed).standard_normal(network.parameters.size)
    best, best_shift = -1.0, direction
    # Hessians are symmetric, so the direction in which J changed most is a good one to move in next.
    for _ in range(POWER_STEPS):
        shift = direction * (radius / np.linalg.norm(direction))
        change, direction = _largest_singular(jacobian(shift) - centre)
        if change > best:
            best, best_shift = change, shift
        if change <= noise:
            break
    # One half of a segment is at least as steep as the whole; across a kink it is twice as steep.
    quotients, ends = [(best - noise) / radius], [(0.0, centre), (1.0, jacobian(best_shift))]
    for halvings in range(1, HALVINGS + 1):
        place = (ends[0][0] + ends[1][0]) / 2
        middle = (place, jacobian(place * best_shift))
        changes = [_largest_singular(middle[1] - matrix)[0] for _, matrix in ends]
        ends[int(np.argmin(changes))] = middle
        quotients.append((max(changes) - noise) * 2**halvings / radius)
    return float(max(0.0, *quotients))


def _largest_singular(matrix: Array) -> tuple[float, Array]:
    """The operator norm, and a multiple of the right singular vector."""
    values, vectors = np.linalg.eigh(matrix @ matrix.T)
    return math.sqrt(max(values[-1], 0)), vectors[:, -1] @ matrix
