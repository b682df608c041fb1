"""The classical bounds on the probability of an event and on the mean of a curved function."""

from __future__ import annotations

from proofkit.language.domains import Interval, Random
from proofkit.language.tree import INFINITE, Call, Expr, Var, call, children, minus, num, op_of, substitute
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script, Stuck


def add_chebyshev(script: Script) -> bool:
    found = False
    for term in shapes.terms_of([script.goal.relation], "Prob"):
        match term.args[0]:
            case Call(">" | ">=", (Call("Abs", (deviation,)), level)) if script.first_time(("tail", term)):
                found |= script.attempt(_chebyshev, deviation, level, share=0.2)
    return found


def _chebyshev(script: Script, deviation: Expr, level: Expr) -> None:
    margin = shapes.formula("y**2 - t**2*(1 - step(t - Abs(y)))", y=deviation, t=level)
    script.theorem("expectation_nonnegative", U=margin)


def add_second_moment_bounds(script: Script) -> bool:
    found = False
    if shapes.terms_of((mean.args[0] for mean in script.nearby_terms("Expect")), "pow"):
        for mean in script.terms("Expect"):
            if op_of(mean.args[0]) == "step" and script.first_time(("second moment", mean)):
                found |= script.attempt(_second_moment_method, children(mean.args[0])[0], share=0.2)
    return found


def _second_moment_method(script: Script, u: Expr) -> None:
    """If E u >= 0, then (E u)² <= E u² P(u > 0). The bounds of Cantelli and Paley-Zygmund follow."""
    step = call("step", u)
    mean, part = call("Expect", u), call("Expect", call("mul", u, step))
    if not script.can_have(call(">=", mean, num(0))):
        raise Stuck
    script.scalar(part)  # a theorem would otherwise make it an opaque term

    def by_cauchy_schwarz(trial: Script) -> None:
        trial.theorem("expectation_of_product", U=u, V=step)
        trial.theorem("expectation_nonnegative", U=minus(call("mul", u, step), u))
        excess, slack = minus(part, mean), minus(bound, call("pow", part, num(2)))
        trial.close("positive", terms=[[-trial.gap], [slack], [excess, excess], [num(2), excess, mean]])

    bound = call("mul", call("Expect", call("pow", u, num(2))), call("Expect", step))
    script.have(call("<=", call("pow", mean, num(2)), bound), by_cauchy_schwarz)


def by_chord(script: Script) -> None:
    """Bound a function of a bounded variable by its chord, as in Hoeffding's lemma."""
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
