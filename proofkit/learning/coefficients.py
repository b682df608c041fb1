"""The Gegenbauer and Hermite coefficients of an activation."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from flint import arb, arb_poly, fmpq, fmpq_poly
from numpy.typing import NDArray

from proofkit.language import Expr, InputError, parse, to_text
from proofkit.learning.arguments import whole
from proofkit.learning.coordinate import Coordinate
from proofkit.learning.integrals import projections, sphere_pieces
from proofkit.learning.polynomials import rational
from proofkit.ntk.activation import Activation
from proofkit.ntk.activation import activation as read_activation
from proofkit.numerics import gaussian
from proofkit.numerics.piecewise.algebra import polynomial
from proofkit.numerics.piecewise.pieces import split
from proofkit.numerics.piecewise.values import precision

if TYPE_CHECKING:
    import sympy

MAX_DEGREE = 200
MAX_DIGITS = 200
MAX_DIMENSION = 10**9
# The closed form of a tail probability has about d/2 terms.
MAX_EXACT_DIMENSION = 4096


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Coefficients in orthonormal polynomials, from degree 0. `dimension` is None for Hermite's."""

    function: Expr = field(repr=False)
    dimension: int | None
    balls: tuple[arb, ...]
    """Each holds the true coefficient."""

    @property
    def values(self) -> NDArray[np.float64]:
        """The coefficients as floats, with 0 for one whose ball holds 0."""
        return np.array([0.0 if value.contains(0) else float(value) for value in self.balls])

    @cached_property
    def exact(self) -> tuple[sympy.Expr, ...] | None:
        """Closed forms, if the function is made of rational polynomials that meet at rational points."""
        return _closed_forms(self.function, Coordinate(self.dimension), len(self.balls) - 1)


def gegenbauer_coefficients(
    activation: str | Activation, *, dimension: int, degree: int, digits: int = 30
) -> Spectrum:
    """σ_ℓ = E σ(√d v) Q_ℓ(v) for ℓ up to `degree`, where v is one coordinate of a uniform unit vector.

    The Q_ℓ are orthonormal for v. Errors are below 10**-digits, times the largest coefficient if that is
    above 1.

    >>> gegenbauer_coefficients("relu", dimension=3, degree=4).exact
    (sqrt(3)/4, 1/2, sqrt(15)/16, 0, -sqrt(3)/32)
    """
    return spectrum(
        read_function(activation), whole("dimension", dimension, 2, MAX_DIMENSION), degree, digits
    )


def hermite_coefficients(activation: str | Activation, *, degree: int, digits: int = 30) -> Spectrum:
    """E σ(Z) He_ℓ(Z)/√ℓ! for standard normal Z: the limit of the Gegenbauer coefficients as d grows.

    >>> hermite_coefficients("x**2", degree=2).exact
    (1, 0, sqrt(2))
    """
    return spectrum(read_function(activation), None, degree, digits)


def gegenbauer_polynomial(dimension: int, degree: int) -> fmpq_poly:
    """Q_ℓ(v)/√D(ℓ): the multiple of Q_ℓ that is 1 at v = 1, which has rational coefficients."""
    d, degree = whole("dimension", dimension, 2), whole("degree", degree, 0, MAX_DEGREE)
    monic, _ = Coordinate(d).orthogonal(degree)[degree]
    # Only powers of one parity occur, so putting u = √d v brings in no root.
    in_v = fmpq_poly([c * d ** (power // 2) for power, c in enumerate(monic.coeffs())])
    return in_v / in_v(1)


def read_function(spec: str | Activation) -> Expr:
    """An activation's name or any formula in x. It need not be Lipschitz here."""
    try:
        return read_activation(spec).expr
    except InputError:
        if not isinstance(spec, str) or spec.strip().isidentifier():
            raise
    return parse(spec, ("x",))


def spectrum(function: Expr, dimension: int | None, degree: int, digits: int) -> Spectrum:
    degree, digits = whole("degree", degree, 0, MAX_DEGREE), whole("digits", digits, 1, MAX_DIGITS)
    return Spectrum(function, dimension, _enclose(function, dimension, degree, digits))


@lru_cache(maxsize=64)
def _enclose(function: Expr, dimension: int | None, degree: int, digits: int) -> tuple[arb, ...]:
    bits = gaussian.working_bits(digits)
    # Summing a polynomial's terms cancels up to two bits a degree, and the power d loses log d.
    with precision(bits + 2 * degree + (dimension or 0).bit_length() + 32):
        if dimension is None:
            balls = gaussian.hermite(function, degree + 1, digits=digits + 3)[: degree + 1]
        else:
            family = Coordinate(dimension).orthogonal(degree)
            orthonormal = [arb_poly(monic) * arb(norm).rsqrt() for monic, norm in family]
            balls = projections(function, orthonormal, dimension, bits)
        allowed = max(arb(1), *(value.abs_lower() for value in balls)) * arb(10) ** -digits
        if not all(value.is_finite() and value.rad() < allowed for value in balls):
            raise InputError(
                f"cannot enclose the coefficients of {to_text(function)} to {digits} digits: "
                "it must be bounded, and analytic up to each kink"
            )
    return tuple(balls)


def _closed_forms(function: Expr, law: Coordinate, degree: int) -> tuple[sympy.Expr, ...] | None:
    d = law.dimension
    if d is None:
        pieces = list(split(function))
        if math.isfinite(pieces[0].low) or math.isfinite(pieces[-1].high):
            return None
    else:
        pieces = sphere_pieces(function, d, 64)
    parts = [part for piece in pieces if (part := polynomial(piece.formula)) is not None]
    cuts = [Fraction(left.high) for left, right in pairwise(pieces) if left.high == right.low]
    if len(parts) < len(pieces) or len(cuts) < len(pieces) - 1 or (cuts and (d or 0) > MAX_EXACT_DIMENSION):
        return None
    import sympy

    # The function is its first polynomial, plus at each kink the change to the next one.
    changes = [
        (None, parts[0]),
        *zip(cuts, (after - before for before, after in pairwise(parts)), strict=True),
    ]
    family = law.orthogonal(degree)
    sums = [sympy.S.Zero] * len(family)
    for cut, change in changes:
        chance, mean = (1, 0) if cut is None else law.exact_tail(cut)
        moments = law.tail_moments(rational(cut or 0), degree + max(change.degree(), 0))
        for index, (monic, _) in enumerate(family):
            terms = list(zip((change * monic).coeffs(), moments, strict=False))
            a, b = (sum((c * moment[side] for c, moment in terms), fmpq(0)) for side in (0, 1))
            sums[index] += _symbolic(a) * chance + _symbolic(b) * mean
    return tuple(total / sympy.sqrt(_symbolic(norm)) for total, (_, norm) in zip(sums, family, strict=True))


def _symbolic(value: fmpq) -> sympy.Rational:
    import sympy

    return sympy.Rational(int(value.p), int(value.q))
