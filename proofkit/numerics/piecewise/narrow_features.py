"""Where a formula could hide something between the nodes of a quadrature rule.

Sampling cannot find a narrow bump. But a function that is analytic and of moderate size on a complex box
around an interval is close to a polynomial of low degree there, and a bump of width w is huge within a few w
of the real line. So cells are halved until ball arithmetic bounds the formula on their boxes.
"""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from flint import acb, arb

from proofkit.language import NoDerivative, derivative
from proofkit.language.errors import InputError
from proofkit.language.tree import Expr
from proofkit.numerics.piecewise import algebra
from proofkit.numerics.piecewise.pieces import Piece, split
from proofkit.numerics.piecewise.ranges import range_on
from proofkit.numerics.piecewise.values import analytic_value, ball, log2, precision, stable_near, value_at

MAX_CELLS = 30_000
# How much larger the formula may be on a box than on its interval.
GROWTH = 1024
# No box fits beside a root or a pole at the end of a piece. Rules see those, so halving stops short of them.
_BESIDE_END = Fraction(1, 2**24)
_NARROWEST = Fraction(1, 2**160)


class Subinterval(NamedTuple):
    centre: Fraction
    width: Fraction


@lru_cache(maxsize=256)
def narrow_cells(expr: Expr, first: int, last: int, bits: int) -> tuple[Subinterval, ...]:
    """In order, those that meet [first, last]. A slope that varies by less than 2**-bits counts as constant.

    A cell is left out if it is a quarter as wide as its distance from 0, and at least 1/2 wide: rules whose
    intervals grow fourfold from 0 have nodes enough for it.
    """
    reach = 2 ** max(-first, last, 1).bit_length()
    cells: list[Subinterval] = []
    for piece in split(expr, reach=max(reach // 2, 64)):
        # Dyadic intervals, so that a wider range asks the same questions again.
        pending = [(Fraction(-reach), Fraction(reach))] if algebra.degree(piece.formula) is None else []
        while pending:
            start, end = pending.pop()
            low, high = Fraction(max(start, piece.low)), Fraction(min(end, piece.high))
            if low >= high or low >= last or high <= first:
                continue
            if not (_is_last(piece, low, high, bits) or _is_plain(piece.formula, low, high, bits)):
                pending += [((start + end) / 2, end), (start, (start + end) / 2)]
            elif 4 * (end - start) < max(start, -end, Fraction(2)):
                cells.append(Subinterval((low + high) / 2, high - low))
            if len(cells) > MAX_CELLS or end - start < _NARROWEST:
                raise InputError(f"the function varies too fast to integrate near x = {float(low):.6g}")
    return tuple(cells)


def _is_last(piece: Piece, low: Fraction, high: Fraction, bits: int) -> bool:
    """Whether the cell is small and beside an end at which the formula is not analytic."""
    width = high - low
    if width >= _BESIDE_END * max(abs(low), Fraction(1)):
        return False
    ends = [(piece.low, low - piece.low, 1), (piece.high, piece.high - high, -1)]
    tiny = (
        sorted((Fraction(end), Fraction(end) + side * _NARROWEST)) for end, gap, side in ends if gap <= width
    )
    return any(not _is_plain(piece.formula, start, stop, 4 * bits) for start, stop in tiny)


@lru_cache(maxsize=2**16)
def _is_plain(smooth: Expr, low: Fraction, high: Fraction, bits: int) -> bool:
    centre, half = (low + high) / 2, (high - low) / 2
    with precision(bits + 64 + max(0, log2(ball(abs(centre) / half + 1)))):
        stable = stable_near(smooth, centre)
        samples = (value_at(stable, ball(point)) for point in (low, centre, high))
        allowed = GROWTH * max([arb(1), *(value.abs_lower() for value in samples if value.is_finite())])
        # The formula is real on the line, so the upper half of the box is enough.
        box = acb(arb(ball(centre), ball(half * 5 / 4)), arb(ball(half / 2), ball(half / 2)))
        if analytic_value(stable, box).abs_upper() < allowed:
            return True
        try:
            slopes = range_on(_slope(stable), low, high)
        except NoDerivative:
            return False
        return slopes.bounded and bool(slopes.high - slopes.low < arb(2) ** -bits)


@lru_cache(maxsize=256)
def _slope(smooth: Expr) -> Expr:
    return algebra.simplify(algebra.lower(derivative(smooth, "x")))
