"""Numeric checks of step 2.2."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from proofkit import Evaluator, Exact, Formula, Identity, Measurements, Run, Slip, measured

from ..notation import COUNT, POSITIVE
from .exact_network import RATIONAL, ExactNetwork, rational_network, rationals
from .setting import BETA, Checks

OWN_LAYER = "eye(m)[c, d]*(dot(z_i, z_j)/n + beta**2)"
EARLIER_LAYERS = "Sum(Sum(W[c, a]*W[d, b]*s_i[a]*s_j[b]*K[a, b], (b, 1, n)), (a, 1, n))/n"
RECURSION = f"{OWN_LAYER} + {EARLIER_LAYERS}"
BLOCK = Formula(
    RECURSION,
    {
        **{"n": COUNT, "m": COUNT, "c": "int [1, m]", "d": "int [1, m]", "beta": POSITIVE},
        **{"W": "matrix(m, n)", "K": "matrix(n, n)"},
        **dict.fromkeys(("z_i", "z_j", "s_i", "s_j"), "vector(n)"),
    },
)


class LayerAtPair(NamedTuple):
    """One layer at two inputs i and j: what the recursion takes, and the block J Jᵀ that it must give."""

    values: dict[str, Any]
    block: np.ndarray

    def by_recursion(self, entry: Callable[..., Any]) -> list[list[Any]]:
        neurons = range(1, len(self.block) + 1)
        return [[entry(c=c, d=d, **self.values) for d in neurons] for c in neurons]


def layers(network: ExactNetwork, features: Any, slopes: Any, jacobians: Any) -> list[LayerAtPair]:
    """Layers 2 to L. The last three arguments are indexed by the input, then by the layer."""
    blocks = [left @ right[:, : left.shape[1]].T for left, right in zip(*jacobians, strict=True)]
    found = []
    for r, (weights, _) in enumerate(network.layers[1:]):
        values = {"m": len(weights), "n": len(weights.T), "beta": network.beta, "W": weights, "K": blocks[r]}
        values |= {"z_i": features[0][r], "z_j": features[1][r], "s_i": slopes[0][r], "s_j": slopes[1][r]}
        found.append(LayerAtPair(values, blocks[r + 1]))
    return found


@cache
def rational_layers(kind: str, widths: tuple[int, ...]) -> list[LayerAtPair]:
    network, (_, sigma, s) = rational_network(widths, BETA), RATIONAL[kind]
    points = rationals(8, "inputs").reshape(2, 4)
    preactivations = [network.preactivations(x, sigma) for x in points]
    features, slopes = ([list(map(function, u)) for u in preactivations] for function in (sigma, s))
    return layers(network, features, slopes, [network.jacobians(x, sigma, s) for x in points])


@measured(
    r"""In exact rationals, on widths (4, 9, 4, 1) and (4, 4, 4, 4, 1), the recursion gives $J J^\top$ at
    every layer. Here $K$ is the previous block, and $z$ and $s$ are that layer's features and slopes at the
    inputs $i$ and $j$.""",
    block=BLOCK,
)
def in_rationals(run: Run, block: Evaluator) -> Measurements:
    # The blocks of layers 1 and 2 are symmetric, so only a fourth layer tells K[a, b] from K[b, a].
    for kind, widths in [("smooth", (4, 9, 4, 1)), ("kinked", (4, 9, 4, 1)), ("smooth", (4, 4, 4, 4, 1))]:
        checked = rational_layers(kind, widths)
        found = np.concatenate([np.ravel(layer.by_recursion(block.exact)) for layer in checked])
        expected = np.concatenate([layer.block.ravel() for layer in checked])
        yield Exact(f"σ = `{RATIONAL[kind][0]}` at depth {len(widths) - 1}", found, "==", expected)


@cache
def symbolic_layers() -> list[LayerAtPair]:
    import sympy

    from .symbolic_network import Sigma, symbolic_network

    network = symbolic_network((1, 2, 2, 1), sympy.Symbol("beta"))
    features, slopes, jacobians = [], [], []
    for i in "ij":
        preactivations = network.preactivations(np.array([sympy.Symbol(f"x_{i}")]), np.vectorize(Sigma))
        # Once SymPy has differentiated, each value of σ and of s is just another unknown.
        z, s = ([sympy.symbols(f"{f}_{i}{r}_:{len(u)}") for r, u in enumerate(preactivations)] for f in "zs")
        names: dict[sympy.Expr, sympy.Symbol] = {}
        for u, feature, slope in zip(*map(np.concatenate, (preactivations, z, s)), strict=True):
            names |= {Sigma(u): feature, Sigma(u).fdiff(): slope}
        features.append(z)
        slopes.append(s)
        jacobians.append(
            [
                np.array([[u.diff(p).xreplace(names) for p in network.parameters] for u in layer])
                for layer in preactivations
            ]
        )
    return layers(network, features, slopes, jacobians)


@measured(
    r"""The recursion gives $J J^\top$ on widths (1, 2, 2, 1) for all parameters, with $\sigma$ left
    undefined.""",
    block=BLOCK,
)
def in_symbols(run: Run, block: Evaluator) -> Measurements:
    for r, layer in enumerate(symbolic_layers(), 2):
        yield Identity(f"r = {r}", layer.by_recursion(block.symbolic), layer.block)


STEP_2_2 = Checks(
    [in_rationals, in_symbols],
    [
        Slip("only a = b", {"block": RECURSION.replace("K[a, b]", "K[a, b]*eye(n)[a, b]")}),
        Slip("no δ_cd", {"block": RECURSION.replace("eye(m)[c, d]*", "")}),
        Slip("β for β²", {"block": RECURSION.replace("beta**2", "beta")}),
        Slip("fan-out scaling", {"block": RECURSION.replace("/n", "/m")}),
        Slip("both s at x_i", {"block": RECURSION.replace("s_j", "s_i")}),
    ],
)
