"""The cheap ways to close a comparison: by equations and closed forms, and as a sum of facts."""

from __future__ import annotations

from contextlib import suppress

from proofkit.language.tree import INFINITY, call, num
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.algebra import combination, equations, multiples
from proofkit.search.prove.calculus import end_values, exponentials, integrals, slopes
from proofkit.search.prove.probability import gaussians
from proofkit.search.prove.script import Script, Stuck, Tactic
from proofkit.search.prove.sums import finite, series
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.errors import Rejected

_MAX_SIMPLIFICATIONS = 200


def _closes(script: Script) -> bool:
    """Simplify as far as closed forms and equations go, and close the goal if that was enough."""
    with suppress(Rejected):
        if script.context.evident(script.goal.relation):
            script.close("evident")
            return True
    # Solving an equation is dear, and a side condition would solve it again each time.
    pending = script.depth + len(script.steps) > 0 and equations.are_pending(script)
    if pending and script.context.scalar_if_defined(script.difference) and _is_sum_of_facts(script):
        return True
    for _ in range(_MAX_SIMPLIFICATIONS):
        if not script.context.contradictory and equations.eliminate(script):
            continue
        if script.context.contradictory or script.evident(script.goal.relation):
            script.close("evident")
            return True
        if not _evaluate(script):
            break
    return False


def _evaluate(script: Script) -> bool:
    """Replace one sum or Gaussian expectation by its closed form."""
    if not isinstance(script.normal(script.difference), Poly):
        return False
    if script.comparison.op == "==" and exponentials.merge(script):
        return True
    if script.thorough and finite.closed_form(script):
        return True
    for term in shapes.binders_of([script.gap.expr], "Sum") if script.thorough else ():
        fresh = INFINITY in term.args and script.first_time(("geometric", term))
        if fresh and script.attempt(series.as_geometric, term, share=0.3):
            return True
    for term in shapes.binders_of([script.gap.expr], "Diff") if script.thorough else ():
        if term not in script.context.values and script.attempt(slopes.differentiate, term, share=0.3):
            return True
    for term in shapes.binders_of([script.gap.expr], "Integral"):
        if script.attempt(integrals.respell, term, share=0.3, splits=True):
            return True
    # A fact that speaks of an integral makes it defined, so that nothing has had to work it out.
    for term in (
        shapes.binders_of(script.nearby_terms("Integral"), "Integral")
        if script.generations or script.outlined
        else ()
    ):
        plain = not shapes.terms_of([term.body], "apply")
        if (
            plain
            and script.first_time(("evaluate", term))
            and script.attempt(integrals.evaluate, term, share=0.3)
        ):
            return True
    for term in shapes.binders_of(script.nearby_terms("Limit"), "Limit") if script.thorough else ():
        plain = not shapes.terms_of([term.body], "apply")
        fresh = plain and script.first_time(("evaluate", term))
        if fresh and script.attempt(end_values.evaluate, term, share=0.3, splits=True):
            return True
    return any(
        script.first_time(("evaluate", term))
        and script.attempt(gaussians.evaluate, term, share=0.6, splits=True)
        for term in shapes.binders_of([script.gap.expr], "Normal", "Normal2")
    )


def is_settled(script: Script) -> bool:
    """By simplification, or as a sum of facts."""
    if _closes(script):
        return True
    return isinstance(script.normal(script.difference), Poly) and _is_sum_of_facts(script)


def _is_sum_of_facts(script: Script) -> bool:
    if script.comparison.op == "==":
        return bool(script.related) and script.attempt(both_ways, combination.linear)
    return script.attempt(combination.linear)


def both_ways(script: Script, tactic: Tactic | None = None) -> None:
    def shown(inner: Script) -> None:
        if inner.evident(inner.goal.relation):
            inner.close("evident")
        else:
            (tactic or Script.finish)(inner)

    for op in (">=", "<="):
        script.have(call(op, script.difference, num(0)), shown)
    script.close("evident")


def by_products(script: Script) -> None:
    """As a sum of products of the facts that are there."""
    if script.comparison.op == "==":
        both_ways(script, by_products)
    elif not script.attempt(multiples.by_multiple, share=0.3):
        if not sampling.plausible(script):
            raise Stuck
        combination.nonlinear(script)


def from_facts_alone(script: Script) -> None:
    if not is_settled(script):
        by_products(script)
