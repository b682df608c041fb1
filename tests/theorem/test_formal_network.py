"""The formal definitions, evaluated at small sizes, are the library's network and kernels."""

import math
from itertools import pairwise, product

import numpy as np
import pytest

from proofkit import ntk
from proofkit.language.tree import Bind, Call, Num, Var, op_of
from proofkit.model.links import Link, LinkReader
from theorem.ntk_limit import document

WIDTHS, BETA = (3, 4, 2, 1), 2 / 3
INPUTS = np.array([[1, 0, -0.5], [0.5, 1, 0.25]])
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(80)
PLAIN = {
    **{"add": lambda *parts: sum(parts), "mul": lambda *parts: math.prod(parts), "neg": lambda u: -u},
    **{
        "div": lambda u, v: u / v,
        "pow": pow,
        "sqrt": math.sqrt,
        "Indicator": float,
        "==": lambda u, v: u == v,
    },
    "dot": lambda u, v: sum(u(k) * v(k) for k in range(1, WIDTHS[0] + 1)),
}


def path_of(term):
    """The name at the head of a part, and the arguments and indices that lead to that part."""
    if isinstance(term, Var):
        return term.name, ()
    if isinstance(term, Bind):
        return "", ()
    name, earlier = path_of(term.args[0])
    return name, (*earlier, *term.args[1:])


class Definitions:
    """Every family, map and array is a Python function. Derivatives and Gaussian means are numerical."""

    def __init__(self, given):
        reader, self.equations, self.found = LinkReader(document), {}, {}
        for node in document.nodes:
            for link in reader.node(node).claims if node.kind == "definition" else ():
                if isinstance(link, Link):
                    name, pattern = path_of(link.relation.args[0])
                    self.equations.setdefault(name, []).append((pattern, link.relation.args[1]))
        self.names = given | {name: self.part(name) for name in self.equations}

    def part(self, name, *so_far):
        if len(so_far) < len(self.equations[name][0][0]):
            return lambda *more: self.part(name, *so_far, *more)
        if (name, so_far) not in self.found:
            self.found[name, so_far] = next(
                self.value(right, bound)
                for pattern, right in self.equations[name]
                if (bound := self.matched(pattern, so_far)) is not None
            )
        return self.found[name, so_far]

    @staticmethod
    def matched(pattern, arguments):
        bound = {}
        for wanted, argument in zip(pattern, arguments, strict=True):
            match wanted:
                case Num(value) if value != argument:
                    return None
                case Call("add", (Var(name), Num(step))):
                    bound[name] = argument - int(step)
                case Var(name):
                    bound[name] = argument
        return bound

    def is_nothing(self, factor, bound):
        is_gradient = op_of(factor) == "index" and path_of(factor)[0] == "B"
        return (is_gradient or op_of(factor) == "Indicator") and not self.value(factor, bound)

    def value(self, term, bound):
        def inside(*values):
            return self.value(term.body, bound | dict(zip(term.names, values, strict=True)))

        match term:
            case Num(value):
                return int(value)
            case Var(name):
                return bound[name] if name in bound else self.names[name]
            case Call("mul", factors) if any(self.is_nothing(factor, bound) for factor in factors):
                return 0  # the other factors may speak of neurons that the network lacks
        args = [] if term.op == "Family" else [self.value(arg, bound) for arg in term.args]
        match term:
            case Bind("Family"):
                return inside
            case Bind("Sum"):
                return sum(map(inside, range(args[0], args[1] + 1)))
            case Bind("Diff"):
                return (inside(args[0] + 1e-5) - inside(args[0] - 1e-5)) / 2e-5
            case Bind("Normal2"):
                p, q, c = args
                u = math.sqrt(p) * NODES[:, None]
                v = c / p * u + math.sqrt(max(q - c**2 / p, 0)) * NODES
                return WEIGHTS @ inside(u, v) @ WEIGHTS / (2 * math.pi)
            case Call("apply" | "index"):
                return args[0](*args[1:])
        return PLAIN[term.op](*args)


@pytest.fixture(scope="module")
def network():
    return ntk.Network(WIDTHS, "tanh", BETA, seed=1)


@pytest.fixture(scope="module")
def formal():
    return Definitions(
        {
            **{
                "n0": WIDTHS[0],
                "L": len(WIDTHS) - 1,
                "beta": BETA,
                "x": lambda i: lambda a: INPUTS[i - 1, a - 1],
            },
            **{"sigma": np.tanh, "s": lambda u: 1 - np.tanh(u) ** 2},
        }
    ).names


@pytest.fixture(scope="module")
def theta(network):
    """The library lists each layer's weights, and then its biases."""
    layers, rest = [], network.parameters
    for fan_in, fan_out in pairwise(WIDTHS):
        weights, biases, rest = np.split(rest, [fan_out * fan_in, fan_out * (fan_in + 1)])
        layers.append(np.column_stack([biases, weights.reshape(fan_out, fan_in)]))
    return lambda layer: lambda row: lambda column: layers[layer - 1][row - 1, column]


def matrix(entry):
    return np.array([[entry(i, j) for j in (1, 2)] for i in (1, 2)])


def test_the_outputs_are_those_of_the_library(formal, network, theta):
    outputs = formal["f"](theta, WIDTHS.__getitem__)
    assert [outputs(1), outputs(2)] == pytest.approx(np.ravel(network(INPUTS)), abs=1e-12)


def test_the_tangent_kernel_is_that_of_the_library(formal, network, theta):
    jacobian = network.jacobian(INPUTS)
    assert matrix(formal["NTK"](theta, WIDTHS.__getitem__)) == pytest.approx(jacobian @ jacobian.T, abs=1e-8)


def test_the_chain_rule_gives_the_partial_derivatives(formal, theta):
    by_rule, by_limit = (formal[name](theta, WIDTHS.__getitem__, 3, 1, 2) for name in "BJ")
    for layer, (fan_in, fan_out) in enumerate(pairwise(WIDTHS), 1):
        for row, column in product(range(1, fan_out + 1), range(fan_in + 1)):
            assert by_rule(layer)(row)(column) == pytest.approx(by_limit(layer)(row)(column), abs=1e-8)


def test_the_limiting_kernel_is_that_of_the_library(formal):
    expected = ntk.limit(INPUTS, activation="tanh", depth=len(WIDTHS) - 1, beta=BETA).ntk
    assert matrix(formal["K_inf"]) == pytest.approx(expected, abs=1e-6)
