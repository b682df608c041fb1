"""A block of Gaussian pairs, and what the methods find out about it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]

EPS = float(np.finfo(float).eps)
# Within this of ±1, a rounded correlation has lost digits of its angle that later layers may need.
CLOSE = 2.0**-7


def inverse(values: Array) -> Array:
    """1/x, and 0 where x is too small to square: a constant is uncorrelated with everything."""
    return np.divide(1, values, out=np.zeros_like(values), where=values > 1e-154)


def outer(rows: Array, columns: Array) -> Array:
    """Through BLAS, which is faster than broadcasting."""
    return np.dot(rows[:, None], columns[None, :])


def scale(block: Array, rows: Array, columns: Array) -> Array:
    result = outer(rows, columns)
    result *= block
    return result


class Angles(NamedTuple):
    """1 − ρ and 1 + ρ, each accurate where it is small. `above` is None if it is nowhere small."""

    below: Array
    above: Array | None = None

    def slack(self) -> Array:
        """1 − |ρ|."""
        return np.minimum(self.below, 2 - self.below if self.above is None else self.above)


@dataclass(frozen=True, eq=False)
class PairBlock:
    """Every pair of one variable from `rows` and one from `columns`, out of a common list."""

    rows: slice
    columns: slice
    covariance: Array
    angles: Angles | None


class Pairs(NamedTuple):
    """Chosen pairs of a block, by their place in it. `slack` is 1 − |ρ|, and `opposed` says that ρ < 0."""

    row: Indices
    column: Indices
    slack: Array
    opposed: NDArray[np.bool_]

    def take(self, chosen: NDArray) -> Pairs:
        return Pairs(self.row[chosen], self.column[chosen], self.slack[chosen], self.opposed[chosen])


class Expectations(Protocol):
    """One function f and a list of standard deviations."""

    norms: Array
    """√E f(U)² for each variable."""
    slope_norms: Array
    """√E f′(U)²."""
    sensitivity: float
    """About how much E f′(U)f′(V) magnifies an error in ρ; infinite if f′ jumps."""

    def moments(self, block: PairBlock) -> tuple[Array, Array]:
        """E f(U)f(V) and E f′(U)f′(V)."""

    def angles(self, block: PairBlock) -> tuple[Angles, Array]:
        """The angles between f(U) and f(V), and E f′(U)f′(V). The block must hold its own angles."""
