"""Inequalities by calculus: a function that rises from zero stays above it.

Where the gap touches zero or the range has no end, boxes cannot help. There the gap is divided by
something that makes its derivative simpler, and the sign of that derivative becomes the next goal.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from flint import arb

from proofkit.language import NoDerivative, derivative
from proofkit.language.tree import Bind, Expr, Var, call, free_names, num, substitute
from proofkit.search.prove import boxes, combination, limits, sampling, shapes
from proofkit.search.prove.sampling import Point
from proofkit.search.prove.script import Function, Script, Split, Stuck
from proofkit.trusted.algebra.polynomial import ONE, Monomial, Poly
from proofkit.trusted.algebra.terms import INFINITE, canonical
from proofkit.trusted.errors import Rejected

MAX_DERIVATIVES = 12
_NEAR_AN_END = [2.0**-k for k in (26, 18, 12, 9, 7, 6, 5)]
_FRACTIONS = [
    *_NEAR_AN_END,
    *((k + 0.37) / 21 for k in range(1, 20)),
    *(1 - t for t in reversed(_NEAR_AN_END)),
]
_DISTANCES = [*_NEAR_AN_END, *(0.043 * 1.32**k for k in range(24)), 64.0, 150.0, 500.0, 3000.0, 1e5]


class Line:
    """The gap as a function of one unknown."""

    def __init__(self, script: Script, unknown: Expr, points: Sequence[Point], among: Sequence[Expr]) -> None:
        self.script, self.unknown, self.gap = script, unknown, script.gap
        self.variable = script.fresh("x", self.gap.expr)
        self.low, self.high = boxes.span(script, unknown, points, among)
        self.alone = shapes.unknowns(self.gap) == [unknown] and not free_names(self.low, self.high)
        self.points = [{unknown: arb(x)} for x in self._grid()] if self.alone else list(points)

    def _grid(self) -> list[float]:
        low, high = self.end_value(self.low), self.end_value(self.high)
        if math.isfinite(low) and math.isfinite(high):
            return [low + (high - low) * t for t in _FRACTIONS]
        upward = [(low if math.isfinite(low) else 0) + d for d in _DISTANCES] if math.isinf(high) else []
        downward = [(high if math.isfinite(high) else 0) - d for d in _DISTANCES] if math.isinf(low) else []
        return [*reversed(downward), *upward]

    @staticmethod
    def end_value(end: Expr) -> float:
        return (
            (math.inf, -math.inf)[INFINITE.index(end)] if end in INFINITE else float(sampling.value(end, {}))
        )

    def function(self, expr: Expr) -> Expr:
        return shapes.replaced(expr, {self.unknown: self.variable})

    def slope(self, expr: Expr) -> Expr:
        hidden: dict[Expr, Expr] = {u: Var(f"{k}") for k, u in enumerate(shapes.unknowns(self.gap))}
        found = derivative(shapes.replaced(expr, hidden), hidden[self.unknown].name)  # type: ignore[union-attr]
        return shapes.replaced(found, {name: unknown for unknown, name in hidden.items()})

    def signs(self, expr: Expr) -> list[int]:
        self.script.spend(len(self.points) * (30 + 8 * len(self.gap.terms)))
        return [sampling.sign(sampling.value(expr, point)) for point in self.points]

    def holds(self) -> bool:
        values = [sampling.value(self.gap.expr, point) for point in self.points]
        return all(ball.is_finite() and not ball < 0 for ball in values)

    def vanishes_at(self, place: Expr) -> bool:
        """Whether the gap is zero there, going by a few values."""
        there = shapes.replaced(self.gap.expr, {self.unknown: place})
        values = (sampling.value(there, point) for point in self.points[:3])
        return all(ball.contains(0) and ball.rad() < 1e-12 for ball in values)

    def is_regular(self, end: Expr) -> bool:
        there = shapes.replaced(self.gap.expr, {self.unknown: end})
        return end not in INFINITE and sampling.value(there, {}) > 0


def by_calculus(script: Script) -> None:
    level = script.times("derivative")
    gap = script.gap
    points = sampling.samples(script, gap)
    movable = [
        u
        for u in shapes.unknowns(gap)
        if all(
            u == v or not free_names(u) & free_names(v) or not isinstance(u, Var)
            for v in shapes.unknowns(gap)
        )
    ]
    lines = [Line(script, unknown, points, shapes.unknowns(gap)) for unknown in movable[:5]]
    if len(lines) != 1 or not lines[0].alone or not lines[0].holds():
        # Ends that involve other unknowns are a nuisance, but here they may be needed.
        everything = shapes.unknowns(gap, *shapes.related(script.context, gap))
        wider = [Line(script, unknown, points, everything) for unknown in movable[:5]]
        lines = (
            wider
            if len(lines) == 1
            else [
                *lines,
                *(b for a, b in zip(lines, wider, strict=True) if (a.low, a.high) != (b.low, b.high)),
            ]
        )
    lines = [line for line in lines if line.points]
    if level > MAX_DERIVATIVES or not lines or any(-1 in line.signs(gap.expr) for line in lines[:1]):
        raise Stuck
    if len(lines) == 1 and lines[0].alone:
        _in_one_variable(script, lines[0], level)
        return
    plans = [(cost, k, divisor) for k, line in enumerate(lines) for cost, divisor in _divisors(line)]
    for _, k, divisor in sorted(plans, key=lambda plan: plan[:2])[:4]:
        if script.attempt(lambda s, k=k, d=divisor: _along(s, lines[k], d, level), 0.8):  # type: ignore[misc]
            return
    raise Stuck


def _along(script: Script, line: Line, divisor: Poly, level: int) -> None:
    """With parameters: monotone throughout, or on each side of a place where the gap vanishes."""
    directions = set(line.signs(line.slope(call("div", line.gap.expr, divisor.expr)))) - {0}
    if len(directions) <= 1 and len(set(line.signs(divisor.expr)) - {0}) == 1:
        _monotone(script, line, divisor, directions != {-1}, level)
        return
    others = [unknown for unknown in shapes.unknowns(line.gap) if unknown != line.unknown]
    slope = script.context.scalar_if_defined(line.slope(line.gap.expr))
    linear = (shapes.linear_in(factor, line.unknown) for factor, _ in (slope.factors[1] if slope else ()))
    stationary = [shapes.root(*found) for found in linear if found]
    for place in (num(0), num(1), *others, *(call("neg", other) for other in others), *stationary):
        if (place in stationary or line.vanishes_at(place)) and {1, -1} <= set(
            line.signs(call("add", line.unknown, call("neg", place)))
        ):
            script.close("cases", on=call(">", line.unknown, place))
            return
    raise Stuck


def _in_one_variable(script: Script, line: Line, level: int) -> None:
    for place in _touching_points(line):
        raise Split(call(">", line.unknown, place))
    troubled = [end for end in (line.low, line.high) if not line.is_regular(end)]
    if not troubled and script.attempt(boxes.by_cover, 0.7):
        return
    places = [float(point[line.unknown]) for point in line.points]
    for _, divisor in _divisors(line)[:3]:
        slopes = line.signs(line.slope(call("div", line.gap.expr, divisor.expr)))
        pattern = [
            (x, (a, b)) for x, a, b in zip(places, slopes, line.signs(divisor.expr), strict=True) if a and b
        ]
        changes = [(left[0], right[0]) for left, right in pairwise(pattern) if left[1] != right[1]]
        if not changes:
            rising = not pattern or pattern[0][1][0] * pattern[0][1][1] > 0
            if script.attempt(lambda s, d=divisor, r=rising: _monotone(s, line, d, r, level, oriented=True)):  # type: ignore[misc]
                return
        elif troubled and (cut := _cut(line, troubled[0], changes)) is not None:
            if script.attempt(lambda s, c=cut: s.close("cases", on=call(">", line.unknown, num(c)))):  # type: ignore[misc]
                return
    raise Stuck


def _cut(line: Line, end: Expr, changes: list[tuple[float, float]]) -> Fraction | None:
    """A point between a troubled end and the nearest change of direction."""
    edge, lower = line.end_value(end), end == line.low
    change = changes[0][0] if lower else changes[-1][1]
    if len(changes) > 8 or (math.isinf(edge) and abs(change) > 400) or abs(edge - change) < 1e-5:
        return None
    far = change + math.copysign(1 + abs(change) / 2, edge) if math.isinf(edge) else (edge + change) / 2
    return boxes.simple_between(*sorted((change, far)))


def _touching_points(line: Line) -> Iterator[Expr]:
    """Closed forms of the inner points where the gap is zero."""
    low, high = line.end_value(line.low), line.end_value(line.high)
    if low < 0 < high and (line.vanishes_at(num(0)) or line.low in INFINITE and line.high in INFINITE):
        yield num(0)
    slope = line.slope(line.gap.expr)
    pattern = [(float(p[line.unknown]), s) for p, s in zip(line.points, line.signs(slope), strict=True) if s]
    for (left, before), (right, after) in pairwise(pattern):
        if before < 0 < after:
            line.script.spend(40 * (30 + 8 * len(line.gap.terms)))
            for _ in range(40):
                middle = (left + right) / 2
                left, right = (
                    (middle, right)
                    if sampling.value(slope, {line.unknown: arb(middle)}) < 0
                    else (left, middle)
                )
            yield from (place for place in _closed_forms(left) if line.vanishes_at(place))


def _closed_forms(x: float) -> Iterator[Expr]:
    forms = [(x, lambda r: r), (x * x, lambda r: call("mul", num(1 if x > 0 else -1), call("sqrt", r)))]
    forms += [
        (x / math.pi, lambda r: call("mul", r, call("pi"))),
        (math.exp(min(x, 50)), lambda r: call("log", r)),
    ]
    forms += [(math.log(x), lambda r: call("exp", r))] if x > 0 else []
    for number, form in forms:
        ratio = Fraction(number).limit_denominator(1000)
        if abs(ratio - number) < 1e-8 * (1 + abs(number)):
            yield form(num(ratio))


def _divisors(line: Line) -> list[tuple[tuple[int, ...], Poly]]:
    """What to divide the gap by, with the size of the derivative that each leaves, smallest first."""
    groups: dict[Monomial, dict] = {}
    for monomial, weight in line.gap.terms.items():
        special = tuple(
            p for p in monomial if shapes.is_transcendental(p[0]) and shapes.depends(p[0], line.unknown)
        )
        groups.setdefault(special, {})[tuple(p for p in monomial if p not in special)] = weight
    candidates = {ONE: None}
    for special, terms in list(groups.items())[:8] if len(groups) > 1 else ():
        exponential = shapes.unit(tuple(power for power in special if power[0].op == "exp"))
        moving = [(f, k) for f, k in Poly(terms).factors[1] if line.unknown in shapes.unknowns(f)]
        coefficient = line.script.context.scalar_if_defined(
            call("mul", num(1), *(call("pow", f.expr, num(k)) for f, k in moving))
        )
        candidates |= dict.fromkeys((exponential, exponential * (coefficient or ONE)))
    sized = []
    for divisor in candidates:
        line.script.spend(300 + 60 * len(line.gap.terms))
        try:
            context = line.script.context.assume(call("!=", divisor.expr, num(0)))
            slope = line.slope(call("div", line.gap.expr, divisor.expr))
            numerator = context.assume(call("==", slope, slope)).scalar(slope)
        except (NoDerivative, Rejected):
            continue
        sized.append((_size(numerator, line.unknown, divisor != ONE), divisor))
    return sorted(sized, key=lambda item: item[0])


def _size(poly: Poly, unknown: Expr, divided: bool) -> tuple[int, ...]:
    odd = (
        [factor for factor, k in poly.factors[1] if k % 2 and k > 0 and len(factor.terms) > 1]
        if poly.terms
        else []
    )
    monomials = [monomial for factor in odd for monomial in factor.terms]
    special = {
        tuple(p for p in m if shapes.is_transcendental(p[0]) and shapes.depends(p[0], unknown))
        for m in monomials
    }
    lasting = sum(1 for group in special for atom, _ in group if atom.op not in ("exp", "sin", "cos"))
    return lasting, len(special), len(monomials) + 2 * divided


def _monotone(
    script: Script, line: Line, divisor: Poly, rising: bool, level: int, oriented: bool = False
) -> None:
    if script.evident(script.goal.relation):
        script.close("evident")
        return
    for op, end in ((">", line.low), ("<", line.high)):
        inside = call(op, line.unknown, end)
        if (
            end not in INFINITE
            and not script.evident(inside)
            and not script.attempt(lambda s, i=inside: s.have(i, combination.linear))
        ):  # type: ignore[misc]
            *_, edge = goals = script.apply("cases", on=inside)
            script.settle(goals[0], lambda inner: _monotone(inner, line, divisor, rising, level, oriented))
            script.settle(edge, lambda inner, end=end: (inner.replace(line.unknown, end), inner.finish()))  # type: ignore[misc]
            return
    if -1 in line.signs(divisor.expr):
        divisor, rising = -divisor, rising if oriented else not rising
    script.bound(divisor, ">")
    quotient = script.scalar(call("div", line.gap.expr, divisor.expr))
    function, name = line.function(quotient.expr), line.variable.name
    script.tried |= {("derivative", level)}
    start = limits.at_end(script, function, name, line.low, line.high, upper=not rising)
    if start in INFINITE:
        raise Stuck
    floor = script.scalar(start)
    strictly = script.strict and not floor.terms
    script.bound(floor, ">" if script.strict and not strictly else ">=")
    theorem = ("rising" if rising else "falling") + "_strictly" * strictly
    script.theorem(theorem, f=Function((name,), function), a=line.low, b=line.high, L=start)
    statement = Bind(
        "All", (name,), call(">" if strictly else ">=", function, start), (call("()", line.low, line.high),)
    )
    script.use("instance", fact=canonical(statement), at=[line.unknown])
    above = call("add", substitute(function, {name: line.unknown}), call("neg", start))
    script.close("positive", terms=[[-line.gap], [divisor, above], [divisor, floor]])
