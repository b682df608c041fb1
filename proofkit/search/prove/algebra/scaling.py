"""A homogeneous inequality in two positive unknowns is one about their ratio.

`a*log(a/b) >= 2*(a - sqrt(a*b))` is b times an inequality in t = sqrt(a/b), which calculus can show.
"""

from __future__ import annotations

import math
from fractions import Fraction

from flint import arb

from proofkit.language.domains import Interval
from proofkit.language.tree import INFINITY, Expr, call, num
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.algebra import lemmas
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE, POSITIVE

_PLACES = ((0.7, 1.9), (1.9, 0.7))  # the gap may be defined on only one side of the diagonal


def by_ratio(script: Script) -> None:
    gap, context = script.gap, script.context
    unknowns = shapes.unknowns(gap)
    if len(unknowns) != 2 or any(context.signs(script.scalar(x)) != POSITIVE for x in unknowns):
        raise Stuck
    if (degree := _degree(script, gap, unknowns)) is None:
        raise Stuck
    (a, b), (letter,) = unknowns, lemmas.fresh_letters(script, 1)
    root = math.lcm(*(k.denominator for monomial in gap.terms for atom, k in monomial if atom.expr == a))

    def at_ratio(poly: Poly, ratio: Expr) -> Expr:
        return shapes.replaced(poly.expr, {a: call("pow", ratio, num(root)), b: num(1)})

    premises = [
        call(">" if context.signs(fact) == POSITIVE else ">=", at_ratio(fact, letter), num(0))
        for fact in script.related
        if set(shapes.unknowns(fact)) == {a, b}
        and context.signs(fact) <= NONNEGATIVE
        and _degree(script, fact, unknowns) is not None
    ]
    conclusion = call(">" if script.strict else ">=", at_ratio(gap, letter), num(0))
    positive = Interval("()", (num(0), INFINITY))
    lemma = lemmas.have_for_all(script, {letter: positive}, premises, conclusion, Script.finish)
    ratio = call("pow", call("div", a, b), num(Fraction(1, root)))
    lemmas.use(script, lemma, [ratio])
    script.close("positive", terms=[[-gap], [call("pow", b, num(degree)), at_ratio(gap, ratio)]])


def _degree(script: Script, poly: Poly, unknowns: list[Expr]) -> Fraction | None:
    """The degree of a homogeneous function, going by its values on a ray."""
    script.spend(60 * len(poly.terms))
    for place in _PLACES:
        near, far = (
            sampling.at(poly, {x: arb(k * value) for x, value in zip(unknowns, place, strict=True)})
            for k in (1, 2)
        )
        if far / near > 0:
            degree = math.log2(float(far / near))
            simple = Fraction(degree).limit_denominator(12)
            return simple if abs(simple - degree) < 1e-12 else None
    return None
