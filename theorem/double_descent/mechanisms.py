"""Why an interpolant can predict well: implicit regularisation and benign overfitting."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from proofkit import (
    Evaluator,
    Floats,
    Formula,
    Measurements,
    Provenance,
    Run,
    Slip,
    Slope,
    Statement,
    erratum,
    fact,
    measured,
    step,
    theorem,
)

COUNT, POSITIVE = "int [1, oo)", "(0, oo)"
DATA = {"n": COUNT, "p": COUNT, "X": "matrix(n, p)", "y": "vector(n)", "theta0": "vector(p)"}

row_space = fact(
    "row-space",
    r"""On a linear model, every gradient of $\|y - X\theta\|^2/2$ is a combination of the rows of $X$. So an
    iterate of the form $\theta_0 + X^\top a$ is followed by another.""",
    "theta0 + X.T @ a + eta*X.T @ (y - X @ (theta0 + X.T @ a))"
    " == theta0 + X.T @ (a + eta*(y - X @ theta0 - X @ X.T @ a))",
    title="Descent stays in the span of the samples",
    variables={**DATA, "a": "vector(n)", "eta": POSITIVE},
)

pythagoras = fact(
    "pythagoras",
    r"""Two interpolants differ by a $u$ with $Xu = 0$, which is orthogonal to $X^\top a$. So one of the form
    $\theta_0 + X^\top a$ is nearer to $\theta_0$ than any other.""",
    "norm(X.T @ a + u)**2 == norm(X.T @ a)**2 + 2*dot(a, X @ u) + norm(u)**2",
    title="That interpolant is the nearest",
    variables={"n": COUNT, "p": COUNT, "X": "matrix(n, p)", "a": "vector(n)", "u": "vector(p)"},
)


def descend(rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """X, y, θ₀, where descent ends, and a bound on how far that is from its limit."""
    X, y, start = rng.standard_normal((3, 30)), rng.standard_normal(3), rng.standard_normal(30)
    singular = np.linalg.svd(X, compute_uv=False)
    theta = start
    for _ in range(2000):
        theta = theta + X.T @ (y - X @ theta) / singular[0] ** 2
    return X, y, start, theta, np.linalg.norm(y - X @ theta) / singular[-1]


@measured(
    "Gradient descent on 3 samples with 30 features, from a random start, ends at this point.",
    nearest=Formula("theta0 + X.T @ inv(X @ X.T) @ (y - X @ theta0)", DATA),
)
def descent_ends_at_nearest(run: Run, nearest: Evaluator) -> Measurements:
    X, y, start, end, remaining = run.shared(descend)
    yield Floats("The last iterate", end, "==", nearest(X=X, y=y, theta0=start), remaining)


implicit = step(
    "implicit-regularisation",
    r"""If the rows of $X$ are independent and the step is small enough, gradient descent converges to the
    interpolant nearest to $\theta_0$.""",
    descent_ends_at_nearest,
    title="Implicit regularisation",
    uses=[row_space, pythagoras],
    unchecked="That the iterates converge is tested on one random problem, not certified.",
    constrains=[],
    slips=[Slip("the start forgotten", {"nearest": "X.T @ inv(X @ X.T) @ y"})],
)

minimum_norm = erratum(
    "minimum-norm",
    r"""The notes say that gradient descent finds the interpolant of least norm. With one sample $x$, the
    printed claim equates the end of descent with that interpolant. But descent keeps whatever part of
    $\theta_0$ the samples cannot see. The statement holds from $\theta_0 = 0$: then the end is $X^\top a$,
    and no other interpolant is shorter.""",
    "norm(X.T @ a)**2 <= norm(X.T @ a + u)**2 + 2*norm(a)*norm(X @ u)",
    Statement("... == norm(X.T @ a + u)**2", given=["norm(X @ u) == 0"]),
    printed=Statement(
        "theta0 + (y - dot(x, theta0))/norm(x)**2*x == y/norm(x)**2*x",
        {"x": "vector(p)", "y": "real", "theta0": "vector(p)"},
        ["norm(x) > 0"],
    ),
    title="Least norm only from a zero start",
    uses=[implicit, pythagoras],
    variables=pythagoras.variables,
    provenance=Provenance("AI-generated", "AI-generated"),
)

STRONG, NOISE = np.array([1.0, -0.5]), 0.25


class Interpolant(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    strong: np.ndarray
    fitted: np.ndarray
    excess_risk: float


def interpolants(rng: np.random.Generator, n: int, m: int, eps: float, draws: int) -> list[Interpolant]:
    """The weak features W enter only through W Wᵀ, which Bartlett's decomposition draws at any m."""
    found = []
    for _ in range(draws):
        X = rng.standard_normal((n, len(STRONG)))
        y = X @ STRONG + np.sqrt(NOISE) * rng.standard_normal(n)
        root = np.tril(rng.standard_normal((n, n)), -1) + np.diag(np.sqrt(rng.chisquare(m - np.arange(n))))
        weak = eps * root @ root.T
        dual = np.linalg.solve(X @ X.T + weak, y)
        strong = X.T @ dual
        excess = np.sum((strong - STRONG) ** 2) + eps * dual @ weak @ dual
        found.append(Interpolant(X, y, strong, X @ strong + weak @ dual, excess))
    return found


