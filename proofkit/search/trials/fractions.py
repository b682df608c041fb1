"""Short exact numbers, for points that a reader can check."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from proofkit.trusted.errors import CannotTell

_HUGE = 2**3000


def fraction(value: Any) -> Fraction:
    """A rational, or the middle of a ball."""
    if isinstance(value, arb):
        if not abs(value) < _HUGE:
            raise CannotTell("a number is too large to write down")
        value = value.mid().fmpq() if abs(value.mid()) * _HUGE > 1 else fmpq(0)
    if value.height_bits() > 4000:
        return fraction(arb(value))
    return Fraction(int(value.p), int(value.q))


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator in [low, high], unless a decimal is as short."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest(-high, -low)
    if low == high:
        return low
    unit = Fraction(10) ** (len(str(high.numerator)) - len(str(high.denominator)) + 1)
    while (decimal := math.ceil(low / unit) * unit) > high:
        unit /= 10
    if unit >= 1:
        return decimal
    small = (candidate for q in range(1, 13) if (candidate := Fraction(math.ceil(low * q), q)) <= high)
    middle = (low + high) / 2
    best = next(small, middle.limit_denominator(max(1, math.isqrt(decimal.denominator))))
    return best if low <= best <= high else decimal
