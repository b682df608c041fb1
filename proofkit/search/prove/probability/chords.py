"""Bounding the mean of a curved function of a bounded variable by the mean of its chord."""

from __future__ import annotations

from proofkit.language.domains import Interval, Random
from proofkit.language.tree import INFINITE, Expr, Var, call, minus, op_of, substitute
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script, Stuck


def by_chord(script: Script) -> None:
    for mean in script.terms("Expect"):
        body, names = mean.args[0], script.random_in(mean.args[0])
        line = shapes.linear_in(script.gap, mean)
        if (
            len(names) != 1
            or op_of(body) in ("", "step")
            or line is None
            or not script.first_time(("chord", mean))
        ):
            continue
        (name,) = names
        match script.context.domains[name]:
            case Random("random", (Interval(_, (a, b)),)) if not {a, b} & {*INFINITE}:
                first, last = (substitute(body, {name: end}) for end in (a, b))
                chord = shapes.formula(
                    "((b - x)*u + (x - a)*v)/(b - a)", a=a, b=b, x=Var(name), u=first, v=last
                )
                _through(script, call("mul", line[0].expr, minus(body, chord)))
                return
    raise Stuck


def _through(script: Script, margin: Expr) -> None:
    """Take the mean of something that is never negative out of the gap, and show what is left."""
    script.theorem("expectation_nonnegative", U=margin)
    gap, mean = script.gap, script.scalar(call("Expect", margin))
    script.bound(gap - mean, ">" if script.strict else ">=")
    script.close("positive", terms=[[-gap], [mean], [gap - mean]])
