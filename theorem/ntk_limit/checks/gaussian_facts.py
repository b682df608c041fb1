"""Numeric checks of F2, F3 and F4."""

from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
import scipy

from proofkit import (
    Balls,
    Evaluator,
    Exact,
    Floats,
    Formula,
    Mean,
    Measurements,
    Plot,
    Run,
    Series,
    Slip,
    measured,
    ntk,
)

from ..notation import COUNT, POSITIVE
from .setting import Checks

FACTOR = np.array([[2, 1, 0], [-1, 2, 0], [1, 3, 0]]) * Fraction(1, 2)  # of rank 2
ROTATION = np.array([[1, 2, 2], [2, 1, -2], [2, -2, 1]]) * Fraction(1, 3)
SINGULAR = np.array([[5, 0, 5], [0, 5, 5], [5, 5, 10]]) * Fraction(1, 4)


@measured(
    """Two different factors $A$ of one singular covariance $C$ turn a standard normal $z$ into vectors with
    the same characteristic function and the same expectations.""",
    covariance=Formula("A @ A.T", {"A": "matrix(3, 3)"}),
    draw=Formula("A @ z", {"A": "matrix(3, 3)", "z": "vector(3)"}),
    characteristic=Formula("exp(-dot(t, C @ t)/2)", {"C": "psd(3)", "t": "vector(3)"}),
)
def two_factors(run: Run, covariance: Evaluator, draw: Evaluator, characteristic: Evaluator) -> Measurements:
    factors = (FACTOR, FACTOR @ ROTATION)
    yield Exact("both give C", [covariance.exact(factor) for factor in factors], "==", SINGULAR)

    first, second = (draw(factor, run.rng.standard_normal((3, 30_000))) for factor in factors)
    frequencies = np.array([[1, 0, 0], [0.5, -1, 0.75], [1, 1, -1]])  # C annihilates the last
    waves = np.cos([frequencies @ first, frequencies @ second]).transpose(2, 0, 1)
    yield Mean("E cos(t·U)", waves, "==", [characteristic(SINGULAR, t) for t in frequencies], within=(-1, 1))

    def features(u: np.ndarray) -> np.ndarray:
        return np.stack([np.tanh(u[0]) * np.tanh(u[2]), (u[1] > 0) & (u[2] > 0)], axis=1)

    yield Mean(
        "a smooth and a discontinuous feature", features(first) - features(second), "==", 0, within=(-2, 2)
    )


F2 = Checks([two_factors], [Slip("covariance taken as a factor", {"draw": "A @ A.T @ z"})])


@measured(
    r"""Chebyshev's bound holds for the exact $\chi^2$ tail of a mean of $n$ squared normals, and a law on
    three points attains it.""",
    variance=Formula("2/n", {"n": COUNT}),
    chebyshev=Formula("v/eta**2", {"v": POSITIVE, "eta": POSITIVE}, "upper", ["v <= eta**2"]),
)
def chi_squared_tail(run: Run, variance: Evaluator, chebyshev: Evaluator) -> Measurements:
    sizes = np.array([1, 3, 10, 100, 1000])
    # The second moment of χ² with n degrees of freedom is n(n + 2).
    exact = [Fraction(n * (n + 2), n**2) - 1 for n in sizes.tolist()]
    yield Exact("the variance of the mean", exact, "==", variance.exact(sizes))

    n, eta = sizes[:, None], np.array([0.1, 0.5, 2.0, 5.0])
    tail = scipy.special.chdtrc(n, n * (1 + eta)) + scipy.special.chdtr(n, n * np.maximum(1 - eta, 0))
    yield Floats("the χ² tail", tail, "<=", chebyshev(variance(n), eta))

    chance, spread = Fraction(1, 3), np.array([Fraction(1, 5), Fraction(7, 2)])
    yield Exact("±η with probability 1/3, else 0", chance, "<=", chebyshev.exact(chance * spread**2, spread))


F3 = Checks([chi_squared_tail], [Slip("rate 1/n²", {"variance": "2/n**2"})])

DISTANCES = [Fraction(1, 10**power) for power in (1, 2, 4, 8, 12)]  # ε, the distance of ρ from ±1


@cache
def gap(feature: str, variance: Fraction, end: int, eps: Fraction) -> Any:
    """How far E g(U)g(V) at the correlation end·(1 − ε) is from its value at the correlation `end`."""
    near, singular = (
        ntk.gaussian.enclose_product(feature, feature, variance, variance, end * variance * rho, digits=45)
        for rho in (1 - eps, 1)
    )
    return abs(near - singular)


@measured(
    r"""For the discontinuous feature step, the expectation at correlation $\pm(1 - \varepsilon)$ tends to
    the one at $\pm 1$, but only as fast as $\sqrt{\varepsilon}$.""",
    step_gap=Formula("acos(1 - eps)/(2*pi)", {"eps": "(0, 1]"}),
    leading_term=Formula("sqrt(eps/2)/pi", {"eps": "(0, 1]"}),
)
def discontinuous_feature(run: Run, step_gap: Evaluator, leading_term: Evaluator) -> Measurements:
    gaps = [[gap("step(x)", Fraction(3, 2), end, eps) for eps in DISTANCES] for end in (1, -1)]
    yield Balls("the gap near ρ = 1 and ρ = −1", gaps, "==", step_gap.ball(DISTANCES))
    # The next term of the expansion is smaller by the factor ε/12.
    yield Balls(
        "its leading term at ε = 1e-12", gaps[0][-1], "~", leading_term.ball(DISTANCES[-1]), digits=12
    )

    eps = [float(distance) for distance in DISTANCES]
    lipschitz = [float(gap("relu(x)", Fraction(3, 2), 1, distance)) for distance in DISTANCES]
    yield Plot(
        "Gaussian expectations near a singular covariance",
        "ε = 1 − ρ",
        "distance from the value at ρ = 1",
        [
            Series("step", eps, [float(value) for value in gaps[0]], "points"),
            Series("0.22508 √ε", eps, leading_term(eps).tolist(), "dashed"),
            Series("relu", eps, lipschitz),
        ],
        log_x=True,
        log_y=True,
        caption="Both gaps close. A jump in the feature slows the rate from ε to √ε.",
    )


@measured(
    r"""For a feature with Lipschitz constant $L$, at variance $q$, the same gap is at most linear in
    $\varepsilon$.""",
    lipschitz_gap=Formula("L**2*q*eps", {"L": POSITIVE, "q": POSITIVE, "eps": "(0, 1]"}, "upper"),
)
def lipschitz_feature(run: Run, lipschitz_gap: Evaluator) -> Measurements:
    features = [
        ("relu(x)", 1, Fraction(3, 2), DISTANCES),
        ("erf(x)", Fraction(8, 7), Fraction(3, 2), DISTANCES[:2]),
        # These two are linear on nearly all of the Gaussian's mass, so they almost attain the bound.
        ("3*Max(x, -4)", 3, Fraction(5, 2), DISTANCES[:1]),
        ("Max(x, -2)/3", Fraction(1, 3), Fraction(2, 5), DISTANCES[:1]),
    ]
    for feature, constant, variance, distances in features:
        gaps = [[gap(feature, variance, end, eps) for eps in distances] for end in (1, -1)]
        yield Balls(f"`{feature}`", gaps, "<=", lipschitz_gap.ball(constant, variance, distances))


F4 = Checks(
    [discontinuous_feature, lipschitz_feature], [Slip("a gap linear in ε", {"step_gap": "eps/(pi*sqrt(2))"})]
)
