"""The normal form of a derivative, where its operators are smooth and its functions differentiable."""

from __future__ import annotations

from proofkit.language.calculus import NoDerivative, carried_out
from proofkit.language.domains import REAL, Functions, declared_domain
from proofkit.language.operators import is_scalar
from proofkit.language.tree import (
    ZERO,
    Bind,
    Call,
    Expr,
    Var,
    call,
    defined,
    free_names,
    minus,
    op_of,
    opened,
    substitute,
    walk,
)
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import Poly


def with_parts_read(context: Context, expr: Bind) -> Bind:
    """With the normal form of its body, if that writes out a family and is defined everywhere."""
    if any(op_of(node) in ("Family", "Map") for node in walk(expr.body)):
        x = context.fresh("x", expr)
        if (body := context.declare(x, REAL).scalar_if_defined(opened(expr, Var(x)))) is not None:
            return Bind("Diff", (x,), body.expr, expr.args)
    return expr


def normal(context: Context, expr: Bind) -> Poly:
    def is_whole(exponent: Expr) -> bool:
        return free_names(exponent) <= context.domains.keys() and context.is_integer(context.scalar(exponent))

    (name,), point = expr.names, context.scalar(expr.args[0]).expr
    match expr.body:
        case Call("apply", (function, Var(argument))) if argument == name and name not in free_names(
            function
        ):
            domain = declared_domain(function, context.domains)
            if isinstance(domain, Functions) and {"smooth", "differentiable"} & {
                c.op for c in domain.classes
            }:
                return context.scalar(call("grad", function, point))
            slope_of_function = Bind("Diff", expr.names, expr.body, (point,))
            context.need_defined(slope_of_function)
            return context.atom(slope_of_function)
    context.need_shapes(expr)  # an inner derivative is carried out before its sizes are ever compared
    x = Var(context.fresh("x", expr))
    body = _with_tangents(opened(expr, x), x, expr.args[0])
    try:
        slope, bodies, kinks = carried_out(Bind("Diff", (x.name,), body, expr.args), is_whole)
    except NoDerivative:  # only a theorem can say that there is one
        plain = Bind("Diff", expr.names, expr.body, (point,))
        context.need_defined(expr if context.is_defined(expr) else plain)
        return context.atom(plain)
    for body in bodies:
        context.need(defined(body))
    for kink in kinks:
        one_sided = isinstance(kink, Call) and kink.op == "relu"
        context.need(
            call(">", kink.args[0], ZERO) if isinstance(kink, Call) and one_sided else call("!=", kink, ZERO)
        )
    return context.scalar(slope)


def _with_tangents(expr: Expr, x: Var, point: Expr) -> Expr:
    """The chain rule: a first derivative does not change if each function variable becomes its tangent."""
    if not isinstance(expr, Call) or x.name not in free_names(expr):
        return expr
    if expr.op == "apply" and len(expr.args) == 2:
        function, inner = expr.args
        there = substitute(inner, {x.name: point})
        slope = Bind("Diff", (x.name,), call("apply", function, x), (there,))
        rise = call("mul", slope, minus(_with_tangents(inner, x, point), there))
        return call("add", call("apply", function, there), rise)
    return (
        Call(expr.op, tuple(_with_tangents(arg, x, point) for arg in expr.args)) if is_scalar(expr) else expr
    )
