"""Limits from above, read off the shape of an expression.

`FromAbove(f, x, a) == L` says: if f is defined just above a, it tends to L as x falls to a. The point may
be -oo and the limit infinite. Only an axiom can state such a relation.
"""

from __future__ import annotations

from proofkit.language import to_text
from proofkit.language.formulas import template
from proofkit.language.operators import OPERATORS
from proofkit.language.tree import (
    INFINITE,
    INFINITY,
    MINUS_INFINITY,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    free_names,
    num,
)
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.signs import NEGATIVE, NONZERO, NULL, POSITIVE
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.errors import Rejected


class Indeterminate(Rejected):
    def __init__(self, part: Expr) -> None:
        self.part = part

    def __str__(self) -> str:
        return f"the limit of {to_text(self.part)} does not follow from the limits of its parts"


def limit(context: Context, expr: Expr, name: str, point: Expr) -> Expr:
    if name not in free_names(expr):
        context.scalar(expr)
        return expr
    if isinstance(expr, Var):
        return point
    wanted = canonical(Bind("FromAbove", (name,), expr, (point,)))
    for fact in context.facts:
        if isinstance(fact, Call) and fact.op == "==" and fact.args[0] == wanted:
            return fact.args[1]
    if isinstance(expr, Call) and (OPERATORS[expr.op].continuous or expr.op == "pow"):
        parts = [limit(context, arg, name, point) for arg in expr.args]
        found = (_infinite if set(parts) & set(INFINITE) else _finite)(context, expr, parts, name)
        if found is not None:
            return found
    raise Indeterminate(expr)


def _finite(context: Context, expr: Call, parts: list[Expr], name: str) -> Expr | None:
    signs = context.signs(context.scalar(parts[-1] if expr.op == "div" else parts[0]))
    match expr.op, expr.args:
        case "log", _ if signs <= NULL:
            return MINUS_INFINITY
        case "pow", (base, Num(exponent)) if signs <= NULL and exponent < 0:
            from_above = base == Var(name) or (isinstance(base, Call) and base.op == "Abs")
            return INFINITY if from_above or exponent % 2 != 1 else None
        case "pow", (_, exponent) if name in free_names(exponent) and not signs <= POSITIVE:
            return None
        case "div", _ if not signs <= NONZERO:
            return None
    value = Call(expr.op, tuple(parts))
    context.scalar(value)
    return value


def _infinite(context: Context, expr: Call, parts: list[Expr], name: str) -> Expr | None:
    infinite = [part for part in parts if part in INFINITE]
    if ends := OPERATORS[expr.op].at_infinity:
        return canonical(template(ends[parts[0] == MINUS_INFINITY]))
    if expr.op == "add":
        return infinite[0] if len(set(infinite)) == 1 else None
    if expr.op == "mul":
        finite = Call("mul", (num(1), *(part for part in parts if part not in INFINITE)))
        signs = context.signs(context.scalar(finite))
        if signs in (POSITIVE, NEGATIVE):
            return INFINITE[(infinite.count(MINUS_INFINITY) + (signs == NEGATIVE)) % 2]
    if expr.op == "pow" and isinstance(exponent := expr.args[1], Num) and exponent.value:
        return num(0) if exponent.value < 0 else parts[0] if exponent.value % 2 == 1 else INFINITY
    return None
