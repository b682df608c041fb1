"""Bounding a Gaussian mean through a parabola that lies on one side of what is averaged.

`1/(1 + z**2)` lies above its tangent in `z**2` at the variance, and the mean of that tangent is known.
"""

from __future__ import annotations

from collections.abc import Iterator

from flint import arb

from proofkit.language import derivative
from proofkit.language.tree import Bind, Expr, Var, call, num, opened, substitute
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.script import Function, Script, Stuck

_DEVIATIONS = (-3.1, -1.3, -0.9, -0.2, 0.3, 0.8, 1.2, 2.7)


def by_parabola(script: Script) -> None:
    gap, terms = script.gap, shapes.binders_of([script.gap.expr], "Normal")
    if len(terms) != 1 or script.strict or (line := shapes.linear_in(gap, terms[0])) is None:
        raise Stuck
    (term,), z = terms, script.fresh("z", gap.expr)
    (m, q), whole = term.args, call("add", call("mul", line[0].expr, opened(term, z)), line[1].expr)
    points = sampling.samples(script, *line, *map(script.scalar, (m, q, opened(term, m))), count=6)
    for linear, square in _weights(script, whole, z, term):
        body = shapes.formula(
            "f - b*(z - m) - c*((z - m)**2 - q)", f=whole, b=linear, c=square, z=z, m=m, q=q
        )
        script.spend(2 * len(points) * len(_DEVIATIONS) * shapes.size(body))
        places = (
            {**point, z: sampling.value(m, point) + arb(k) * sampling.value(q, point).sqrt()}
            for point in points
            for k in _DEVIATIONS
        )
        holds = not any(sampling.value(body, place) < 0 for place in places)
        if holds and script.attempt(_through, Function((z.name,), body), term, share=0.8):
            return
    raise Stuck


def _weights(script: Script, whole: Expr, z: Var, term: Bind) -> Iterator[tuple[Expr, Expr]]:
    """The tangent at the mean, then that with the goal's variance as a square, then the tangent in z**2."""
    (m, q), slope, context = term.args, derivative(whole, z.name), script.context
    if (tangent := context.scalar_if_defined(substitute(slope, {z.name: m}))) is not None:
        yield tangent.expr, num(0)
        line = shapes.linear_in(script.scalar(substitute(whole, {z.name: m})), q)
        if line is not None and line[0].terms:
            yield tangent.expr, (-line[0]).expr
    deviation = call("sqrt", q)
    secant = call(
        "div", substitute(slope, {z.name: call("add", m, deviation)}), call("mul", num(2), deviation)
    )
    if (square := context.scalar_if_defined(secant)) is not None:
        yield num(0), square.expr


def _through(script: Script, body: Function, term: Bind) -> None:
    script.theorem("normal_nonnegative", f=body, m=term.args[0], q=term.args[1])
    script.finish_lightly()
