"""Numeric checks of F1 and F5."""

from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from proofkit import (
    Evaluator,
    Exact,
    Floats,
    Formula,
    Identity,
    Mean,
    Measurements,
    Run,
    Slip,
    measured,
    ntk,
)

from ..notation import COUNT, POSITIVE
from .exact_network import RATIONAL, rational_network, rationals
from .setting import ACTIVATIONS, BETA, FIRST_LAYER, FUNCTION, KINKED, N0, SMOOTH, X_EXACT, Checks, X

LAYER = Formula(
    "W @ z/sqrt(n) + beta*b",
    {"n": COUNT, "m": COUNT, "W": "matrix(m, n)", "z": "vector(n)", "b": "vector(m)", "beta": POSITIVE},
)
ON_A_NEURON = {"sigma": FUNCTION, "U": "real"}


@measured(
    "The library's forward pass equals the definition, built in SymPy on a network of widths (3, 4, 2, 1).",
    layer=LAYER,
    hidden=Formula("sigma(U)", ON_A_NEURON),
    output=Formula("U", ON_A_NEURON),
)
def forward_pass(run: Run, layer: Evaluator, hidden: Evaluator, output: Evaluator) -> Measurements:
    widths = (N0, 4, 2, 1)
    exact = rational_network(widths, BETA)
    for name in (SMOOTH, KINKED):
        sigma, outputs = ACTIVATIONS[name][0], []
        for z in X_EXACT:
            for (n, m), (weights, biases) in zip(pairwise(widths), exact.layers, strict=True):
                u = layer.symbolic(n, m, weights, z, biases, BETA)
                z = hidden.symbolic(sigma, [entry.evalf(30) for entry in u])
            outputs.append(output.symbolic(sigma, u))
        network = ntk.Network(widths, name, BETA).with_parameters(exact.parameters)
        yield Floats(f"outputs with {name}", network(X), "==", np.array(outputs, dtype=float))


@measured(r"The first preactivations $U^1$ have covariance $\Sigma^1$.", layer=LAYER, first_layer=FIRST_LAYER)
def first_covariance(run: Run, layer: Evaluator, first_layer: Evaluator) -> Measurements:
    import sympy

    x, y, w = (sympy.symbols(f"{letter}:{N0}") for letter in "xyw")
    b, beta = sympy.symbols("b beta")
    at_x, at_y = (layer.symbolic(N0, 1, [w], point, [b], beta)[0] for point in (x, y))
    # Two linear forms in independent standard normals: their covariance pairs up the coefficients.
    covariance = sum(at_x.diff(normal) * at_y.diff(normal) for normal in (*w, b))
    yield Identity("from the definition", covariance, first_layer.symbolic(N0, x, y, beta))

    u = ntk.Network((N0, 20_000, 1), SMOOTH, BETA, seed=run.rng).preactivations(X)[0]
    expected = [[first_layer(N0, x, y, BETA) for y in X] for x in X]
    yield Mean("over the neurons of one network", np.einsum("ia,ja->aij", u, u), "==", expected)


F1 = Checks(
    [forward_pass, first_covariance],
    [
        Slip("fan-out scaling", {"layer": "W @ z/sqrt(m) + beta*b"}),
        Slip("σ on the output", {"output": "sigma(U)"}),
    ],
)

CHAIN_WIDTHS = (1, 4, 4, 1)
CHAIN_INPUT = rationals(1, "input")


@cache
def derivative_by_sympy(activation: str) -> list[Any]:
    """The gradient of the symbolic network, with the activation and the parameters put in afterwards."""
    import sympy

    from .symbolic_network import Sigma, symbolic_network

    network, x = symbolic_network(CHAIN_WIDTHS, BETA), sympy.Symbol("x", real=True)
    output = network.preactivations(CHAIN_INPUT, np.vectorize(Sigma))[-1][0]
    values = map(sympy.Rational, rational_network(CHAIN_WIDTHS, BETA).parameters)
    gradient = sympy.Tuple(*map(output.diff, network.parameters))
    gradient = gradient.xreplace(dict(zip(network.parameters, values, strict=True)))
    sigma = Evaluator(Formula(activation, {"x": "real"})).symbolic(x)
    for unknown, known in [(Sigma, sigma), (sympy.Function("s"), sigma.diff(x))]:
        gradient = gradient.replace(unknown, cache(sympy.Lambda(x, known).__call__))
    return list(gradient)


@measured(
    r"""Backpropagation gives SymPy's derivative of $f$ by each of 33 parameters. Here $g$ is the gradient
    at the next layer's preactivations $V$, and $U$ holds this layer's.""",
    backward=Formula(
        "hadamard(s(U), W.T @ g)/sqrt(n)",
        {
            "n": COUNT,
            "m": COUNT,
            "W": "matrix(m, n)",
            "g": "vector(m)",
            "s": FUNCTION,
            "U": "vector(n)",
            "V": "vector(m)",
        },
    ),
    by_weights=Formula("g @ z.T/sqrt(n)", {"n": COUNT, "m": COUNT, "g": "vector(m)", "z": "vector(n)"}),
    by_biases=Formula("beta*g", {"m": COUNT, "g": "vector(m)", "beta": POSITIVE}),
)
def backpropagation(
    run: Run, backward: Evaluator, by_weights: Evaluator, by_biases: Evaluator
) -> Measurements:
    network = rational_network(CHAIN_WIDTHS, BETA)
    for text, sigma, s in RATIONAL.values():
        u = [column[:, None] for column in network.preactivations(CHAIN_INPUT, sigma)]
        z = [CHAIN_INPUT[:, None], *map(sigma, u)]
        g = np.array([[1]])
        gradient: list[Fraction] = []
        for r, (weights, _) in reversed(list(enumerate(network.layers))):
            m, n = weights.shape
            gradient[:0] = [*by_weights.exact(n, m, g, z[r]).ravel(), *by_biases.exact(m, g, BETA).ravel()]
            if r > 0:
                g = backward.exact(n, m, weights, g, s, u[r - 1], u[r])
        reference = derivative_by_sympy(text)
        yield Exact(f"σ = `{text}`", gradient, "==", reference)

        library = ntk.Network(CHAIN_WIDTHS, text, BETA).with_parameters(network.parameters)
        jacobian = library.jacobian([CHAIN_INPUT.astype(float)])[0]
        yield Floats("the library's Jacobian", jacobian, "==", np.array(reference, dtype=float))


F5 = Checks(
    [backpropagation], [Slip("s at the wrong layer", {"backward": "hadamard(s(V), W.T @ g)/sqrt(n)"})]
)
