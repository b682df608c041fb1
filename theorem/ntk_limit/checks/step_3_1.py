"""Numeric checks of step 3.1."""

from typing import Any

import numpy as np

from proofkit import (
    Evaluator,
    Formula,
    Identity,
    Mean,
    Measurements,
    Plot,
    Run,
    Slip,
    Slope,
    measured,
    ntk,
)

from ..notation import COUNT, POSITIVE
from .setting import BETA, FUNCTION, KINKED, N0, SMOOTH, Checks, X
from .simulations import INITIAL_DRAWS, WIDER, initialised, limit, operator_norm, with_slope

RECURSION = Formula(
    "Theta*Sigma_dot + Sigma", dict.fromkeys(("Theta", "Sigma_dot", "Sigma", "Sigma_before"), "real")
)
SLOPES = {"Theta": "real", "n": COUNT, "q": "vector(n)"}
SIZES = {"Theta": "real", "n": COUNT, "S": POSITIVE}


@measured(
    r"""Given the products of slopes $q_a$, with $|q_a| \le S^2$, the term
    $\Theta\, n^{-1} \sum_a W_{ca} W_{da} q_a$ has these means and variances, for $c = d$ and for
    $c \ne d$.""",
    mean_same=Formula("Theta*Sum(q[a], (a, 1, n))/n", SLOPES),
    mean_different=Formula("0", SLOPES),
    variance_same=Formula("2*Theta**2*S**4/n", SIZES, "upper"),
    variance_different=Formula("Theta**2*S**4/n", SIZES, "upper"),
)
def conditional_moments(
    run: Run,
    mean_same: Evaluator,
    mean_different: Evaluator,
    variance_same: Evaluator,
    variance_different: Evaluator,
) -> Measurements:
    n = 5
    first, second = run.rng.standard_normal((2, 40_000, n))
    # Slopes of the largest size attain both bounds. Θ and S are tried on each side of 1.
    cases = [
        (3.0, 1.5, [1, 1, -1, 1, 1]),
        (-0.4, 0.6, [1, 1, 1, 1, -1]),
        (0.7, 2.5, [0.9, 0.2, 0.5, -0.1, 1]),
    ]
    for label, row, mean, variance in [
        ("c = d", first, mean_same, variance_same),
        ("c ≠ d", second, mean_different, variance_different),
    ]:
        slopes = [(theta, size**2 * np.array(pattern)) for theta, size, pattern in cases]
        terms = np.transpose([theta * (first * row) @ q / n for theta, q in slopes])
        means = [mean(theta, n, q) for theta, q in slopes]
        yield Mean(f"means for {label}", terms, "==", means)
        bounds = [variance(theta, n, size) for theta, size, _ in cases]
        yield Mean(f"variances for {label}", (terms - means) ** 2, "<=", bounds)


def peel_last(series: Any, last: Any) -> Any:
    """Split off the last term of a sum, or the last factor of a product, that ends at `last`."""
    import sympy

    (index, low, high), body = series.limits[0], series.function
    if high != last or low == last + 1:
        return series
    join = sympy.Add if isinstance(series, sympy.Sum) else sympy.Mul
    return join(series.func(body, (index, low, last - 1)), body.subs(index, last).doit())


@measured(
    r"By induction on $L$, the recursion unrolls to $\Theta^L = \sum_r \Sigma^r \prod_{k > r} \dot\Sigma^k$.",
    recursion=RECURSION,
    unrolled=Formula(
        "Sum(Sigma(r)*Product(Sigma_dot(k), (k, r + 1, L)), (r, 1, L))",
        {"Sigma": FUNCTION, "Sigma_dot": FUNCTION, "L": COUNT},
    ),
)
def induction(run: Run, recursion: Evaluator, unrolled: Evaluator) -> Measurements:
    import sympy

    sigma, dot = sympy.Function("Sigma"), sympy.Function("Sigma_dot")

    def theta(depth: sympy.Expr) -> sympy.Expr:
        return unrolled.symbolic(sigma, dot, depth)

    def next_theta(depth: sympy.Expr) -> sympy.Expr:
        return recursion.symbolic(theta(depth), dot(depth + 1), sigma(depth + 1), sigma(depth))

    yield Identity("the base case", theta(1), sigma(1))
    yield Identity(
        "depths 2 to 4", [theta(depth + 1) for depth in (1, 2, 3)], list(map(next_theta, (1, 2, 3)))
    )
    depth = sympy.Symbol("L", integer=True, positive=True)
    peeled = theta(depth + 1)
    for kind in (sympy.Sum, sympy.Product):
        peeled = peeled.xreplace({part: peel_last(part, depth + 1) for part in peeled.atoms(kind)})
    yield Identity("the step from L to L + 1", sympy.factor_terms(peeled), next_theta(depth))


def limit_by(recursion: Evaluator, activation: str, depth: int) -> np.ndarray:
    below, *layers = limit(activation, depth).layers
    theta = below.nngp
    for layer in layers:
        theta, below = recursion(theta, layer.dot, layer.nngp, below.nngp), layer
    return theta


def shallow_kernels(rng: np.random.Generator, activation: str) -> np.ndarray:
    return ntk.draw_initial(
        X, widths=(N0, 128, 1), activation=activation, beta=BETA, draws=1000, seed=rng
    ).ntk


@measured(
    rf"""$K_0$ is unbiased at depth 2. At depth 3, with $n_1 = {WIDER} n_2$, its distance from $K_\infty$
    falls as a power of $n_2$.""",
    recursion=RECURSION,
    exponent="-1/2",
)
def convergence(run: Run, recursion: Evaluator, exponent: Evaluator) -> Measurements:
    widths, series = list(INITIAL_DRAWS), []
    for name in (SMOOTH, KINKED):
        yield Mean(f"K₀ for {name}", run.shared(shallow_kernels, name), "==", limit_by(recursion, name, 2))
        expected = limit_by(recursion, name, 3)
        errors = [operator_norm(draws.ntk - expected) for draws in run.shared(initialised, name)]
        yield Slope("error against width", widths, errors, "==", exponent())
        series += with_slope(name, widths, errors, exponent())
    yield Plot(
        "The kernel at initialisation approaches its limit",
        f"width n₂, with n₁ = {WIDER} n₂",
        "‖K₀ − K∞‖",
        series,
        log_x=True,
        log_y=True,
        caption="Geometric means over independent networks of depth 3, beside the predicted slope.",
    )


STEP_3_1 = Checks(
    [conditional_moments, induction, convergence],
    [
        Slip("Θ + Σ̇ for Θ Σ̇", {"recursion": "Theta + Sigma_dot + Sigma"}),
        Slip("Σ for Θ at the previous layer", {"recursion": "Sigma_before*Sigma_dot + Sigma"}),
    ],
)
