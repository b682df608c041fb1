"""The spectral upper bound on the Barron norm of a function on the sphere of radius √d."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field

import numpy as np
from flint import arb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx
from numpy.typing import ArrayLike, NDArray

from proofkit.language import Expr, InputError, Var, parse
from proofkit.language.tree import call, free_names, substitute
from proofkit.learning.arguments import whole
from proofkit.learning.coefficients import MAX_DIMENSION, gegenbauer_coefficients, spectrum
from proofkit.learning.coordinate import Coordinate
from proofkit.learning.harmonics import harmonic_components, harmonic_dimension, sphere_product
from proofkit.learning.polynomials import as_polynomial
from proofkit.ntk import inputs
from proofkit.ntk.activation import Activation
from proofkit.numerics.piecewise.values import ball, precision

DIGITS = 40
BITS = 256


@dataclass(frozen=True)
class _Component:
    """P_ℓ f is `scale` times `polynomial`; `energy` is its squared norm."""

    degree: int
    scale: arb
    polynomial: fmpq_mpoly
    energy: arb


@dataclass(frozen=True, eq=False)
class BarronBound:
    """An upper bound on the Barron norm of g, where g is f itself, or f cut off at a degree."""

    bound: float
    """√(Σ D(ℓ) ‖P_ℓ g‖²/σ_ℓ²), rounded up. Infinite if g has a degree whose σ_ℓ cannot be told from 0."""
    left_out: float
    """‖f − g‖² in L², rounded up. Only if it is 0 is `bound` a bound for f."""
    energies: NDArray[np.float64]
    """‖P_ℓ g‖² for each degree from 0."""
    dimension: int
    _terms: tuple[tuple[arb, fmpq_mpoly], ...] = field(repr=False)

    def density(self, directions: ArrayLike) -> NDArray[np.float64]:
        """a(w) at each row w, where g(x) is the mean of a(w) σ(⟨w, x⟩) over unit vectors w."""
        if math.isinf(self.bound):
            raise InputError("the bound is infinite, so there is no density")
        rows = inputs.points(directions, "directions", self.dimension)
        if np.abs(np.linalg.norm(rows, axis=1) - 1).max() > 1e-6:
            raise InputError("each direction must be a unit vector")
        total = np.zeros(len(rows))
        for weight, polynomial in self._terms:
            columns = [int(name[1:]) - 1 for name in polynomial.context().names()]
            # In rationals, since the terms of a polynomial of high degree cancel.
            points = (rows[:, columns] * math.sqrt(self.dimension)).tolist()
            values = [polynomial(*(fmpq(*u.as_integer_ratio()) for u in point)) for point in points]
            total += [float(weight * value) for value in values]
        return total


def barron_bound(
    function: str, activation: str | Activation, *, dimension: int, degree: int | None = None
) -> BarronBound:
    """Bound the Barron norm of a function of x1, …, xd on the sphere of radius √d.

    The function is a polynomial with rational coefficients, or any formula in one coordinate. The second
    kind has infinitely many components, so `degree` must say where to cut it off.

    >>> round(barron_bound("x1*x2", "relu", dimension=3).bound, 6)
    7.155418
    """
    d = whole("dimension", dimension, 2, MAX_DIMENSION)
    degree = None if degree is None else whole("degree", degree, 0)
    expr, ring = _read(function, d)
    polynomial = as_polynomial(expr, ring)
    with precision(BITS):
        if polynomial is not None:
            components, left_out = _of_polynomial(polynomial, d, degree)
        elif ring.nvars() > 1:
            raise InputError(
                "a function of several coordinates must be a polynomial with rational coefficients"
            )
        elif degree is None:
            raise InputError(
                f"{function} is not a rational polynomial, so give the degree at which to cut it off"
            )
        else:
            components, left_out = _of_one_coordinate(expr, ring, d, degree)
        top = max((part.degree for part in components), default=0)
        sigma = gegenbauer_coefficients(activation, dimension=d, degree=top, digits=DIGITS).balls
        gains = [arb(harmonic_dimension(d, part.degree)).sqrt() / sigma[part.degree] for part in components]
        pairs = list(zip(gains, components, strict=True))
        squared = sum((gain * gain * part.energy for gain, part in pairs), arb(0))
        energies = np.zeros(top + 1)
        energies[[part.degree for part in components]] = [float(part.energy) for part in components]
        terms = tuple((gain * part.scale, part.polynomial) for gain, part in pairs)
        return BarronBound(_above(squared.abs_upper().sqrt()), _above(left_out), energies, d, terms)


def _above(value: arb) -> float:
    if not value.is_finite():
        return math.inf
    nearest = float(value.upper())
    return nearest if nearest >= value else math.nextafter(nearest, math.inf)


def _read(function: str, d: int) -> tuple[Expr, fmpq_mpoly_ctx]:
    """The formula, and a ring with just the coordinates that it uses, so that d may be large."""
    if not isinstance(function, str):
        raise InputError(f"the function is a formula in x1, x2, ..., as text, but got {function!r}")
    named = set(re.findall(r"\bx[1-9][0-9]{0,15}\b", function))
    if outside := [name for name in sorted(named) if int(name[1:]) > d]:
        raise InputError(f"there is no coordinate {outside[0]} in dimension {d}")
    expr = parse(function, sorted({"x1", *named}))
    return expr, fmpq_mpoly_ctx.get(sorted(free_names(expr)) or ["x1"])


def _of_polynomial(polynomial: fmpq_mpoly, d: int, cut: int | None) -> tuple[list[_Component], arb]:
    kept, left_out = [], arb(0)
    for degree, part in enumerate(harmonic_components(polynomial, d)):
        energy = ball(sphere_product(part, part, d))
        if cut is not None and degree > cut:
            left_out += energy
        elif energy > 0:
            kept.append(_Component(degree, arb(1), part, energy))
    return kept, left_out


def _of_one_coordinate(expr: Expr, ring: fmpq_mpoly_ctx, d: int, cut: int) -> tuple[list[_Component], arb]:
    """A component that cannot be told from 0 is left out, and counted in the rest."""
    in_x = substitute(expr, {ring.names()[0]: Var("x")})
    coefficients = spectrum(in_x, d, cut, DIGITS).balls
    kept = [
        _Component(degree, c * arb(norm).rsqrt(), ring.from_dict(_powers(monic.coeffs())), c * c)
        for degree, (c, (monic, norm)) in enumerate(
            zip(coefficients, Coordinate(d).orthogonal(cut), strict=True)
        )
        if not c.contains(0)
    ]
    (total,) = spectrum(call("mul", in_x, in_x), d, 0, DIGITS).balls
    return kept, total - sum(part.energy for part in kept)


def _powers(coefficients: list[fmpq]) -> dict[tuple[int, ...], fmpq]:
    return {(power,): c for power, c in enumerate(coefficients) if c}
