"""Putting in the bounds that premises give, wherever in a side their terms stand.

With `All(Abs(b[k]) <= K)`, the side `Sum(Abs(a[k]*b[k]), ...)` is at most `Sum(Abs(a[k])*K, ...)`. If the
other side says nothing of b, that is what the author did, and what is left is a simpler claim.
"""

from __future__ import annotations

from proofkit.language.tree import ZERO, Bind, Expr, call, op_of
from proofkit.search.prove import sampling, shapes, simplifying
from proofkit.search.prove.estimates.estimator import Estimator
from proofkit.search.prove.estimates.steps import ABOVE, BELOW, Estimate, after
from proofkit.search.prove.estimates.wanted import Wanted
from proofkit.search.prove.facts import forms
from proofkit.search.prove.facts.patterns import oriented
from proofkit.search.prove.script import Script, Stuck


def is_settled(script: Script, share: float) -> bool:
    """One try is enough, also if it fails."""
    fresh = script.is_main and op_of(script.goal.relation) in ("<", "<=", ">", ">=")
    return fresh and script.first_time("estimates") and script.attempt(_by_estimates, share=share)


def _by_estimates(script: Script) -> None:
    op, *sides = oriented(script.goal.relation)
    low, high = map(forms.total, forms.Forms(script.context).uncommon(sides[0], sides[1], forms.summands))
    above = towards(script, low, high, ABOVE)
    less = above.value if above else low
    below = towards(script, high, less, BELOW)
    if not (found := [one for one in (above, below) if one]):
        raise Stuck
    script.have(call(op, less, below.value if below else high), _simpler)
    after(*found)(script)


def _simpler(script: Script) -> None:
    gap = script.context.scalar_if_defined(script.difference)
    # The bounds may have been too crude, which a few values of plain numbers show.
    if gap and not any(map(op_of, shapes.unknowns(gap, *script.related))) and not sampling.plausible(script):
        raise Stuck
    if not script.attempt(simplifying.from_facts_alone, share=0.2):
        script.finish_as_claim()


def define(script: Script, term: Bind) -> None:
    """Show that an extreme is defined, by a bound that the premises give at every point."""
    found = towards(script, term, ZERO, ABOVE if term.op == "Sup" else BELOW)
    if found is None or op_of(found.value) == term.op or not script.first_time(("estimated", term)):
        raise Stuck
    found.add(script)


def towards(script: Script, term: Expr, other: Expr, side: int) -> Estimate | None:
    """A bound on a term that is made, as far as possible, of what another term is made of."""
    return Estimator(script, script.context, Wanted.of(script.context, other)).of(term, side)
