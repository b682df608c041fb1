"""A piecewise polynomial close to a function under a Gaussian law, with a rigorous bound on the distance.

With U = mean + deviation*X, distances are in the norm sqrt(E (1 + X**2) e(U)**2). Each panel holds a
Taylor polynomial whose remainder is bounded by Cauchy's estimate on a disc.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from flint import acb, arb

from proofkit.language.errors import InputError
from proofkit.language.tree import Expr
from proofkit.numerics.piecewise import algebra
from proofkit.numerics.piecewise.pieces import Piece, split
from proofkit.numerics.piecewise.ranges import TailGrowth, growth, supremum
from proofkit.numerics.piecewise.values import (
    analytic_value,
    ball,
    log2,
    midpoint,
    precision,
    stable_near,
    taylor,
    value_at,
)

MAX_PANELS = 4000
_RATIOS = (Fraction(3, 2), Fraction(2), Fraction(4), Fraction(16), Fraction(256))
_INNER_SHARE = Fraction(5, 16)
_HUGE = arb((1, 100_000))
# A function that shows no size above this is approximated to an absolute tolerance.
_SMALLEST_SCALE_BITS = 800


class Panel(NamedTuple):
    """A polynomial with exact coefficients in t, which runs from -1 at `low` to 1 at `high`."""

    low: Fraction
    high: Fraction
    coefficients: tuple[arb, ...]

    @property
    def size(self) -> arb:
        return sum(map(abs, self.coefficients), arb(0))


@dataclass(frozen=True)
class Approximation:
    """The panels adjoin, and the approximation is 0 outside them. `tolerance` is the error aimed at."""

    panels: tuple[Panel, ...]
    error: arb
    tolerance: arb


class NormalComponent(NamedTuple):
    mean: Fraction
    deviation: arb

    def distance(self, low: Fraction, high: Fraction) -> arb:
        """The distance from the mean to the interval, in standard deviations."""
        return ball(max(low - self.mean, self.mean - high, Fraction(0))) / self.deviation

    def weight(self, low: Fraction, high: Fraction) -> arb:
        """A bound on the norm of the interval's indicator."""
        near = self.distance(low, high)
        width = ball(high - low) / self.deviation
        return ((2 + near * near) * (-near * near / 2).exp() * width.min(arb(1))).sqrt().upper()


