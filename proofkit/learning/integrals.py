"""Rigorous means of a piecewise analytic function times polynomials, under the law of a coordinate."""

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
from proofkit.numerics.piecewise.ranges import UndefinedError, growth, range_on
from proofkit.numerics.piecewise.values import analytic_value, ball

MAX_PIECES = 200


def projections(
    function: Expr, polynomials: Sequence[arb_poly], dimension: int | None, bits: int
) -> list[arb]:
    """E f(u) P(u) for each P with E P² ≤ 1, aiming at an error of 2**-bits. The caller sets the precision.

    A ball is not finite if the integral could not be enclosed.
    """
    core = algebra.lower(function)
    reach, outside = _reach(core, dimension, bits)
    pieces = pieces_within(function, reach, 4 * bits)
    # By Cauchy-Schwarz, a set of chance p on which |f| ≤ M adds at most M √p. The chance of the gap at an
    # irrational kink is below the root of its width, even at the ends of the circle.
    for left, right in pairwise(pieces):
        if left.high < right.low:
            outside += range_on(core, left.high, right.low).size * ball(right.low - left.high).root(4)
    totals = [arb(0, outside.upper()) if outside.is_finite() else arb.nan()] * len(polynomials)
    for piece in pieces:
        weighted, low, high = _chart(piece, dimension)
        for index, polynomial in enumerate(polynomials):
            integrand = partial(_integrand, weighted, acb_poly(polynomial))
            part = acb.integral(integrand, low, high, rel_tol=arb(2) ** -bits, abs_tol=arb(2) ** -bits)
            totals[index] += part.real
            if not part.is_finite():
                return totals
    return totals


def pieces_within(function: Expr, reach: int, bits: int) -> list[Piece]:
    """The pieces on [-reach, reach]. Outside it the function may be anything, or undefined."""
    clamped = call("Max", num(-reach), call("Min", Var("x"), num(reach)))
    pieces = split(substitute(function, {"x": clamped}), bits, reach)
    inside = [
        Piece(Fraction(max(low, -reach)), Fraction(min(high, reach)), formula)
        for low, high, formula in pieces
        if low < reach and high > -reach
    ]
    if len(inside) > MAX_PIECES:
        raise InputError(f"the function has more than {MAX_PIECES} kinks for |x| <= {reach}")
    return inside


def _reach(core: Expr, dimension: int | None, bits: int) -> tuple[int, arb]:
    """How far to integrate, and a bound on the root of E[f²; |u| beyond that]."""
    if dimension is not None:
        return math.isqrt(dimension - 1) + 1, arb(0)
    for reach in range(math.isqrt(3 * bits), 200, 4):
        tail = _normal_tail(core, reach) + _normal_tail(algebra.mirror(core), reach)
        if tail < arb(4) ** -bits:
            return reach, tail.upper().sqrt()
    raise InputError("the function grows too fast to bound its Gaussian tails")


def _normal_tail(core: Expr, start: int) -> arb:
    """Bounds E[f²; u > start]: the bounding integrand is log-concave, so it lies below its tangent."""
    try:
        bound = growth(core, Fraction(start))
    except UndefinedError:
        raise InputError("the function must be defined on the whole line") from None
    rate, power, u = ball(max(bound.rate, 0)), ball(max(bound.power, 0)), arb(start)
    fall = u - 2 * rate - 2 * power / u
    if not (fall > 0 and bound.factor.bounded):
        return arb.pos_inf()
    return bound.factor.size**2 * (2 * rate * u + 2 * power * u.log() - u * u / 2).exp() / fall


Weighted = Callable[[acb], tuple[acb, acb]]


def _chart(piece: Piece, dimension: int | None) -> tuple[Weighted, arb, arb]:
    """A variable in which the density is entire: its map to u and to f(u) times the density, and its ends."""
    ends = ball(piece.low), ball(piece.high)
    if dimension is None:
        scale = 1 / (2 * arb.pi()).sqrt()
        return _remembered(
            lambda u: (u, scale * (-u * u / 2).exp() * analytic_value(piece.formula, u))
        ), *ends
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
