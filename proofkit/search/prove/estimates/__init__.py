"""Putting in the bounds that premises give, wherever in a side their terms stand.

With `All(Abs(b[k]) <= K)`, the side `Sum(Abs(a[k]*b[k]), ...)` is at most `Sum(Abs(a[k])*K, ...)`. If the
other side says nothing of b, that is what the author did, and what is left is a simpler claim.
"""

from __future__ import annotations

from proofkit.language.tree import Expr, call
from proofkit.search.prove.estimates.estimator import Estimator
from proofkit.search.prove.estimates.steps import ABOVE, BELOW, Estimate, after
from proofkit.search.prove.estimates.wanted import Wanted
from proofkit.search.prove.facts import forms
from proofkit.search.prove.facts.patterns import oriented
from proofkit.search.prove.script import Script, Stuck


def by_estimates(script: Script) -> None:
    op, *sides = oriented(script.goal.relation)
    if op not in ("<", "<=") or not script.is_main or not script.first_time("estimates"):
        raise Stuck
    low, high = map(forms.total, forms.Forms(script.context).uncommon(sides[0], sides[1], forms.summands))
    above = towards(script, low, high, ABOVE)
    less = above.value if above else low
    below = towards(script, high, less, BELOW)
    if not (found := [one for one in (above, below) if one]):
        raise Stuck
    script.have(call(op, less, below.value if below else high), Script.finish_as_claim)
    after(*found)(script)


def towards(script: Script, term: Expr, other: Expr, side: int) -> Estimate | None:
    """A bound on a term that is made, as far as possible, of what another term is made of."""
    return Estimator(script, script.context, Wanted.of(script.context, other)).of(term, side)
