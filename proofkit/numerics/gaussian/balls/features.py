"""A function of one Gaussian variable, prepared once for any number of rigorous products."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from operator import sub

from flint import arb, arb_poly

from proofkit.language.errors import InputError
from proofkit.language.tree import Expr
from proofkit.numerics.gaussian.balls.approximation import NormalComponent, Panel, approximate, window
from proofkit.numerics.gaussian.balls.orthant import Root, density
from proofkit.numerics.gaussian.balls.ramps import NormalSpline, factorials
from proofkit.numerics.piecewise.algebra import lower
from proofkit.numerics.piecewise.ranges import UndefinedError, range_on
from proofkit.numerics.piecewise.values import ball, log2, midpoint, precision

Parameter = Fraction | arb
# A variance ball below this counts as reaching 0, which keeps exact arithmetic on it affordable.
_LEAST_VARIANCE = arb((1, -4096))


def within(radius: arb) -> arb:
    return arb(0, radius.abs_upper())


def refine(compute: Callable[[int], list[arb]], bits: int, tolerance: arb) -> tuple[list[arb], int]:
    """Raise the precision until the radii add up to less than the tolerance; returns the precision too.

    The data are exact, so this only pays for cancellation.
    """
    for _ in range(6):
        bits = 64 * math.ceil(bits / 64)
        with precision(bits):
            values = compute(bits)
            excess = sum((value.rad() for value in values), arb(0)) / tolerance
        if excess < 1:
            break
        bits += log2(excess) + 16 if excess.is_finite() else bits
    return values, bits


class Constant:
    """f(U) for a variance that is 0, or whose ball reaches 0: it is within `error` of `mean` in L2."""

    def __init__(self, expr: Expr, centre: Fraction, variance: Fraction, bits: int) -> None:
        self.bits = bits
        low, high, self.error = centre, centre, arb(0)
        with precision(2 * bits + 64):
            if variance:
                law = NormalComponent(centre, ball(variance).sqrt())
                low, high, self.error = window(expr, law, law.deviation * arb(2) ** -bits)
            try:
                values = range_on(lower(expr), low, high).as_ball()
            except UndefinedError:
                values = arb.nan()
            if not values.is_finite():
                raise InputError(f"the function has no finite value at x = {centre}, and the variance is 0")
            if variance:
                self.error += values.abs_upper() * 2 * law.weight(high, 2 * high - low)
            self.error += values.rad()
            self.mean = values.mid() + within(self.error)
            self.norm = self.mean.abs_upper()
            self.square = self.mean * self.mean


class SplineFeature:
    """f(U) for U of this mean and any variance from `least` to `variance`.

    The spline stands for f at `variance`; `error`, `norm`, `mean` and `square` hold for the whole range.
    """

    def __init__(self, expr: Expr, centre: Fraction, least: Fraction, variance: Fraction, bits: int) -> None:
        self.centre, self.variance, self.bits = centre, variance, bits
        approximation = approximate(expr, centre, variance, bits)
        self.tolerance, self._panels = approximation.tolerance, approximation.panels
        self._splines: dict[int, NormalSpline] = {}
        self.hermite: list[arb] = []
        self.tails: list[arb] = []
        with precision(64):
            self._law = NormalComponent(centre, ball(variance).sqrt())
            self.scale = self.tolerance * arb(2) ** bits
            # A bound on log(deviation) over the range; a density there is at most `stretch` times ours.
            self.drift = ball(variance / least - 1) / 2
            self._stretch = 1 + self.drift
            extensions = [self._extension(self._panels[k], k) for k in (0, -1)]
            self._extends = [bound < self.tolerance for bound in extensions]
            extra = sum(bound for bound in extensions if bound < self.tolerance)
            self.error = (approximation.error + extra) * self._stretch
            # One precision serves the squares too, which lose twice as much, so the spline is built once.
            self.working = bits + 32 + 2 * self._cancellation()

    def _extension(self, panel: Panel, end: int) -> arb:
        """The norm of an outermost polynomial beyond its panel. If negligible, it saves a ramp."""
        edge = panel.high if end else panel.low
        x = self._law.distance(edge, edge)
        # At y deviations past the edge, |t|**k is at most exp(k*y/half).
        half = ball(panel.high - panel.low) / 2 / self._law.deviation
        fall = x - 2 / x - 2 * len(panel.coefficients) / half
        return panel.size * ((1 + x * x) * density(x) / fall).sqrt() if fall > 0 else arb.pos_inf()

    def _cancellation(self) -> int:
        """A guess at the bits that are lost because each polynomial is used far from its panel."""
        lost = 0.0
        for panel in self._panels if len(self._panels) > 1 else ():
            degree = len(panel.coefficients) - 1
            if degree > 0:
                half = ball(panel.high - panel.low) / 2 / self._law.deviation
                far = (self._law.distance(panel.low, panel.high) + math.sqrt(degree)) / half + 1
                lost = max(lost, log2(panel.coefficients[-1] * far**degree / self.scale))
        return int(lost)

    def spline(self, bits: int) -> NormalSpline:
        """Call it under that precision."""
        if bits not in self._splines:
            deviation, knots, polynomials = ball(self.variance).sqrt(), [], [arb_poly()]
            for low, high, coefficients in self._panels:
                half = (high - low) / 2
                t = arb_poly([ball((self.centre - low) / half - 1), deviation / ball(half)])
                knots.append(Root.of(low - self.centre, self.variance))
                polynomials.append(arb_poly(list(coefficients))(t))
            knots.append(Root.of(self._panels[-1].high - self.centre, self.variance))
            polynomials.append(arb_poly())
            left, right = (int(extends) for extends in self._extends)
            self._splines[bits] = NormalSpline(
                knots[left : len(knots) - right], polynomials[left : len(polynomials) - right]
            )
        return self._splines[bits]

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The number of ramps, and the most terms in a polynomial."""
        return len(self._panels) + 1 - sum(self._extends), max(len(p.coefficients) for p in self._panels)

    @cached_property
    def _squares(self) -> list[arb]:
        """E s(X)**2 and E X**2 s(X)**2 for the spline s."""
        return refine(lambda bits: self.spline(bits).squares(), self.working, self.tolerance * self.scale)[0]

    @cached_property
    def norm(self) -> arb:
        """A bound on the L2 norms of f, of its approximation and of the spline."""
        with precision(64):
            return self._squares[0].abs_upper().sqrt() * self._stretch + self.error

    @cached_property
    def weighted_norm(self) -> arb:
        """A bound on the L2 norm of X f(U)."""
        with precision(64):
            return (self._squares[1].abs_upper().sqrt() + self.error) * self._stretch**2

    @cached_property
    def variation(self) -> arb:
        """A bound on |g(0)| plus the integral of (1 + |x|) exp(-x**2/4) |dg(x)| for the approximation g."""
        with precision(64):
            decays = ((-(self._law.distance(p.low, p.high) ** 2) / 5).exp() for p in self._panels)
            return 13 * sum((p.size * decay for p, decay in zip(self._panels, decays, strict=True)), arb(0))

    @cached_property
    def mean(self) -> arb:
        (value,), _ = refine(lambda bits: self.spline(bits).moments(1), self.working, self.tolerance)
        with precision(self.working):
            return value + within(2 * self.error + self.drift * self.variation)

    @cached_property
    def square(self) -> arb:
        with precision(self.working):
            return self._squares[0] + within(4 * self.error * self.norm + self.drift * self.variation**2)

    def expand(self, count: int) -> None:
        """Extend `hermite`, the spline's normalised coefficients, and `tails`, what Parseval leaves."""

        def compute(bits: int) -> list[arb]:
            moments = self.spline(bits).moments(count)
            return [m * f.rsqrt() for m, f in zip(moments, factorials(count), strict=False)]

        if len(self.hermite) < count:
            coefficients, self.working = refine(compute, self.working, self.tolerance)
            with precision(self.bits + 64):
                self.hermite = [+coefficient for coefficient in coefficients]
                self.tails = list(accumulate((c * c for c in self.hermite), sub, initial=self._squares[0]))


def feature(expr: Expr, mean: Fraction, variance: Parameter, bits: int) -> SplineFeature | Constant:
    if isinstance(variance, Fraction):
        least = most = variance
    else:
        with precision(max(variance.bits(), 64) + 2 * bits):
            wide = not variance.is_zero() and not variance > _LEAST_VARIANCE
            most = midpoint(variance.upper().max(_LEAST_VARIANCE) if wide else variance.upper())
            least = Fraction(0) if wide else midpoint(variance.lower())
    return SplineFeature(expr, mean, least, most, bits) if least else Constant(expr, mean, most, bits)
