"""Making a polynomial homogeneous by a constraint: given a + b + c == 3, each 1 is (a + b + c)/3."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from proofkit.language.tree import Expr, call, num
from proofkit.search.prove.algebra import rings
from proofkit.search.prove.algebra.rings import Fast
from proofkit.search.prove.algebra.systems import MAX_TERMS, System, is_termwise
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.signs import NULL

_MAX_STEPS = 16


class Homogenised(NamedTuple):
    """`multiplier * numerator == content * poly + remainder`. All but `poly` are lists of factors.

    The multiplier is positive and the content not negative. The remainder is a multiple of the constraint.
    """

    poly: Fast
    multiplier: tuple[Expr, ...] = ()
    content: tuple[Expr, ...] = ()
    remainder: tuple[Expr, ...] = ()


def forms(script: Script, system: System) -> Iterator[Homogenised]:
    """One for each fact that sets a form against a form of another degree, equations first."""
    ring, parts = system.ring, rings.by_total_degree(system.numerator)

    def is_positive(poly: Fast) -> bool:
        return script.evident(call(">", ring.expr(poly), num(0)))

    for fact in sorted(system.facts, key=lambda fact: fact.signs != NULL) if len(parts) > 1 else ():
        sides = rings.by_total_degree(fact.poly)
        if len(sides) != 2 or len(rings.used(fact.poly)) < len(rings.used(system.numerator)):
            continue
        (low, lower), (high, higher) = sides.items()
        lower, higher = (lower, -higher) if is_termwise(lower) else (-lower, higher)
        steps = {divmod(degree - min(parts), high - low): part for degree, part in parts.items()}
        if any(left for _, left in steps) or (count := max(steps)[0]) > _MAX_STEPS:
            continue
        script.spend(100 + count * len(system.numerator) * len(higher))
        poly: Fast = sum(part * lower**k * higher ** (count - k) for (k, _), part in steps.items())
        for side in (lower, higher) if len(poly) <= MAX_TERMS else ():
            weight = (side**count * system.numerator - poly) / fact.poly
            if (fact.signs == NULL or is_termwise(weight)) and is_positive(side):
                content = poly.term_content() if poly != 0 and is_positive(poly.term_content()) else ring.one
                square = ring.one if script.strict else _squared_part(script, poly / content)
                multiplier = call("pow", ring.expr(side), num(count))
                remainder = script.scalar(ring.expr(weight)).expr, *fact.factors
                yield Homogenised(
                    poly / content / square**2,
                    (multiplier,),
                    (ring.expr(content), call("pow", ring.expr(square), num(2))),
                    remainder,
                )
                break


def _squared_part(script: Script, poly: Fast) -> Fast:
    """Its zeros may be irrational, where no cut would reach them."""
    script.spend(50 + 5 * len(poly))
    return math.prod((factor ** (k // 2) for factor, k in poly.factor_squarefree()[1]), start=poly**0)


def degree_of_product(system: System) -> int:
    """The n of a constraint such as a*b*c == 1. In the n-th roots of the variables it has every degree."""
    for fact in system.facts:
        if fact.signs == NULL and len(fact.poly) == 2 and 0 in rings.by_total_degree(fact.poly):
            return int(fact.poly.total_degree())
    raise Stuck
