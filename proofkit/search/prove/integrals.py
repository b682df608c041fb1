"""Integrals: by an antiderivative on each smooth piece, or between two that have one."""

from __future__ import annotations

from proofkit.language import NoDerivative, derivative
from proofkit.language.tree import Bind, Expr, Var, call, children, free_names, num, substitute
from proofkit.search.prove import limits, shapes
from proofkit.search.prove.antiderivatives import antiderivative
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.trusted.algebra.terms import INFINITE, canonical, defined, minus
from proofkit.trusted.proof import Goal


def evaluate(script: Script, term: Bind) -> None:
    """Make the value of an `Integral` a fact, and read the term as that value."""
    if canonical(term) in script.context.values:
        return
    x, (low, high) = script.fresh("x", term), term.args
    body = shapes.opened(term, x)
    function = Function((x.name,), body)

    def over(start: Expr, end: Expr) -> Bind:
        piece = Bind("Integral", term.names, term.body, (start, end))
        evaluate(script, piece)
        return piece

    value: Expr
    if not {low, high} & set(INFINITE) and not script.decide(call("<", low, high)):
        if script.decide(call(">", low, high)):
            value = call("neg", over(high, low))
            script.theorem("integral_reversed", f=function, a=low, b=high)
        else:
            value = num(0)
            script.theorem("integral_at_point", f=function, a=low, b=high)
    else:
        inner = script.branch(
            Goal(
                script.context.declare(x.name, canonical(call("()", low, high))).assume(defined(body)),
                script.goal.relation,
            )
        )
        if (kink := _kink(script, inner, body, x, low, high)) is not None:
            value = call("add", over(low, kink), over(kink, high))
            script.theorem("integral_of_parts", f=function, a=low, b=high, c=kink)
        else:
            primitive = inner.scalar(antiderivative(inner, inner.scalar(body), x)).expr
            start, end = (
                limits.at_end(script, primitive, x.name, low, high, upper) for upper in (False, True)
            )
            if {start, end} & set(INFINITE):
                raise Stuck
            script.theorem(
                "antiderivative", f=function, g=Function((x.name,), primitive), a=low, b=high, L=start, M=end
            )
            value = minus(end, start)
    script.replace(term, script.scalar(value).expr)


def _kink(script: Script, inner: Script, body: Expr, x: Var, low: Expr, high: Expr) -> Expr | None:
    """A point inside the range where the integrand changes its formula."""
    inner.scalar(body)
    for question in inner.context.questions(body):
        if x.name not in free_names(question):
            script.decide(question)
        for zero in shapes.zero_of(inner.scalar(minus(*children(question))), x):
            place = script.scalar(zero).expr
            if all(
                end in INFINITE or script.decide(call(op, place, end))
                for op, end in ((">", low), ("<", high))
            ):
                return place
        inner.decide(question)
    return None


def enclose(script: Script, term: Bind) -> None:
    """Bound an integral by what the goal itself suggests: the slope of the other side, or its mean."""
    x, (low, high) = script.fresh("x", term), term.args
    target = shapes.other_side(script.context, script.difference, term)
    if target is None:
        raise Stuck
    moving = next(
        (end for end in (high, low) if isinstance(end, Var) and end.name not in free_names(term.body)), None
    )
    try:
        bound = (
            call("div", target, minus(high, low))
            if moving is None
            else call(
                "mul",
                num(1 if moving == high else -1),
                substitute(derivative(target, moving.name), {moving.name: x}),
            )
        )
    except NoDerivative:
        raise Stuck from None
    for below, above in ((num(0), bound), (call("neg", bound), bound), (bound, num(1))):

        def between(trial: Script, below: Expr = below, above: Expr = above) -> None:
            for part in (below, above):
                evaluate(trial, Bind("Integral", (x.name,), part, term.args))
            functions = (Function((x.name,), part) for part in (shapes.opened(term, x), below, above))
            trial.theorem("integral_between", **dict(zip("fgh", functions, strict=True)), a=low, b=high)

        if script.attempt(between, 0.5, splits=True):
            return
    raise Stuck
