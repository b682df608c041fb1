"""The law of one coordinate on the sphere of radius √d, or of its limit, the standard normal."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

from flint import fmpq, fmpq_poly

if TYPE_CHECKING:
    import sympy


@dataclass(frozen=True)
class Coordinate:
    """Its density is proportional to (1 − u²/d)^((d − 3)/2). `dimension` is None in the limit."""

    dimension: int | None

    def _step(self, k: int) -> fmpq:
        """The b in P_(k+1) = u P_k − b P_(k−1), which is also E P_k² / E P_(k−1)²."""
        d = self.dimension
        if d is None or k == 1:
            return fmpq(k)
        return fmpq(d * k * (k + d - 3), (2 * k + d - 2) * (2 * k + d - 4))

    def orthogonal(self, degree: int) -> list[tuple[fmpq_poly, fmpq]]:
        """The monic orthogonal polynomials in u up to `degree`, each with its squared norm."""
        u = fmpq_poly([0, 1])
        family = [(fmpq_poly([1]), fmpq(1)), (u, fmpq(1))]
        for k in range(1, degree):
            (before, _), (last, norm) = family[-2:]
            family.append((u * last - self._step(k) * before, norm * self._step(k + 1)))
        return family[: degree + 1]

    def tail_moments(self, cut: fmpq, degree: int) -> list[tuple[fmpq, fmpq]]:
        """For each k, the (a, b) with E[u^k; u > cut] = a P(u > cut) + b E[u; u > cut]."""
        d = self.dimension
        moments = [(fmpq(1), fmpq(0)), (fmpq(0), fmpq(1))]
        for k in range(2, degree + 1):
            edge, inner = (1, k - 1) if d is None else (fmpq(d - 1, k + d - 2), fmpq(d * (k - 1), k + d - 2))
            a, b = moments[k - 2]
            moments.append((inner * a, inner * b + edge * cut ** (k - 1)))
        return moments[: degree + 1]

    def exact_tail(self, cut: Fraction) -> tuple[sympy.Expr, sympy.Expr]:
        """P(u > cut) and E[u; u > cut] in closed form."""
        import sympy

        if cut < 0:
            chance, mean = self.exact_tail(-cut)
            return 1 - chance, mean
        d, t = self.dimension, sympy.Rational(cut)
        if d is None:
            return (1 - sympy.erf(t / sympy.sqrt(2))) / 2, sympy.exp(-(t**2) / 2) / sympy.sqrt(2 * sympy.pi)
        if cut**2 >= d:
            return sympy.S.Zero, sympy.S.Zero
        # With u = √d cos θ these are integrals of sin^m θ, m = d − 2, which reduce by m → m − 2.
        cosine, squared_sine = t / sympy.sqrt(d), 1 - cut**2 / d
        odd = d % 2
        whole, series, power = Fraction(1 + odd), Fraction(0), squared_sine**odd
        for m in range(2 + odd, d - 1, 2):
            whole *= Fraction(m - 1, m)
            series += power / (m * whole) if cut else 0
            power *= squared_sine
        unit, sine = (1, 1) if odd else (1 / sympy.pi, sympy.sqrt(squared_sine))
        first = (1 - cosine) / 2 if odd else sympy.acos(cosine) / sympy.pi
        chance = first - unit * sine * cosine * sympy.Rational(series)
        edge = sympy.Rational(squared_sine ** ((d - 1) // 2) / ((d - 1) * whole))
        return chance, sympy.sqrt(d) * unit * sine * edge
