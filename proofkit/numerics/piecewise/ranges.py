"""Rigorous ranges of a core formula on an interval, and its growth on a half-line.

Ends are kept apart, since a midpoint and a radius cannot say that [1, 1e20] is positive.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from flint import arb

from proofkit.language.tree import Call, Expr
from proofkit.numerics.piecewise.algebra import exponent_of, polynomial
from proofkit.numerics.piecewise.values import ball, fold, midpoint

INFINITY = arb.pos_inf()
_LEVEL = (Fraction(0), Fraction(0))  # the rate and power of a function that neither grows nor decays
# The limits at -oo and +oo of the monotone functions; atan has its own in Arb.
_LIMITS = {
    "exp": (0, math.inf),
    "log": (math.nan, math.inf),
    "asin": (math.nan, math.nan),
    "tanh": (-1, 1),
    "erf": (-1, 1),
    "erfc": (2, 0),
    "floor": (-math.inf, math.inf),
}


class ExactRange(NamedTuple):
    """Exact ends, which may be infinite."""

    low: arb
    high: arb

    @property
    def size(self) -> arb:
        return max(self.low.abs_upper(), self.high.abs_upper()) if self.bounded else INFINITY

    @property
    def bounded(self) -> bool:
        return self.low.is_finite() and self.high.is_finite()

    @property
    def sign(self) -> int:
        """1 or -1 if all of the range has that sign, else 0."""
        return 1 if self.low > 0 else -1 if self.high < 0 else 0

    def as_ball(self) -> arb:
        return self.low.union(self.high) if self.bounded else arb.nan()


ANYTHING = ExactRange(-INFINITY, INFINITY)


class UndefinedError(ArithmeticError):
    """The formula is undefined on all of the interval."""


def hull(values: Iterable[arb]) -> ExactRange:
    lows, highs = [], []
    for value in values:
        if not (value.is_finite() or value in (INFINITY, -INFINITY)):
            return ANYTHING
        lows.append(value if value.is_exact() else value.lower())
        highs.append(value if value.is_exact() else value.upper())
    return ExactRange(min(lows), max(highs))


def between(*ends: Fraction | float) -> ExactRange:
    return hull(map(ball, ends))


def _sum(a: ExactRange, b: ExactRange) -> ExactRange:
    return hull([a.low + b.low, a.high + b.high])


def _product(a: ExactRange, b: ExactRange) -> ExactRange:
    return hull(arb(0) if p.is_zero() or q.is_zero() else _times(p, q) for p in a for q in b)


def _times(p: arb, q: arb) -> arb:
    if p.is_finite() and q.is_finite():
        return p * q
    return INFINITY if (p > 0) == (q > 0) else -INFINITY


def _absolute(a: ExactRange) -> ExactRange:
    return hull([abs(a.low), abs(a.high), *([] if a.sign else [arb(0)])])


def _power(base: ExactRange, exponent: Fraction) -> ExactRange:
    whole = exponent.denominator == 1
    if (base.high < 0 and not whole) or (exponent < 0 and base.size.is_zero()):
        raise UndefinedError
    if not whole:
        base = ExactRange(max(base.low, arb(0)), base.high)
    elif exponent % 2 == 0:
        base = _absolute(base)
    if exponent < 0 and base.low < 0 and not base.sign:
        return ANYTHING

    def at(end: arb) -> arb:
        if end.is_finite() and not end.is_zero():
            return end ** (int(exponent) if whole else ball(exponent))
        if end.is_zero() == (exponent > 0):
            return arb(0)
        return -INFINITY if end < 0 else INFINITY

    return hull(map(at, base)) if exponent else between(1)


def _monotone(op: str, end: arb) -> arb:
    if op == "log" and end <= 0:
        return -INFINITY
    if op == "asin":
        end = max(min(end, arb(1)), arb(-1))
    return getattr(end, op)() if end.is_finite() or op == "atan" else arb(_LIMITS[op][int(end > 0)])


def _operate(node: Call, *args: ExactRange) -> ExactRange:
    op = node.op
    if op in ("add", "mul"):
        return reduce(_sum if op == "add" else _product, args)
    if op == "pi":
        return hull([arb.pi()])
    if op in ("Max", "Min"):
        pick = max if op == "Max" else min
        return ExactRange(pick(arg.low for arg in args), pick(arg.high for arg in args))
    (arg,) = args
    if op == "pow":
        return _power(arg, exponent_of(node))
    if op == "Abs":
        return _absolute(arg)
    if op in ("step", "sign"):
        return hull(arb(int(end > 0) - int(op == "sign" and end < 0)) for end in arg)
    if op in ("sin", "cos"):
        wave = hull([getattr(arg.as_ball(), op)()])
        return ExactRange(max(wave.low, arb(-1)), min(wave.high, arb(1)))
    if op == "gamma":
        return hull([arg.as_ball().gamma()])
    if (op == "log" and arg.high <= 0) or (op == "asin" and (arg.low > 1 or arg.high < -1)):
        raise UndefinedError
    return hull(_monotone(op, end) for end in arg)


def range_on(core: Expr, low: Fraction | float, high: Fraction | float) -> ExactRange:
    """Holds every value that the formula takes where it is defined in [low, high]."""
    return fold(core, between(low, high), between, _operate)


def supremum(core: Expr, low: Fraction, high: Fraction, depth: int = 12) -> arb:
    """A bound on |f| over [low, high]. The interval is halved, up to `depth` times, until it is finite."""
    size = range_on(core, low, high).size
    if size.is_finite() or not depth:
        return size
    middle = (low + high) / 2
    left = supremum(core, low, middle, depth - 1)
    return max(left, supremum(core, middle, high, depth - 1)) if left.is_finite() else left


class TailGrowth(NamedTuple):
    """For all x from some start on, the function is exp(rate*x) * x**power times a number in `factor`."""

    rate: Fraction
    power: Fraction
    factor: ExactRange


def _level(factor: ExactRange) -> TailGrowth:
    return TailGrowth(*_LEVEL, factor)


def _in_units(value: TailGrowth, rate: Fraction | int, power: Fraction | int, start: Fraction) -> ExactRange:
    """The range of the function divided by exp(rate*x) * x**power."""
    rate, power = value.rate - rate, value.power - power
    if not rate and not power:
        return value.factor
    extreme = ball(max(start, -power / rate) if rate else start)
    scale = (ball(rate) * extreme + ball(power) * extreme.log()).exp()
    return _product(value.factor, hull([scale, INFINITY if (rate, power) > _LEVEL else arb(0)]))


def _log_ratio(start: Fraction) -> Fraction:
    """A bound on log(x)/x from `start` on; the ratio peaks at e."""
    return Fraction(1, 2) if start < 3 else midpoint((ball(start).log() / ball(start)).upper())


def growth(core: Expr, start: Fraction) -> TailGrowth:
    """How the formula behaves on [start, oo), for a start of at least 1."""

    def structured(node: Call, *args: TailGrowth) -> TailGrowth:
        op = node.op
        if op in ("add", "Max", "Min", "Abs"):
            rate, power = max(arg[:2] for arg in args)
            return TailGrowth(
                rate, power, _operate(node, *(_in_units(arg, rate, power, start) for arg in args))
            )
        if op == "mul":
            rate, power = Fraction(sum(arg.rate for arg in args)), Fraction(sum(arg.power for arg in args))
            return TailGrowth(rate, power, _operate(node, *(arg.factor for arg in args)))
        if op == "pow":
            exponent = exponent_of(node)
            return TailGrowth(
                args[0].rate * exponent, args[0].power * exponent, _operate(node, args[0].factor)
            )
        if op == "exp" and (line := polynomial(node.args[0])) is not None and line.degree() == 1:
            return TailGrowth(
                Fraction(int(line[1].p), int(line[1].q)), Fraction(0), hull([arb(line[0]).exp()])
            )
        plain = _operate(node, *(_in_units(arg, 0, 0, start) for arg in args))
        if op == "exp" and args[0][:2] > _LEVEL:
            slope = _in_units(args[0], 0, 1, start).high
            if slope.is_finite() and (slope < 0 or not plain.bounded):
                return TailGrowth(midpoint(slope), Fraction(0), between(0, 1))
        if op == "log" and not plain.bounded:
            # log(exp(rate*x) * x**power * factor) / x, term by term.
            rate, power, factor = args[0]
            rest = _product(_operate(node, factor), between(0, 1 / start))
            return TailGrowth(
                Fraction(0), Fraction(1), _sum(between(rate, rate + power * _log_ratio(start)), rest)
            )
        if op == "floor":
            return structured(Call("add"), args[0], _level(between(-1, 0)))
        return _level(plain)

    def operate(node: Call, *args: TailGrowth) -> TailGrowth:
        result = structured(node, *args)
        return result if result.factor.bounded else _level(range_on(node, start, math.inf))

    x = TailGrowth(Fraction(0), Fraction(1), between(1))
    return fold(core, x, lambda value: _level(between(value)), operate)


def sign_from(core: Expr, start: Fraction) -> int:
    """The sign that the formula keeps on [start, oo), or 0 if none can be shown."""
    return growth(core, start).factor.sign or range_on(core, start, math.inf).sign
