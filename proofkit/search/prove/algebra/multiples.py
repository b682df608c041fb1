"""A goal that is one fact, multiplied through by something whose sign is evident."""

from __future__ import annotations

import math

from proofkit.language.tree import op_of
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra import signs
from proofkit.trusted.algebra.polynomial import Atom, Poly, raised
from proofkit.trusted.algebra.signs import NONNEGATIVE, NONZERO, POSITIVE

_MAX_FACTS = 12


def by_multiple(script: Script) -> None:
    gap, context = script.gap, script.context
    wanted = set(shapes.unknowns(gap))
    alike = [fact for fact in script.related if len(fact.terms) > 1 and set(shapes.unknowns(fact)) <= wanted]
    for fact in alike[-_MAX_FACTS:]:
        if (ratio := ratio_of(script, gap, fact)) is not None:
            found = signs.times(context.signs(ratio), context.signs(fact))
            if found <= (POSITIVE if script.strict else NONNEGATIVE):
                script.close("positive", terms=[[-gap], [ratio, fact]])
                return
    raise Stuck


def by_slack(script: Script) -> None:
    """The gap is one of the latest facts, and a rest whose sign is evident."""
    gap, context = script.gap, script.context
    for fact in reversed(shapes.known(context)[-_MAX_FACTS:]):
        if fact.terms.keys() & gap.terms.keys() and script.comparison.op not in ("==", "!="):
            found = signs.plus(context.signs(fact), context.signs(rest := gap - fact))
            if found <= (POSITIVE if script.strict else NONNEGATIVE):
                script.close("positive", terms=[[-gap], [fact], [rest]])
                return
    raise Stuck


def by_scaled_fact(script: Script) -> None:
    """The gap is a stated fact times a product of parameters, and a rest whose sign is evident."""
    gap, context, stated = script.gap, script.context, set(script.stated().values())
    ours = shapes.grouped(gap, _is_compound)
    facts = [fact for fact in script.related if len(fact.terms) > 1 and stated & {fact, -fact}]
    for fact in facts[-_MAX_FACTS:] if script.comparison.op not in ("==", "!=") else ():
        theirs = shapes.grouped(fact, _is_compound)
        for part in [part for part in theirs if part and part in ours][:1]:
            if (ratio := ratio_of(script, ours[part], theirs[part])) is None:
                continue
            multiple = signs.times(context.signs(ratio), context.signs(fact))
            found = signs.plus(multiple, context.signs(rest := gap - ratio * fact))
            if found <= (POSITIVE if script.strict else NONNEGATIVE):
                script.close("positive", terms=[[-gap], [ratio, fact], [rest]])
                return
    raise Stuck


def _is_compound(atom: Atom) -> bool:
    return any(map(op_of, shapes.unknowns(shapes.of_atom(atom))))


def ratio_of(script: Script, gap: Poly, fact: Poly) -> Poly | None:
    """What is left of the gap's factors without the fact's, if nothing that may be zero divides it."""
    script.spend(30 * (len(gap.terms) + len(fact.terms)))
    (above, ours), (below, theirs) = gap.factors, fact.factors
    powers = dict(ours)
    for factor, count in theirs:
        powers[factor] = powers.get(factor, 0) - count
    if not below or any(k < 0 and not script.context.signs(f) <= NONZERO for f, k in powers.items()):
        return None
    return math.prod((raised(factor, k) for factor, k in powers.items()), start=Poly.number(above / below))
