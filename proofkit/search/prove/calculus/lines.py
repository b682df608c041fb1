"""The gap as a function of one unknown: its range, where it touches zero, and what would simplify it."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise

from flint import arb

from proofkit.language import NoDerivative
from proofkit.language.tree import INFINITE, INFINITY, MINUS_INFINITY, Expr, call, defined, free_names, num
from proofkit.search.closed_forms import closed_forms
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.sampling import Point
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import ONE, Atom, Poly
from proofkit.trusted.algebra.signs import NEGATIVE, NONNEGATIVE, POSITIVE, Signs
from proofkit.trusted.errors import Rejected

_NEAR_AN_END = [2.0**-k for k in (26, 18, 12, 9, 7, 6, 5)]
# The grids avoid round numbers, where a gap or its slope is likely to vanish.
_FRACTIONS = [
    *_NEAR_AN_END,
    *((k + 0.37) / 21 for k in range(1, 20)),
    *(1 - t for t in reversed(_NEAR_AN_END)),
]

_DISTANCES = [*_NEAR_AN_END, *(0.043 * 1.32**k for k in range(24)), 64.0, 150.0, 500.0, 3000.0, 1e5]
_BISECTIONS = 40
_MAX_DIVISORS = 8


def ends(context: Context, unknown: Expr, among: Sequence[Expr]) -> tuple[list[Expr], list[Expr]]:
    """The lower and the upper bounds on an unknown, from the facts that only involve `among`."""
    found: dict[Signs, list[Expr]] = defaultdict(list)
    for fact in shapes.known(context):
        line = shapes.linear_in(fact, unknown)
        if line and set(shapes.unknowns(fact)) <= set(among) and context.signs(fact) <= NONNEGATIVE:
            found[context.signs(line[0])].append(shapes.root(*line))
    return found[POSITIVE], found[NEGATIVE]


def end_value(end: Expr) -> float:
    if end in INFINITE:
        return math.inf if end == INFINITY else -math.inf
    return float(sampling.value(end, {}))


class Line:
    def __init__(self, script: Script, unknown: Expr, points: Sequence[Point], among: Sequence[Expr]) -> None:
        def position(end: Expr) -> float:
            if not points:
                return end_value(end)
            return sum(math.atan(float(sampling.value(end, point) - point[unknown])) for point in points)

        self.script, self.unknown, self.gap = script, unknown, script.gap
        self.variable = script.fresh("x", self.gap.expr)
        lows, highs = ends(script.context, unknown, among)
        self.low = max(lows, key=position, default=MINUS_INFINITY)
        self.high = min(highs, key=position, default=INFINITY)
        self.alone = shapes.unknowns(self.gap) == [unknown] and not free_names(self.low, self.high)
        self.points = [{unknown: arb(x)} for x in self._grid()] if self.alone else list(points)
        self._point_cost = 30 + 8 * len(self.gap.terms)

    def _grid(self) -> list[float]:
        low, high = end_value(self.low), end_value(self.high)
        if math.isfinite(low) and math.isfinite(high):
            return [low + (high - low) * t for t in _FRACTIONS]
        upward = [(low if math.isfinite(low) else 0) + d for d in _DISTANCES] if math.isinf(high) else []
        downward = [(high if math.isfinite(high) else 0) - d for d in _DISTANCES] if math.isinf(low) else []
        return [*reversed(downward), *upward]

    def function(self, expr: Expr) -> Expr:
        return shapes.replaced(expr, {self.unknown: self.variable})

    def slope(self, divisor: Poly = ONE) -> Expr:
        """Of the gap over the divisor."""
        return shapes.slope(call("div", self.gap.expr, divisor.expr), self.unknown, shapes.unknowns(self.gap))

    def signs(self, expr: Expr) -> list[int]:
        self.script.spend(len(self.points) * self._point_cost)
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

    def touching_points(self) -> Iterator[Expr]:
        """Closed forms of the inner points where the gap is zero; and 0, to halve the whole line."""
        whole = self.low in INFINITE and self.high in INFINITE
        if end_value(self.low) < 0 < end_value(self.high) and (whole or self.vanishes_at(num(0))):
            yield num(0)
        slope = self.slope()
        pattern = [
            (float(p[self.unknown]), s) for p, s in zip(self.points, self.signs(slope), strict=True) if s
        ]
        for (left, before), (right, after) in pairwise(pattern):
            if before < 0 < after:
                yield from filter(self.vanishes_at, closed_forms(self._minimum(slope, left, right)))

    def _minimum(self, slope: Expr, left: float, right: float) -> float:
        self.script.spend(_BISECTIONS * self._point_cost)
        for _ in range(_BISECTIONS):
            middle = (left + right) / 2
            if sampling.value(slope, {self.unknown: arb(middle)}) < 0:
                left = middle
            else:
                right = middle
        return left

    def divisors(self) -> list[tuple[tuple[int, ...], Poly]]:
        """What to divide the gap by, with the size of the derivative that each leaves, smallest first."""
        context, groups = self.script.context, shapes.grouped(self.gap, self._is_special)
        candidates = [ONE]
        for special, coefficient in islice(groups.items(), _MAX_DIVISORS if len(groups) > 1 else 0):
            exponential = shapes.unit(shapes.exponential_part(special))
            moving = [
                call("pow", f.expr, num(k))
                for f, k in coefficient.factors[1]
                if self.unknown in shapes.unknowns(f)
            ]
            candidates += [
                exponential,
                exponential * (context.scalar_if_defined(call("mul", num(1), *moving)) or ONE),
            ]
        sized = []
        for divisor in dict.fromkeys(candidates):
            self.script.spend(300 + 60 * len(self.gap.terms))
            with suppress(NoDerivative, Rejected):
                slope = self.slope(divisor)
                form = context.assume(call("!=", divisor.expr, num(0)), defined(slope)).scalar(slope)
                sized.append((self._size(form, divided=divisor != ONE), divisor))
        return sorted(sized, key=lambda item: item[0])

    def _is_special(self, atom: Atom) -> bool:
        return shapes.is_transcendental(atom) and shapes.depends(atom, self.unknown)

    def _size(self, slope: Poly, divided: bool) -> tuple[int, ...]:
        """How hard the sign of a slope looks. Logarithms and the like count most: slopes can remove them."""
        odd = [factor for factor, k in slope.factors[1] if k % 2 and k > 0 and len(factor.terms) > 1]
        special = {part for factor in odd for part in shapes.grouped(factor, self._is_special)}
        removable = sum(atom.op not in ("exp", "sin", "cos") for part in special for atom, _ in part)
        return removable, len(special), sum(len(factor.terms) for factor in odd) + 2 * divided
