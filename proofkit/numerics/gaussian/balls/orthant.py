"""Balls for the probabilities of a standard normal pair X, Y."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from flint import arb, ctx

from proofkit.numerics.piecewise.values import ball


class Root(NamedTuple):
    """The number r with r*|r| = `square`. Standardised points and correlations compare exactly this way."""

    square: Fraction

    @classmethod
    def of(cls, value: Fraction, variance: Fraction | int = 1) -> Root:
        """value/sqrt(variance)."""
        return cls(value * abs(value) / variance)

    def ball(self) -> arb:
        size = ball(abs(self.square)).sqrt()
        return -size if self.square < 0 else size

    def complement(self) -> arb:
        """sqrt(1 - r**2)."""
        return ball(1 - abs(self.square)).sqrt()


def density(x: arb) -> arb:
    return (-x * x / 2).exp() / (2 * arb.pi()).sqrt()


def above(x: arb) -> arb:
    return (x / arb(2).sqrt()).erfc() / 2


def _owen(h: arb, z: arb) -> arb:
    """Owen's T(h, z/h), for h that is not 0."""
    if abs(z).mid() > abs(h).mid():
        p, q = above(abs(h)), above(abs(z))
        return ((p + q) / 2 - p * q) * h.sgn() * z.sgn() - _owen(z, h)
    negligible, slope, rate = arb(2) ** -ctx.prec, z / h, h * h / 2
    poisson = (-rate).exp()
    if poisson < negligible:
        return arb(0, poisson.upper())
    # The series expands exp(-y) for y >= 0, so the first term left out bounds the rest.
    total, power, factor, tail, j = slope.atan(), slope, -slope * slope, 1 - poisson, 0
    while (term := power * tail / (2 * j + 1)).abs_lower() > negligible:
        total -= term
        j += 1
        poisson = poisson * rate / j
        tail -= poisson
        power *= factor
    return (total + arb(0, term.abs_upper())) / (2 * arb.pi())


class Corner(NamedTuple):
    """The event X > a and Y > b."""

    both: arb
    """Its probability."""
    given_x: arb
    """P(Y > b | X = a)."""
    given_y: arb
    """P(X > a | Y = b)."""
    joint: arb
    """The joint density at (a, b), times 1 - rho**2."""


def corner(a: Root, b: Root, rho: Root) -> Corner:
    """At rho = 1 or -1 each part is its limit from inside."""
    x, y, r, s = a.ball(), b.ball(), rho.ball(), rho.complement()
    if abs(rho.square) == 1:
        gaps = rho.square * a.square - b.square, rho.square * b.square - a.square
        given_x, given_y = (arb(1 + (gap > 0) - (gap < 0)) / 2 for gap in gaps)
        both = above(max(a, b).ball()) if r > 0 else (above(x) - above(-y)).max(arb(0))
        return Corner(both, given_x, given_y, arb(0))
    z_x, z_y = (r * x - y) / s, (r * y - x) / s
    if not a.square and not b.square:
        both = arb.atan2(s, -r) / (2 * arb.pi())
    else:
        both = (above(x) + above(y)) / 2
        both -= _owen(-x, z_x) if a.square else z_x.sgn() / 4
        both -= _owen(-y, z_y) if b.square else z_y.sgn() / 4
        if (a.square > 0) != (b.square > 0):
            both -= arb(0.5)
    return Corner(both, above(-z_x), above(-z_y), s * density(x) * density(z_x))
