"""Split a formula in `x` into the open intervals on which it is analytic."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from proofkit.language import to_text
from proofkit.language.errors import InputError
from proofkit.language.tree import Call, Expr, num
from proofkit.numerics.piecewise import algebra
from proofkit.numerics.piecewise.algebra import ONE, ZERO, exponent_of, polynomial, subtract
from proofkit.numerics.piecewise.ranges import range_on, sign_from
from proofkit.numerics.piecewise.values import ball, midpoint, precision, value_at
from proofkit.numerics.piecewise.zeros import End, InseparableError, inside, zeros

MAX_PIECES = 2000


class Piece(NamedTuple):
    """`formula` is analytic and equals the function on the open interval (low, high)."""

    low: End
    high: End
    formula: Expr


@lru_cache(maxsize=256)
def split(expr: Expr, bits: int = 64, reach: int = 64) -> tuple[Piece, ...]:
    """The pieces in order. Neighbours share a rational end, or leave a gap of about 2**-bits.

    They cover the line, or else at least [-reach, reach] if kinks may go on for ever.
    """

    @cache
    def visit(node: Expr) -> list[Piece]:
        if not isinstance(node, Call):
            return [Piece(-math.inf, math.inf, node)]
        cells: list[tuple[End, End, tuple[Expr, ...]]] = [(-math.inf, math.inf, ())]
        for arg in node.args:
            cells = [
                (max(low, piece.low), min(high, piece.high), (*args, piece.formula))
                for low, high, args in cells
                for piece in visit(arg)
                if piece.low < high and low < piece.high
            ]
        pieces: list[Piece] = []
        for low, high, args in cells:
            for piece in cutter.resolve(Call(node.op, args), low, high):
                if node.op in ("Max", "Min") and pieces and _continues(pieces[-1], piece):
                    piece = piece._replace(low=pieces.pop().low)
                pieces.append(piece)
            if len(pieces) > MAX_PIECES:
                raise InputError(f"the function has more than {MAX_PIECES} kinks for |x| <= {reach}")
        return pieces

    cutter = _Cutter(bits, reach)
    with precision(128):
        return tuple(visit(algebra.lower(expr)))


def _continues(left: Piece, right: Piece) -> bool:
    same = left.high == right.low and left.formula == right.formula
    return same and algebra.degree(left.formula) is not None


def kinks(pieces: tuple[Piece, ...], bits: int = 64) -> list[Fraction]:
    """A point in each gap between pieces: a short fraction, where the gap holds one."""
    points = []
    for left, right in pairwise(pieces):
        middle = inside(left.high, right.low)
        short = middle.limit_denominator(1 << bits // 4)
        points.append(short if left.high <= short <= right.low else middle)
    return points


class _Cutter(NamedTuple):
    bits: int
    reach: int

    def resolve(self, node: Call, low: End, high: End) -> Iterator[Piece]:
        """The pieces of one operation whose arguments are analytic on (low, high)."""
        if node.op == "floor":
            yield from self._levels(node.args[0], low, high)
            return
        switch = _switch(node)
        if switch is None:
            yield Piece(low, high, algebra.apply(node.op, *node.args))
            return
        for a, b, sign in self._signs(switch, low, high):
            formula = _branch(node, sign)
            if formula is None:
                raise InputError(f"the function is undefined at x = {float(inside(a, b)):.6g}, {_why(node)}")
            yield Piece(a, b, formula)

    def _signs(self, switch: Expr, low: End, high: End) -> Iterator[tuple[End, End, int]]:
        """The intervals on which the switch keeps its sign."""
        exact = polynomial(switch)
        if exact is not None and exact.is_zero():
            yield low, high, 0
            return
        first, last = low, high
        if exact is None and math.isinf(low):
            first, settled = self._settles(algebra.mirror(switch), -high)
            first = -first
            low = low if settled else first
        if exact is None and math.isinf(high):
            last, settled = self._settles(switch, low)
            high = high if settled else last
        try:
            brackets = zeros(switch, first, last, self.bits)
            ends = [low, *(end for bracket in brackets for end in bracket), high]
            for a, b in zip(ends[::2], ends[1::2], strict=True):
                if a < b:
                    yield a, b, self._sign_at(switch, inside(a, b))
        except InseparableError:
            raise InputError(f"cannot tell apart the zeros of {to_text(switch)}") from None

    def _settles(self, switch: Expr, low: End) -> tuple[Fraction, bool]:
        """Where the search for zeros ends, and whether there are none beyond it."""
        start = Fraction(1) if low < 1 else Fraction(math.floor(low) + 1)
        for doublings in range(41):
            if sign_from(switch, start * 2**doublings):
                return start * 2**doublings, True
        return max(start, Fraction(self.reach)), False

    def _sign_at(self, switch: Expr, point: Fraction) -> int:
        for bits in (128, 1024, 16 * self.bits + 1024):
            with precision(bits):
                value = value_at(switch, ball(point))
            if value > 0 or value < 0:
                return 1 if value > 0 else -1
        raise InseparableError

    def _levels(self, arg: Expr, low: End, high: End) -> Iterator[Piece]:
        values = range_on(arg, low, high)
        if not values.bounded:
            low, high = max(low, Fraction(-self.reach)), min(high, Fraction(self.reach))
            if low >= high:
                return
            values = range_on(arg, low, high)
        if not values.high - values.low < MAX_PIECES:
            raise InputError(f"floor({to_text(arg)}) has more than {MAX_PIECES} steps")
        first, last = (math.floor(midpoint(end)) for end in values)
        found, rest = [], [(low, high)]
        for level in range(first, last + 1):
            cuts = [cut for a, b in rest for cut in self._signs(subtract(arg, num(level + 1)), a, b)]
            found += [Piece(a, b, num(level)) for a, b, sign in cuts if sign < 0]
            rest = [(a, b) for a, b, sign in cuts if sign >= 0]
        yield from sorted(found, key=lambda piece: piece.low)


def _switch(node: Call) -> Expr | None:
    """The formula at whose zeros the operation may fail to be analytic."""
    if node.op in ("Max", "Min"):
        return subtract(*node.args)
    if node.op == "asin":
        return subtract(ONE, algebra.power(node.args[0], 2))
    if node.op == "pow":
        exponent = exponent_of(node)
        return None if exponent.denominator == 1 and exponent >= 0 else node.args[0]
    return node.args[0] if node.op in ("Abs", "step", "sign", "log", "gamma") else None


def _branch(node: Call, sign: int) -> Expr | None:
    """The operation where its switch has this sign, or None if it is undefined there."""
    op, first = node.op, node.args[0]
    if op in ("Max", "Min"):
        return first if (sign > 0) == (op == "Max") else node.args[1]
    if op in ("Abs", "step", "sign"):
        return {"Abs": algebra.multiply(num(sign), first), "step": num(sign > 0), "sign": num(sign)}[op]
    if op == "pow" and sign == 0:
        return ZERO if exponent_of(node) > 0 else None
    defined = sign > 0 or (op == "pow" and exponent_of(node).denominator == 1) or (op, sign) == ("asin", 0)
    return algebra.apply(op, *node.args) if defined else None


def _why(node: Call) -> str:
    argument = to_text(node.args[0])
    if node.op == "pow":
        return f"where it takes the power {exponent_of(node)} of {argument}"
    return f"where {argument} is outside the domain of {node.op}"
