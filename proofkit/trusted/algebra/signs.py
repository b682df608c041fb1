"""Sets of signs, and their arithmetic."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, reduce

import flint

from proofkit.language.operators import COMPARISONS
from proofkit.trusted.algebra.polynomial import Exponent, Poly

Signs = frozenset[int]
ANY = frozenset((-1, 0, 1))
NEGATIVE, NULL, POSITIVE = (frozenset((sign,)) for sign in (-1, 0, 1))
NONNEGATIVE, NONPOSITIVE, NONZERO = ANY - NEGATIVE, ANY - POSITIVE, ANY - NULL
OF_RELATION = {op: frozenset(signs) for op, signs in COMPARISONS.items()}


def of_number(value: flint.fmpq) -> Signs:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else NULL


@cache
def plus(left: Signs, right: Signs) -> Signs:
    return (
        ANY if any(a * b < 0 for a in left for b in right) else frozenset(a or b for a in left for b in right)
    )


@cache
def times(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


def product(factors: Iterable[Signs]) -> Signs:
    return reduce(times, factors, POSITIVE)


def power(base: Signs, exponent: Exponent) -> Signs:
    """The signs that a power may have, if it is defined."""
    if exponent == 0:
        return POSITIVE
    signs = base if exponent % 2 == 1 else frozenset(map(abs, base))
    return signs - NULL if exponent < 0 else signs


def split_offset(poly: Poly) -> tuple[Poly, flint.fmpq, Signs]:
    """Write a non-constant polynomial as `scale * (core + offset)`; give the sign of the scale."""
    core, offset, scale = poly.split
    return core, offset, of_number(scale)
