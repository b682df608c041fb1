"""The formulas in an operator's record, read at the arguments of one call."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from proofkit.language.operators import ALONG_SIZES, OPERATORS
from proofkit.language.parser import parse_template
from proofkit.language.tree import (
    ZERO,
    Bind,
    Call,
    Expr,
    Num,
    call,
    children,
    opened,
    substitute,
    with_children,
)

ARGUMENTS = "uvw"


@cache
def template(text: str) -> Expr:
    return parse_template(text, ARGUMENTS)


def formula(text: str, *args: Expr) -> Expr:
    return substitute(template(text), dict(zip(ARGUMENTS, args, strict=False)))


def unfolded(expr: Call) -> Expr | None:
    """The call in simpler operators, unless it is primitive. It has still to be elaborated."""
    definition = OPERATORS[expr.op].definition
    return formula(definition, *expr.args) if definition else None


def meaning(relation: Expr) -> Expr | None:
    """What a relation such as `Vanishes` says, with its term read at the bound sizes."""
    if not (isinstance(relation, Call) and (text := OPERATORS[relation.op].meaning)):
        return None
    term = relation.args[0]

    def applied(expr: Expr) -> Expr:
        match expr:
            case Call("apply", (Bind("Map") as function, sizes)) if function == term:
                return opened(function, sizes)
        return with_children(expr, map(applied, children(expr)))

    stated = formula(text, *relation.args)
    return applied(stated) if relation.op in ALONG_SIZES else stated


def needs(expr: Call) -> Iterator[Expr]:
    """Relations without which this call is undefined, whatever its arguments themselves need."""
    operator = OPERATORS[expr.op]
    if expr.op == "pow" and (exponent := literal(expr.args[1])) is not None:
        whole, positive = exponent.value.denominator == 1, exponent.value >= 0
        if not (whole and positive):
            yield call("!=" if whole else ">=" if positive else ">", expr.args[0], ZERO)
    elif operator.needs or not operator.definition:
        yield from (formula(need, *expr.args) for need in operator.needs)
    else:
        yield from (
            substitute(need, dict(zip(ARGUMENTS, expr.args, strict=False))) for need in _inherited(expr.op)
        )


def _inherited(op: str) -> list[Expr]:
    def below(expr: Expr) -> Iterator[Expr]:
        if isinstance(expr, Call) and expr.op != "If":
            for arg in expr.args:
                yield from below(arg)
            yield from needs(expr)

    return list(below(template(OPERATORS[op].definition)))


def literal(expr: Expr) -> Num | None:
    """The value of a number as it is typed, such as `-1/2`."""
    match expr:
        case Num():
            return expr
        case Call("neg", (inner,)) if found := literal(inner):
            return Num(-found.value)
        case Call("div", (top, Num(bottom))) if bottom and (found := literal(top)):
            return Num(found.value / bottom)
    return None
