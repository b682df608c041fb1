"""Settling the sign of each factor of the gap on its own."""

from __future__ import annotations

from proofkit.language.tree import call, num
from proofkit.search.prove import sampling
from proofkit.search.prove.script import Script, Split, Stuck
from proofkit.trusted.algebra.signs import NEGATIVE, NONZERO, NULL

_MAX_TERMS_TO_SPLIT_ON = 3


def by_factors(script: Script) -> None:
    gap, context = script.gap, script.context
    scale, factors = gap.factors
    if len(factors) == 1 and factors[0][1] == 1:
        raise Stuck
    unsigned = [factor for factor, k in factors if k % 2 == 1 and {-1, 1} <= context.signs(factor)]
    if len(unsigned) == 1 and not script.first_time(("factor", unsigned[0])):
        raise Stuck
    points = sampling.samples(script, gap)
    # The longest factor comes last, when the others have fixed the sign that it needs.
    ordered = sorted(factors, key=lambda item: (item[0] in unsigned, len(item[0].terms)))
    side = 1 if scale > 0 else -1
    for factor, k in ordered:
        if factor in unsigned:
            found = {side} if factor is ordered[-1][0] else sampling.signs_at(script, factor, points)
            if len(found) != 1:
                raise (
                    Stuck
                    if len(factor.terms) > _MAX_TERMS_TO_SPLIT_ON
                    else Split(call(">=", factor.expr, num(0)))
                )
            op = ">" if 1 in found else "<"
            script.bound(factor, op if script.strict or k < 0 else f"{op}=")
        elif script.strict and not script.context.signs(factor) <= NONZERO:
            script.bound(factor, "!=")
        if k % 2 == 1 and script.context.signs(factor) - NULL == NEGATIVE:
            side = -side
    script.close("evident")
