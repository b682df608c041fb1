"""Narrowing in on the least margin of an inequality in one variable, with rigorous values.

Floats are slow and rough for some integrals, so a descent gets few steps. This needs only a dozen values.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

from flint import arb, ctx

from proofkit.language import Call, Claim
from proofkit.language.tree import INFINITY, MINUS_INFINITY
from proofkit.search.budget import Budget
from proofkit.search.trials.fractions import simplest
from proofkit.search.trials.trial import metered
from proofkit.trusted.counterexample import PRECISIONS, WitnessPoint
from proofkit.trusted.errors import Rejected

_PLACES, _MAX_VALLEYS, _STEPS = 12, 3, 12
_GOLDEN = Fraction(38, 100)


def failures(claim: Claim, known: Iterable[Fraction], budget: Budget) -> Iterator[dict[str, str]]:
    """Points where the claim seems to fail, near the local minima among the `known` places."""
    relation, ((name, domain),) = claim.relation, claim.variables
    if not (isinstance(relation, Call) and relation.op in ("<", "<=", ">", ">=")):
        return
    smaller, larger = relation.args if relation.op[0] == "<" else reversed(relation.args)

    def margin(x: Fraction) -> float:
        try:
            with metered(budget, 0.3) as at, ctx.workprec(PRECISIONS[0]):
                values = WitnessPoint(claim, {name: str(x)}, at).values()
                return float(arb(at.value(larger, values) - at.value(smaller, values)))
        except (Rejected, TypeError):
            return math.inf

    places = sorted(set(known))
    if places and not {INFINITY, MINUS_INFINITY} & set(domain.args):
        # The known places crowd at the ends and at 0.
        places = [places[0] + (places[-1] - places[0]) * k / _PLACES for k in range(_PLACES + 1)]
    else:
        places = places[:: len(places) // _PLACES + 1]
    margins = [*map(margin, places)]
    valleys = [k for k in range(1, len(places) - 1) if margins[k] <= min(margins[k - 1], margins[k + 1])]
    for k in sorted(valleys, key=margins.__getitem__)[:_MAX_VALLEYS]:
        (low, best, high), least = places[k - 1 : k + 2], margins[k]
        for _ in range(_STEPS):
            step = _GOLDEN * (high - best if high - best > best - low else low - best)
            x = simplest(*sorted((best + step * 9 / 10, best + step * 11 / 10)))
            if (found := margin(x)) < 0:
                yield {name: str(x)}
            if found < least:
                low, best, high, least = (best, x, high, found) if x > best else (low, x, best, found)
            else:
                low, high = (low, x) if x > best else (x, high)
