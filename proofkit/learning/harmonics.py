"""Spherical harmonics on the sphere of radius √d, in exact rational arithmetic."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations_with_replacement

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz_mat

from proofkit.learning.arguments import whole
from proofkit.trusted.algebra.polynomial import fraction


def harmonic_dimension(dimension: int, degree: int) -> int:
    """D(ℓ), the number of independent spherical harmonics of this degree in this dimension."""
    d, degree = whole("dimension", dimension, 2), whole("degree", degree, 0)
    return math.comb(d + degree - 1, degree) - (math.comb(d + degree - 3, degree - 2) if degree > 1 else 0)


def _moment(powers: tuple[int, ...], d: int) -> fmpq:
    """The mean of a monomial whose powers are all even."""
    half = sum(powers) // 2
    pairings = math.prod(math.prod(range(1, power, 2)) for power in powers if power)
    return fmpq(d**half * pairings, math.prod(range(d, d + 2 * half, 2)))


def sphere_mean(polynomial: fmpq_mpoly, dimension: int) -> Fraction:
    """The mean over the sphere of a polynomial in some of the coordinates."""
    even = ((powers, c) for powers, c in polynomial.terms() if not any(power % 2 for power in powers))
    return fraction(sum((c * _moment(tuple(map(int, powers)), dimension) for powers, c in even), fmpq(0)))


def sphere_product(f: fmpq_mpoly, g: fmpq_mpoly, dimension: int) -> Fraction:
    """The mean of f g. Only terms with the same odd powers contribute, so only those are multiplied."""
    ring, groups = f.context(), _by_parity(g)
    pairs = ((terms, groups[odd]) for odd, terms in _by_parity(f).items() if odd in groups)
    return sum((sphere_mean(ring.from_dict(a) * ring.from_dict(b), dimension) for a, b in pairs), Fraction(0))


def _by_parity(polynomial: fmpq_mpoly) -> dict[tuple[int, ...], dict]:
    groups: dict[tuple[int, ...], dict] = defaultdict(dict)
    for powers, c in polynomial.terms():
        groups[tuple(i for i, power in enumerate(powers) if power % 2)][powers] = c
    return groups


def _laplacian(polynomial: fmpq_mpoly) -> fmpq_mpoly:
    ring = polynomial.context()
    return sum((polynomial.derivative(i).derivative(i) for i in range(ring.nvars())), ring.constant(0))


def harmonic_components(polynomial: fmpq_mpoly, dimension: int) -> list[fmpq_mpoly]:
    """Entry ℓ equals the projection P_ℓ f on the sphere, and uses the same coordinates as f.

    Writing |x|² = d, the harmonic part of a homogeneous h of degree ℓ is h plus multiples of its
    iterated Laplacians. Taking it away leaves a polynomial of lower degree.
    """
    ring, rest = polynomial.context(), polynomial
    components = []
    for degree in range(max(0, int(polynomial.total_degree())), -1, -1):
        part = term = ring.from_dict({powers: c for powers, c in rest.terms() if sum(powers) == degree})
        for j in range(1, degree // 2 + 1):
            term = _laplacian(term) * fmpq(-dimension, 2 * j * (dimension + 2 * (degree - j - 1)))
            part = part + term
        components.append(part)
        rest = rest - part
    return components[::-1]


def harmonic_basis(dimension: int, degree: int) -> list[fmpq_mpoly]:
    """An orthogonal basis of the homogeneous polynomials in x1, …, xd that the Laplacian sends to 0.

    It is found by linear algebra, with no use of D(ℓ), and is not normalised: that would need roots.
    """
    d, degree = whole("dimension", dimension, 2, 100), whole("degree", degree, 0)
    whole("the number of monomials", math.comb(d + degree - 1, degree), 1, 1000)
    ring = fmpq_mpoly_ctx.get([f"x{i + 1}" for i in range(d)])
    monomials = [
        ring.term(1, tuple(Counter(chosen)[i] for i in range(d)))
        for chosen in combinations_with_replacement(range(d), degree)
    ]
    basis = []
    # The Laplacian keeps the parity of each power, and different parities are orthogonal.
    for terms in _by_parity(sum(monomials, ring.constant(0))).values():
        block: list[tuple[fmpq_mpoly, Fraction]] = []
        for harmonic in _harmonic_combinations([ring.term(1, powers) for powers in terms]):
            for earlier, norm in block:
                share = sphere_mean(harmonic * earlier, d) / norm
                harmonic = harmonic - earlier * share.numerator / share.denominator
            block.append((harmonic, sphere_mean(harmonic**2, d)))
        basis += [harmonic for harmonic, _ in block]
    return basis


def _harmonic_combinations(monomials: list[fmpq_mpoly]) -> list[fmpq_mpoly]:
    images = [_laplacian(monomial) for monomial in monomials]
    rows = sorted({powers for image in images for powers in image.monoms()})
    if not rows:
        return monomials
    null, nullity = fmpz_mat([[int(image[powers]) for image in images] for powers in rows]).nullspace()
    zero = monomials[0].context().constant(0)
    return [
        sum((null[i, j] * monomial for i, monomial in enumerate(monomials)), zero) for j in range(nullity)
    ]
