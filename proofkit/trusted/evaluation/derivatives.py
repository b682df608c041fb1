"""Derivatives at a point: formal where every part is smooth, and otherwise from the definition."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from flint import acb, arb, ctx, fmpq

from proofkit.language.calculus import NoDerivative, derivative
from proofkit.language.parser import parse
from proofkit.language.tree import (
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    children,
    free_names,
    num,
    substitute,
    walk,
)
from proofkit.language.tree import with_children as rebuilt
from proofkit.trusted.errors import CannotTell, Rejected, TooCostly, Undefined
from proofkit.trusted.evaluation.functions import PIECEWISE, SCALAR_OPS, ZERO
from proofkit.trusted.evaluation.limits import Scalar, limit

if TYPE_CHECKING:
    from proofkit.trusted.evaluation.evaluator import Evaluator, Values


_LOG_DENSITIES = {
    "Normal": "-(u - a)**2/(2*b) - log(b)/2",
    "Normal2": "(2*c*u*v - b*u**2 - a*v**2)/(2*(a*b - c**2)) - log(a*b - c**2)/2",
}


def _is_natural(power: Expr) -> bool:
    return isinstance(power, Num) and power.value.denominator == 1


def kinks(expr: Expr, name: str) -> list[Expr]:
    """Expressions that are not zero where `expr` is smooth in `name`."""
    found: list[Expr] = []
    for node in walk(expr):
        if not isinstance(node, Call) or name not in free_names(node):
            continue
        first = node.args[0]
        if node.op in ("Max", "Min"):
            found += [call("add", a, call("neg", b)) for k, a in enumerate(node.args) for b in node.args[:k]]
        elif node.op == "floor":
            found.append(call("sin", call("mul", call("pi"), first)))
        elif node.op in ("asin", "acos"):
            found.append(call("add", num(-1), call("mul", first, first)))
        elif node.op in (*PIECEWISE, "sqrt") or (node.op == "pow" and not _is_natural(node.args[1])):
            found.append(first)
    return found


@lru_cache(maxsize=256)
def formal(expr: Expr, almost_everywhere: frozenset[str] = frozenset()) -> Expr:
    """Each `Diff` replaced by a formula that is undefined unless it is the derivative.

    Under an integral in one of `almost_everywhere`, kinks in that variable are passed over.
    """
    if isinstance(expr, Bind) and expr.op != "Diff":
        return expr
    expr = rebuilt(expr, (formal(part, almost_everywhere) for part in children(expr)))
    if not isinstance(expr, Bind):
        return expr
    (name,), (point,) = expr.names, expr.args
    if any(isinstance(node, Bind) and name in free_names(node) for node in walk(expr.body)):
        return expr
    if any(
        isinstance(node, Call) and node.op not in SCALAR_OPS and name in free_names(node)
        for node in walk(expr.body)
    ):
        return expr
    ignored = name in almost_everywhere and point == Var(name)
    guards = [] if ignored else [call("div", num(1), kink) for kink in kinks(expr.body, name)]
    try:
        slope = call("add", derivative(expr.body, name), call("mul", num(0), expr.body, *guards))
    except NoDerivative:
        return expr
    return substitute(slope, {name: point})


def _gaussian_slope(at: Evaluator, mean: Bind, name: str, values: Values) -> Scalar:
    """If E f**2 is finite, the derivative of E f in a parameter of the law is E f*(log density)'."""
    letters = dict(zip("uv", map(Var, mean.names), strict=False)) | dict(zip("abc", mean.args, strict=False))
    log_density = substitute(parse(_LOG_DENSITIES[mean.op], "uvabc"), letters)
    score = formal(Bind("Diff", (name,), log_density, (Var(name),)))
    at.value(score, values | dict.fromkeys(mean.names, ZERO))
    at.value(replace(mean, body=call("pow", mean.body, num(2))), values)
    return at.value(replace(mean, body=call("mul", mean.body, derivative(log_density, name))), values)


def slope_at(at: Evaluator, expr: Bind, values: Values) -> Scalar:
    (name,), point = expr.names, at.scalar(at.value(expr.args[0], values))
    try:
        if not isinstance(formula := formal(expr), Bind):
            return at.value(formula, values)
    except TooCostly:
        raise
    except Rejected:
        pass
    at.require_real(expr, values)
    if (
        isinstance(mean := expr.body, Bind)
        and mean.op in _LOG_DENSITIES
        and not (
            {name} & (free_names(mean.body) | set(mean.names)) or free_names(*mean.args) & set(mean.names)
        )
    ):
        with contextlib.suppress(Undefined):  # a singular law has no density
            return _gaussian_slope(at, mean, name, {**values, name: point})

    def f(x: Scalar) -> Scalar:
        return at.scalar(at.value(expr.body, {**values, name: x}))

    def quotient(x: Scalar) -> Scalar:
        return at.apply("div", at.apply("add", f(x), -height), at.apply("add", x, -point))

    height = f(point)
    try:
        return limit(at.apply, quotient, point)
    except TooCostly:
        raise
    except CannotTell:
        pass
    # If f is analytic on a square of radius r, Cauchy's estimates bound the error of a central difference.
    r = ((abs(arb(point)) + fmpq(1, 64)) / 64).lower()
    h = r * arb(2) ** -(ctx.prec // 6)
    bound = acb(f(acb(point) + acb(arb(0, r), arb(0, r)))).abs_upper()
    return (f(point + h) - f(point - h)) / (2 * h) + arb(0, 2) * bound * h**2 / r**3
