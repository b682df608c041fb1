"""Showing that an expectation is defined, by a bound whose expectation is."""

from __future__ import annotations

from collections.abc import Iterator

from proofkit.language.operators import OPPOSITE
from proofkit.language.tree import Bind, Expr, Var, call, children, conjuncts, defined, free_names, num, op_of
from proofkit.search.prove import shapes
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.context import Context


def dominate(script: Script, body: Expr) -> None:
    """Show that an expectation is defined, from one that is known to be or from a constant bound."""
    if not script.first_time(("dominate", body)):
        raise Stuck
    known = Forms(script.context)
    # It may be only that a sum inside is not known to be defined, which no bound would mend.
    doubtful = [term for term in shapes.terms_of([body], "Sum", "Product") if known.normal(term) is None]
    if any(script.first_time(("sum", term)) and script.can_have(defined(term)) for term in doubtful):
        return
    if not any(
        script.attempt(_dominated, body, bound, share=0.3) for bound in _envelopes(script.context, body)
    ):
        raise Stuck


def _dominated(script: Script, body: Expr, bound: Expr) -> None:
    script.theorem("dominated", U=body, V=bound)


def _envelopes(context: Context, body: Expr) -> Iterator[Expr]:
    terms = (children(fact)[0] for fact in context.facts if shapes.only_defines(fact))
    integrable = [
        children(term)[0] for term in terms if op_of(term) == "Expect" and children(term)[0] != body
    ]
    integrable = [other for other in integrable if context.scalar_if_defined(call("Expect", other))]
    # A bare variable is seldom an envelope, since it may be negative.
    for other in sorted(integrable, key=lambda other: isinstance(other, Var)):
        yield from (other, shapes.plus(other, 1))
    bodies = (fact.body if isinstance(fact, Bind) else fact for fact in context.facts)
    events = [children(fact)[0] for fact in bodies if op_of(fact) == "surely"]
    ends = [
        side
        for event in events
        for link in conjuncts(event)
        if op_of(link) in OPPOSITE
        for side in children(link)
        if free_names(side) <= context.domains.keys()
    ]
    if fixed := [end for end in dict.fromkeys(ends) if not context.is_random(end)]:
        yield call("add", num(1), *(call("pow", end, num(2)) for end in fixed))
    yield num(100)
    if len(integrable) > 1:
        yield call("add", num(1), *integrable)
