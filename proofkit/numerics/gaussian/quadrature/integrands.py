"""A function of one Gaussian variable in mpmath: its expectation, and its smoothing by a Gaussian."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from itertools import pairwise

from proofkit.language.errors import InputError
from proofkit.language.tree import Call, Expr
from proofkit.numerics.gaussian.quadrature.rule import QuadratureRule, Real
from proofkit.numerics.piecewise import algebra
from proofkit.numerics.piecewise.narrow_features import narrow_cells
from proofkit.numerics.piecewise.pieces import kinks, split


class Standardised:
    """z -> f(mean + deviation*z), with its kinks in z and the range that matters."""

    def __init__(self, rule: QuadratureRule, expr: Expr, mean: Fraction, variance: Fraction) -> None:
        self.rule, mp = rule, rule.mp
        self.mean, self.deviation = rule.number(mean), mp.sqrt(rule.number(variance))
        limit = 2 * math.ceil(rule.reach) + 16
        self._find_narrow_cells(expr, rule.reach + 2)
        while True:
            reach = 2 ** max(6, int(mp.mag(abs(self.mean) + limit * self.deviation)))
            pieces = split(expr, 256 * (mp.prec // 256 + 1), reach)
            self.pieces = [piece.formula for piece in pieces]
            self.kinks = [(rule.number(kink - mean)) / self.deviation for kink in kinks(pieces, mp.prec)]
            self._formulas = [rule.formula(formula) for formula in self.pieces]
            marks = self.ends(limit, range(-limit, limit, 2))
            sizes = {z: self(z) ** 2 * rule.density(z) for z in ((a + b) / 2 for a, b in pairwise(marks))}
            peak = max(sizes.values())
            self.reach = max(
                [rule.reach, *(float(abs(z)) + 2 for z in sizes if sizes[z] > peak * rule.tolerance)]
            )
            if self.reach < limit:
                # A narrow feature far out counts only if there is little else.
                wanted = limit if peak < 1e-12 else self.reach
                if wanted <= self._searched:
                    break
                self._find_narrow_cells(expr, wanted)
            elif (limit := 2 * limit) > 4096:
                raise InputError("the function grows too fast in a tail: its square has no expectation")
        self.norm = mp.sqrt(mp.fdot(zip(sizes.values(), (b - a for a, b in pairwise(marks)), strict=True)))

    def _find_narrow_cells(self, expr: Expr, reach: float) -> None:
        """Their centres become ends of intervals, and `finest` is the least width, both in z."""
        mp, number = self.rule.mp, self.rule.number
        first, last = (
            mp.floor(self.mean - reach * self.deviation),
            mp.ceil(self.mean + reach * self.deviation),
        )
        cells = narrow_cells(expr, int(first), int(last), mp.prec)
        self._searched = reach
        self._centres = [(number(cell.centre) - self.mean) / self.deviation for cell in cells[::2]]
        self.finest = min((float(number(cell.width) / self.deviation) for cell in cells), default=math.inf)

    def __call__(self, z: Real) -> Real:
        return self._formulas[bisect_left(self.kinks, z)](self.mean + self.deviation * z)

    @property
    def marks(self) -> list[Real]:
        """A wide law would step over what the formula does near 0, and any law over a narrow feature."""
        ladder = [side * 4**k for k in range(int(self.rule.mp.mag(self.deviation)) // 2) for side in (1, -1)]
        return [(u - self.mean) / self.deviation for u in ladder] + self._centres

    def ends(self, reach: float, more: Iterable[Real] = ()) -> list[Real]:
        inner = {*self.kinks, *self.marks, *more, *range(-4 * int(reach // 4), int(reach) - 1, 4)}
        return [self.rule.mp.mpf(z) for z in sorted({-reach, reach, *(z for z in inner if abs(z) < reach)})]

    def integrate(self, weight: Callable[[Real], Real], ends: list[Real], scale: Real) -> tuple[Real, Real]:
        rule = self.rule

        def integrand(z: Real) -> Real:
            value = self(z)
            return value * rule.density(z) * weight(z) if value else value

        leaves = rule.leaves(integrand, ends, scale)
        return rule.mp.fsum(value for _, value in leaves), len(leaves) * rule.tolerance * scale / 2

    def expect(self) -> tuple[Real, Real]:
        return self.integrate(lambda z: 1, self.ends(self.reach), self.norm)

    @cached_property
    def terms(self) -> list[list[tuple[Real, int, Real]]] | None:
        """Each piece as a sum of c * u**k * exp(r*u), if all have that form."""
        try:
            return [_exponential_terms(self.rule, formula) for formula in self.pieces]
        except _NoClosedFormError:
            return None

    def smoothed(self, spread: Real, reach: float) -> Callable[[Real], Real]:
        """y -> E self(y + spread*Z)."""
        if not spread:
            return self
        if self.terms is None:
            return self._smoothed_by_panels(spread, reach)
        return lambda y: self.rule.mp.fsum(self._smoothed_terms(y, spread))

    def _smoothed_terms(self, y: Real, spread: Real) -> Iterator[Real]:
        mp, rule = self.rule.mp, self.rule
        centre, width = self.mean + self.deviation * y, self.deviation * spread

        @cache
        def tail(index: int, rate: Real, power: int) -> Real:
            """The integral of u**power under the law tilted by exp(rate*u), on one side of a piece's start.

            The side is the one from which the tilt moves the mass away, so that nothing large cancels.
            """
            side = -1 if rate > 0 else 1
            z = side * ((starts[index] - y) / spread - rate * width)
            if power < 0 or z == mp.inf or (z > 2 * self.reach and not rate):
                return mp.zero
            if power == 0:
                return mp.one if z < -2 * self.reach else mp.ncdf(-z)
            middle, lower = centre + rate * width**2, (power - 1) * width**2 * tail(index, rate, power - 2)
            edge = 0 if z == mp.ninf else width * rule.density(z) * (middle + side * width * z) ** (power - 1)
            return middle * tail(index, rate, power - 1) + lower + side * edge

        starts = [mp.ninf, *self.kinks, mp.inf]
        first, last = (bisect_left(self.kinks, y + side * 2 * self.reach * spread) for side in (-1, 1))
        for index, terms in enumerate((self.terms or [])[first : last + 1], first):
            for coefficient, power, rate in terms:
                part = tail(index, rate, power) - tail(index + 1, rate, power)
                tilt = -mp.sign(rate) * mp.exp(rate * (centre + rate * width**2 / 2)) if rate else 1
                yield coefficient * part * tilt

    def _smoothed_by_panels(self, spread: Real, reach: float) -> Callable[[Real], Real]:
        """A fixed rule on the panels that resolve the function, cut to the width of the Gaussian."""
        rule, mp = self.rule, self.rule.mp
        ends = self.ends(2 * reach)
        cuts = [end for end, _ in rule.leaves(lambda z: self(z) * rule.density(z), ends, self.norm)]
        cell, rate = 3 * spread, -0.5 / spread**2

        @lru_cache(maxsize=256)
        def samples(index: int) -> list[tuple[Real, Real]]:
            low, high = index * cell, (index + 1) * cell
            inner = pairwise([low, *cuts[bisect_right(cuts, low) : bisect_left(cuts, high)], high])
            return [(t, weight * self(t)) for a, b in inner for t, weight in rule.points(a, b)]

        def smoothed(y: Real) -> Real:
            # Far out in y the density of y is small already, and less of the conditional law counts.
            half = spread * mp.sqrt(max(reach**2 - y * y, 1))
            cells = range(int(mp.floor((y - half) / cell)), int(mp.floor((y + half) / cell)) + 1)
            pairs = ((value, mp.exp(rate * (t - y) ** 2)) for k in cells for t, value in samples(k) if value)
            return mp.fdot(pairs) * rule.peak / spread

        return smoothed


class _NoClosedFormError(Exception):
    pass


def _exponential_terms(rule: QuadratureRule, core: Expr) -> list[tuple[Real, int, Real]]:
    zero, one = rule.mp.zero, rule.mp.one
    if algebra.degree(core) == 0:
        return [] if core == algebra.ZERO else [(rule.formula(core)(zero), 0, zero)]
    if not isinstance(core, Call):
        return [(one, 1, zero)]
    if core.op == "exp" and algebra.degree(core.args[0]) == 1:
        line = rule.formula(core.args[0])
        return [(rule.mp.exp(line(zero)), 0, line(one) - line(zero))]
    if core.op == "add":
        return [term for arg in core.args for term in _exponential_terms(rule, arg)]
    small_power = core.op == "pow" and algebra.exponent_of(core) in range(7)
    if core.op != "mul" and not small_power:
        raise _NoClosedFormError
    terms = [(one, 0, zero)]
    for factor in core.args[:1] * int(algebra.exponent_of(core)) if small_power else core.args:
        more = _exponential_terms(rule, factor)
        terms = [(a * b, j + k, r + s) for a, j, r in terms for b, k, s in more]
    return terms
