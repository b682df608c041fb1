"""E f(U) and E f(U) g(V), each with an estimate of its error."""

from __future__ import annotations

import math
import operator
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

import mpmath

from proofkit.language.errors import InputError
from proofkit.language.tree import Expr
from proofkit.numerics.gaussian.quadrature.integrands import Standardised
from proofkit.numerics.gaussian.quadrature.rule import QuadratureRule, Real
from proofkit.numerics.piecewise import algebra

MAX_LATTICE = 20_000_000


class QuadratureValue(NamedTuple):
    """`error` comes from comparing two resolutions. It is not a proof."""

    value: mpmath.mpf
    error: mpmath.mpf


@lru_cache(maxsize=16)
def _rule(digits: int, guard: int) -> QuadratureRule:
    return QuadratureRule(digits, guard)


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
        step, last = (
            min(0.2 / max(1, float(f.deviation), float(g.deviation)), f.finest / 2, g.finest / 2),
            None,
        )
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


def _choose_rule(digits: int, laws: list[tuple[Fraction, Fraction]]) -> QuadratureRule:
    """A variance that is tiny, or small beside the mean, makes formulas cancel, and costs guard digits."""
    ratios = [math.ceil((1 + mean * mean) / variance) for mean, variance in laws if variance]
    return _rule(digits, 10 + 10 * (max(ratios, default=1).bit_length() // 32))


def _single(rule: QuadratureRule, expr: Expr, mean: Fraction, variance: Fraction) -> tuple[Real, Real]:
    if variance:
        return Standardised(rule, expr, mean, variance).expect()
    try:
        value = rule.formula(algebra.lower(expr))(rule.number(mean))
    except (ZeroDivisionError, ValueError, TypeError):
        value = None
    if not isinstance(value, rule.mp.mpf) or not rule.mp.isfinite(value):
        raise InputError(f"the function has no finite value at x = {mean}, and the variance is 0")
    return value, abs(value) * rule.tolerance


def _estimate(value: Real, error: Real) -> QuadratureValue:
    return QuadratureValue(mpmath.mp.make_mpf(value._mpf_), mpmath.mp.make_mpf(error._mpf_))


def single(expr: Expr, mean: Fraction, variance: Fraction, digits: int) -> QuadratureValue:
    return _estimate(*_single(_choose_rule(digits, [(mean, variance)]), expr, mean, variance))


def product(
    f: Expr, g: Expr, u: tuple[Fraction, Fraction], v: tuple[Fraction, Fraction], cov: Fraction, digits: int
) -> QuadratureValue:
    """`u` and `v` are each a mean and a variance."""
    rule = _choose_rule(digits, [u, v])
    if not cov:
        (a, a_error), (b, b_error) = _single(rule, f, *u), _single(rule, g, *v)
        return _estimate(a * b, abs(a) * b_error + abs(b) * a_error + a_error * b_error)
    square = cov * cov / (u[1] * v[1])
    rho = rule.mp.sqrt(rule.number(square)) * (1 if cov > 0 else -1)
    spread = rule.mp.sqrt(rule.number(1 - square))
    return _estimate(*_product(Standardised(rule, f, *u), Standardised(rule, g, *v), rho, spread))
