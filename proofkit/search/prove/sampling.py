"""Values at sample points, which tell the search what is worth trying."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import arb

from proofkit.language.tree import Expr, Num, Var
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import ANY, NONZERO, NULL, Signs
from proofkit.trusted.enclosure import Balls
from proofkit.trusted.numbers import apply_ball

Point = dict[Expr, arb]
_DIRECT = ("exp", "log", "sin", "cos", "erf", "atan")
_AT_AN_END = 0.2  # the share of draws that fall on an end of the range, where inequalities are often tight
_SPREAD = 1.8  # of the logarithm of the distance from an end


class Constraint(NamedTuple):
    """A fact that can be tested once some unknown is drawn, with its slope and intercept in that unknown."""

    fact: Poly
    allowed: Signs
    line: tuple[Poly, Poly] | None


class _AtPoint(Balls):
    def operate(self, op: str, *args: Any) -> arb:
        # On a narrow ball, Arb's own bounds are tight, and quicker.
        return getattr(args[0], op)() if op in _DIRECT else apply_ball(op, args)


def value(expr: Expr, point: Point) -> arb:
    """`point` maps unknowns to balls, and remembers the values of other terms."""
    return _AtPoint(point).of(expr)


def at(poly: Poly, point: Point) -> arb:
    total = arb(0)
    for monomial, weight in poly.terms.items():
        term = arb(weight)
        for atom, k in monomial:
            term *= value(atom.expr, point) ** (k if isinstance(k, int) else value(Num(k), point))
        total += term
    return total


def sign(ball: arb) -> int:
    return 1 if ball > 0 else -1 if ball < 0 else 0


def signs_at(script: Script, poly: Poly, points: Sequence[Point]) -> set[int]:
    script.spend(len(points) * (10 + 3 * len(poly.terms)))
    return {sign(at(poly, point)) for point in points} - {0}


def samples(script: Script, *polys: Poly, count: int = 16, spread: float = _SPREAD) -> list[Point]:
    """Points that meet the related facts, if such are easy to draw. Each unknown is drawn on its own."""
    return meeting(script, polys, shapes.related(script.context, *polys), count, spread)


def meeting(
    script: Script, polys: Sequence[Poly], facts: list[Poly], count: int, spread: float = _SPREAD
) -> list[Point]:
    """The same for only these facts."""
    context, draw = script.context, random.Random(0)
    declared: dict[Expr, int] = {Var(name): position for position, name in enumerate(context.domains)}
    order = sorted(shapes.unknowns(*polys, *facts), key=lambda unknown: declared.get(unknown, len(declared)))
    forms = {unknown: form for unknown in order if (form := context.scalar_if_defined(unknown))}
    due = _constraints(context, order, [*facts, *forms.values()])
    whole = {unknown for unknown, form in forms.items() if context.is_integer(form)}
    points: list[Point] = []
    for tries in range(5 * count):
        if len(points) == count or (tries == 2 * count and not points):
            break
        point: Point = {}
        if all(_assign(point, unknown, due[unknown], unknown in whole, draw, spread) for unknown in order):
            points.append(point)
        script.spend(sum(8 + 8 * len(fact.terms) for u in order if u in point for fact, _, _ in due[u]) + 20)
    return points


def _constraints(context: Context, order: list[Expr], facts: list[Poly]) -> dict[Expr, list[Constraint]]:
    """Each fact, under the last of its unknowns to be drawn."""
    places = {unknown: position for position, unknown in enumerate(order)}
    due: dict[Expr, list[Constraint]] = {unknown: [] for unknown in order}
    for fact in facts:
        drawn = [places[unknown] for unknown in shapes.unknowns(fact) if unknown in places]
        if drawn and (allowed := context.signs(fact)) != ANY:
            last = order[max(drawn)]
            due[last].append(Constraint(fact, allowed, shapes.linear_in(fact, last)))
    return due


def _assign(
    point: Point, unknown: Expr, due: list[Constraint], whole: bool, draw: random.Random, spread: float
) -> bool:
    low, high, exact = -math.inf, math.inf, None
    for _, allowed, line in due:
        if line and (slope := sign(at(line[0], point))) and allowed != NONZERO:
            end = -at(line[1], point) / at(line[0], point)
            if allowed == NULL:
                exact = end
            if -slope not in allowed:
                low = max(low, float(end))
            if slope not in allowed:
                high = min(high, float(end))
    if not (low <= high and math.isfinite(number := _between(low, high, draw, spread))):
        return False
    point[unknown] = exact if exact is not None else arb(round(number) if whole else number)
    found = ((at(fact, point), allowed) for fact, allowed, _ in due)
    return all(ball.is_finite() and sign(ball) in allowed for ball, allowed in found)


def _between(low: float, high: float, draw: random.Random, spread: float) -> float:
    if draw.random() < _AT_AN_END and math.isfinite(end := draw.choice((low, high))):
        return end
    distance = math.exp(draw.gauss(0, spread))
    if math.isinf(low) and math.isinf(high):
        return draw.choice((-1, 1)) * distance
    if math.isinf(low) or math.isinf(high):
        return high - distance if math.isinf(low) else low + distance
    return low + (high - low) * distance / (1 + distance)


def plausible(script: Script, count: int = 10, spread: float = _SPREAD) -> bool:
    """False if the goal fails at a point that meets the facts, so that scalar reasoning cannot show it."""
    gap, op = script.gap, script.comparison.op
    # Inner products that are drawn one by one need not be those of any vectors.
    if op == "!=" or shapes.terms_of(
        shapes.unknowns(gap, *script.related), *shapes.INNER_PRODUCTS, *shapes.LENGTHS
    ):
        return True
    points = samples(script, gap, count=count, spread=spread)
    if script.strict and any(at(gap, point).is_zero() for point in points):
        return False
    found = signs_at(script, gap, points)
    return not found if op == "==" else -1 not in found
