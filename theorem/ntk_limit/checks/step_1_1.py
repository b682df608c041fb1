"""Numeric checks of step 1.1."""

from fractions import Fraction

import numpy as np
import scipy

from proofkit import (
    Balls,
    Evaluator,
    Exact,
    Formula,
    Law,
    Measurements,
    Run,
    Slip,
    measured,
    ntk,
)

from ..notation import COUNT, POSITIVE
from .exact_network import RATIONAL, rational_network, rationals
from .setting import BETA, FIRST_LAYER, KINKED, N0, SMOOTH, Checks, X

LAYER_INPUT = {"n": COUNT, "z": "vector(n)", "beta": POSITIVE}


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
        yield Law(f"the second layer with {name}", second[0] / deviation, scipy.special.ndtr)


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


STEP_1_1 = Checks(
    [conditional_law, first_block, null_set],
    [
        Slip("β for β²", {"floor": "beta"}),
        Slip("β for β² in the first block", {"first_layer": "dot(x, y)/n0 + beta"}),
        Slip("s changed on an interval", {"representative": "step(x - 1/100)"}),
    ],
)
