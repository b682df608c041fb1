"""Integrals: by an antiderivative on each smooth piece, or between two that have one."""

from __future__ import annotations

from dataclasses import replace

from proofkit.language import derivative
from proofkit.language.domains import REAL, Interval
from proofkit.language.tree import (
    INFINITE,
    Bind,
    Expr,
    Var,
    call,
    children,
    defined,
    free_names,
    minus,
    num,
    opened,
    substitute,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import multiples
from proofkit.search.prove.calculus import antiderivatives, end_values
from proofkit.search.prove.facts import forms
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.trusted.algebra.terms import canonical


def evaluate(script: Script, term: Bind) -> None:
    """Make the value of an `Integral` a fact, and read the term as that value."""
    if canonical(term) not in script.context.values:
        value = _value(script, term)
        script.replace(term, script.scalar(value).expr)


def _value(script: Script, term: Bind) -> Expr:
    x, (low, high) = script.fresh("x", term), term.args
    body = opened(term, x)
    whole = {"f": Function((x.name,), body), "a": low, "b": high}

    def over(start: Expr, end: Expr) -> Bind:
        piece = replace(term, args=(start, end))
        evaluate(script, piece)
        return piece

    if low not in INFINITE and high not in INFINITE and not script.decide(call("<", low, high)):
        if not script.decide(call(">", low, high)):
            script.theorem("integral_at_point", **whole)
            return num(0)
        value = call("neg", over(high, low))
        script.theorem("integral_reversed", **whole)
        return value
    inside = script.sketch(x.name, Interval("()", (low, high)), defined(body))
    if (kink := _kink(script, inside, body, x, low, high)) is not None:
        value = call("add", over(low, kink), over(kink, high))
        script.theorem("integral_of_parts", **whole, c=kink)
        return value
    primitive = inside.scalar(antiderivatives.antiderivative(inside, inside.scalar(body), x)).expr
    start, end = (
        end_values.finite_at_end(script, primitive, x.name, low, high, upper) for upper in (False, True)
    )
    script.theorem("antiderivative", **whole, g=Function((x.name,), primitive), L=start, M=end)
    return minus(end, start)


def along_a_line(script: Script, term: Bind) -> None:
    """The same for the slope of a function along a line, and whatever else has an antiderivative."""
    x, (low, high) = script.fresh("x", term), term.args
    body, inside = opened(term, x), script.sketch(x.name, REAL)
    for function, point in (one.args for one in shapes.terms_of([body], "grad") if x.name in free_names(one)):
        direction = minus(*(substitute(point, {x.name: num(at)}) for at in (1, 0)))
        slope, whole = (
            inside.scalar(call("dot", call("grad", function, point), direction)),
            inside.scalar(body),
        )
        ours, theirs = (shapes.grouped(poly, shapes.moving_with(x.name)) for poly in (whole, slope))
        for part in [part for part in theirs if part in ours][:1]:
            if (ratio := multiples.ratio_of(inside, ours[part], theirs[part])) is None:
                raise Stuck
            rest = antiderivatives.antiderivative(inside, whole - ratio * slope, x)
            primitive = forms.total(
                [
                    forms.product([*forms.factors(ratio.expr), call("apply", function, point)]),
                    *forms.summands(rest),
                ]
            )
            f, g = (Function((x.name,), one) for one in (body, primitive))
            script.theorem("fundamental_theorem", f=f, g=g, a=low, b=high)
            script.replace(term, minus(*(substitute(primitive, {x.name: end}) for end in (high, low))))
            return
    raise Stuck


def respell(script: Script, term: Bind) -> None:
    """The checker tells integrals apart by their spelling. Read this as an equal one that is defined."""
    known = Forms(script.context)
    for other in shapes.binders_of(script.context.facts, "Integral"):
        twin = (
            other != term and other not in script.context.values and known.formal(other) == known.formal(term)
        )
        if twin and known.normal(other) is not None:
            _equate(script, term, other)
            script.replace(term, other)
            return
    raise Stuck


def _equate(script: Script, term: Bind, other: Bind) -> None:
    x, (low, high) = script.fresh("x", term, other), term.args
    f, g = (Function((x.name,), opened(one, x)) for one in (term, other))
    if low in INFINITE or high in INFINITE or script.decide(call("<", low, high)):
        script.theorem("integral_between", f=f, g=g, h=g, a=low, b=high)
    elif script.decide(call(">", low, high)):
        script.theorem("integral_reversed", f=g, a=high, b=low)
        script.theorem("integral_between", f=f, g=g, h=g, a=high, b=low)
        script.theorem("integral_reversed", f=f, a=low, b=high)
    else:
        for one in (f, g):
            script.theorem("integral_at_point", f=one, a=low, b=high)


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
    sized = call("Abs", term) if call("Abs", term) in shapes.terms_of([script.difference], "Abs") else term
    target = shapes.other_side(script.context, script.difference, sized)
    if target is None:
        raise Stuck
    bound: Expr = call("div", target, minus(high, low))
    for end, side in ((low, -1), (high, 1)):
        if isinstance(end, Var) and end.name not in free_names(term.body):
            bound = call("mul", num(side), substitute(derivative(target, end.name), {end.name: x}))
    ways: list[tuple[Expr, Expr]] = [(num(0), bound), (call("neg", bound), bound), (bound, num(1))]
    if shapes.terms_of([term.body], "apply", "grad"):
        # What a function of some class changes by along a line grows with the way gone.
        slope = shapes.formula("2*Abs(c)*(x - a)/(b - a)**2", c=target, x=x, a=low, b=high)
        ways.insert(0, (call("neg", slope), slope))
    for below, above in ways:
        if script.attempt(_between, term, x, below, above, share=0.5, splits=True):
            return
    raise Stuck


def _between(script: Script, term: Bind, x: Var, below: Expr, above: Expr) -> None:
    for part in (below, above):
        evaluate(script, Bind("Integral", (x.name,), part, term.args))
    f, g, h = (Function((x.name,), part) for part in (opened(term, x), below, above))
    script.theorem("integral_between", f=f, g=g, h=h, a=term.args[0], b=term.args[1])
