"""Step 1.1: the network is differentiable at initialisation, and its first block is known."""

from fractions import Fraction

import numpy as np
from scipy.special import ndtr

from proofkit import (
    Balls,
    Evaluator,
    Exact,
    Formula,
    Law,
    Measurements,
    Run,
    Slip,
    Statement,
    measured,
    ntk,
    step,
)

from .exact_network import RATIONAL, rational_network, rationals
from .setting import BETA, COUNT, FIRST_LAYER, KINKED, N0, POSITIVE, SMOOTH, X

LAYER_INPUT = {"n": COUNT, "z": "vector(n)", "beta": POSITIVE}
FLOOR = "norm(z)**2/n + beta**2 >= beta**2"


@measured(
    r"Given the layer $z$ before it, a preactivation is normal, with a variance of at least $\beta^2$.",
    variance=Formula("dot(z, z)/n + beta**2", LAYER_INPUT),
    floor=Formula("beta**2", {"beta": POSITIVE}, "lower"),
)
def conditional_law(run: Run, variance: Evaluator, floor: Evaluator) -> Measurements:
    for beta in (BETA, Fraction(5, 2)):
        found = [variance.exact(5, z, beta) for z in (rationals(5, "layer"), [0] * 5)]
        yield Exact(f"the floor at β = {beta}, with z = 0 too", found, ">=", floor.exact(beta))
    for name, beta in [(SMOOTH, BETA), (KINKED, Fraction(5, 2))]:
        network = ntk.Network((N0, 3, 50_000, 1), name, beta, seed=run.rng)
        first, second, _ = network.preactivations(X[2:])
        deviation = np.sqrt(variance(3, network.activation(first[0]), beta))
        yield Law(f"the second layer with {name}", second[0] / deviation, ndtr)


@measured(r"The first Jacobian block is $\delta_{ab} \Sigma^1_{ij}$.", first_layer=FIRST_LAYER)
def first_block(run: Run, first_layer: Evaluator) -> Measurements:
    network, (_, sigma, s) = rational_network((9, 3), BETA), RATIONAL["smooth"]
    points = rationals(18, "inputs").reshape(2, 9)
    jacobians = [network.jacobians(x, sigma, s)[0] for x in points]
    blocks = [left @ right.T for left in jacobians for right in jacobians]
    expected = [np.eye(3, dtype=int) * first_layer.exact(9, x, y, BETA) for x in points for y in points]
    yield Exact("3 neurons at 2 inputs", blocks, "==", expected)


@measured(
    r"Changing $s$ on a null set leaves $\dot\Sigma$ as it was, when the variances are positive.",
    representative=Formula("1 - step(-x) + 5*(1 - Abs(sign(x - 1/2)))", {"x": "real"}, "input"),
)
def null_set(run: Run, representative: Evaluator) -> Measurements:
    laws = [(BETA**2, Fraction(3, 2), Fraction(1, 3)), (BETA**2, BETA**2, BETA**2)]
    changed, usual = (
        [ntk.gaussian.enclose_product(s, s, *law, digits=33) for law in laws]
        for s in (representative.text, "step(x)")
    )
    yield Balls("relu's slope, changed at 0 and at 1/2", changed, "==", usual)


STEP_1_1 = step(
    "1.1",
    r"""A Lipschitz $\sigma$ has derivative $s$ outside a null set. Given the layers before it, each
    preactivation is normal with variance $\|z\|^2/n + \beta^2 \ge \beta^2 > 0$, so almost surely none of the
    finitely many falls in that set, and the chain rule applies at initialisation. Two neurons of the first
    layer share no parameter, which makes the first Jacobian block $\delta_{ab} \Sigma^1_{ij}$.""",
    Statement(FLOOR, LAYER_INPUT, about="The variance floor, for any layer of any width."),
    Statement(
        "Abs(k*rise) <= L",
        {"L": POSITIVE, "k": COUNT, "rise": "real"},
        ["Abs(rise) <= L/k"],
        about="Arithmetic only: k times the hypothesis, which stands for the Lipschitz bound over 1/k.",
    ),
    conditional_law,
    first_block,
    null_set,
    title="Differentiability at initialisation",
    uses=["A1", "F1", "F2", "F5", "F8", "F9"],
    unchecked="""The measure theory is not checked: s is Borel, and a normal law gives null sets probability
    0. No claim has σ in it. The conditional law and the first block are checked on instances.""",
    slips=[
        Slip("β for β²", {"floor": "beta"}),
        Slip("β for β² in the first block", {"first_layer": "dot(x, y)/n0 + beta"}),
        Slip("s changed on an interval", {"representative": "step(x - 1/100)"}),
    ],
)