@measured(
    r"With $n = 8$ and $m\varepsilon = 3$, the distance from the interpolant's strong part to this ridge "
    r"estimate falls as a power of $m$.",
    ridge=Formula(
        "inv(X.T @ X + m*eps*eye(k)) @ X.T @ y",
        {"n": COUNT, "k": COUNT, "m": COUNT, "eps": POSITIVE, "X": "matrix(n, k)", "y": "vector(n)"},
    ),
    exponent="-1/2",
)
def interpolant_tends_to_ridge(run: Run, ridge: Evaluator, exponent: Evaluator) -> Measurements:
    counts = (10**4, 10**8, 10**12)
    gaps = [
        [
            np.linalg.norm(fit.strong - ridge(k=len(STRONG), m=m, eps=3 / m, X=fit.X, y=fit.y))
            for fit in run.shared(interpolants, 8, m, 3 / m, 100)
        ]
        for m in counts
    ]
    yield Slope("Distance to ridge regression", counts, gaps, "==", exponent())


self_induced = step(
    "self-induced-ridge",
    r"""Add to $k$ strong features $X$ of variance 1 another $m$ weak ones $W$ of variance $\varepsilon$, with
    coefficients 0. As $m/n \to \infty$, $WW^\top$ comes close to $\lambda I$ with $\lambda = m\varepsilon$.
    The interpolant's strong part is $b = X^\top a$ with $(XX^\top + \lambda I)a = y$, and so solves the
    normal equations of ridge regression, which minimises $\|y - Xb\|^2 + \lambda\|b\|^2$.""",
    Statement(
        "X.T @ X @ (X.T @ a) + lambda*(X.T @ a) == X.T @ (X @ X.T @ a + lambda*a)",
        {"n": COUNT, "k": COUNT, "X": "matrix(n, k)", "a": "vector(n)", "lambda": POSITIVE},
    ),
    interpolant_tends_to_ridge,
    title="Weak features act as a ridge penalty",
    unchecked="The claim is the algebra of the limit. That the limit is approached is only simulated.",
    uses=[minimum_norm],
    constrains=[],
    slips=[
        Slip("the penalty ε for mε", {"ridge": "inv(X.T @ X + eps*eye(k)) @ X.T @ y"}),
        Slip("no penalty", {"ridge": "inv(X.T @ X) @ X.T @ y"}),
    ],
)


@measured(
    r"With $k = 2$, $m = n^2$ and $m\varepsilon = \sqrt{n}$, the fit is exact and its excess risk falls."
)
def excess_risk_falls(run: Run) -> Measurements:
    counts = (8, 32, 128)
    fits = [run.shared(interpolants, n, n**2, n**-1.5, 150) for n in counts]
    labels, fitted = (np.concatenate([getattr(fit, side) for fit in fits[-1]]) for side in ("y", "fitted"))
    yield Floats("Fitted values against the noisy labels", fitted, "==", labels)
    yield Slope(
        "Excess risk against n", counts, [[fit.excess_risk for fit in row] for row in fits], "<", -1 / 2
    )


benign = theorem(
    "benign-overfitting",
    r"""For bounded $\|b\|$, the excess risk of the interpolant tends to 0 when $k/n$, $n/m$ and
    $m\varepsilon/n$ all do, although its training error is exactly 0. The weak features absorb the noise,
    and hardly affect a fresh sample.""",
    excess_risk_falls,
    title="Benign overfitting",
    uses=[self_induced],
    unchecked="The limit is tested along one sequence of sizes, up to n = 128.",
    constrains=[],
)

NODES = [row_space, pythagoras, implicit, minimum_norm, self_induced, benign]
