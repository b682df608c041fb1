"""Gaussian expectations by mpmath quadrature. Only the list of pieces is shared with the ball route."""

from __future__ import annotations

import math
import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache, cached_property, lru_cache, reduce
from itertools import pairwise
from typing import Any, NamedTuple

import mpmath
from mpmath.calculus.quadrature import GaussLegendre

from proofkit.language.errors import InputError
from proofkit.language.tree import Call, Expr, Num
from proofkit.numerics.piecewise import algebra
from proofkit.numerics.piecewise.pieces import kinks, split

# The numbers of a private mpmath context, whose class is made at run time.
Real = Any
MAX_INTERVALS = 20_000
MAX_LATTICE = 20_000_000


class Estimate(NamedTuple):
    """`error` comes from comparing two resolutions. It is not a proof."""

    value: mpmath.mpf
    error: mpmath.mpf


class Rule:
    """Adaptive Gauss-Legendre quadrature in a context of its own, so that mpmath.mp is left alone."""

    def __init__(self, digits: int, guard: int) -> None:
        self.mp = mp = mpmath.MPContext()
        mp.dps = digits + guard
        self.tolerance = mp.mpf(10) ** -(digits + 2)
        self.reach = math.sqrt(2 * math.log(10) * (digits + 4))
        self.peak = 1 / mp.sqrt(2 * mp.pi)
        self._level = max(3, math.ceil(math.log2(digits / 2)))

    @cached_property
    def nodes(self) -> list[tuple[Real, Real]]:
        return GaussLegendre(self.mp).calc_nodes(self._level, self.mp.prec)

    def number(self, value: Fraction) -> Real:
        return self.mp.mpf(value.numerator) / value.denominator

    def density(self, z: Real) -> Real:
        return self.mp.exp(z * z * -0.5) * self.peak

    def points(self, low: Real, high: Real) -> list[tuple[Real, Real]]:
        centre, half = (low + high) / 2, (high - low) / 2
        return [(centre + half * t, half * weight) for t, weight in self.nodes]

    def leaves(self, f: Callable[[Real], Real], ends: list[Real], scale: Real) -> list[tuple[Real, Real]]:
        """The right end and the integral of each interval on which halving no longer changes the sum."""

        def panel(low: Real, high: Real) -> tuple[Real, Real, Real]:
            return low, high, self.mp.fdot((f(t), weight) for t, weight in self.points(low, high))

        pending, done = [panel(low, high) for low, high in pairwise(ends)][::-1], []
        while pending:
            low, high, whole = pending.pop()
            left, right = panel(low, (low + high) / 2), panel((low + high) / 2, high)
            if abs(left[2] + right[2] - whole) <= self.tolerance * scale:
                done += [left[1:], right[1:]]
            elif len(done) > MAX_INTERVALS or high - low < self.tolerance**4:
                raise InputError("the quadrature does not converge: the expectation may not exist")
            else:
                pending += [right, left]
        return done

    def formula(self, core: Expr) -> Callable[[Real], Real]:
        mp = self.mp
        if not isinstance(core, Call):
            value = self.number(core.value) if isinstance(core, Num) else None
            return (lambda x: x) if value is None else (lambda x: value)
        parts = [self.formula(arg) for arg in core.args]
        if core.op in ("add", "mul"):
            combine = operator.add if core.op == "add" else operator.mul
            return reduce(lambda f, g: lambda x: combine(f(x), g(x)), parts)
        special = {"pi": lambda: +mp.pi, "pow": operator.pow, "Abs": abs, "Max": max, "Min": min}
        function = (lambda a: mp.mpf(a > 0)) if core.op == "step" else special.get(core.op)
        function = function or getattr(mp, core.op)
        return lambda x: function(*[part(x) for part in parts])


@lru_cache(maxsize=16)
def _rule(digits: int, guard: int) -> Rule:
    return Rule(digits, guard)


