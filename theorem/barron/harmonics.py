"""Spherical harmonics and the Gegenbauer polynomials."""

from __future__ import annotations

from fractions import Fraction
from functools import cache

import numpy as np
from flint import arb, arb_poly, fmpq, fmpq_mpoly, fmpq_poly

from proofkit import (
    Balls,
    Evaluator,
    Exact,
    Formula,
    Measurements,
    Provenance,
    Run,
    Slip,
    Statement,
    definition,
    erratum,
    learning,
    measured,
    step,
)

COUNT, DIMENSION, DEGREE = "int [1, oo)", "int [2, oo)", "int [0, oo)"
OURS = Provenance("AI-generated", "AI-generated")
NOT_SEEN = (
    "No quotation: the copy of the notes that was checked lacks this passage. The claim follows a summary of "
    "it, so compare it with the original."
)
# In dimension 3 a coordinate is uniform on [-1, 1], and Q_l is sqrt(2l + 1) times Legendre's P_l.
DEFINE = {"P2(v)": "(3*v**2 - 1)/2", "P3(v)": "(5*v**3 - 3*v)/2"}
SIZES = [(2, 2), (2, 5), (3, 2), (3, 3), (3, 4), (4, 3), (5, 2), (5, 4)]


def Q(d: int, degree: int) -> arb_poly:
    return (
        arb_poly(learning.gegenbauer_polynomial(d, degree))
        * arb(learning.harmonic_dimension(d, degree)).sqrt()
    )


@cache
def basis(d: int, degree: int) -> list[tuple[fmpq_mpoly, Fraction]]:
    """Orthogonal harmonics with their squared norms on the sphere of radius √d."""
    return [(Y, learning.sphere_mean(Y * Y, d)) for Y in learning.harmonic_basis(d, degree)]


setting = definition(
    "setting",
    r"""Inputs $x$ are uniform on the sphere of radius $\sqrt{d}$. The Barron norm $\|f\|_\sigma$ is the least
    total mass $|\mu|$ of a signed measure on $\|w\| \le 1$ with
    $f = \int \sigma(\langle w, \cdot \rangle)\, \mu(dw)$. Write $v$ for one coordinate of a uniform unit
    vector, $Q_\ell$ for the polynomials orthonormal for $v$, and $Y_\ell$ for an orthonormal basis of the
    $D(\ell)$ spherical harmonics of degree $\ell$.""",
    title="The sphere and the norm",
    constrains=[],
)


@measured(
    "Exact linear algebra finds this many harmonic polynomials, and in dimension 10⁴⁰ that is the second "
    "formula.",
    count=Formula(
        "binomial(d + l - 1, l) - binomial(d + l - 3, l - 2)", {"d": DIMENSION, "l": "int [2, oo)"}
    ),
    growth=Formula("d**l/factorial(l)", {"d": DIMENSION, "l": DEGREE}),
)
def count_harmonics(run: Run, count: Evaluator, growth: Evaluator) -> Measurements:
    yield Exact(
        "The count", [len(basis(*size)) for size in SIZES], "==", [count.exact(*size) for size in SIZES]
    )
    huge = [(10**40, degree) for degree in range(7)]
    found = [float(learning.harmonic_dimension(*size)) for size in huge]
    yield Balls("Its growth", found, "==", [growth.exact(*size) for size in huge], digits=15)


dimension = step(
    "dimension",
    r"""The Laplacian maps the homogeneous polynomials of degree $\ell$ onto those of degree $\ell - 2$, so
    $D(\ell) = \binom{d+\ell-1}{\ell} - \binom{d+\ell-3}{\ell-2}$. For large $d$ this is about
    $d^\ell/\ell!$.""",
    Statement(
        "binomial(d + 1, 2) - binomial(d - 1, 0) == (d + 2)*(d - 1)/2", {"d": DIMENSION}, about="degree 2"
    ),
    Statement(
        "binomial(d + 2, 3) - binomial(d, 1) == (d + 4)*d*(d - 1)/6", {"d": DIMENSION}, about="degree 3"
    ),
    count_harmonics,
    title="Counting the harmonics",
    uses=[setting],
    unchecked="The count is checked up to dimension 5 and degree 5, not for all of them.",
    constrains=[],
    slips=[Slip("all homogeneous polynomials counted", {"count": "binomial(d + l - 1, l)"})],
)


@measured(
    r"With these moments $\mathbb{E} v^{2k}$, the $Q_\ell$ up to degree 6 are orthonormal in exact "
    r"arithmetic.",
    moment=Formula("Product((2*j - 1)/(d + 2*j - 2), (j, 1, k))", {"d": DIMENSION, "k": DEGREE}),
)
def gegenbauer_orthonormal(run: Run, moment: Evaluator) -> Measurements:
    for d in (2, 3, 4, 11):
        moments = [moment.exact(d, k) for k in range(7)]
        family = [learning.gegenbauer_polynomial(d, degree) for degree in range(7)]
        gram = [
            [
                sum(Fraction(str(c)) * m for c, m in zip((P * R).coeffs()[::2], moments, strict=False))
                for P in family
            ]
            for R in family
        ]
        counts = [learning.harmonic_dimension(d, degree) for degree in range(7)]
        yield Exact(f"d = {d}", np.array(gram) * counts, "==", np.eye(7, dtype=int))


