"""Limits at the ends of an interval, and the value of a `Limit` term."""

from __future__ import annotations

from proofkit.language.domains import Interval
from proofkit.language.tree import (
    INFINITE,
    INFINITY,
    MINUS_INFINITY,
    Bind,
    Expr,
    Var,
    call,
    defined,
    free_names,
    joined,
    minus,
    num,
    opened,
    substitute,
)
from proofkit.search.prove import sampling
from proofkit.search.prove.calculus import indeterminate
from proofkit.search.prove.calculus.approach import Approach
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.trusted.algebra.terms import canonical

_FAR = 8  # far enough out, and its reciprocal close enough in, to be past the usual kinks and poles
FAR_OUT = num(_FAR)


def at_end(script: Script, expr: Expr, name: str, low: Expr, high: Expr, upper: bool) -> Expr:
    """The limit at one end of an interval, with the facts that the `limit` rule will need to see it."""
    if upper:
        expr = substitute(expr, {name: call("neg", Var(name))})
        low, high = canonical(call("neg", high)), canonical(call("neg", low))
    return indeterminate.find(script, expr, Approach(name, low, _near(script, low, high)))


def finite_at_end(script: Script, expr: Expr, name: str, low: Expr, high: Expr, upper: bool) -> Expr:
    if (value := at_end(script, expr, name, low, high, upper)) in INFINITE:
        raise Stuck
    return value


def _near(script: Script, low: Expr, high: Expr) -> Expr:
    if low != MINUS_INFINITY:
        length = num(1) if high == INFINITY else minus(high, low)
        return script.scalar(call("add", low, call("div", length, num(_FAR)))).expr
    if high == INFINITY:
        return num(-_FAR)
    if free_names(high):
        return minus(num(-_FAR), call("Abs", high))
    return num(min(-_FAR, int(float(sampling.value(high, {}))) - 1))


def evaluate(script: Script, term: Bind) -> None:
    """Make the value of a `Limit` a fact, and read the term as that value."""
    x = script.fresh("x", term)
    parameters = [Var(name) for name in sorted(free_names(term))]
    sizes: list[Expr] = [
        call("Abs", parameter) for parameter in parameters if script.context.scalar_if_defined(parameter)
    ]
    find = _at_infinity if term.args[0] in INFINITE else _at_point
    script.replace(term, find(script, term, x, sizes))


def _holds_between(script: Script, relation: Expr, x: Var, low: Expr, high: Expr) -> bool:
    everywhere = Bind("All", (x.name,), relation, (Interval("()", (low, high)),))
    return script.attempt(Script.have, everywhere, share=min(0.5, 4 * script.small_share), thorough=False)


def _at_infinity(script: Script, term: Bind, x: Var, sizes: list[Expr]) -> Expr:
    body, upward = opened(term, x), term.args[0] == INFINITY
    for far in (FAR_OUT, joined("add", [FAR_OUT, *sizes])):
        low, high = (far, INFINITY) if upward else (MINUS_INFINITY, canonical(call("neg", far)))
        if _holds_between(script, defined(body), x, low, high):
            break
    value, function = finite_at_end(script, body, x.name, low, high, upper=upward), Function((x.name,), body)
    if upward:
        script.theorem("limit_at_infinity", f=function, L=value, a=low)
    else:
        script.theorem("limit_at_minus_infinity", f=function, L=value, b=high)
    return value


def _at_point(script: Script, term: Bind, x: Var, sizes: list[Expr]) -> Expr:
    point = term.args[0]
    sides = [canonical(opened(term, place)) for place in (call("add", point, x), minus(point, x))]
    both = call("and", *map(defined, sides))
    for size in [num(1), *sizes]:
        radius = canonical(call("div", size, num(2)))
        if script.can_have(call(">", radius, num(0))) and _holds_between(script, both, x, num(0), radius):
            value, _ = (finite_at_end(script, side, x.name, num(0), radius, upper=False) for side in sides)
            script.theorem(
                "limit_at_point", f=Function((x.name,), opened(term, x)), c=point, r=radius, L=value
            )
            return value
    raise Stuck
