"""Quick refusals of trees that are too large to work with."""

from __future__ import annotations

import math
from fractions import Fraction

from proofkit.language.errors import InputError
from proofkit.language.tokens import MAX_DEPTH
from proofkit.language.tree import Call, Expr, Num, children

MAX_NODES = 100_000
MAX_POWER_BITS = 1_000_000


def check_size(expr: Expr) -> Expr:
    """Definitions can make a short text into a huge tree, so the tree itself is measured."""
    level, count = [expr], 0
    for _ in range(MAX_DEPTH + 2):
        following: list[Expr] = []
        for node in level:
            following.extend(children(node))
            if count + len(following) > MAX_NODES:
                raise InputError(f"the expression is too large; the limit is {MAX_NODES:,} symbols")
        level, count = following, count + len(following)
        if not level:
            return expr
    raise InputError(f"the expression is nested too deeply; the limit is {MAX_DEPTH} levels")


def check_power(power: Call) -> Call:
    _constant(power)
    return power


def _constant(expr: Expr) -> Fraction | None:
    """The value of whole-number powers, sums and products of literals; None for anything else."""
    if isinstance(expr, Num):
        return expr.value
    if not isinstance(expr, Call) or expr.op not in ("neg", "add", "mul", "pow"):
        return None
    values = []
    for arg in expr.args:
        if (value := _constant(arg)) is None:
            return None
        values.append(value)
    bits = [max(abs(value.numerator), value.denominator).bit_length() - 1 for value in values]
    if (bits[0] * abs(values[1]) if expr.op == "pow" else sum(bits)) > MAX_POWER_BITS:
        raise InputError(f"a number is too large to compute; the limit is 2**{MAX_POWER_BITS:,}")
    if expr.op == "pow":
        base, exponent = values
        return base ** int(exponent) if exponent.denominator == 1 and bits[0] else None
    if expr.op == "mul":
        return math.prod(values, start=Fraction(1))
    return -values[0] if expr.op == "neg" else sum(values, Fraction(0))
