"""Rigorous means of a piecewise analytic function times polynomials, of a coordinate on the sphere."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise

from flint import acb, acb_poly, arb, arb_poly

from proofkit.language import Expr, InputError, Var
from proofkit.language.tree import call, num, substitute
from proofkit.numerics.piecewise import algebra
from proofkit.numerics.piecewise.pieces import Piece, split
from proofkit.numerics.piecewise.ranges import range_on
from proofkit.numerics.piecewise.values import analytic_value, ball

MAX_PIECES = 200


def projections(function: Expr, polynomials: Sequence[arb_poly], dimension: int, bits: int) -> list[arb]:
    """E f(u) P(u) for each P with E P² ≤ 1, aiming at an error of 2**-bits. The caller sets the precision.

    A ball is not finite if the integral could not be enclosed.
    """
    core, pieces, gaps = algebra.lower(function), sphere_pieces(function, dimension, 4 * bits), arb(0)
    # By Cauchy-Schwarz, a set of chance p on which |f| ≤ M adds at most M √p. The chance of the gap at an
    # irrational kink is below the root of its width, even at the ends of the circle.
    for left, right in pairwise(pieces):
        if left.high < right.low:
            gaps += range_on(core, left.high, right.low).size * ball(right.low - left.high).root(4)
    totals = [arb(0, gaps.upper()) if gaps.is_finite() else arb.nan()] * len(polynomials)
    for piece in pieces:
        weighted, low, high = _chart(piece, dimension)
        for index, polynomial in enumerate(polynomials):
            integrand = partial(_integrand, weighted, acb_poly(polynomial))
            part = acb.integral(integrand, low, high, rel_tol=arb(2) ** -bits, abs_tol=arb(2) ** -bits)
            totals[index] += part.real
            if not part.is_finite():
                return totals
    return totals


def sphere_pieces(function: Expr, dimension: int, bits: int) -> list[Piece]:
    """The pieces out to the first whole number from √d on. Past it the function may be undefined."""
    reach = math.isqrt(dimension - 1) + 1
    clamped = call("Max", num(-reach), call("Min", Var("x"), num(reach)))
    pieces = split(substitute(function, {"x": clamped}), bits, reach)
    inside = [
        Piece(low if low > -reach else Fraction(-reach), high if high < reach else Fraction(reach), formula)
        for low, high, formula in pieces
        if low < reach and high > -reach
    ]
    if len(inside) > MAX_PIECES:
        raise InputError(f"the function has more than {MAX_PIECES} kinks for |x| <= {reach}")
    return inside


Weighted = Callable[[acb], tuple[acb, acb]]


def _chart(piece: Piece, dimension: int) -> tuple[Weighted, arb, arb]:
    """With u = √d sin a the density is entire. The map from a to u and f(u) times it, and a's ends."""
    radius, half = arb(dimension).sqrt(), arb(dimension) / 2
    scale = (half.lgamma() - (half - 0.5).lgamma()).exp() / arb.pi().sqrt()

    def weighted(angle: acb) -> tuple[acb, acb]:
        sine, cosine = angle.sin_cos()
        u = radius * sine
        return u, scale * _power(cosine, dimension - 2) * analytic_value(piece.formula, u)

    def angle_of(end: Fraction | float) -> arb:
        return (ball(end) / radius).asin() if end * end < dimension else arb.pi() * (0.5 if end > 0 else -0.5)

    return _remembered(weighted), angle_of(piece.low), angle_of(piece.high)


def _power(base: acb, exponent: int) -> acb:
    """Repeated squaring inflates a wide box; a disc of the right radius does not."""
    if base.rad() * exponent < 1:
        return base**exponent
    size = arb(0, (base.abs_upper() ** exponent).upper())
    return acb(size, size)


def _remembered(weighted: Weighted) -> Weighted:
    """The integrals of one piece share most of their nodes."""
    known: dict[tuple, tuple[acb, acb]] = {}

    def recall(z: acb) -> tuple[acb, acb]:
        key = tuple(exact.man_exp() for part in (z.real, z.imag) for exact in (part.mid(), part.rad()))
        if key not in known:
            known[key] = weighted(z)
        return known[key]

    return recall


def _integrand(weighted: Weighted, polynomial: acb_poly, z: acb, analytic: bool) -> acb:
    # `analytic_value` is finite only where the formula is analytic, whatever the flag asks.
    u, value = weighted(z)
    return value * polynomial(u)
