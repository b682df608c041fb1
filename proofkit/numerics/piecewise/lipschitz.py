"""A numerical test that a piecewise formula is Lipschitz on the whole line.

It probes each kink from both sides and the far tails. It is a guard on input, not a proof: a jump below
1e-40 of the slope would pass at an irrational point.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction

from flint import arb

from proofkit.language.errors import InputError
from proofkit.language.tree import Expr
from proofkit.numerics.piecewise import algebra
from proofkit.numerics.piecewise.pieces import Piece, kinks
from proofkit.numerics.piecewise.ranges import UndefinedError, range_on
from proofkit.numerics.piecewise.values import ball, precision, stable_near, taylor, value_at

BITS = 192
_NEAR, _NEARER = Fraction(1, 2**80), Fraction(1, 2**160)
# Doubling the exponent of the distance doubles a slope that grows like a logarithm.
_GROWTH = 1.2


def require_lipschitz(expr: Expr, pieces: tuple[Piece, ...]) -> None:
    """Raise InputError with the cause, unless the function seems Lipschitz. `pieces` are split at `BITS`."""
    core = algebra.lower(expr)
    with precision(1024):
        for left, point, right in zip(pieces, kinks(pieces, BITS), pieces[1:], strict=False):
            _check_kink(core, left.formula, point, right.formula)
            if left.high == right.low:
                _check_exact_kink(left.formula, point, right.formula)
        _check_tail(core, pieces[-1], 1)
        _check_tail(core, pieces[0], -1)


def jumps(left: Expr, point: Fraction, right: Expr) -> bool:
    """Whether two formulas that meet at a point differ there by more than rounding."""
    with precision(512):
        return abs(value_at(left, ball(point - _NEARER)) - value_at(right, ball(point + _NEARER))) > 1e-20


def _steepest(smooth: Expr, points: Iterable[Fraction]) -> arb:
    slopes = (taylor(smooth, ball(point), 2)[1] for point in points)
    return max((slope.abs_lower() for slope in slopes if slope.is_finite()), default=arb(0))


def _check_kink(core: Expr, left: Expr, point: Fraction, right: Expr) -> None:
    place = f"x = {float(point):.6g}"
    try:
        at = range_on(core, point, point).as_ball()
    except UndefinedError:
        raise InputError(f"it is undefined at {place}") from None
    slope = arb(1)
    for formula, side in ((left, -1), (right, 1)):
        near, nearer = (
            _steepest(formula, (point + side * distance * k for k in range(1, 9)))
            for distance in (_NEAR, _NEARER)
        )
        if nearer > _GROWTH * near + 1e-30:
            raise InputError(f"it is not Lipschitz: its slope is unbounded near {place}")
        slope += nearer
    before, after = value_at(left, ball(point - _NEARER)), value_at(right, ball(point + _NEARER))
    for other in (after, at):
        if abs(other - before) > 1024 * slope * ball(_NEARER):
            raise InputError(
                f"it is not Lipschitz: it jumps from {_short(before)} to {_short(other)} at {place}"
            )


def _check_exact_kink(left: Expr, point: Fraction, right: Expr) -> None:
    """At a rational kink, a jump shows even if it is below the last digit of any kernel."""
    with precision(4096):
        jump = abs(value_at(right, ball(point)) - value_at(left, ball(point)))
        if jump > 0:
            raise InputError(
                f"it is not Lipschitz: it jumps by {jump.str(3, radius=False)} at x = {float(point):.6g}"
            )


def _short(value: arb) -> str:
    return f"{round(float(value), 15) + 0.0:.6g}"


def _check_tail(core: Expr, piece: Piece, side: int) -> None:
    def points(first: int, last: int) -> list[Fraction]:
        return [side * Fraction(2 ** (k / 4)) for k in range(4 * first, 4 * last)]

    def steepest(first: int, last: int) -> arb:
        if math.isinf(piece.high if side > 0 else piece.low):
            return _steepest(stable_near(piece.formula, side * 1e30), points(first, last))
        # Endless kinks leave no last formula, so take difference quotients of the whole one.
        rises = (
            range_on(core, x + _NEARER, x + _NEARER).as_ball() - range_on(core, x, x).as_ball()
            for x in points(first, last)
        )
        return max((rise.abs_lower() / ball(_NEARER) for rise in rises if rise.is_finite()), default=arb(0))

    end = piece.low if side > 0 else piece.high
    start = 3 if math.isinf(end) else max(3, math.frexp(end)[1] + 1)
    early, far, farther = steepest(start, start + 8), steepest(100, 108), steepest(200, 208)
    if farther > _GROWTH * max(early, far) + 1e-30 or early > 1e100:
        direction = "oo" if side > 0 else "-oo"
        raise InputError(f"it is not Lipschitz: its slope grows without bound as x goes to {direction}")
