"""Adaptive Gauss-Legendre quadrature and formulas in mpmath."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any

import mpmath
from mpmath.calculus.quadrature import GaussLegendre

from proofkit.language.errors import InputError
from proofkit.language.tree import Call, Expr, Num

# The numbers of a private mpmath context, whose class is made at run time.
Real = Any
MAX_INTERVALS = 20_000


class QuadratureRule:
    """Works in a context of its own, so that mpmath.mp is left alone."""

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
        special: dict[str, Callable[..., Real]] = {"pow": operator.pow, "Abs": abs, "Max": max, "Min": min}
        special |= {"pi": lambda: +mp.pi, "step": lambda a: mp.mpf(a > 0)}
        function = special.get(core.op) or getattr(mp, core.op)
        return lambda x: function(*[part(x) for part in parts])