orthonormal = step(
    "orthonormality",
    r"""The polynomial $Q_\ell$ is orthogonal to lower degrees, and has norm 1 when
    $Q_\ell(1) = \sqrt{D(\ell)}$. For $\ell = 2$, in every dimension: $Q_2$ is a multiple of $dv^2 - 1$,
    $D(2) = (d + 2)(d - 1)/2$, and $\mathbb{E} v^4 = 3/(d(d + 2))$.""",
    Statement("(d + 2)*(d - 1)/2*(d**2*3/(d*(d + 2)) - 1)/(d - 1)**2 == 1", {"d": DIMENSION}),
    gegenbauer_orthonormal,
    title="Orthonormality",
    unchecked="The claim is for degree 2. Degrees up to 6 are computed, and higher ones are not.",
    uses=[dimension],
    constrains=[],
    slips=[Slip("Gaussian moments", {"moment": "Product((2*j - 1)/d, (j, 1, k))"})],
)


def sphere_point(rng: np.random.Generator, d: int) -> list[fmpq]:
    """A rational point at distance √d: the reflection of (1, …, 1) in a random hyperplane."""
    normal = rng.integers(1, 30, d).tolist()
    return [1 - fmpq(2 * sum(normal) * a, sum(b * b for b in normal)) for a in normal]


def harmonic_products(rng: np.random.Generator) -> list[tuple[arb, Fraction]]:
    """For each size, Q_ℓ(⟨z, x⟩) and Y_ℓ(z)ᵀY_ℓ(x) at two random points."""
    found = []
    for d, degree in SIZES:
        z, x = sphere_point(rng, d), sphere_point(rng, d)
        products = sum((Fraction(str(Y(*z) * Y(*x))) / norm for Y, norm in basis(d, degree)), Fraction(0))
        cosine = sum((a * b for a, b in zip(z, x, strict=True)), fmpq(0)) / d
        found.append((Q(d, degree)(cosine), products))
    return found


@measured(
    r"At random rational points, $Q_\ell(\langle z, x \rangle)$ is this, with $S = Y_\ell(z)^\top Y_\ell(x)$ "
    "from a basis found by linear algebra.",
    addition=Formula("S/sqrt(D)", {"S": "real", "D": COUNT}),
)
def addition_at_points(run: Run, addition: Evaluator) -> Measurements:
    zonal, products = zip(*run.shared(harmonic_products), strict=True)
    yield Balls("Both sides", zonal, "==", addition.ball(products, [len(basis(*size)) for size in SIZES]))


addition = step(
    "addition",
    r"""For unit vectors, $Q_\ell(\langle z, x \rangle) = Y_\ell(z)^\top Y_\ell(x)/\sqrt{D(\ell)}$. On the
    circle, at degree 2, the harmonics are $\sqrt{2}(a^2 - b^2)$ and $\sqrt{2} \cdot 2ab$, and
    $Q_2(v) = \sqrt{2}(2v^2 - 1)$.""",
    Statement(
        "2*(a*c + b*e)**2 - 1 == (a**2 - b**2)*(c**2 - e**2) + (2*a*b)*(2*c*e)",
        dict.fromkeys("abce", "real"),
        ["a**2 + b**2 == 1", "c**2 + e**2 == 1"],
    ),
    addition_at_points,
    title="The addition formula",
    uses=[orthonormal],
    unchecked="Past that case, the formula is checked at points, up to dimension 5 and degree 5.",
    constrains=[],
    slips=[Slip("D for √D", {"addition": "S/D"})],
)


@measured(
    r"In dimension 10⁴⁰, $Q_\ell(u/\sqrt{d})$ is this multiple of $H = \mathrm{He}_\ell(u)$, up to degree 6.",
    limit=Formula("H/sqrt(factorial(l))", {"H": "real", "l": DEGREE}),
)
def hermite_at_points(run: Run, limit: Evaluator) -> Measurements:
    u, hermite = fmpq(7, 10), [fmpq_poly([1])]
    for _ in range(6):
        hermite.append(fmpq_poly([0, 1]) * hermite[-1] - hermite[-1].derivative())
    found = [float(Q(10**40, degree)(u / 10**20)) for degree in range(7)]
    yield Balls("At u = 7/10", found, "==", limit.ball([H(u) for H in hermite], range(7)), digits=15)


hermite = erratum(
    "hermite-limit",
    r"""The notes say that $Q_\ell(v) \to \mathrm{He}_\ell(\sqrt{d}\,v)$. Each $Q_\ell$ has norm 1 and
    $\sqrt{d}\,v$ becomes standard normal, so $\mathrm{He}_2 = z^2 - 1$ would have norm 1. It does not. The
    limit is $Q_\ell(u/\sqrt{d}) \to \mathrm{He}_\ell(u)/\sqrt{\ell!}$.""",
    "Expect(((z**2 - 1)/sqrt(2))**2, (z, Normal(0, 1))) == 1",
    hermite_at_points,
    printed="Expect((z**2 - 1)**2, (z, Normal(0, 1))) == 1",
    title="The Hermite limit lacks its norm",
    unchecked="The claim gives the norm for degree 2. The limit is only computed in one large dimension.",
    uses=[orthonormal],
    constrains=[],
    provenance=OURS,
    slips=[Slip("as printed", {"limit": "H"})],
)

NODES = [setting, dimension, orthonormal, addition, hermite]
