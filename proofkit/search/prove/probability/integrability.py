"""Showing that a mean or a supremum is defined, by a bound for which it is."""

from __future__ import annotations

from collections.abc import Iterator

from proofkit.language.operators import range_of
from proofkit.language.outcomes import as_random, at_outcome
from proofkit.language.tree import (
    INFINITY,
    Bind,
    Call,
    Expr,
    Var,
    call,
    children,
    defined,
    num,
    op_of,
    opened,
    ops_in,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import multiples
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.facts.patterns import oriented
from proofkit.search.prove.facts.rules import MAGNITUDES
from proofkit.search.prove.magnitudes import Magnitudes
from proofkit.search.prove.probability import events
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.proof import Goal

_MAX_ENVELOPES = 3


def by_parts(script: Script, term: Expr) -> None:
    """Show that a mean, a supremum or a series is defined, by a bound made from those of its parts."""
    if "envelope" in script.tried or not script.first_time(("parts", term)):
        raise Stuck
    if op_of(term) == "Expect":
        _at_an_outcome(script, children(term)[0])
    elif not isinstance(term, Bind) or (term.op not in ("Mean", "Sup", "Inf") and INFINITY not in term.args):
        raise Stuck
    elif term.op == "Mean":
        _under_a_law(script, term)
    else:
        _of_binder(script, term)


def by_domination(script: Script) -> None:
    """Bound a mean of what is not negative by other means, outcome by outcome. It is then defined too."""
    op, low, high = oriented(script.goal.relation)
    bounds = (oriented(fact)[1:] for fact in script.premises if op_of(fact) in ("<=", ">="))
    means: dict[Expr, Expr] = {
        bound: mean for mean, bound in bounds if op_of(mean) == "Expect" and isinstance(bound, Var)
    }
    high = high if "Expect" in ops_in(high) else shapes.replaced(high, means)
    if op != "<=" or op_of(low) != "Expect" or "Expect" not in ops_in(high):
        raise Stuck
    script.normal(high)
    events.exchange_sums(script, high)
    at = {"U": children(low)[0], "V": events.averaged(high)}
    script.use("theorem", essential=True, name="expectation_dominated", at=at)
    script.finish_lightly()


def by_multiple(script: Script, term: Expr) -> None:
    """A mean exists if its body is a fixed multiple of another's, though its terms alone may have no mean."""
    known = Forms(script.context)
    ours = known.normal(children(term)[0]) if op_of(term) == "Expect" else None
    if not isinstance(ours, Poly) or len(ours.terms) < 2:
        raise Stuck
    for other in shapes.terms_of(script.context.facts, "Expect"):
        theirs = known.normal(other.args[0]) if other != term else None
        if isinstance(theirs, Poly) and len(theirs.terms) == len(ours.terms):
            ratio = multiples.ratio_of(script.branch(Goal(script.context.outcome()[0], term)), ours, theirs)
            if ratio and script.in_scope(ratio.expr) and script.first_time(("multiple", term)):
                script.theorem("same_mean", U=call("mul", ratio.expr, *other.args), V=children(term)[0])
                return
    raise Stuck


def _of_binder(script: Script, term: Bind) -> None:
    bound = Magnitudes(script, script.context, frozenset()).by_parts(term)
    if bound is None or (isinstance(bound.value, Bind) and _parts(bound.value.body) == _parts(term.body)):
        raise Stuck
    bound.add(script)


def _at_an_outcome(script: Script, body: Expr) -> None:
    context, outcomes = script.context.outcome()
    bound = Magnitudes(script, context, frozenset(outcomes.values())).of(at_outcome(body, outcomes))
    envelope = as_random(bound.value, outcomes)
    if _parts(envelope) == _parts(body) and Forms(script.context).normal(call("Expect", envelope)) is None:
        raise Stuck

    def show(inner: Script) -> None:
        inner.use("outcome")
        bound.show(inner)

    script.have(call("<=", call("fronorm", body), envelope), show)
    before, script.tried = script.tried, script.tried | {"envelope"}  # its own bound would be itself again
    script.normal(call("Expect", envelope))
    script.tried = before
    _dominated(script, body, envelope)


def _parts(expr: Expr) -> list[Expr]:
    """The factors, whatever their signs. A bound that has the same ones is no step forward."""
    if op_of(expr) in MAGNITUDES:
        return _parts(children(expr)[0])
    whole = op_of(expr) == "pow" and children(expr)[1] == num(2)
    parts = children(expr)[:1] * 2 if whole else children(expr) if op_of(expr) in ("mul", "dot") else ()
    return sorted((inner for part in parts for inner in _parts(part)), key=repr) or [expr]


def _under_a_law(script: Script, term: Bind) -> None:
    x, support = script.fresh("h", term), range_of(term)
    context = script.context.declare(x.name, support)
    bound = Magnitudes(script, context, frozenset([x.name])).of(opened(term, x))
    if _parts(bound.value) == _parts(bound.term):
        raise Stuck

    def show(inner: Script) -> None:
        inner.use("fix", name=x.name)
        bound.show(inner)

    script.have(Bind("All", (x.name,), bound.relation, (support,)), show)
    _like(script, term, Bind("Mean", (x.name,), bound.value, term.args))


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
    yield num(100)
    if len(integrable) > 1:
        yield call("add", num(1), *integrable)
    for other in integrable[-_MAX_ENVELOPES:]:
        yield call("Abs", other)
