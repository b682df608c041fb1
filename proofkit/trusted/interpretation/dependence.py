"""How a term depends on some of its variables, read off its form."""

from __future__ import annotations

import math
from collections.abc import Collection
from fractions import Fraction

from flint import fmpq

from proofkit.language.formulas import literal
from proofkit.language.operators import averages, is_conditional
from proofkit.language.tree import (
    Bind,
    Call,
    Expr,
    Var,
    children,
    free_names,
    op_of,
    substitute,
    with_children,
)
from proofkit.trusted.interpretation.values import Values

MAX_DEGREE = 64


def known_rational(expr: Expr, values: Values) -> fmpq | None:
    """The value of a number, or of a variable that holds a rational."""
    if (number := literal(expr)) is not None:
        return fmpq(*Fraction(number.value).as_integer_ratio())
    value = values.get(expr.name) if isinstance(expr, Var) else None
    return value if isinstance(value, fmpq) else None


def degree(expr: Expr, names: Collection[str], values: Values) -> float:
    """A bound on the degree as a polynomial in `names`, or infinity."""
    if free_names(expr).isdisjoint(names):
        return 0
    if isinstance(expr, Bind):
        finite = expr.op == "Sum" and all(known_rational(end, values) is not None for end in expr.args)
        inner = {name: value for name, value in values.items() if name not in expr.names}
        return (
            degree(expr.body, names, inner)
            if finite and free_names(*expr.args).isdisjoint(names)
            else math.inf
        )
    if not isinstance(expr, Call):
        return 1
    first, *others = degrees = [degree(arg, names, values) for arg in expr.args]
    if expr.op in ("add", "neg", "transpose", "trace") or (expr.op in ("div", "index") and not any(others)):
        return max(degrees)
    if expr.op in ("mul", "matmul", "dot", "hadamard"):
        return sum(degrees)
    if expr.op == "pow" and not others[0] and (power := known_rational(expr.args[1], values)) is not None:
        base = expr.args[0]
        if isinstance(base, Call) and base.op in ("norm", "fronorm", "Abs") and (power / 2).q == 1:
            first = degree(base.args[0], names, values)
        if power.q == 1 and 0 < power <= MAX_DEGREE:
            return first * int(power.p)
    return math.inf


def _is_opaque(expr: Expr) -> bool:
    """Whether a part of this may have no value outside it, or another."""
    return isinstance(expr, Bind) or averages(expr) or is_conditional(expr) or op_of(expr) == "If"


def linear_forms(expr: Expr, names: Collection[str], values: Values) -> list[Expr]:
    """The largest affine parts through which `expr` depends on `names`."""
    if free_names(expr).isdisjoint(names):
        return []
    if _is_opaque(expr):
        return [Var(name) for name in free_names(expr).intersection(names)]
    if degree(expr, names, values) == 1:
        return [expr]
    return [form for part in children(expr) for form in linear_forms(part, names, values)]


def replaced(expr: Expr, old: Expr, new: Expr) -> Expr:
    """Outside all that is opaque, unless `old` is a variable."""
    if isinstance(old, Var):
        return substitute(expr, {old.name: new})
    if expr == old or _is_opaque(expr):
        return new if expr == old else expr
    return with_children(expr, (replaced(part, old, new) for part in children(expr)))