class Standardised:
    """z -> f(mean + deviation*z), with its kinks in z and the range that matters."""

    def __init__(self, rule: Rule, expr: Expr, mean: Fraction, variance: Fraction) -> None:
        self.rule, mp = rule, rule.mp
        self.mean, self.deviation = rule.number(mean), mp.sqrt(rule.number(variance))
        limit = 2 * math.ceil(rule.reach) + 16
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
                break
            if (limit := 2 * limit) > 4096:
                raise InputError("the function grows too fast in a tail: its square has no expectation")
        self.norm = mp.sqrt(mp.fdot(zip(sizes.values(), (b - a for a, b in pairwise(marks)), strict=True)))

    def __call__(self, z: Real) -> Real:
        return self._formulas[bisect_left(self.kinks, z)](self.mean + self.deviation * z)

    @cached_property
    def marks(self) -> list[Real]:
        """A wide law would step over what the formula does near 0, so intervals end there too."""
        ladder = [side * 4**k for k in range(int(self.rule.mp.mag(self.deviation)) // 2) for side in (1, -1)]
        return [(u - self.mean) / self.deviation for u in ladder]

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


def _exponential_terms(rule: Rule, core: Expr) -> list[tuple[Real, int, Real]]:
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


def _lattice_sum(f: Standardised, g: Standardised, rho: Real, spread: Real, step: float) -> Real | None:
    """The product trapezoid rule for Y = rho*X + spread*Z, with every Y on one lattice.

    g is then evaluated once for each lattice point, and the double sum is done in integers.
    """
    rule, mp = f.rule, f.rule.mp
    reach, base = max(f.reach, g.reach), rule.reach / (2 * math.pi)
    x_step = mp.mpf(1 / (base + 1 / step))
    y_step = spread / (base + spread / step)
    x_stride = int(mp.ceil(abs(rho) * x_step / y_step))
    unit = abs(rho) * x_step / x_stride
    z_stride = max(1, int(y_step / unit))
    z_step = z_stride * unit / spread
    x_count, z_count = int(reach / x_step), int(reach / z_step)
    if 4 * x_count * z_count > MAX_LATTICE:
        return None
    shift = mp.prec + int(reach**2 / 2)
    inner = [int(mp.ldexp(rule.density(j * z_step), shift)) for j in range(z_count + 1)]
    weights = inner[:0:-1] + inner
    size = shift - int(mp.mag(g.norm))
    value = cache(lambda index: int(mp.ldexp(g(index * unit), size)))
    total = mp.zero
    for i in range(-x_count, x_count + 1):
        # The corners of the square hold no mass.
        count = min(z_count, int(math.sqrt(max(0, 1 - (i / (x_count + 1)) ** 2)) * z_count) + 1)
        centre = i * x_stride if rho > 0 else -i * x_stride
        values = map(value, range(centre - count * z_stride, centre + count * z_stride + 1, z_stride))
        x = i * x_step
        total += f(x) * rule.density(x) * sum(map(operator.mul, values, weights[z_count - count :]))
    return mp.ldexp(total * x_step * z_step, -shift - size)


def _product(f: Standardised, g: Standardised, rho: Real, spread: Real) -> tuple[Real, Real]:
    rule, scale, reach = f.rule, f.norm * g.norm, max(f.reach, g.reach)
    if not scale:
        return rule.mp.zero, rule.mp.zero
    if spread and not f.kinks and not g.kinks:
        step, last = 0.2 / max(1, float(f.deviation), float(g.deviation)), None
        while (value := _lattice_sum(f, g, rho, spread, step)) is not None:
            if last is not None and abs(value - last) <= rule.tolerance * scale:
                return value, 2 * rule.tolerance * scale
            step, last = step * 0.6, value
    if g.terms is None and f.terms is not None and len(f.kinks) <= 8:
        f, g = g, f
    # Smoothing turns each kink of g into a bend of this width.
    width = spread / abs(rho)
    offsets = [0] if width > 0.5 else [k * width for k in (0, -4, 4, -8, 8, -reach, reach)]
    bends = [mark / rho + offset for mark in g.kinks for offset in offsets] + [z / rho for z in g.marks]
    inner = g.smoothed(spread, reach)
    return f.integrate(lambda x: inner(rho * x), f.ends(reach, bends), scale)


def _choose_rule(digits: int, laws: list[tuple[Fraction, Fraction]]) -> Rule:
    """A variance that is tiny, or small beside the mean, makes formulas cancel, and costs guard digits."""
    ratios = [math.ceil((1 + mean * mean) / variance) for mean, variance in laws if variance]
    return _rule(digits, 10 + 10 * (max(ratios, default=1).bit_length() // 32))


def _single(rule: Rule, expr: Expr, mean: Fraction, variance: Fraction) -> tuple[Real, Real]:
    if variance:
        return Standardised(rule, expr, mean, variance).expect()
    try:
        value = rule.formula(algebra.lower(expr))(rule.number(mean))
    except (ZeroDivisionError, ValueError, TypeError):
        value = None
    if not isinstance(value, rule.mp.mpf) or not rule.mp.isfinite(value):
        raise InputError(f"the function has no finite value at x = {mean}, and the variance is 0")
    return value, abs(value) * rule.tolerance


def _estimate(value: Real, error: Real) -> Estimate:
    return Estimate(mpmath.mp.make_mpf(value._mpf_), mpmath.mp.make_mpf(error._mpf_))


def single(expr: Expr, mean: Fraction, variance: Fraction, digits: int) -> Estimate:
    return _estimate(*_single(_choose_rule(digits, [(mean, variance)]), expr, mean, variance))


def product(
    f: Expr, g: Expr, u: tuple[Fraction, Fraction], v: tuple[Fraction, Fraction], cov: Fraction, digits: int
) -> Estimate:
    """`u` and `v` are each a mean and a variance."""
    rule = _choose_rule(digits, [u, v])
    if not cov:
        (a, a_error), (b, b_error) = _single(rule, f, *u), _single(rule, g, *v)
        return _estimate(a * b, abs(a) * b_error + abs(b) * a_error + a_error * b_error)
    square = cov * cov / (u[1] * v[1])
    rho = rule.mp.sqrt(rule.number(square)) * (1 if cov > 0 else -1)
    spread = rule.mp.sqrt(rule.number(1 - square))
    return _estimate(*_product(Standardised(rule, f, *u), Standardised(rule, g, *v), rho, spread))
