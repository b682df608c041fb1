"""Bounds on sums and expectations, from bounds on what is summed or averaged.

Each average is replaced by its body, to first order, and the result is shown everywhere. The average of that
expression is the gap itself. This is the proof of the inequalities of Markov, Chebyshev and Jensen alike.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from proofkit.language.outcomes import as_random, at_outcome
from proofkit.language.tree import (
    INFINITY,
    Bind,
    Call,
    Expr,
    Var,
    call,
    children,
    free_names,
    minus,
    num,
    op_of,
    opened,
    walk,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import rounds
from proofkit.search.prove.facts.rounds import Reach
from proofkit.search.prove.probability import conditioning
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE, NULL
from proofkit.trusted.proof import Goal

KINDS = ("Expect", "Sum", "Normal", "Normal2", "Mean", "Lebesgue", "At")
_THEOREMS = {
    "Sum": ("sum_nonnegative", "ab"),
    "Normal": ("normal_nonnegative", "mq"),
    "Normal2": ("pair_nonnegative", "pqc"),
    "Lebesgue": ("lebesgue_nonnegative", "ab"),
}
_MAX_NESTING = 4
_MAX_AVERAGED = 4


def by_pointwise_bound(script: Script) -> None:
    gap = script.gap
    terms = _averages(gap)
    if (
        not terms
        or script.times("pointwise") >= _MAX_NESTING
        or not script.first_time(("pointwise", _over(terms[0])))
    ):
        raise Stuck
    sources = conditioning.sources(script) if terms[0].op == "Expect" else []
    if any(script.attempt(_through, gap, given, share=0.5) for given in sources):
        return
    targets = (gap, *relaxations(script, gap, lambda fact: bool(_averages(fact))))
    if not any(script.attempt(_through, target, None, share=0.8) for target in targets):
        _add_nonnegative(script, terms[0], *_first_order(script, gap, adjusted=True))
        script.finish_lightly()


def _through(script: Script, target: Poly, given: Expr | None) -> None:
    names, body = _first_order(script, target)
    if given is None:
        _add_nonnegative(script, _averages(target)[0], names, body)
    else:
        script.theorem("expectation_nonnegative_given", U=body, G=given)
    rounds.add_instances(script, 1)
    script.finish_lightly()


def add_facts(script: Script) -> bool:
    """The means of what theorems and premises say, at one outcome, of the functions under the means."""
    terms = _averages(script.gap)
    opaque = [term for term in terms if any(op_of(node) == "apply" for node in walk(term))]
    if (
        not opaque
        or terms[0].op not in ("Expect", "At")
        or not script.first_time(("averaged", _over(terms[0])))
    ):
        return False
    inner, outcomes = script.context.outcome()
    goal = call(">=", at_outcome(_first_order(script, script.gap)[1], outcomes), num(0))
    sketch = script.branch(Goal(inner, inner.statement(goal)))
    if not sketch.attempt(rounds.add_instances, 0, Reach.BASIC, share=0.15):
        return False
    values = {x for term in opaque for x in shapes.terms_of([at_outcome(_body(term, []), outcomes)], "apply")}
    wanted = {
        u for x in values if (form := sketch.context.scalar_if_defined(x)) for u in shapes.unknowns(form)
    }
    found = [
        fact
        for fact in shapes.known(sketch.context)
        if fact not in shapes.known(inner) and sketch.context.signs(fact) <= NONNEGATIVE
        if not wanted.isdisjoint(shapes.unknowns(fact))
    ]
    found.sort(key=lambda fact: len(shapes.unknowns(fact)))
    bodies = [as_random(fact.expr, outcomes) for fact in found[:_MAX_AVERAGED]]
    return (
        sum(script.attempt(_add_nonnegative, terms[0], list[Var](), body, share=0.2) for body in bodies) > 0
    )


def _over(term: Call | Bind) -> tuple[Expr | str, ...]:
    """What an average is taken over."""
    if term.op == "At":
        return term.op, children(term.args[0])[1], term.args[1]
    return (term.op,) if term.op == "Expect" else (term.op, *term.args)


def _averages(poly: Poly) -> list[Call | Bind]:
    """The averages that are taken over the same range or law as the first."""
    found = [u for u in shapes.unknowns(poly) if isinstance(u, Call | Bind) and u.op in KINDS]
    found = [term for term in found if term.op != "Sum" or INFINITY not in term.args]
    return [term for term in found if _over(term) == _over(found[0])]


def relaxations(script: Script, gap: Poly, is_relevant: Callable[[Poly], bool]) -> Iterator[Poly]:
    """The gap less a multiple of a premise, chosen to cancel what the two have in common."""
    context = script.context
    for stated, poly in script.stated().items():
        fact = -poly if stated.op in ("<", "<=") else poly
        if not is_relevant(fact):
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
    if term.op == "At":
        return children(term.args[0])[0]
    return opened(term, *names) if isinstance(term, Bind) else term.args[0]


def _first_order(script: Script, poly: Poly, adjusted: bool = False) -> tuple[list[Var], Expr]:
    """An expression whose average is `poly`, with the names that the average binds.

    If `adjusted`, it also uses a known mean or variance.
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
            t: call("mul", count, _body(t, names))
            for t in shapes.terms_of([point], first.op)
            if _over(t) == _over(first)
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
    body: Expr = call("add", call("div", rest.expr, count) if rest.terms else num(0), *parts)
    if first.op == "At":
        (outcome,) = free_names(first.args[1])
        body = as_random(body, script.context.outcome_named(outcome)[0])
    return names, _centred(script, body) if adjusted and first.op == "Expect" else body


def _add_nonnegative(script: Script, like: Call | Bind, names: list[Var], body: Expr) -> None:
    """Add that an average is not negative, as its body is nowhere negative."""
    function = Function(tuple(name.name for name in names), body)
    if like.op == "Expect":
        script.theorem("expectation_nonnegative", U=body)
    elif like.op == "At":
        script.theorem("conditional_nonnegative", U=body, G=children(like.args[0])[1])
    elif like.op == "Mean":
        law, support = children(like.args[0])
        script.theorem("mean_nonnegative", H=support, Q=law, f=function)
    else:
        theorem, keys = _THEOREMS[like.op]
        script.theorem(theorem, f=function, **dict(zip(keys, like.args, strict=True)))


def _centred(script: Script, body: Expr) -> Expr:
    """Less its tangent at a mean that a premise has fixed. The tangent's own mean is zero."""
    fixed: dict[Expr, Expr] = {term: term for term in shapes.terms_of([body], "Expect", "Var", "Prob")}
    for x in map(Var, script.random_in(body)):
        if (mean := script.context.values.get(call("Expect", x))) is not None:
            slope = shapes.replaced(shapes.slope(body, x, [*fixed, x]), {**fixed, x: mean})
            return minus(body, call("mul", slope, minus(x, mean)))
    raise Stuck
