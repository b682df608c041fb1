"""Derivatives of terms with sums or inner products, which the normal form does not differentiate."""

from __future__ import annotations

from proofkit.language.domains import REAL
from proofkit.language.operators import is_scalar
from proofkit.language.tree import (
    ONE,
    ZERO,
    Bind,
    Call,
    Expr,
    Var,
    call,
    free_names,
    minus,
    opened,
    substitute,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import forms
from proofkit.search.prove.matrices import operands
from proofkit.search.prove.script import Function, Script, Stuck

_OPAQUE = ("Sum", "dot", "norm", "fronorm", "trace", "matmul", "apply")


def differentiate(script: Script, term: Bind) -> None:
    """Add one rule of differentiation. Its conditions ask for the derivatives of the parts in turn."""
    x, u, (point,) = script.fresh("x", term), script.fresh("u", term), term.args

    def of(body: Expr, name: Var = x) -> Function:
        return Function((name.name,), body)

    def moves(part: Expr) -> bool:
        return x.name in free_names(part)

    body = opened(term, x)
    plain = script.context.declare(x.name, REAL).scalar_if_defined(body)
    if not shapes.terms_of([body], *_OPAQUE) or not script.first_time(("slope", term)):
        raise Stuck
    if plain and not any(moves(one) for one in shapes.unknowns(plain) if one != x):
        script.theorem("same_derivative", f=of(body), g=of(plain.expr), c=point)
        return
    match body:
        case Bind("Sum", _, _, (first, last)) if first == ONE and not moves(last):
            k = script.fresh("k", term, x)
            slope = Bind("Diff", (x.name,), opened(body, k), (point,))
            inner = Function((k.name, x.name), slope.body)
            script.theorem("derivative_of_sum", F=inner, g=of(slope, k), b=last, t=point)
        case Call("apply", (function, argument)) if operands.is_array(
            script, start := _at(argument, x, ZERO)
        ):
            line = {"x": start, "y": minus(_at(argument, x, ONE), start)}
            script.theorem(
                "directional_derivative", d=operands.shape(script, start)["m"], f=function, t=point, **line
            )
            same = shapes.formula("f(x + s*y)", f=function, s=x, **line)
            script.theorem("same_derivative", f=of(body), g=of(same), c=point)
        case Call(_, parts) if is_scalar(body) and len(moving := [*filter(moves, parts)]) == 1:
            outer = Call(body.op, tuple(u if moves(part) else part for part in parts))
            script.theorem("chain_rule", f=of(outer, u), g=of(moving[0]), t=point)
        case Call("add", (first, *others)):
            rest = forms.total(others)
            script.theorem("derivative_of_two", f=of(first), g=of(rest), u=ONE, v=ONE, t=point)
            same = shapes.formula("1*f + 1*g", f=first, g=rest)
            script.theorem("same_derivative", f=of(body), g=of(same), c=point)
        case Call("mul" | "div"):
            first, *others = forms.factors(body)
            rest = forms.product(others)
            script.theorem("product_rule", f=of(first), g=of(rest), t=point)
            script.theorem("same_derivative", f=of(body), g=of(call("mul", first, rest)), c=point)
        case _:
            raise Stuck


def _at(expr: Expr, x: Var, value: Expr) -> Expr:
    return substitute(expr, {x.name: value})
