"""How fast an expression can grow in Gaussian and bounded variables. Any known growth is integrable."""

from __future__ import annotations

from collections.abc import Mapping
from enum import IntEnum
from typing import TYPE_CHECKING

from proofkit.language import tree
from proofkit.language.tree import Bind, Call, Domain, Expr, Num, Var, free_names
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE, NONPOSITIVE
from proofkit.trusted.algebra.terms import INFINITE, inner_domain

if TYPE_CHECKING:
    from proofkit.trusted.algebra.context import Context


class Growth(IntEnum):
    BOUNDED = 0
    LINEAR = 1
    EXPONENTIAL = 2
    UNKNOWN = 3


_BOUNDED = ("sin", "cos", "tanh", "erf", "erfc", "Phi", "phi", "atan", "asin", "acos", "step", "sign")
_AT_MOST_LINEAR = ("add", "neg", "Abs", "relu", "floor", "Max", "Min", "sqrt", "norm", "transpose")


def growth_of_law(domain: Domain) -> Growth:
    while domain.op in ("random", "iid", "int"):
        domain = inner_domain(domain)
    if domain.op in tree.INTERVALS and not set(domain.args) & set(INFINITE):
        return Growth.BOUNDED
    return Growth.LINEAR if domain.op == "gaussian" else Growth.UNKNOWN


def growth(context: Context, expr: Expr, levels: Mapping[str, Growth]) -> Growth:
    if not free_names(expr) & levels.keys() or (isinstance(expr, Call) and expr.op in _BOUNDED):
        return Growth.BOUNDED
    if isinstance(expr, Var):
        return levels[expr.name]
    parts = [growth(context, part, levels) for part in tree.children(expr)]
    worst = max(parts)
    compounded = worst if worst == Growth.BOUNDED else max(worst, Growth.EXPONENTIAL)
    match expr:
        case Bind("Sum" | "Product" as op, _, _, ends) if not set(ends) & set(INFINITE):
            if not free_names(*ends) & levels.keys() and not set(expr.names) & {*context.domains, *levels}:
                return worst if op == "Sum" else compounded
        case Call(op) if op in _AT_MOST_LINEAR:
            return worst
        case Call("index", (_, *indices)) if not free_names(*indices) & levels.keys():
            return worst
        case Call("mul" | "dot" | "matmul"):
            return worst if sorted(parts)[-2] == Growth.BOUNDED else compounded
        case Call("div", (_, below)) if not free_names(below) & levels.keys():
            return worst
        case Call("pow", (_, Num(exponent))) if exponent >= 0:
            return worst if exponent <= 1 else compounded
        case Call("pow", (base, Num())) if _away_from_zero(context, base):
            return Growth.BOUNDED
        case Call("log", (base,)) if _away_from_zero(context, base):
            return Growth.LINEAR if worst == Growth.EXPONENTIAL else worst
        case Call("exp", (exponent,)):
            value = (
                context.scalar_if_defined(exponent)
                if free_names(exponent) <= context.domains.keys()
                else None
            )
            if value is not None and context.signs(value) <= NONPOSITIVE:
                return Growth.BOUNDED
            return compounded if worst <= Growth.LINEAR else Growth.UNKNOWN
        case Call("apply" | "grad", (Var(name), _)) if (
            worst == Growth.BOUNDED and context.domains[name].args[1:]
        ):
            return worst
    return Growth.UNKNOWN


def _away_from_zero(context: Context, expr: Expr) -> bool:
    value = context.scalar_if_defined(expr) if free_names(expr) <= context.domains.keys() else None
    if value is None or not value.offset:
        return False
    return context.signs(value.scaled(1 / value.offset) - Poly.number(1)) <= NONNEGATIVE
