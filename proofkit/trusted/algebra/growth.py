"""How fast an expression can grow in Gaussian and bounded variables. Any known growth is integrable."""

from __future__ import annotations

from collections.abc import Mapping

from proofkit.language import tree
from proofkit.language.domains import Copies, Domain, Functions, Gaussian, Numbers, Random
from proofkit.language.operators import OPERATORS, Growth
from proofkit.language.tree import INFINITE, Bind, Call, Expr, Num, Var, free_names
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE, NONPOSITIVE


def growth_of_law(domain: Domain) -> Growth:
    if isinstance(domain, Gaussian):
        return Growth.LINEAR
    values = (
        domain.values
        if isinstance(domain, Copies)
        else domain.outcomes
        if isinstance(domain, Random)
        else None
    )
    return Growth.BOUNDED if isinstance(values, Numbers) and len(values.parameters) == 2 else Growth.UNKNOWN


def is_integrable(context: Context, expr: Expr, levels: Mapping[str, Growth]) -> bool:
    forms = (node for node in tree.walk(expr) if isinstance(node, Call | Bind))
    return growth(context, expr, levels) != Growth.UNKNOWN and all(
        OPERATORS[node.op].measurable for node in forms
    )


def growth(context: Context, expr: Expr, levels: Mapping[str, Growth]) -> Growth:
    if not free_names(expr) & levels.keys() or (
        isinstance(expr, Call) and OPERATORS[expr.op].growth == Growth.BOUNDED
    ):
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
        case Call(op) if OPERATORS[op].growth == Growth.LINEAR:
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
        case Call("apply" | "grad", (Var(name), _)) if worst == Growth.BOUNDED:
            # A function of any class is bounded on bounded sets, and so is its gradient.
            if isinstance(domain := context.domains[name], Functions) and domain.classes:
                return worst
    return Growth.UNKNOWN


def _away_from_zero(context: Context, expr: Expr) -> bool:
    value = context.scalar_if_defined(expr) if free_names(expr) <= context.domains.keys() else None
    if value is None or not value.offset:
        return False
    return context.signs(value.scaled(1 / value.offset) - Poly.number(1)) <= NONNEGATIVE
