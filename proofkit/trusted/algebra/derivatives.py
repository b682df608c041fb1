"""The normal form of a derivative, at a point where everything in it is smooth."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

from proofkit.language import NoDerivative, derivative, to_text
from proofkit.language.tree import Bind, Call, Expr, Var, call, free_names, num, substitute
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.terms import defined
from proofkit.trusted.errors import Rejected
from proofkit.trusted.evaluation.functions import SCALAR_OPS

if TYPE_CHECKING:
    from proofkit.trusted.algebra.context import Context

_KINKED = ("Abs", "relu", "step", "sign")


def normal(context: Context, expr: Bind) -> Poly:
    context.scalar(expr.args[0])
    slope, conditions = _smooth(context, expr, set())
    for condition in conditions:
        context.need(condition)
    return context.scalar(slope)


def _smooth(context: Context, expr: Expr, moving: set[str]) -> tuple[Expr, list[Expr]]:
    """The expression with `Diff` carried out, and conditions that make it smooth in the `moving` names."""
    if isinstance(expr, Bind) and expr.op == "Diff":
        (name,), (point, outside) = expr.names, _smooth(context, expr.args[0], moving)
        body, inside = _smooth(context, expr.body, moving | {name})
        try:
            found = [
                substitute(part, {name: point}) for part in (derivative(body, name), defined(body), *inside)
            ]
        except NoDerivative as error:
            raise Rejected(str(error)) from None
        return found[0], outside + found[1:]
    if isinstance(expr, Var) or not free_names(expr) & moving:
        return expr, []
    if not isinstance(expr, Call) or expr.op not in SCALAR_OPS - {"floor", "binomial"}:
        raise Rejected(f"{to_text(expr)} is not evidently smooth")
    parts = [_smooth(context, arg, moving) for arg in expr.args]
    args, conditions = [part for part, _ in parts], [condition for _, found in parts for condition in found]
    if expr.op == "pow":
        exponent = None if free_names(args[1]) & moving else context.scalar(args[1])
        conditions += [] if exponent and context.is_integer(exponent) else [call(">", args[0], num(0))]
    elif expr.op in ("sqrt", *_KINKED):
        conditions.append(call("!=", args[0], num(0)))
    elif expr.op in ("asin", "acos"):
        conditions += [call("!=", args[0], num(end)) for end in (-1, 1)]
    elif expr.op in ("Max", "Min"):
        conditions += [call("!=", *pair) for pair in combinations(args, 2)]
    return Call(expr.op, tuple(args)), conditions
