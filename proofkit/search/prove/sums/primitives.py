"""Bounding a sum of monotone terms by their primitive, as one compares it with an integral.

`Sum(1/k, (k, n + 1, 2*n))` is at most `log(2*n) - log(n)`, since 1/x falls and is the slope of log(x).
"""

from __future__ import annotations

from functools import partial

from flint import arb

from proofkit.language import derivative
from proofkit.language.domains import Interval
from proofkit.language.tree import INFINITY, Bind, Expr, Var, call, defined, minus, op_of, opened, substitute
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.calculus import antiderivatives, end_values
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.search.prove.sums import finite
from proofkit.trusted.algebra.signs import NONNEGATIVE, NONPOSITIVE


def by_primitive(script: Script) -> None:
    gap, terms = script.gap, finite.occurring(script.gap)
    if len(terms) != 1 or script.times("pointwise") or not script.first_time("primitive"):
        raise Stuck
    (term,) = terms
    line = shapes.linear_in(gap, term)
    if line is None or any(op_of(unknown) and unknown != term for unknown in shapes.unknowns(gap)):
        raise Stuck
    signs = script.context.signs(line[0])
    if not (signs <= NONNEGATIVE or signs <= NONPOSITIVE):
        raise Stuck
    x, (low, high) = script.fresh("x", gap.expr), term.args
    body, upper = opened(term, x), signs <= NONPOSITIVE
    primitive = _primitive(script, body, x, low)
    points = sampling.samples(script, line[0], line[1], script.scalar(minus(high, low)), count=10)
    slopes = (_at(derivative(body, x.name), x, end) for end in (low, high))
    directions = {sampling.sign(sampling.value(slope, point)) for slope in slopes for point in points} - {0}
    if len(directions) != 1:
        raise Stuck
    falling = directions == {-1}
    # The primitive starts a step before the sum, or ends a step after it. That term may be kept apart.
    early = upper == falling
    for apart in (0, 1):
        start, end = (shapes.plus(low, apart - 1), high) if early else (low, shapes.plus(high, 1 - apart))
        gain = minus(_at(primitive, x, end), _at(primitive, x, start))
        bound = call("add", gain, *[opened(term, low if early else high)] * apart)
        left = call("add", call("mul", line[0].expr, bound), line[1].expr)
        script.spend(3 * len(points) * shapes.size(left))
        edge = _at(body, x, start if early else end)
        reached = all(sampling.value(edge, point).is_finite() for point in points)
        if reached and all(_may_be_positive(sampling.value(left, point)) for point in points):
            f, g = (Function((x.name,), one if falling else call("neg", one)) for one in (body, primitive))
            if script.attempt(partial(_through, f=f, g=g, early=early, apart=apart), term, bound, share=0.7):
                return
    raise Stuck


def _through(
    script: Script, term: Bind, bound: Expr, f: Function, g: Function, early: bool, apart: int
) -> None:
    gap, (low, high) = script.gap, term.args
    rest = script.scalar(shapes.replaced(gap.expr, {term: bound}))
    script.bound(rest, ">" if script.strict else ">=")
    if apart:
        script.theorem("sum_first" if early else "sum_last", **finite.parts(script, term))
    if early:
        script.theorem("sum_below_primitive", f=f, g=g, a=shapes.plus(low, apart), b=high)
    else:
        script.theorem("sum_above_primitive", f=f, g=g, a=low, b=shapes.plus(high, -apart))
    script.finish_lightly()


def enclose(script: Script, term: Bind) -> None:
    """Add the bound on a series, which also shows that it converges."""
    x, low = script.fresh("x", term), term.args[0]
    body = opened(term, x)
    primitive = _primitive(script, body, x, low)
    end = Bind("Limit", (x.name,), _at(primitive, x, shapes.plus(x, -1)), (INFINITY,))
    end_values.evaluate(script, end)
    f, g = (Function((x.name,), one) for one in (body, primitive))
    script.theorem("series_below_primitive", f=f, g=g, a=low, L=script.scalar(end))


def _primitive(script: Script, body: Expr, x: Var, low: Expr) -> Expr:
    if any(map(op_of, shapes.written_unknowns(body))) or shapes.terms_of([body], "binomial", "factorial"):
        raise Stuck
    inside = script.sketch(x.name, Interval("[)", (low, INFINITY)), defined(body))
    inside.thorough = False  # SymPy is too dear for one guess among several
    return inside.scalar(antiderivatives.antiderivative(inside, inside.scalar(body), x)).expr


def _at(expr: Expr, x: Var, place: Expr) -> Expr:
    return substitute(expr, {x.name: place})


def _may_be_positive(ball: arb) -> bool:
    return ball.is_finite() and not ball < 0
