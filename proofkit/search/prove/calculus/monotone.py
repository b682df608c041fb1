"""Inequalities by calculus: a function that rises from zero stays above it.

Where the gap touches zero or the range has no end, boxes cannot help. There the gap is divided by
something that makes its derivative simpler, and the sign of that derivative becomes the next goal.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial
from itertools import pairwise

from flint import fmpq

from proofkit.language.domains import Interval
from proofkit.language.tree import INFINITE, Bind, Expr, Var, call, free_names, minus, num, substitute
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.algebra import combination
from proofkit.search.prove.calculus import boxes, end_values, lines
from proofkit.search.prove.calculus.lines import Line
from proofkit.search.prove.script import Function, Script, Split, Stuck
from proofkit.trusted.algebra.polynomial import Poly

MAX_DERIVATIVES = 12
_MAX_UNKNOWNS = 5
_MAX_PLANS = 4
_MAX_TURNS = 8  # a gap that turns more often is a wave, and has no monotone end


def by_calculus(script: Script) -> None:
    found = _lines(script)
    if script.times("derivative") > MAX_DERIVATIVES or not found or -1 in found[0].signs(script.gap.expr):
        raise Stuck
    if len(found) == 1 and found[0].alone:
        _in_one_variable(script, found[0])
        return
    plans = [(size, line, divisor) for line in found for size, divisor in line.divisors()]
    plans.sort(key=lambda plan: plan[0])
    if not any(script.attempt(_along, line, divisor, share=0.8) for _, line, divisor in plans[:_MAX_PLANS]):
        raise Stuck


def _lines(script: Script) -> list[Line]:
    gap = script.gap
    points, unknowns = sampling.samples(script, gap), shapes.unknowns(gap)
    # A variable cannot move alone while another unknown, such as a[k], depends on it.
    movable = [
        u
        for u in unknowns
        if not (isinstance(u, Var) and any(v != u and u.name in free_names(v) for v in unknowns))
    ][:_MAX_UNKNOWNS]
    found = [Line(script, unknown, points, unknowns) for unknown in movable]
    if len(found) == 1 and found[0].alone and found[0].holds():
        return found
    # Ends that involve other unknowns are a nuisance, but here they may be needed.
    everything = shapes.unknowns(gap, *script.related)
    wider = [Line(script, unknown, points, everything) for unknown in movable]
    if len(found) > 1:
        wider = found + [b for a, b in zip(found, wider, strict=True) if (a.low, a.high) != (b.low, b.high)]
    return [line for line in wider if line.points]


def _along(script: Script, line: Line, divisor: Poly) -> None:
    """With parameters: monotone throughout, or on each side of a place where the gap vanishes."""
    directions, sides = (set(line.signs(expr)) - {0} for expr in (line.slope(divisor), divisor.expr))
    if len(directions) <= 1 and len(sides) == 1:
        (side,) = sides
        _monotone(script, line, divisor.scaled(fmpq(side)), rising=(directions != {-1}) == (side > 0))
        return
    others = [unknown for unknown in shapes.unknowns(line.gap) if unknown != line.unknown]
    slope = script.context.scalar_if_defined(line.slope())
    linear = (shapes.linear_in(factor, line.unknown) for factor, _ in (slope.factors[1] if slope else ()))
    stationary = [shapes.root(*found) for found in linear if found]
    for place in (num(0), num(1), *others, *(call("neg", other) for other in others), *stationary):
        if (place in stationary or line.vanishes_at(place)) and {1, -1} <= set(
            line.signs(minus(line.unknown, place))
        ):
            _cut_at(script, line, place)
            return
    raise Stuck


def _cut_at(script: Script, line: Line, place: Expr) -> None:
    script.close("cases", on=call(">", line.unknown, place))


def _in_one_variable(script: Script, line: Line) -> None:
    if (place := next(line.touching_points(), None)) is not None:
        raise Split(call(">", line.unknown, place))
    troubled = [end for end in (line.low, line.high) if not line.is_regular(end)]
    if not troubled and script.attempt(boxes.by_cover, share=0.7):
        return
    places = [float(point[line.unknown]) for point in line.points]
    for _, divisor in line.divisors()[:3]:
        observed = zip(line.signs(line.slope(divisor)), line.signs(divisor.expr), strict=True)
        pattern = [(x, signs) for x, signs in zip(places, observed, strict=True) if all(signs)]
        turns = [(left, right) for (left, before), (right, after) in pairwise(pattern) if before != after]
        if not turns:
            direction, side = pattern[0][1] if pattern else (1, 1)
            if script.attempt(_monotone, line, divisor.scaled(fmpq(side)), direction == side):
                return
        elif troubled and (cut := _cut(line, troubled[0], turns)) and script.attempt(_cut_at, line, cut):
            return
    raise Stuck


def _cut(line: Line, end: Expr, turns: list[tuple[float, float]]) -> Expr | None:
    """A point between a troubled end and the nearest change of direction."""
    edge = lines.end_value(end)
    turn = turns[0][0] if end == line.low else turns[-1][1]
    if len(turns) > _MAX_TURNS or (math.isinf(edge) and abs(turn) > 400) or abs(edge - turn) < 1e-5:
        return None
    far = turn + math.copysign(1 + abs(turn) / 2, edge) if math.isinf(edge) else (edge + turn) / 2
    return num(_simple_between(*sorted((turn, far))))


def _simple_between(low: float, high: float) -> Fraction:
    """A rational with a small denominator in the middle half of an interval."""
    middle, tolerance = (low + high) / 2, (high - low) / 4
    near = (Fraction(round(middle * 2**k), 2**k) for k in range(200))
    return next((point for point in near if abs(point - middle) <= tolerance), Fraction(middle))


def _monotone(script: Script, line: Line, divisor: Poly, rising: bool) -> None:
    """Take the ends of the range as cases of their own, since the theorems are about open intervals."""
    if script.evident(script.goal.relation):
        script.close("evident")
        return
    for op, end in ((">", line.low), ("<", line.high)):
        inside = call(op, line.unknown, end)
        if not (
            end in INFINITE
            or script.evident(inside)
            or script.attempt(Script.have, inside, combination.linear)
        ):
            within, edge = script.apply("cases", on=inside)
            script.settle(within, partial(_monotone, line=line, divisor=divisor, rising=rising))
            script.settle(edge, partial(_at_end, unknown=line.unknown, end=end))
            return
    _inside(script, line, divisor, rising)


def _at_end(script: Script, unknown: Expr, end: Expr) -> None:
    script.replace(unknown, end)
    script.finish()


def _inside(script: Script, line: Line, divisor: Poly, rising: bool) -> None:
    script.bound(divisor, ">")
    quotient = script.scalar(call("div", line.gap.expr, divisor.expr))
    function, name = line.function(quotient.expr), line.variable.name
    script.tried |= {("derivative", script.times("derivative"))}
    start = end_values.at_end(script, function, name, line.low, line.high, upper=not rising)
    if start in INFINITE:
        raise Stuck
    floor = script.scalar(start)
    strictly = script.strict and not floor.terms
    script.bound(floor, ">" if script.strict and not strictly else ">=")
    theorem = ("rising" if rising else "falling") + ("_strictly" if strictly else "")
    script.theorem(theorem, f=Function((name,), function), a=line.low, b=line.high, L=start)
    conclusion = call(">" if strictly else ">=", function, start)
    script.instance(Bind("All", (name,), conclusion, (Interval("()", (line.low, line.high)),)), line.unknown)
    above = minus(substitute(function, {name: line.unknown}), start)
    script.close("positive", terms=[[-line.gap], [divisor, above], [divisor, floor]])
