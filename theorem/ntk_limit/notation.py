"""The variables of the theorem, and the formulas that several nodes share.

Layers, neurons and inputs count from 1. `theta[r][c][a]` is the weight from neuron a of layer r - 1 to neuron
c of layer r, and `theta[r][c][0]` is that neuron's bias. `n[r]` is the width of layer r. One infinite array
holds the parameters for every choice of widths, and each network uses a corner of it.
"""

from proofkit import Provenance, Variable

DERIVED_HERE = Provenance(statement="AI-generated", proof="AI-generated")

COUNT, WHOLE, POSITIVE, NONNEGATIVE = "int [1, oo)", "int [0, oo)", "(0, oo)", "[0, oo)"
INPUT, FUNCTION = "int [1, N]", "map(real, real)"
LAYER = "seq(1, oo, seq(0, oo, real))"
PARAMETERS = f"seq(1, oo, {LAYER})"
ORIGIN = "Family(Family(Family(0, (q, 0, oo)), (p, 1, oo)), (l, 1, oo))"
_NEURON = f"{PARAMETERS}, sizes, {WHOLE}, {COUNT}, {INPUT}"

GIVEN = {
    "N": Variable(COUNT, "the number of inputs"),
    "n0": Variable(COUNT, "their dimension"),
    "x": Variable("seq(1, N, vector(n0))", "the inputs"),
    "L": Variable("int [2, oo)", "the depth"),
    "beta": Variable(POSITIVE, "the scale of the biases"),
    "Lip": Variable(NONNEGATIVE, "a Lipschitz constant of the activation"),
    "sigma": Variable("function(real, lipschitz(Lip))", "the activation"),
    "S": Variable(NONNEGATIVE, "a bound on the slope"),
    "s": Variable("map(real, [-S, S])", "a bounded Borel representative of its derivative"),
    "E0": Variable(FUNCTION, "zero wherever s represents the derivative"),
    "W": Variable(PARAMETERS.replace("real", "random(Normal(0, 1))"), "the initial weights and biases"),
}
DEFINED = {
    "U": Variable(f"map({_NEURON}, real)", "a preactivation, by parameters, widths, layer, neuron and input"),
    "width": Variable(f"map(sizes, seq(0, oo, {COUNT}))", "the widths, with the input layer"),
    "z": Variable(f"map({_NEURON}, real)", "an activation"),
    "phi": Variable(f"map({PARAMETERS}, sizes, {WHOLE}, {INPUT}, seq(0, oo, real))", "a layer's features"),
    "C": Variable(
        f"map({PARAMETERS}, sizes, {COUNT}, {INPUT}, {INPUT}, real)", "a layer's conditional covariance"
    ),
    "Phi_sigma": Variable("map(real, real, real, real)", "the Gaussian mean of a product of activations"),
    "Phi_s": Variable("map(real, real, real, real)", "the Gaussian mean of a product of slopes"),
    **{
        name: Variable(f"map({COUNT}, {INPUT}, {INPUT}, real)", meaning)
        for name, meaning in [
            ("Sigma", "the limiting covariance of a layer"),
            ("Sigma_dot", "the limiting mean of a product of slopes"),
            ("Theta", "the limiting kernel of a layer"),
        ]
    },
    "K_inf": Variable("matrix(N, N)", "the limiting kernel"),
    "slope": Variable(FUNCTION, "the derivative of the activation, where there is one"),
    "J": Variable(f"map({_NEURON}, {PARAMETERS})", "the gradient of a preactivation"),
    "B": Variable(f"map({_NEURON}, {PARAMETERS})", "what the chain rule gives for that gradient"),
    "K": Variable(f"map({_NEURON}, {COUNT}, {INPUT}, real)", "a block of the tangent kernel"),
    "f": Variable(f"map({PARAMETERS}, sizes, vector(N))", "the outputs"),
    "NTK": Variable(f"map({PARAMETERS}, sizes, matrix(N, N))", "the tangent kernel"),
}

NETWORK = {"theta": PARAMETERS, "n": "sizes"}
PAIR = {"i": INPUT, "j": INPUT}
ANY_PARAMETER = {"l": "int [1, L]", "p": "int [1, width(n)[l]]", "q": "int [0, width(n)[l - 1]]"}


def neuron_of(layer: str) -> str:
    return f"int [1, width(n)[{layer}]]"


def over(term: str, layer: str, index: str = "a", first: int = 1) -> str:
    """The sum over the neurons of a layer."""
    return f"Sum({term}, ({index}, {first}, width(n)[{layer}]))"


def over_parameters(term: str) -> str:
    """The sum over all weights and biases `[l][p][q]` of the network."""
    return f"Sum({over(over(term, 'l - 1', 'q', 0), 'l', 'p')}, (l, 1, L))"


def inner(left: str, right: str) -> str:
    return over_parameters(f"{left}[l][p][q]*{right}[l][p][q]")


def under(term: str, p: str = "p", q: str = "q", c: str = "c") -> str:
    """The mean over a centred Gaussian pair (u, v)."""
    return f"Expect({term}, ((u, v), Normal2({p}, {q}, {c})))"


def moments(matrix: str) -> tuple[str, str, str]:
    """The two variances and the covariance at the inputs i and j. `matrix` has a `{}` for them."""
    return matrix.format("i, i"), matrix.format("j, j"), matrix.format("i, j")


def for_all(relation: str, **variables: str) -> str:
    clauses = (f"({name}, '{domain}')" for name, domain in variables.items())
    return f"All({relation}, {', '.join(clauses)})"


def vanishes(term: str, last: str) -> str:
    """It tends to 0 in probability as n[1] grows, then n[2], and so on up to n[last]."""
    return f"Vanishes({term}, (n, {last}))"


def derivative_at(point: str) -> str:
    return f"Diff(sigma(u), (u, {point}))"


def regular(theta: str) -> str:
    """Every neuron sits where the activation has a derivative."""
    there = derivative_at(f"U({theta}, n, r, c, i)")
    return for_all(f"defined({there})", r="int [1, L]", c=neuron_of("r"), i=INPUT)


INDEPENDENCE = [
    "independent(W)",
    for_all("independent(W[r])", r=COUNT),
    for_all("independent(W[r][c])", r=COUNT, c=COUNT),
]
