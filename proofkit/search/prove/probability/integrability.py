"""Showing that an expectation is defined, by a bound whose expectation is."""

from __future__ import annotations

from collections.abc import Iterator

from proofkit.language.operators import OPPOSITE
from proofkit.language.tree import Expr, Var, call, children, conjuncts, num, op_of
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.context import Context


def dominate(script: Script, body: Expr) -> None:
    """Show that an expectation is defined, from one that is known to be or from a constant bound."""
    if not script.first_time(("dominate", body)):
        raise Stuck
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
    events = [children(fact)[0] for fact in context.facts if op_of(fact) == "surely"]
    ends = [
        side
        for event in events
        for link in conjuncts(event)
        if op_of(link) in OPPOSITE
        for side in children(link)
    ]
    if fixed := [end for end in dict.fromkeys(ends) if not context.is_random(end)]:
        yield call("add", num(1), *(call("pow", end, num(2)) for end in fixed))
    yield num(100)
    if len(integrable) > 1:
        yield call("add", num(1), *integrable)