def approximate(expr: Expr, mean: Fraction, variance: Fraction, bits: int) -> Approximation:
    """Aim at an error of 2**-bits times the function's own norm."""
    with precision(64):
        law = NormalComponent(mean, ball(variance).sqrt())
        fine = max(0, -log2(law.deviation))
        gap_bits = 256 * ((2 * bits + fine) // 256 + 2)
        tolerance = _scale(split(expr, gap_bits), law, fine) * arb(2) ** -bits
        low, high, error = window(expr, law, tolerance)
        pieces = split(expr, gap_bits, max(64, 2 ** (log2(ball(max(-low, high))) + 1)))
        core = algebra.lower(expr)
        fitter = _Fitter(core, law, tolerance, bits + 24)
        panels: list[Panel] = []
        # Each formula also stands in for the function in the gap after it.
        starts = [low, *(min(max(Fraction(piece.low), low), high) for piece in pieces[1:]), high]
        for piece, (start, end) in zip(pieces, pairwise(starts), strict=True):
            for panel, bound in fitter.cover(piece.formula, start, end) if start < end else ():
                panels.append(panel)
                error += bound
                if piece.high < panel.high:
                    gap = max(Fraction(piece.high), panel.low), panel.high
                    error += (supremum(core, *gap) + panel.size) * law.weight(*gap)
        if not error.is_finite():
            raise InputError("cannot bound the expectation: the function is unbounded near one of its kinks")
        return Approximation(tuple(panels), error.upper(), tolerance)


def _scale(pieces: tuple[Piece, ...], law: NormalComponent, fine: int) -> arb:
    """Roughly the function's norm. It sets the tolerance, and no bound depends on it."""
    step = midpoint(law.deviation)
    points = [law.mean + side * step * Fraction(z) for z in (0.3, 1.1, 2.3, 5, 11, 23) for side in (1, -1)]
    points += [Fraction(u) for u in (-1.1, 0.01, 1.1)]
    inward = min(step / 16, Fraction(1, 16))
    for piece in pieces[1:]:
        points += [Fraction(piece.low) + side * inward for side in (1, -1)]
    points += [(Fraction(piece.low) + Fraction(piece.high)) / 2 for piece in pieces[1:-1]]
    sizes = [arb(2) ** -(_SMALLEST_SCALE_BITS + 2 * fine)]
    with precision(128 + 4 * fine):
        for point in sorted(points, key=lambda point: abs(point - law.mean))[:32]:
            for piece in (piece for piece in pieces if piece.low < point < piece.high):
                size = value_at(piece.formula, ball(point)) * (-(law.distance(point, point) ** 2) / 4).exp()
                sizes.append(size.abs_lower() if size.is_finite() else arb(0))
    return arb(2) ** log2(max(sizes))


def window(expr: Expr, law: NormalComponent, tolerance: arb) -> tuple[Fraction, Fraction, arb]:
    """An interval round the mean, and a bound on the norm of the function outside it.

    The bound holds for every smaller deviation too.
    """
    exponent = log2(law.deviation) - 2
    unit = Fraction(2) ** exponent
    for steps in (2**k * m for k in range(3, 16) for m in (2, 3)):
        half = steps * unit
        error = _tail(expr, 1, law, half) + _tail(expr, -1, law, half)
        if error < tolerance:
            return law.mean - half, law.mean + half, error
    raise InputError("cannot bound the expectation: the function grows too fast in a tail")


@lru_cache(maxsize=1024)
def _asymptote(expr: Expr, side: int, beyond: int) -> tuple[Fraction, TailGrowth]:
    """A start of at least `beyond`, and the growth of u -> f(side*u) from there on."""
    outermost = split(expr)[-1 if side > 0 else 0]
    inner, outer = (outermost.low, outermost.high)[::side]
    core = outermost.formula if math.isinf(outer) else algebra.simplify(algebra.lower(expr))
    start = Fraction(max(beyond, 1 if math.isinf(inner) or not math.isinf(outer) else side * inner + 1))
    for doublings in range(40):
        bound = growth(core if side > 0 else algebra.mirror(core), start * 2**doublings)
        if bound.factor.bounded:
            return start * 2**doublings, bound
    raise InputError(
        "cannot bound the expectation: the function is not shown to grow at most like exp(c*|x|)"
    )


def _tail(expr: Expr, side: int, law: NormalComponent, half: Fraction) -> arb:
    edge = side * law.mean + half
    start, (rate, power, factor) = _asymptote(expr, side, 2 ** max(0, log2(ball(max(edge, Fraction(1))))))
    bound = arb(0)
    if edge < start:
        low, high = sorted((side * edge, side * start))
        bound = supremum(algebra.lower(expr), low, high) * law.weight(low, high)
    # From u on, the logarithm of the integrand falls at least as fast as its tangent there.
    u = ball(max(edge, start))
    x = ball(max(edge, start) - side * law.mean) / law.deviation
    fall = x - 2 / x - 2 * law.deviation * (ball(rate) + ball(max(power, Fraction(0))) / u)
    height = factor.size * (ball(rate) * u + ball(power) * u.log() - x * x / 4).exp()
    return bound + height * ((1 + x * x) / fall).sqrt() if fall > 0 and x > 2 else arb.pos_inf()


@lru_cache(maxsize=16384)
def _disc_bound(smooth: Expr, centre: Fraction, radius: Fraction) -> arb | None:
    """The most that |f| can be on a disc, if f is shown to be analytic there."""
    largest = arb(0)
    # f is real on the real line, so the upper half of the disc is enough.
    pending = [(-0.5, 0.5, 0.5), (0.5, 0.5, 0.5)]
    with precision(64 + max(0, log2(ball(abs(centre) / radius + 1)))):
        middle, scale = ball(centre), ball(radius)
        while pending:
            x, y, half = pending.pop()
            if max(abs(x) - half, 0) ** 2 + (y - half) ** 2 > 1:
                continue
            box = acb(middle + scale * arb(x, half), scale * arb(y, half))
            size = analytic_value(smooth, box).abs_upper()
            if size.is_finite():
                largest = max(largest, size)
            elif half < 1 / 16:
                return None
            else:
                half /= 2
                pending += [(x + i * half, y + j * half, half) for i in (-1, 1) for j in (-1, 1)]
    return largest


@lru_cache(maxsize=512)
def _expansion(smooth: Expr, centre: Fraction, half: Fraction, terms: int, bits: int) -> list[arb]:
    with precision(bits):
        return taylor(smooth, ball(centre), terms, ball(half))


@dataclass
class _Fitter:
    core: Expr
    law: NormalComponent
    tolerance: arb
    max_terms: int
    count: int = 0

    def cover(self, smooth: Expr, low: Fraction, high: Fraction) -> Iterator[tuple[Panel, arb]]:
        """Panels from `low` to `high`, each with the norm of its error."""
        pending = [(low, high)]
        while pending:
            low, high = pending.pop()
            weight = self.law.weight(low, high)
            fitted = self._fit(smooth, low, high, self.tolerance / weight)
            if fitted is None:
                pending += reversed(list(pairwise(self._divide(low, high))))
                self.count += 1
                if self.count > MAX_PANELS or self._is_pole(smooth, low, high):
                    raise InputError(
                        "cannot bound the expectation: the formula has an unbounded part or changes too fast "
                        f"near x = {float(low) + 0.0:.6g}"
                    )
            else:
                yield fitted[0], fitted[1] * weight

    def _is_pole(self, smooth: Expr, low: Fraction, high: Fraction) -> bool:
        tiny = ball(high - low) < self.law.deviation.min(arb(1)) * 2.0**-50
        return tiny and not supremum(smooth, low, high, depth=0).is_finite()

    def _divide(self, low: Fraction, high: Fraction) -> list[Fraction]:
        """Cut so that the shortest part is nearest to 0, where formulas mostly have their singularities."""
        part = (high - low) * _INNER_SHARE
        if low + part < 0 < high - part:
            return [low, (low + high - part) / 2, (low + high + part) / 2, high]
        return [low, low + part if low + high > 0 else high - part, high]

    def _fit(self, smooth: Expr, low: Fraction, high: Fraction, allowed: arb) -> tuple[Panel, arb] | None:
        """A polynomial on the interval, and the most that it differs from the formula."""
        centre, half = (low + high) / 2, (high - low) / 2
        degree = algebra.degree(smooth)
        if degree is None:
            smooth = stable_near(smooth, centre)
            terms, remainder = self._plan(smooth, centre, half, allowed)
        else:
            terms, remainder = degree + 2, arb(0)
        if not terms:
            size = supremum(smooth, low, high, depth=0)
            return (Panel(low, high, ()), size) if size < allowed else None
        bits = 64 * ((max(0, -log2(allowed)) + 2 * terms) // 64 + 2)
        for attempt in range(4):
            series = _expansion(smooth, centre, half, terms, bits << attempt)
            rounding = sum((coefficient.rad() for coefficient in series), arb(0))
            if rounding < allowed:
                break
        else:
            return None
        kept, remainder = [coefficient.mid() for coefficient in series], remainder + rounding
        while kept and (wider := remainder + abs(kept[-1])) < allowed:
            remainder = wider
            kept.pop()
        return Panel(low, high, tuple(kept)), remainder

    def _plan(self, smooth: Expr, centre: Fraction, half: Fraction, allowed: arb) -> tuple[int, arb]:
        """How many Taylor terms the panel needs, or 0 if too many, and the bound on the rest."""
        best = 0, arb(0)
        for ratio in _RATIOS:
            size = _disc_bound(smooth, centre, half * ratio)
            if size is None:
                break
            needed = (log2(size / allowed + 1) + 6) / math.log2(ratio) if size < allowed * _HUGE else 1e9
            terms = 8 * math.ceil(needed / 8)
            if terms <= (best[0] or self.max_terms):
                best = terms, size * ball(ratio) ** -terms / ball(1 - 1 / ratio)
            elif best[0]:
                break
        return best
