"""Gaussian expectations of piecewise polynomials in closed form, at flint's current precision.

A piecewise polynomial is one polynomial plus ramps p(x)*[x > a]. Stein's identity
E He_(n+1)(X) h(X, Y) = E He_n(X) (dh/dx + rho dh/dy) lowers the degree until only boundary terms are
left. All the sums that this leaves are convolutions, which flint does as polynomial products.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, repeat
from operator import mul, truediv

from flint import arb, arb_poly, ctx

from proofkit.numerics.gaussian.balls.orthant import Root, above, corner, density


def dot(left: Iterable[arb], right: Iterable[arb]) -> arb:
    return sum(map(mul, left, right), arb(0))


def factorials(count: int) -> list[arb]:
    """The factorials from 0! on, at least `count` of them."""
    return _factorials(1 << count.bit_length(), ctx.prec)


@lru_cache(maxsize=64)
def _factorials(count: int, bits: int) -> list[arb]:
    return list(accumulate(range(1, count), mul, initial=arb(1)))


@lru_cache(maxsize=64)
def _heat(count: int, bits: int) -> list[arb]:
    """The Taylor coefficients of exp(t**2/2)."""
    return [arb(0) if k % 2 else 1 / (arb.fac_ui(k // 2) * 2 ** (k // 2)) for k in range(count)]


def _powers(base: arb, count: int) -> list[arb]:
    return list(accumulate(repeat(base, count), mul, initial=arb(1)))


def _convolve(left: Iterable[arb], right: Iterable[arb]) -> list[arb]:
    return (arb_poly(list(left)) * arb_poly(list(right))).coeffs()


def _correlate(values: Sequence[arb], weights: Sequence[arb]) -> list[arb]:
    """Entry k is the sum over j of values[k + j]*weights[j]."""
    product = arb_poly(list(values[::-1])) * arb_poly(list(weights[: len(values)]))
    return [product[k] for k in reversed(range(len(values)))]


def _derivatives_at_zero(polynomial: arb_poly) -> list[arb]:
    return list(map(mul, polynomial.coeffs(), factorials(len(polynomial))))


def mean_derivatives(polynomial: arb_poly) -> list[arb]:
    """E p^(k)(X), which is E p(X) He_k(X), for k up to the degree."""
    heat = _heat(1 << len(polynomial).bit_length(), ctx.prec)
    return _correlate(_derivatives_at_zero(polynomial), heat)


class Ramp:
    """The function p(x)*[x > start]."""

    def __init__(self, start: Root, polynomial: arb_poly) -> None:
        self.start, self.polynomial = start, polynomial
        self.point = start.ball()
        self.density = density(self.point)
        self._hermite = [arb(1), self.point]

    def __len__(self) -> int:
        return len(self.polynomial)

    def hermite_values(self, count: int) -> list[arb]:
        values, point = self._hermite, self.point
        for k in range(len(values) - 1, count - 1):
            values.append(point * values[k] - values[k - 1] * k)
        return values[:count]

    @cached_property
    def means(self) -> list[arb]:
        return mean_derivatives(self.polynomial)

    @cached_property
    def coefficients(self) -> list[arb]:
        """The coefficients of p in the basis He_k."""
        return list(map(truediv, self.means, factorials(len(self))))

    @cached_property
    def jumps(self) -> list[arb]:
        """The derivatives of p at the start."""
        return _derivatives_at_zero(self.polynomial(arb_poly([self.point, 1])))

    @cached_property
    def edge(self) -> list[arb]:
        return _correlate(self.coefficients[1:], self.hermite_values(len(self)))

    def power_means(self, count: int) -> list[arb]:
        """E X**k [X > start] for k below `count`."""
        values, edge = [above(self.point), self.density], self.density
        for k in range(1, count - 1):
            edge *= self.point
            values.append(values[k - 1] * k + edge)
        return values

    def moments(self, count: int) -> arb_poly:
        """E ramp(X) He_k(X) for k below `count`, as the coefficients of a polynomial."""
        scaled = map(truediv, self.hermite_values(len(self)), factorials(len(self) + 1)[1:])
        inside = _correlate(self.means, [above(self.point) / self.density, *scaled])
        boundary = arb_poly(self.jumps[:count]) * arb_poly([0, *self.hermite_values(count - 1)])
        return (arb_poly(inside) + boundary).truncate(count) * self.density

    def _given(self, other: Ramp, rho: arb, probability: arb, joint: arb) -> list[arb]:
        """E He_m(Y) [Y > start] given that X is at the other ramp's start, times the density there."""
        centre, square = rho * other.point, rho * rho
        previous, values = arb(0), [probability * other.density]
        for m, hermite in enumerate(self.hermite_values(len(self) - 1)):
            current = values[m]
            values.append(centre * current - square * m * previous + joint * hermite)
            previous = current
        return values

    def product(self, other: Ramp, correlation: Root) -> arb:
        """E self(X) other(Y)."""
        rho, event = correlation.ball(), corner(self.start, other.start, correlation)
        along_y = other._given(self, rho, event.given_x, event.joint)
        along_x = self._given(other, rho, event.given_y, event.joint)
        powers, divisors = _powers(rho, max(len(self), len(other))), factorials(len(other) + 1)
        # E He_m(Y) [X > a, Y > b] / m!
        inside = [event.both]
        for m, hermite in enumerate(other.hermite_values(len(other) - 1)):
            inside.append((hermite * along_x[0] + rho * along_y[m]) / divisors[m + 1])
        return (
            dot(other.means, _convolve(map(mul, self.coefficients, powers), inside))
            + dot(other.means, _convolve(map(mul, self.edge, powers), map(truediv, along_y, divisors)))
            + dot(self.coefficients[1:], _convolve(map(mul, other.jumps, powers[1:]), along_x))
        )


class NormalSpline:
    """`polynomials[k]` between `knots[k - 1]` and `knots[k]`, as a function of a standard normal."""

    def __init__(self, knots: Sequence[Root], polynomials: Sequence[arb_poly]) -> None:
        self.knots, self.polynomials = knots, polynomials
        steps = (Ramp(knot, polynomials[k + 1] - polynomials[k]) for k, knot in enumerate(knots))
        self.ramps = [ramp for ramp in steps if len(ramp)]
        self.base = mean_derivatives(polynomials[0])

    def squares(self) -> list[arb]:
        """E f(X)**2 and E X**2 f(X)**2."""
        squared = NormalSpline(self.knots, [polynomial * polynomial for polynomial in self.polynomials])
        whole = squared.base + [arb(0)] * 3
        totals = [whole[0], whole[0] + whole[2]]
        for ramp in squared.ramps:
            powers, coefficients = ramp.power_means(len(ramp) + 2), ramp.polynomial.coeffs()
            totals = [totals[0] + dot(coefficients, powers), totals[1] + dot(coefficients, powers[2:])]
        return totals

    def moments(self, count: int) -> list[arb]:
        """E f(X) He_k(X) for k below `count`."""
        total = sum((ramp.moments(count) for ramp in self.ramps if count), arb_poly(self.base))
        return [total[k] for k in range(count)]

    def product(self, other: NormalSpline, correlation: Root) -> arb:
        """E self(X) other(Y)."""
        count = max(len(self.base), len(other.base))
        weights = list(map(truediv, _powers(correlation.ball(), count), factorials(count)))
        total = dot(map(mul, self.base, weights), other.moments(len(self.base)))
        total += dot(map(mul, other.base, weights), self.moments(len(other.base)))
        total -= dot(map(mul, self.base, weights), other.base)
        return sum((a.product(b, correlation) for a in self.ramps for b in other.ramps), total)
