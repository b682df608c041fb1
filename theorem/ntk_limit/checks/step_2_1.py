"""Numeric checks of step 2.1."""

from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from flint import arb_mat, fmpq

from proofkit import (
    Balls,
    Evaluator,
    Floats,
    Formula,
    Measurements,
    Run,
    Slip,
    Slope,
    measured,
    ntk,
)

from ..notation import POSITIVE
from .setting import ACTIVATIONS, BETA, FUNCTION, KINKED, SMOOTH, X_EXACT, Checks, N
from .simulations import INITIAL_DRAWS, initialised, limit, operator_norm

DEPTH = 3
# The variances p and q and the covariance c are entries of the previous layer's Σ.
PAIR = {"p": POSITIVE, "q": POSITIVE, "c": "real"}
FEATURES = {"sigma": FUNCTION, "s": FUNCTION, **PAIR, "beta": POSITIVE}
UNDER_THE_PAIR = "((u, v), Normal2(p, q, c))"


@cache
def enclosed_layers(activation: str) -> Any:
    return ntk.limit(X_EXACT, activation=activation, depth=DEPTH, beta=BETA, digits=33, layers=True).layers


def pair(layer: Any, i: int, j: int) -> tuple[Any, Any, Any]:
    return layer.nngp[i, i], layer.nngp[j, j], layer.nngp[i, j]


@measured(
    r"mpmath quadrature gives $\Sigma^r$ and $\dot\Sigma^r$ to 30 digits, as rigorous balls confirm.",
    covariance=Formula(
        f"Expect(sigma(u)*sigma(v), {UNDER_THE_PAIR}) + beta**2", FEATURES, given=["c**2 <= p*q"]
    ),
    derivative=Formula(f"Expect(s(u)*s(v), {UNDER_THE_PAIR})", FEATURES, given=["c**2 <= p*q"]),
)
def by_quadrature(run: Run, covariance: Evaluator, derivative: Evaluator) -> Measurements:
    for name in (KINKED, SMOOTH):
        layers = enclosed_layers(name)
        for r, i, j in [(2, 0, 2), (3, 1, 1), (3, 0, 1)]:
            below, layer = layers[r - 2], layers[r - 1]
            arguments = (*ACTIVATIONS[name], *pair(below, i, j), BETA)
            found = [covariance.quadrature(*arguments), derivative.quadrature(*arguments)]
            yield Balls(
                f"{name}, r = {r}, entry ({i + 1}, {j + 1})", found, "==", [layer.nngp[i, j], layer.dot[i, j]]
            )


@measured(
    r"The balls agree with the closed forms of $\Sigma^r - \beta^2$ and $\dot\Sigma^r$ for relu and erf.",
    relu_covariance=Formula("(sqrt(p*q - c**2) + c*acos(-c/sqrt(p*q)))/(2*pi)", PAIR, given=["c**2 <= p*q"]),
    relu_derivative=Formula("acos(-c/sqrt(p*q))/(2*pi)", PAIR, given=["c**2 <= p*q"]),
    erf_covariance=Formula("2*asin(2*c/sqrt((1 + 2*p)*(1 + 2*q)))/pi", PAIR, given=["c**2 <= p*q"]),
    erf_derivative=Formula("4/(pi*sqrt((1 + 2*p)*(1 + 2*q) - 4*c**2))", PAIR, given=["c**2 <= p*q"]),
)
def closed_forms(run: Run, **forms: Evaluator) -> Measurements:
    entries = [(r, i, j) for r in range(1, DEPTH) for i in range(N) for j in range(i)]
    bias = fmpq(*BETA.as_integer_ratio()) ** 2
    for name in ("relu", "erf"):
        layers = enclosed_layers(name)
        laws = np.transpose([pair(layers[r - 1], i, j) for r, i, j in entries])
        features = [layers[r].nngp[i, j] - bias for r, i, j in entries]
        slopes = [layers[r].dot[i, j] for r, i, j in entries]
        yield Balls(f"Σ for {name}, r = 2 and 3", features, "==", forms[f"{name}_covariance"].ball(*laws))
        yield Balls(f"Σ̇ for {name}", slopes, "==", forms[f"{name}_derivative"].ball(*laws))


@measured(
    r"At three inputs, $\Sigma^1$ to $\Sigma^3$ are positive definite, with diagonals of at least $\beta^2$."
)
def valid_covariance(run: Run) -> Measurements:
    matrices = [layer.nngp for name in ACTIVATIONS for layer in enclosed_layers(name)]
    minors = [arb_mat(matrix[:size, :size].tolist()).det() for matrix in matrices for size in range(1, N + 1)]
    yield Balls("leading minors for tanh, erf and relu", minors, ">", 0)
    yield Balls("diagonal entries", [matrix.diagonal() for matrix in matrices], ">=", BETA**2)


@measured(
    r"""With $a = \sigma(0)$, $M_R$ is the mean of the majorant $8(a^4 + L^4 U^4)$ at variance $R$, and it
    bounds $\mathbb{E} Y^2$ for $Y = \sigma(U)\sigma(V)$.""",
    M_R=Formula("8*(a**4 + 3*L**4*R**2)", {"a": "real", "L": POSITIVE, "R": POSITIVE}),
)
def second_moment(run: Run, M_R: Evaluator) -> Measurements:
    largest = Fraction(5, 2)
    for sigma, at_zero, constant in [
        ("3/2 + 3*Abs(x)", Fraction(3, 2), Fraction(3)),
        ("sin(x)/3 - 2", Fraction(-2), Fraction(1, 3)),
    ]:
        bound = M_R.ball(at_zero, constant, largest)
        majorant, squares = moments(sigma, at_zero, constant, largest)
        yield Balls(f"the majorant for `{sigma}`", majorant, "==", bound)
        yield Balls("E Y² under two laws", squares, "<=", bound)


@cache
def moments(sigma: str, at_zero: Fraction, constant: Fraction, largest: Fraction) -> tuple[Any, list[Any]]:
    majorant = ntk.gaussian.enclose(f"8*(({at_zero})**4 + ({constant}*x)**4)", largest, digits=33)
    square, laws = f"({sigma})**2", [(largest, largest, largest), (largest, 1, -1)]
    return majorant, [ntk.gaussian.enclose_product(square, square, *law, digits=6) for law in laws]


@measured(
    r"The empirical feature Gram matrix, with the bias added, tends to $\Sigma^3$ as a power of the width.",
    exponent="-1/2",
)
def empirical_grams(run: Run, exponent: Evaluator) -> Measurements:
    for name in (SMOOTH, KINKED):
        expected = limit(name, DEPTH).nngp
        enclosed = enclosed_layers(name)[-1].nngp.astype(float)
        yield Floats(f"the float64 limit for {name} against the balls", expected, "==", enclosed)
        errors = [
            operator_norm(draws.covariances[:, -1] - expected) for draws in run.shared(initialised, name)
        ]
        yield Slope("error against width", list(INITIAL_DRAWS), errors, "==", exponent())


STEP_2_1 = Checks(
    [by_quadrature, closed_forms, valid_covariance, second_moment, empirical_grams],
    [
        Slip("bias Gram dropped", {"covariance": f"Expect(sigma(u)*sigma(v), {UNDER_THE_PAIR})"}),
        Slip("σ for s", {"derivative": f"Expect(sigma(u)*sigma(v), {UNDER_THE_PAIR})"}),
    ],
)
