"""Balls for E f(U) g(V), by the Hermite series where its bound is met soon enough, else in closed form."""

from __future__ import annotations

import math
from fractions import Fraction
from operator import mul

from flint import arb, arb_poly

from proofkit.language.errors import InputError
from proofkit.numerics.gaussian.balls.features import Constant, SplineFeature, refine, within
from proofkit.numerics.gaussian.balls.orthant import Root
from proofkit.numerics.piecewise.values import log2, midpoint, precision

_FIRST_COUNT = 48
# Each is some minutes of work. A ramp counts once for each time that cancellation multiplies its bits.
MAX_RAMP_PAIRS = 1_000_000
MAX_RAMP_TERMS = 30_000_000


def correlation_of(var_u: arb, var_v: arb, cov: arb) -> arb:
    rho = cov / (var_u * var_v).sqrt()
    return rho if rho.rad() < 1 else arb(0, 1)


def nearest(correlation: arb) -> Root:
    """An exact correlation for a ball."""
    return Root.of(max(Fraction(-1), min(midpoint(correlation), Fraction(1))))


def product(f: SplineFeature | Constant, g: SplineFeature | Constant, correlation: Root | arb) -> arb:
    """Holds the expectation for every correlation in the ball and every variance that the features allow."""
    with precision(max(f.bits, g.bits) + 64):
        if isinstance(f, Constant):
            return f.mean.mid() * g.mean + within(f.mean.rad() * g.norm)
        if isinstance(g, Constant):
            return product(g, f, correlation)
        tolerance = f.tolerance * g.scale + g.tolerance * f.scale
        value = _series(f, g, correlation.ball() if isinstance(correlation, Root) else correlation, tolerance)
        if value is None:
            value = _closed_form(f, g, correlation, tolerance)
        approximation = 2 * (f.error * g.norm + g.error * f.norm)
        return value + within(approximation + (f.drift + g.drift) * f.variation * g.variation)


def _series(f: SplineFeature, g: SplineFeature, rho: arb, tolerance: arb) -> arb | None:
    """The sum of a_k b_k rho**k, with Parseval's bound on the rest, unless that needs too many terms."""
    (f_ramps, f_terms), (g_ramps, g_terms) = f.shape, g.shape
    if f_ramps * g_ramps <= 1 and max(f_terms, g_terms) <= 4:
        return None
    # About where the closed form, which takes every pair of ramps, becomes the cheaper one.
    most = max(3 * f.bits * min(f_ramps, g_ramps), 2 * max(f_terms, g_terms), _FIRST_COUNT)
    most = min(most, MAX_RAMP_TERMS * f.bits // (max(f.working, g.working) * max(f_ramps, g_ramps, 1)))
    size = rho.abs_upper().min(arb(1))
    goal = 256 * tolerance
    count = max(_FIRST_COUNT, min(len(f.hermite), len(g.hermite)))
    while count <= most:
        f.expand(count)
        g.expand(count)
        tail = (f.tails[count].abs_upper() * g.tails[count].abs_upper()).sqrt()
        if tail * size**count < goal:
            terms = arb_poly(list(map(mul, f.hermite[:count], g.hermite)))
            return terms(rho) + within(tail * size**count)
        # Under |rho|**count alone; or if the tail falls like exp(-c*sqrt(count)), as for analytic functions.
        by_power = (log2(tail / goal) + 1) / max(-math.log2(float(size)), 1e-9)
        by_decay = count * (log2(goal / f.scale / g.scale) / min(-1, log2(tail / f.scale / g.scale))) ** 2
        count = math.ceil(max(1.25 * count, min(by_power, by_decay, 8 * count if by_decay < most else 1e18)))
    return None


def _closed_form(f: SplineFeature, g: SplineFeature, correlation: Root | arb, tolerance: arb) -> arb:
    exact = correlation if isinstance(correlation, Root) else nearest(correlation)
    start = max(f.working, g.working)
    if f.shape[0] * g.shape[0] * start > MAX_RAMP_PAIRS * f.bits:
        raise InputError(
            f"a ball at correlation {float(exact.ball()):.6g} is past the limit on work: the functions need "
            f"{f.shape[0]} and {g.shape[0]} polynomial pieces, for their kinks, roots or oscillations"
        )
    (value,), _ = refine(lambda bits: [f.spline(bits).product(g.spline(bits), exact)], start, tolerance)
    if isinstance(correlation, Root):
        return value
    # In the angle acos(rho) the expectation is Lipschitz up to both ends, even if f and g jump.
    with precision(4 * f.bits):
        angle = _angle(nearest(correlation.lower())) - _angle(nearest(correlation.upper()))
    return value + within(angle * f.variation * g.variation / 6)


def _angle(correlation: Root) -> arb:
    return arb.atan2(correlation.complement(), correlation.ball())
