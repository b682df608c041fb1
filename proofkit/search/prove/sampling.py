"""Values at sample points, which tell the search what is worth trying."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence

from flint import arb, fmpq

from proofkit.language.tree import Call, Expr, Num
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.evaluation.functions import NAN, apply_ball

Point = dict[Expr, arb]
_DIRECT = ("exp", "log", "sin", "cos", "erf", "atan")


def value(expr: Expr, point: Point) -> arb:
    """`point` maps unknowns to balls, and remembers the values of other terms."""
    if expr in point:
        return point[expr]
    if isinstance(expr, Num):
        return arb(fmpq(expr.value.numerator, expr.value.denominator))
    if not isinstance(expr, Call):
        return NAN
    args = [value(arg, point) for arg in expr.args]
    point[expr] = getattr(args[0], expr.op)() if expr.op in _DIRECT else apply_ball(expr.op, args)
    return point[expr]


def at(poly: Poly, point: Point) -> arb:
    total = arb(0)
    for monomial, weight in poly.terms.items():
        term = arb(weight)
        for atom, k in monomial:
            base = value(atom.expr, point)
            term *= (
                base
                if k == 1
                else base**k
                if isinstance(k, int)
                else base ** arb(fmpq(k.numerator, k.denominator))
            )
        total += term
    return total


def sign(ball: arb) -> int:
    return 1 if ball > 0 else -1 if ball < 0 else 0


def signs_at(script: Script, poly: Poly, points: Sequence[Point]) -> set[int]:
    script.spend(len(points) * (10 + 3 * len(poly.terms)))
    return {sign(at(poly, point)) for point in points} - {0}


def samples(script: Script, *polys: Poly, count: int = 16) -> list[Point]:
    """Points that meet the related facts, if such are easy to draw. Each unknown is drawn on its own."""
    context, draw = script.context, random.Random(0)
    facts = shapes.related(context, *polys)
    declared = {name: position for position, name in enumerate(context.domains)}
    order = sorted(
        shapes.unknowns(*polys, *facts), key=lambda u: declared.get(getattr(u, "name", ""), len(declared))
    )
    due: dict[Expr, list] = {unknown: [] for unknown in order}
    own = [poly for unknown in order if (poly := context.scalar_if_defined(unknown)) and poly.atoms]
    for fact in (*facts, *own):
        last = max(shapes.unknowns(fact), key=lambda u: order.index(u) if u in due else -1, default=None)
        if last in due and len(allowed := context.signs(fact)) < 3:
            due[last].append((fact, allowed, shapes.linear_in(fact, last)))
    whole = {
        unknown for unknown in order if (p := context.scalar_if_defined(unknown)) and context.is_integer(p)
    }
    points: list[Point] = []
    for tries in range(5 * count):
        script.spend(12 * (len(order) + len(facts)))
        if len(points) == count or (tries == 2 * count and not points):
            break
        point: Point = {}
        if all(_assign(point, unknown, due[unknown], unknown in whole, draw) for unknown in order):
            points.append(point)
    return points


def _assign(point: Point, unknown: Expr, facts: list, whole: bool, draw: random.Random) -> bool:
    low, high, exact = -math.inf, math.inf, None
    for _, allowed, line in facts:
        if line and (slope := sign(at(line[0], point))) and allowed != {-1, 1}:
            end = -at(line[1], point) / at(line[0], point)
            exact = end if allowed == {0} else exact
            low = max(low, float(end)) if -slope not in allowed else low
            high = min(high, float(end)) if slope not in allowed else high
    if not low <= high:
        return False
    number = _between(low, high, draw)
    if not math.isfinite(number):
        return False
    point[unknown] = exact if exact is not None else arb(round(number) if whole else number)
    found = ((at(fact, point), allowed) for fact, allowed, _ in facts)
    return all(ball.is_finite() and sign(ball) in allowed for ball, allowed in found)


def _between(low: float, high: float, draw: random.Random) -> float:
    if draw.random() < 0.2 and math.isfinite(end := draw.choice((low, high))):
        return end
    distance = math.exp(draw.gauss(0, 1.8))
    if math.isinf(low) and math.isinf(high):
        return draw.choice((-1, 1)) * distance
    if math.isinf(low) or math.isinf(high):
        return high - distance if math.isinf(low) else low + distance
    return low + (high - low) * distance / (1 + distance)


def plausible(script: Script) -> bool:
    """False if the goal fails at a point that meets the facts, so that scalar reasoning cannot show it."""
    gap = script.gap
    involved = shapes.unknowns(gap, *shapes.related(script.context, gap))
    if shapes.terms_of(involved, "dot", "trace", "norm", "fronorm"):
        return True
    points = samples(script, gap, count=10)
    if script.strict and any(at(gap, point).is_zero() for point in points):
        return False
    found = signs_at(script, gap, points)
    return not found if script.comparison.op == "==" else script.comparison.op == "!=" or -1 not in found
