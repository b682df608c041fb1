"""Short closed intervals that together hold every zero of a smooth formula."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

from flint import arb, arb_poly, fmpq, fmpq_poly

from proofkit.language.tree import Expr
from proofkit.numerics.piecewise.algebra import polynomial
from proofkit.numerics.piecewise.ranges import range_on
from proofkit.numerics.piecewise.values import ball, midpoint, precision, taylor, value_at

Bracket = tuple[Fraction, Fraction]
End = Fraction | float
_ORDER = 8
_MAX_STEPS = 50_000


class InseparableError(ArithmeticError):
    """The zeros are too many, or the formula is too close to 0 on a whole interval."""


def zeros(smooth: Expr, low: End, high: End, bits: int) -> list[Bracket]:
    """Sorted brackets about 2**-bits wide. An end may be infinite only for a polynomial."""
    if (exact := polynomial(smooth)) is not None:
        return [(a, b) for a, b in _polynomial_zeros(exact, bits) if low <= b and a <= high]
    found: list[Bracket] = []
    pending = [(Fraction(low), Fraction(high))]
    for _ in range(_MAX_STEPS):
        if not pending:
            return found
        a, b = pending.pop()
        # A zero of order m is told from its neighbours only with m times the bits of the width.
        with precision(128 + _ORDER * max(0, -_scale(b - a))):
            free, monotone = _inspect(smooth, a, b)
        if free:
            continue
        if monotone:
            with precision(2 * bits + 128):
                a, b = _contract(smooth, a, b, bits)
        if a > b:
            continue
        if _scale(b - a) > -bits:
            pending += [((a + b) / 2, b), (a, (a + b) / 2)]
        elif found and _scale(a - found[-1][1]) <= -bits:
            found[-1] = (found[-1][0], b)
        else:
            found.append((a, b))
    raise InseparableError


def _scale(width: Fraction) -> int:
    return width.numerator.bit_length() - width.denominator.bit_length() if width > 0 else -(10**9)


def _polynomial_zeros(exact: fmpq_poly, bits: int) -> list[Bracket]:
    found = []
    for factor, _ in exact.factor()[1]:
        if factor.degree() == 1:
            root: fmpq = -factor[0] / factor[1]
            found.append((Fraction(int(root.p), int(root.q)),) * 2)
            continue
        with precision(bits + 64 + factor.numer().height_bits()):
            roots: Any = factor.complex_roots()  # pairs with a multiplicity, which the stubs leave out
            real = (root.real for root, _ in roots if root.imag.contains(0))
            found += [(midpoint(root.lower()), midpoint(root.upper())) for root in real]
    return sorted((a, b) for a, b in found)


def _inspect(smooth: Expr, a: Fraction, b: Fraction) -> tuple[bool, bool]:
    """Whether the formula is shown to have no zero on [a, b], and whether to be strictly monotone."""
    if range_on(smooth, a, b).sign:
        return True, False
    centre, offset = ball((a + b) / 2), arb(0, ball((b - a) / 2))
    remainder = taylor(smooth, centre + offset, _ORDER + 1)[-1]
    head = taylor(smooth, centre, _ORDER)
    value = arb_poly([*head, remainder])
    slope = value.derivative()(offset)
    return bool(abs(value(offset)) > 0), bool(abs(slope) > 0)


def _contract(smooth: Expr, a: Fraction, b: Fraction, bits: int) -> Bracket:
    """Interval Newton steps for as long as they help. The ends cross if there is no zero."""
    while _scale(b - a) > -bits:
        centre = ball((a + b) / 2)
        slope = taylor(smooth, ball(a).union(ball(b)), 2)[1]
        step = centre - value_at(smooth, centre) / slope
        if not step.is_finite():
            break
        width = b - a
        a, b = max(a, midpoint(step.lower())), min(b, midpoint(step.upper()))
        if b - a > width / 2:
            break
    return a, b


def inside(low: End, high: End) -> Fraction:
    """A point between two ends, either of which may be infinite."""
    if math.isinf(low):
        return Fraction(0) if math.isinf(high) else Fraction(high) - 1
    return Fraction(low) + 1 if math.isinf(high) else (Fraction(low) + Fraction(high)) / 2
