"""Guessing the exact value of a float."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from proofkit.language.tree import Expr, call, num

_LARGEST_EXPONENT = 4


def closed_forms(x: float) -> Iterator[Expr]:
    """The ways to write a number through one small fraction, or as the root of a small quadratic."""
    if (r := _small(x)) is not None:
        yield r
    for index in (2, 3, 4):
        if (r := _small(abs(x) ** index)) is not None:
            root = call("sqrt", r) if index == 2 else call("pow", r, num(Fraction(1, index)))
            yield root if x > 0 else call("neg", root)
    if (r := _small(x / math.pi)) is not None:
        yield call("mul", r, call("pi"))
    if (r := _small(math.exp(min(x, 50)))) is not None:
        yield call("log", r)
    if x > 0 and (r := _small(math.log(x))) is not None:
        yield call("exp", r)
    if (surd := _surd(x)) is not None:
        yield surd
    for rate in (1, 2) if abs(x) < _LARGEST_EXPONENT else ():
        if (surd := _surd(math.exp(rate * x))) is not None:
            yield call("div", call("log", surd), num(rate))


def _surd(x: float) -> Expr | None:
    """An irrational root of a*x**2 + b*x + c, for small whole coefficients and b not 0."""
    for a, b in product(range(1, 13), range(-24, 25)) if abs(x) < 30 else ():
        c = -(a * x + b) * x
        square = b * b - 4 * a * round(c)
        if b and abs(c - round(c)) < 1e-8 and square > 0 and math.isqrt(square) ** 2 != square:
            side = Fraction(1 if 2 * a * x + b > 0 else -1, 2 * a)
            return call("add", num(Fraction(-b, 2 * a)), call("mul", num(side), call("sqrt", num(square))))
    return None


def _small(number: float) -> Expr | None:
    ratio = Fraction(number).limit_denominator(1000)
    return num(ratio) if abs(ratio - number) < 1e-8 * (1 + abs(number)) else None
