"""Activations: a name or a formula in `x`, with the derivative, kinks and smooth pieces derived from it."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache, cached_property, lru_cache

import numpy as np
from flint import arb
from numpy.typing import ArrayLike

from proofkit.language import InputError, derivative, parse, parse_definitions
from proofkit.language.tree import Expr
from proofkit.numerics.piecewise import algebra, lipschitz
from proofkit.numerics.piecewise.arrays import Array, array_function
from proofkit.numerics.piecewise.narrow_features import narrow_cells
from proofkit.numerics.piecewise.pieces import Piece, kinks, split
from proofkit.numerics.piecewise.values import precision, taylor

NAMES = {
    "relu": "relu(x)",
    "leaky_relu": "Max(x, x/100)",
    "abs": "Abs(x)",
    "erf": "erf(x)",
    "gelu": "x*Phi(x)",
    "tanh": "tanh(x)",
    "sigmoid": "1/(1 + exp(-x))",
    "softplus": "log(1 + exp(x))",
    "silu": "x/(1 + exp(-x))",
    "elu": "relu(x) + exp(Min(x, 0)) - 1",
    "hardtanh": "Max(-1, Min(x, 1))",
    "sin": "sin(x)",
    "identity": "x",
}
# A formula may call these too, as in `x*sigmoid(2*x)`. The claim language has the other names already.
_CALLABLE = {
    f"{name}(x)": NAMES[name]
    for name in ("leaky_relu", "gelu", "sigmoid", "softplus", "silu", "elu", "hardtanh")
}


@dataclass(frozen=True)
class Activation:
    """A Lipschitz function of one variable. Make one with `activation`.

    `pieces[k]` is the function between `kinks[k - 1]` and `kinks[k]`. If the kinks never end, as for
    `Abs(sin(x))`, they are listed for |x| up to `reach`, and `within` lists more.
    """

    text: str
    expr: Expr
    listed_to: int = 64

    def __repr__(self) -> str:
        return f"activation({self.text!r})"

    def __reduce__(self) -> tuple[type, tuple]:
        return Activation, (self.text, self.expr, self.listed_to)

    def __call__(self, u: ArrayLike) -> Array:
        return self._value(u)

    def slope(self, u: ArrayLike) -> Array:
        return self._slope(u)

    def within(self, reach: float) -> Activation:
        """The same activation with its kinks listed for |x| up to `reach`."""
        return self if reach <= self.reach else replace(self, listed_to=2 ** math.ceil(math.log2(reach)))

    def narrow_cells(self, reach: float) -> Array:
        """The centres and widths of the places where samples could miss something, for |x| to `reach`."""
        if self.name:
            return np.empty((2, 0))
        return _narrow_cells(self.expr, 2 ** math.ceil(math.log2(max(reach, 16))))

    @cached_property
    def name(self) -> str | None:
        """Its key in `NAMES`, also when that formula was typed out."""
        return self.text if self.text in NAMES else _names_by_formula().get(self.expr)

    @cached_property
    def derivative(self) -> Expr:
        """The derivative everywhere but at the kinks."""
        return derivative(self.expr, "x")

    @cached_property
    def intervals(self) -> tuple[Piece, ...]:
        """The pieces with their exact ends; an irrational kink lies in a tiny gap between two of them."""
        return split(self.expr, lipschitz.BITS, self.listed_to)

    @cached_property
    def kinks(self) -> tuple[float, ...]:
        """Every point at which the function may fail to be analytic."""
        return tuple(map(float, kinks(self.intervals, lipschitz.BITS)))

    @cached_property
    def reach(self) -> float:
        return float(min(-self.intervals[0].low, self.intervals[-1].high))

    @cached_property
    def pieces(self) -> tuple[Expr, ...]:
        return tuple(piece.formula for piece in self.intervals)

    @cached_property
    def slopes(self) -> tuple[Expr, ...]:
        return tuple(algebra.simplify(algebra.lower(derivative(piece, "x"))) for piece in self.pieces)

    @cached_property
    def polynomials(self) -> tuple[tuple[float, ...] | None, ...]:
        """For each piece that is a polynomial, its coefficients from the constant up."""
        with precision(128):
            return tuple(
                None if degree is None else tuple(map(float, taylor(piece, arb(0), degree + 2)[:-1]))
                for piece, degree in zip(self.pieces, map(algebra.degree, self.pieces), strict=True)
            )

    @cached_property
    def lines(self) -> Array | None:
        """The intercept and the slope of each piece, if all are straight and the kinks end."""
        pieces = [piece for piece in self.polynomials if piece is not None and len(piece) <= 2]
        straight = len(pieces) == len(self.polynomials) and math.isinf(self.reach)
        return np.array([(*piece, 0.0, 0.0)[:2] for piece in pieces]) if straight else None

    @cached_property
    def is_homogeneous(self) -> bool:
        """Whether it is at most two straight pieces through 0."""
        return self.lines is not None and len(self.lines) <= 2 and not self.lines[:, 0].any()

    @cached_property
    def slope_jumps(self) -> bool:
        """Whether the slope is discontinuous at some listed kink."""
        points = kinks(self.intervals, lipschitz.BITS)
        return any(map(lipschitz.jumps, self.slopes, points, self.slopes[1:]))

    @cached_property
    def lipschitz(self) -> float:
        """The largest slope found on a grid, at the kinks and in narrow features: an estimate from below."""
        centres, widths = self.narrow_cells(64)
        slopes = self.slope(centres + widths * np.linspace(-0.49, 0.49, 99)[:, None])
        return max(self.broad_slope, float(np.abs(slopes).max(initial=0)))

    @cached_property
    def broad_slope(self) -> float:
        """The largest slope on a fine grid and beside each kink."""
        offsets = np.sinh(np.linspace(-20, 20, 8001)) / 100
        beside = np.add.outer(self.kinks, [-1e-12, 1e-12]).ravel()
        grid = np.concatenate([offsets, beside, *(kink + offsets[::40] for kink in self.kinks)])
        return float(np.nanmax(np.abs(self.slope(grid[~np.isin(grid, self.kinks)]))))

    @cached_property
    def _value(self) -> Callable[[ArrayLike], Array]:
        return array_function(self.expr)

    @cached_property
    def _slope(self) -> Callable[[ArrayLike], Array]:
        return array_function(self.derivative)


def activation(spec: str | Activation) -> Activation:
    """The activation with this name or formula in `x`.

    >>> activation("Max(x - 1/2, 0)").kinks
    (0.5,)
    """
    if isinstance(spec, Activation):
        return spec
    if not isinstance(spec, str):
        raise InputError(f"an activation is a name or a formula in x, as text, but got {spec!r}")
    name = spec.strip().lower().replace("-", "_")
    return _read(name if name in NAMES else spec.strip())


@lru_cache(maxsize=128)
def _read(text: str) -> Activation:
    if text in NAMES:
        return Activation(text, parse(NAMES[text], ("x",)))
    if text.isidentifier() and text != "x":
        close = get_close_matches(text.lower(), NAMES, n=1)
        hint = f"did you mean {close[0]}? Give" if close else "give"
        raise InputError(f"unknown activation {text!r}: {hint} a formula in x or one of {', '.join(NAMES)}")
    try:
        result = Activation(text, parse(text, ("x",), parse_definitions(_CALLABLE)))
        lipschitz.require_lipschitz(result.expr, result.intervals)
    except InputError as error:
        raise InputError(f"cannot use the activation {text!r}: {error}") from None
    return result


@lru_cache(maxsize=128)
def _narrow_cells(expr: Expr, reach: int) -> Array:
    return np.array(narrow_cells(expr, -reach, reach, lipschitz.BITS), dtype=float).reshape(-1, 2).T.copy()


@cache
def _names_by_formula() -> dict[Expr, str]:
    return {parse(formula, ("x",)): name for name, formula in NAMES.items()}
