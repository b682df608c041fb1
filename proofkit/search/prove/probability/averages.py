"""Bounds on sums and expectations, from bounds on what is summed or averaged.

Each average is replaced by its body, to first order, and the result is shown everywhere. The average of that
expression is the gap itself. This is the proof of the inequalities of Markov, Chebyshev and Jensen alike.
"""

from __future__ import annotations

from collections.abc import Iterator

from proofkit.language.tree import (
    INFINITY,
    Bind,
    Call,
    Expr,
    Var,
    call,
    minus,
    num,
    opened,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import rounds
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE, NULL

KINDS = ("Expect", "Sum", "Normal", "Normal2")
_THEOREMS = {
    "Sum": ("sum_nonnegative", "ab"),
    "Normal": ("normal_nonnegative", "mq"),
    "Normal2": ("pair_nonnegative", "pqc"),
}


def by_pointwise_bound(script: Script) -> None:
    gap = script.gap
    terms = _averages(gap)
    if not terms or not script.first_time(("pointwise", terms[0].op)):
        raise Stuck
    if not any(script.attempt(_through, target, share=0.8) for target in (gap, *_relaxations(script, gap))):
        _nonnegative(script, gap, adjusted=True)
        script.finish_lightly()


def _through(script: Script, target: Poly) -> None:
    _nonnegative(script, target)
    rounds.add_instances(script, 1)
    script.finish_lightly()


def _averages(poly: Poly) -> list[Call | Bind]:
    """The averages that are taken over the same range or law as the first."""
    found = [
        u
        for u in shapes.unknowns(poly)
        if isinstance(u, Call | Bind) and u.op in KINDS and INFINITY not in u.args
    ]
    return [
        term
        for term in found
        if term.op == found[0].op and (term.op == "Expect" or term.args == found[0].args)
    ]


def _relaxations(script: Script, gap: Poly) -> Iterator[Poly]:
    """The gap less a multiple of a premise about averages, chosen to cancel what the two have in common."""
    context = script.context
    for stated, poly in script.stated().items():
        fact = -poly if stated.op in ("<", "<=") else poly
        if not _averages(fact):
            continue
        pairs = ((shapes.linear_in(gap, u), shapes.linear_in(fact, u)) for u in shapes.unknowns(fact))
        ratios = [(ours[0], theirs[0]) for ours, theirs in pairs if ours and theirs]
        ratios += [(_unaveraged(gap) + shift, _unaveraged(fact)) for shift in (ZERO, ONE, -ONE)]
        for above, below in dict.fromkeys(ratios):
            weight = context.scalar_if_defined(call("div", above.expr, below.expr))
            if (
                weight
                and weight.terms
                and (context.signs(weight) <= NONNEGATIVE or context.signs(fact) == NULL)
            ):
                yield gap - weight * fact


def _unaveraged(poly: Poly) -> Poly:
    return Poly({m: weight for m, weight in poly.terms.items() if not _averages(shapes.unit(m))})


def _body(term: Call | Bind, names: list[Var]) -> Expr:
    return opened(term, *names) if isinstance(term, Bind) else term.args[0]


def _nonnegative(script: Script, poly: Poly, adjusted: bool = False) -> None:
    """Add that `poly` is not negative, as the average of something that is nowhere negative.

    If `adjusted`, that expression also uses a known mean or variance.
    """
    terms, unknowns = _averages(poly), shapes.unknowns(poly)
    if not terms:
        raise Stuck
    first = terms[0]
    names = [
        script.fresh(stem, poly.expr) for stem in "kl"[: len(first.names) if isinstance(first, Bind) else 0]
    ]
    count = shapes.plus(minus(first.args[1], first.args[0]), 1) if first.op == "Sum" else num(1)
    constant = poly.expr
    parts: list[Expr] = []
    for term in terms:
        slope = shapes.slope(poly.expr, term, unknowns)
        parts.append(call("mul", slope, _body(term, names)))
        constant = minus(constant, call("mul", slope, term))
    for term in shapes.terms_of(unknowns, "apply"):
        # The tangent of a function at an average, whose own average is zero.
        point = term.args[1]
        inside: dict[Expr, Expr] = {
            t: call("mul", count, _body(t, names)) for t in shapes.terms_of([point], first.op)
        }
        if inside and term in unknowns:
            tangent = call("dot", Call("grad", term.args), minus(shapes.replaced(point, inside), point))
            parts.append(call("div", call("mul", shapes.slope(poly.expr, term, unknowns), tangent), count))
    rest = script.scalar(constant)
    if adjusted and first.op != "Expect":
        # The normal form has already turned the second moment into the variance. This turns it back.
        if first.op != "Normal" or (line := shapes.linear_in(rest, first.args[1])) is None:
            raise Stuck
        parts.append(shapes.formula("c*(z - m)**2", c=line[0].expr, z=names[0], m=first.args[0]))
        rest = line[1]
    body = call("add", call("div", rest.expr, count) if rest.terms else num(0), *parts)
    if first.op == "Expect":
        script.theorem("expectation_nonnegative", U=_centred(script, body) if adjusted else body)
    else:
        theorem, keys = _THEOREMS[first.op]
        function = Function(tuple(name.name for name in names), body)
        script.theorem(theorem, f=function, **dict(zip(keys, first.args, strict=True)))


def _centred(script: Script, body: Expr) -> Expr:
    """Less its tangent at a mean that a premise has fixed. The tangent's own mean is zero."""
    fixed: dict[Expr, Expr] = {term: term for term in shapes.terms_of([body], "Expect", "Var", "Prob")}
    for x in map(Var, script.random_in(body)):
        if (mean := script.context.values.get(call("Expect", x))) is not None:
            slope = shapes.replaced(shapes.slope(body, x, [*fixed, x]), {**fixed, x: mean})
            return minus(body, call("mul", slope, minus(x, mean)))
    raise Stuck
