"""Infinite sums: their values, and bounds on their tails."""

from __future__ import annotations

from proofkit.language.operators import range_of
from proofkit.language.tree import (
    INFINITY,
    Bind,
    Expr,
    Var,
    call,
    children,
    free_names,
    minus,
    num,
    op_of,
    opened,
    substitute,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import equations
from proofkit.search.prove.calculus import end_values
from proofkit.search.prove.facts import forms
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.magnitudes import Magnitudes
from proofkit.search.prove.script import Function, Script, Stuck, finishing, for_each
from proofkit.search.prove.sums import antidifferences
from proofkit.trusted.algebra.signs import NONNEGATIVE


def evaluate(script: Script, term: Bind) -> None:
    """Make the value of an infinite sum a fact, and read the term as that value."""
    k = script.fresh("k", term)
    _telescope(script, term, k, antidifferences.of_summand(script, term, k))


def as_geometric(script: Script, term: Bind) -> None:
    """Read a series as its value, if its index stands only in exponents and a factorial."""
    k, ratios, first = script.fresh("k", term), list[Expr](), term.args[0]
    factors, factorial = forms.factors(opened(term, k)), call("factorial", k)
    divided = factors.count(inverse := call("div", num(1), factorial)) - factors.count(factorial)
    powers = [one for one in factors if one not in (factorial, inverse)]
    for factor in (one for one in powers if k.name in free_names(one)):
        base, exponent = children(factor) if op_of(factor) == "pow" else (k, k)
        if k.name in free_names(base):
            raise Stuck
        ratios.append(call("pow", base, minus(*(substitute(exponent, {k.name: num(at)}) for at in (1, 0)))))
    at: dict[str, Expr | Function] = {"f": Function((k.name,), opened(term, k)), "a": first}
    if divided:
        scale = substitute(forms.product(powers), {k.name: num(0)})
        script.theorem("exponential_terms", **at, r=forms.product(ratios), c=scale)
    else:
        script.theorem("geometric_terms", **at, r=forms.product(ratios))
    equations.solve_for(script, term)


def _telescope(script: Script, term: Bind, k: Var, primitive: Expr) -> None:
    end = Bind("Limit", (k.name,), primitive, (INFINITY,))
    end_values.evaluate(script, end)
    value, low = script.scalar(end).expr, term.args[0]
    functions = {"f": Function((k.name,), opened(term, k)), "g": Function((k.name,), primitive)}
    script.theorem("series_telescopes", **functions, a=low, L=value)
    script.replace(term, minus(value, substitute(primitive, {k.name: low})))


def respell(script: Script, term: Expr) -> bool:
    """Add that a series equals one in a fact whose terms differ only by arithmetic."""
    if not (isinstance(term, Bind) and term.op == "Sum" and INFINITY in term.args):
        return False
    k, known = script.fresh("k", term), Forms(script.context)
    others = [
        one for one in shapes.binders_of(script.context.facts, "Sum") if one.args == term.args and one != term
    ]
    return any(
        script.offer(
            "series_congruent",
            f=Function((k.name,), opened(other, k)),
            g=Function((k.name,), opened(term, k)),
            a=term.args[0],
        )
        for other in others
        if known.same(opened(other, k), opened(term, k))
    )


def dominate(script: Script, term: Bind) -> None:
    """Put a series between two with a closed form, by a bound on the members of families in its terms."""
    k = script.fresh("k", term)
    inner, body = script.context.declare(k.name, range_of(term)), opened(term, k)
    sizes, factors = Magnitudes(script, inner, frozenset([k.name])), forms.factors(body)
    opaque = [one for one in factors if sizes.moves(one) and any(map(op_of, shapes.written_unknowns(one)))]
    bounds = [sizes.of(one) for one in opaque]
    if not bounds or any(sizes.moves(bound.value) for bound in bounds):
        raise Stuck
    above = forms.product(
        [*(bound.value for bound in bounds), *(one for one in factors if one not in opaque)]
    )
    signed = inner.scalar_if_defined(body) and inner.signs_of(body) <= NONNEGATIVE
    below = num(0) if signed else call("neg", above)
    for part in (below, above):
        evaluate(script, Bind("Sum", (k.name,), part, term.args))
    show = for_each(k, finishing(*(bound.add for bound in bounds)))
    f, g, h = (Function((k.name,), part) for part in (body, below, above))
    script.use("theorem", show, name="series_between", at={"f": f, "g": g, "h": h, "a": term.args[0]})


def enclose(script: Script, term: Bind) -> None:
    """Bound a tail by the telescoping series that the other side of the goal suggests."""
    k, start = script.fresh("k", term), term.args[0]
    target = shapes.other_side(script.context, script.difference, term)
    name = min(free_names(start), default="")
    line = shapes.linear_in(script.scalar(start), Var(name))
    if target is None or line is None:
        raise Stuck
    tail = substitute(target, {name: minus(k, line[1].expr)})
    bound = minus(tail, substitute(tail, {k.name: shapes.plus(k, 1)}))
    for part, primitive in ((num(0), num(0)), (bound, call("neg", tail))):
        _telescope(script, Bind("Sum", (k.name,), part, term.args), k, primitive)
    f, g, h = (Function((k.name,), part) for part in (opened(term, k), num(0), bound))
    script.theorem("series_between", f=f, g=g, h=h, a=start)
