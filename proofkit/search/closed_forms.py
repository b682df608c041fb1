"""Guessing the exact value of a float."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

from proofkit.language.tree import Expr, call, num


def closed_forms(x: float) -> Iterator[Expr]:
    """The ways to write a number through one small fraction."""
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


def _small(number: float) -> Expr | None:
    ratio = Fraction(number).limit_denominator(1000)
    return num(ratio) if abs(ratio - number) < 1e-8 * (1 + abs(number)) else None
