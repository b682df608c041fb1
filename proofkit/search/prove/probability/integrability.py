"""Showing that a mean or a supremum is defined, by a bound for which it is."""

from __future__ import annotations

from collections.abc import Iterator

from proofkit.language.operators import OPPOSITE
from proofkit.language.tree import (
    Bind,
    Call,
    Expr,
    Var,
    call,
    children,
    conjuncts,
    defined,
    free_names,
    num,
    op_of,
    opened,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.trusted.algebra.context import Context

_MAX_ENVELOPES = 3


def dominate(script: Script, term: Call | Bind) -> None:
    """Show that a mean or a supremum is defined, from one that is known to be or from a constant bound."""
    if not script.first_time(("dominate", term)):
        raise Stuck
    known = Forms(script.context)
    # It may be only that a term inside is not known to be defined, which no bound would mend.
    inside = (
        shapes.terms_of(term.args, "Sum", "Product", "Sup", "Inf", "Mean") if isinstance(term, Call) else []
    )
    doubtful = [part for part in inside if known.normal(part) is None]
    if any(script.first_time(("inside", part)) and script.can_have(defined(part)) for part in doubtful):
        return
    attempts = (
        (script.attempt(_dominated, term.args[0], bound, share=0.3) for bound in _envelopes(script, term))
        if isinstance(term, Call)
        else (script.attempt(_like, term, other, share=0.4) for other in _alike(script, term))
    )
    if not any(attempts):
        raise Stuck


def _dominated(script: Script, body: Expr, bound: Expr) -> None:
    script.theorem("dominated", U=body, V=bound)


def _defined(context: Context, term: Call | Bind) -> list[Call | Bind]:
    """The others of its kind that are known to be defined, the latest first."""
    terms = (children(fact)[0] for fact in reversed(context.facts) if shapes.only_defines(fact))
    return [
        other for other in terms if isinstance(other, Call | Bind) and other.op == term.op and other != term
    ]


def _alike(script: Script, term: Bind) -> list[Bind]:
    others = [
        other
        for other in _defined(script.context, term)
        if isinstance(other, Bind) and other.args == term.args
    ]
    return [
        *others[:_MAX_ENVELOPES],
        Bind(term.op, term.names, num(-100 if term.op == "Inf" else 100), term.args),
    ]


def _like(script: Script, term: Bind, other: Bind) -> None:
    x = script.fresh("h", term, other)
    f, g = (Function((x.name,), opened(one, x)) for one in (term, other))
    if term.op == "Mean":
        law, support = children(term.args[0])
        script.theorem("mean_dominated", H=support, Q=law, f=f, g=g)
    else:
        script.theorem(
            "supremum_monotone" if term.op == "Sup" else "infimum_antitone", H=term.args[0], f=f, g=g
        )


def _envelopes(script: Script, term: Call) -> Iterator[Expr]:
    context = script.context
    others = [other for other in reversed(_defined(context, term)) if context.scalar_if_defined(other)]
    integrable = [other.args[0] for other in others]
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
    for other in integrable[-_MAX_ENVELOPES:]:
        yield call("Abs", other)
