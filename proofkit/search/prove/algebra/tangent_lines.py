"""Sums of one function at each variable, bounded term by term by a tangent.

Given a + b + c + d == 4, `1/(a**2 + 1) + ... >= 2` follows from 1/(u**2 + 1) >= 1 - u/2.
"""

from __future__ import annotations

from proofkit.language.domains import Interval
from proofkit.language.tree import INFINITY, MINUS_INFINITY, Expr, call, minus, num
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import combination, lemmas, systems
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE, POSITIVE


def by_tangent_line(script: Script) -> None:
    unknowns = shapes.unknowns(script.gap)
    first = unknowns[0]
    constraints = [fact for fact in script.related if set(shapes.unknowns(fact)) == set(unknowns)]
    constraint = next(filter(_is_separable, constraints), None)
    if constraint is None or not _is_separable(script.gap) or not script.first_time("tangent line"):
        raise Stuck
    (letter,), centre = lemmas.fresh_letters(script, 1), Poly.number(systems.centre(script)).expr
    f, g = (shapes.replaced(_part(poly, first).expr, {first: letter}) for poly in (script.gap, constraint))

    def at_centre(expr: Expr) -> Expr:
        return script.scalar(shapes.replaced(expr, {letter: centre})).expr

    ratio = at_centre(call("div", *(shapes.slope(part, letter, [letter]) for part in (f, g))))
    above = minus(f, call("mul", ratio, g))
    gain = minus(above, at_centre(above))
    found = script.context.signs(script.scalar(first))
    low = num(0) if found <= NONNEGATIVE else MINUS_INFINITY
    domain = Interval("()" if found == POSITIVE else "[)", (low, INFINITY))
    premises = [
        bound
        for bound in _bounds(script, constraint, first)
        if script.attempt(Script.have, bound, combination.linear)
    ]
    premises = [shapes.replaced(bound, {first: letter}) for bound in premises]
    lemma = lemmas.have_for_all(script, {letter: domain}, premises, call(">=", gain, num(0)), Script.finish)
    for unknown in unknowns:
        lemmas.use(script, lemma, [unknown])
    gains = [script.scalar(shapes.replaced(gain, {letter: unknown})) for unknown in unknowns]
    left = script.gap - Poly.sum(gains) - script.scalar(ratio) * constraint
    script.close("positive", terms=[[-script.gap], [ratio, constraint], [left], *([gain] for gain in gains)])


def _is_separable(poly: Poly) -> bool:
    return all(len(shapes.unknowns(shapes.unit(monomial))) <= 1 for monomial in poly.terms)


def _part(poly: Poly, unknown: Expr) -> Poly:
    return Poly({m: c for m, c in poly.terms.items() if shapes.unknowns(shapes.unit(m)) == [unknown]})


def _bounds(script: Script, constraint: Poly, unknown: Expr) -> list[Expr]:
    """What may hold of one unknown: the constraint without the others, and the facts about it alone."""
    alone = _part(constraint, unknown) + Poly.number(constraint.offset)
    polys = [
        alone,
        *(fact for fact in script.related if shapes.unknowns(fact) == [unknown] and len(fact.terms) > 1),
    ]
    return [call(op, poly.expr, num(0)) for poly in polys for op in (">=", "<=", "!=")]
