"""The network with rational or symbolic parameters, as a reference that involves no rounding.

Arrays hold `Fraction`s or SymPy expressions. Parameters are ordered W⁰, b⁰, W¹, b¹, …, as in `ntk.Network`.
"""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np

Scalar = Callable[[Any], Any]

# Activations that keep rationals rational: the text of σ, then σ and s.
RATIONAL: dict[str, tuple[str, Scalar, Scalar]] = {
    "smooth": ("x/(1 + x**2)", lambda u: u / (1 + u**2), lambda u: (1 - u**2) / (1 + u**2) ** 2),
    "kinked": ("Max(x, x/8)", lambda u: np.maximum(u, u / 8), lambda u: (7 * (u > 0) + Fraction(1)) / 8),
}


@dataclass(frozen=True)
class ExactNetwork:
    widths: Sequence[int]
    parameters: np.ndarray
    beta: Any
    root: Scalar = math.isqrt  # rational networks have widths that are squares

    @property
    def layers(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Each layer's weights and biases."""
        layers, rest = [], self.parameters
        for fan_in, fan_out in pairwise(self.widths):
            weights, biases, rest = np.split(rest, [fan_out * fan_in, fan_out * (fan_in + 1)])
            layers.append((weights.reshape(fan_out, fan_in), biases))
        return layers

    def preactivations(self, x: np.ndarray, sigma: Scalar) -> list[np.ndarray]:
        """U¹ to U^L. `sigma` acts on a vector."""
        found: list[np.ndarray] = []
        for weights, biases in self.layers:
            z = sigma(found[-1]) if found else x
            found.append(weights @ z / self.root(len(z)) + self.beta * biases)
        return found

    def jacobians(self, x: np.ndarray, sigma: Scalar, s: Scalar) -> list[np.ndarray]:
        """∂U^r/∂θ for each r, carried forward one layer at a time, with a column per parameter so far."""
        found: list[np.ndarray] = []
        for (weights, _), below in zip(self.layers, [None, *self.preactivations(x, sigma)], strict=False):
            z, identity = x if below is None else sigma(below), np.eye(len(weights), dtype=int).astype(object)
            columns = [np.kron(identity, z) / self.root(len(z)), self.beta * identity]
            if below is not None:
                columns.insert(0, (weights * s(below)) @ found[-1] / self.root(len(z)))
            found.append(np.hstack(columns))
        return found


def parameter_count(widths: Sequence[int]) -> int:
    return sum((fan_in + 1) * fan_out for fan_in, fan_out in pairwise(widths))


def rationals(count: int, name: str) -> np.ndarray:
    """Fixed non-zero rationals with no pattern."""
    rng = random.Random(name)
    return np.array(
        [Fraction(rng.choice((-1, 1)) * rng.randint(1, 9), rng.choice((4, 5))) for _ in range(count)]
    )


def rational_network(widths: Sequence[int], beta: Fraction) -> ExactNetwork:
    return ExactNetwork(widths, rationals(parameter_count(widths), "parameters"), beta)
