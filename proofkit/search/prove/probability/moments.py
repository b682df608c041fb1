"""Averaging what holds at every outcome: the ranges of the variables, their products, and squares."""

from __future__ import annotations

from itertools import combinations

from proofkit.language.domains import Copies, Numbers, Random
from proofkit.language.outcomes import as_random, at_outcome
from proofkit.language.sorts import NUMBER
from proofkit.language.tree import INFINITE, Call, Expr, Var, call, children, free_names, minus, num, op_of
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import forms
from proofkit.search.prove.facts.values import declared
from proofkit.search.prove.magnitudes import Magnitudes
from proofkit.search.prove.matrices import operands
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import ZERO, Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE

_MAX_TERMS = 8


def add_facts(script: Script) -> bool:
    context = script.context
    terms = _expectations(script.gap, *script.related)
    vectors = [mean for mean in script.nearby_terms("Expect") if operands.is_array(script, mean)]
    if not (terms or vectors) or not script.first_time("moments"):
        return False
    used = {name for term in terms for name in script.random_in(term.args[0])}
    margins = _margins(context, used)[:_MAX_TERMS]
    bodies = [*margins, *(term.args[0] for term in terms[:_MAX_TERMS])]
    bodies += [minus(num(1), term.args[0]) for term in terms if shapes.terms_of(term.args, "step")]
    quadratic = [call("mul", a, b) for a, b in combinations(margins, 2)]
    quadratic += [call("pow", minus(term.args[0], term), num(2)) for term in terms[:_MAX_TERMS]]
    bodies += [body for body in quadratic if _is_relevant(context, body, terms, used)]
    for mean in vectors:
        spread = shapes.formula("norm(u - m)**2", u=mean.args[0], m=mean)
        # It is expanded first, since a theorem would make it an opaque term.
        if script.attempt_easily(Script.scalar, call("Expect", spread)):
            bodies.append(spread)
    for body in bodies:
        script.offer("expectation_nonnegative", U=body)
    return True


def add_bounds(script: Script) -> bool:
    """A conditional mean keeps a constant bound on what it averages."""
    means = [term.args[0] for term in script.terms("At") if op_of(term.args[0]) == "Expect_given"]
    added = False
    for body, given in map(children, means[:_MAX_TERMS]):
        added |= _add_generating(script, body, given)
        context, outcomes = script.context.outcome()
        magnitudes = Magnitudes(script, context, frozenset(outcomes.values()))
        if context.typed(body).sort == NUMBER and script.first_time(("bounded", body, given)):
            bound = magnitudes.of(at_outcome(body, outcomes)).value
            if context.signs_of(at_outcome(body, outcomes)) <= NONNEGATIVE:
                added |= script.offer("conditional_nonnegative", U=body, G=given)
            for side in (body, call("neg", body)) if not magnitudes.moves(bound) else ():
                values = {"U": minus(bound, side), "G": given}
                added |= script.attempt(
                    lambda trial, at: trial.theorem("conditional_nonnegative", **at), values, share=0.2
                )
    return added


def _add_generating(script: Script, body: Expr, given: Expr) -> bool:
    """Hoeffding's lemma, for the exponential that is left once the known factors are taken out."""
    factors = forms.factors(children(body)[0]) if op_of(body) == "exp" else []
    moving = [factor for factor in factors if script.context.is_random(factor)]
    domain = declared(script.context, moving[0]) if len(moving) == 1 else None
    if not (isinstance(domain, Random) and isinstance(values := domain.outcomes, Numbers)):
        return False
    rate = forms.product([factor for factor in factors if factor not in moving])
    bounded = values.span.args[1] not in INFINITE
    return bounded and script.offer(
        "conditional_hoeffding", c=values.span.args[1], Y=moving[0], s=rate, G=given
    )


def _expectations(*polys: Poly) -> list[Call]:
    return [term for term in shapes.unknowns(*polys) if isinstance(term, Call) and term.op == "Expect"]


def _margins(context: Context, used: set[str]) -> list[Expr]:
    """What is known not to be negative at any outcome, of these random variables."""
    inner, outcomes = context.outcome()
    copies = [
        (Var(name), domain.values)
        for name in sorted(used)
        if isinstance(domain := context.domains[name], Copies)
    ]
    bounds = [bound for x, law in copies for bound in law.bounds(call("index", x, num(1)))]
    return [minus(*children(bound)[:: 1 if ">" in op_of(bound) else -1]) for bound in bounds] + [
        as_random(fact.expr, outcomes)
        for known in shapes.known(inner)
        for fact in (known, -known)
        if inner.signs(fact) <= NONNEGATIVE
        and not free_names(fact.expr).isdisjoint(outcomes.get(name) for name in used)
    ]


def _is_relevant(context: Context, body: Expr, present: list[Call], used: set[str]) -> bool:
    """Whether the mean of `body` speaks of a higher moment that occurs, and brings in few new ones."""
    terms = _expectations(context.scalar_if_defined(call("Expect", body)) or ZERO)
    higher = any(term in present and op_of(term.args[0]) not in ("", "index") for term in terms)
    return higher and sum(term not in present for term in terms) <= len(used)
