"""Derivatives at a point: formal where every part is smooth, and otherwise from the definition."""

from __future__ import annotations

import contextlib
from dataclasses import replace
from functools import lru_cache

from flint import acb, arb, ctx, fmpq

from proofkit.language.calculus import NoDerivative, carried_out, derivative
from proofkit.language.parser import parse
from proofkit.language.tree import (
    Bind,
    Expr,
    Var,
    call,
    children,
    free_names,
    num,
    op_of,
    substitute,
    walk,
    with_children,
)
from proofkit.trusted.errors import CannotTell, Rejected, TooCostly, Undefined
from proofkit.trusted.evaluation.arithmetic import ExactArithmetic
from proofkit.trusted.evaluation.limits import Scalar, limit
from proofkit.trusted.interpretation.values import Values
from proofkit.trusted.numbers import ZERO

_LOG_DENSITIES = {
    "Normal": "-(u - a)**2/(2*b) - log(b)/2",
    "Normal2": "(2*c*u*v - b*u**2 - a*v**2)/(2*(a*b - c**2)) - log(a*b - c**2)/2",
}


@lru_cache(maxsize=256)
def formal(expr: Expr, almost_everywhere: frozenset[str] = frozenset()) -> Expr:
    """Each `Diff` replaced by a formula that is undefined unless it is the derivative.

    Under an integral in one of `almost_everywhere`, kinks in that variable are passed over.
    """
    if not isinstance(expr, Bind):
        return with_children(expr, (formal(part, almost_everywhere) for part in children(expr)))
    if expr.op != "Diff":
        return expr
    try:
        slope, bodies, kinks = carried_out(expr)
    except NoDerivative:
        return expr
    first_order = not any(op_of(node) == "Diff" for node in walk(expr.body))
    ignored = expr.args == (Var(expr.names[0]),) and expr.names[0] in almost_everywhere and first_order
    guards = [] if ignored else [call("div", num(1), kink) for kink in kinks]
    return call("add", slope, call("mul", num(0), *bodies, *guards))


def _gaussian_slope(at: ExactArithmetic, mean: Bind, name: str, values: Values) -> Scalar:
    """If E f**2 is finite, the derivative of E f in a parameter of the law is E f*(log density)'."""
    moments = {f"#{letter}": at.value(arg, values) for letter, arg in zip("abc", mean.args, strict=False)}
    letters = dict(zip("uv", map(Var, mean.names), strict=False)) | {key[1]: Var(key) for key in moments}
    log_density, terms = substitute(parse(_LOG_DENSITIES[mean.op], "uvabc"), letters), []
    at.value(log_density, moments | dict.fromkeys(mean.names, ZERO))
    at.value(replace(mean, body=call("pow", mean.body, num(2))), values)
    for key, arg in zip(moments, mean.args, strict=True):
        if name in free_names(arg):
            weighted = replace(mean, body=call("mul", mean.body, derivative(log_density, key)))
            inner = slope_at(at, Bind("Diff", (name,), arg, (Var(name),)), values)
            terms.append(at.apply("mul", at.value(weighted, values | moments), inner))
    return at.apply("add", ZERO, *terms)


def slope_at(at: ExactArithmetic, expr: Bind, values: Values) -> Scalar:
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
