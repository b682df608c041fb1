"""The objects that the theorem speaks of: the layers, the limiting kernel and the tangent kernel."""

from proofkit import Statement, definition

from .notation import COUNT, INPUT, NETWORK, PAIR, WHOLE, derivative_at, inner, moments, over, under

_AT = {**NETWORK, "c": COUNT, "i": INPUT}
_ENTRY = {"l": COUNT, "p": COUNT, "q": WHOLE}

FIRST_LAYER = "U(theta, n, 1, c, i) == Sum(theta[1][c][a]*x[i][a], (a, 1, n0))/sqrt(n0) + beta*theta[1][c][0]"
NEXT_LAYER = (
    "U(theta, n, r + 1, c, i) == Sum(theta[r + 1][c][a]*sigma(U(theta, n, r, a, i)), (a, 1, n[r]))/sqrt(n[r])"
    " + beta*theta[r + 1][c][0]"
)
OUTPUT = "f(theta, n)[i] == U(theta, n, L, 1, i)"
NETWORK_EQUATIONS = [
    Statement(FIRST_LAYER, _AT),
    Statement(NEXT_LAYER, {**_AT, "r": COUNT}),
    Statement(OUTPUT, {**NETWORK, "i": INPUT}),
]

LAYERS = definition(
    "layers",
    r"""Layer 0 is the input, of width $n_0$, with activations $z^0 = x$. Later, $z^r = \sigma(U^r)$.""",
    "width(n)[0] == n0",
    Statement("width(n)[r + 1] == n[r + 1]", {"r": WHOLE}),
    Statement("z(theta, n, 0, a, i) == x[i][a]", {"a": "int [1, n0]", "i": INPUT}),
    Statement("z(theta, n, r + 1, c, i) == sigma(U(theta, n, r + 1, c, i))", {**_AT, "r": WHOLE}),
    title="Widths and activations",
    uses=["F1"],
    variables=NETWORK,
)

FEATURES = definition(
    "features",
    r"""The features of a layer are $\varphi_0 = \beta$ and $\varphi_a = z_a/\sqrt{n}$. The covariance of the
    next layer, given this one, is $C_{ij} = z_i \cdot z_j/n + \beta^2$.""",
    Statement("phi(theta, n, r, i)[0] == beta", {"r": WHOLE, "i": INPUT}),
    Statement(
        "phi(theta, n, r, i)[a + 1] == z(theta, n, r, a + 1, i)/sqrt(width(n)[r])",
        {"r": WHOLE, "i": INPUT, "a": WHOLE},
    ),
    Statement(
        f"C(theta, n, r, i, j) == {over('z(theta, n, r - 1, a, i)*z(theta, n, r - 1, a, j)', 'r - 1')}"
        "/width(n)[r - 1] + beta**2",
        {"r": COUNT, **PAIR},
    ),
    title="Features, and the conditional covariance",
    uses=[LAYERS],
    variables=NETWORK,
)

_COVARIANCE = {"p": "[0, oo)", "q": "[0, oo)", "c": "real"}
VALID = "c**2 <= p*q"
MEANS = definition(
    "means",
    r"""$\Phi_g(p, q, c) = \mathbb{E}\, g(u) g(v)$, for a centred Gaussian pair with variances $p$ and $q$ and
    covariance $c$, and for $g = \sigma$ and $g = s$.""",
    *(f"Phi_{g}(p, q, c) == {under(f'{g}(u)*{g}(v)')}" for g in ("sigma", "s")),
    title="Gaussian means of two features",
    variables=_COVARIANCE,
    given=[VALID],
)

_BEFORE = ", ".join(moments("Sigma(r, {})"))
NEXT_SIGMA = f"Sigma(r + 1, i, j) == Phi_sigma({_BEFORE}) + beta**2"
NEXT_SIGMA_DOT = f"Sigma_dot(l, i, j) == Phi_s({', '.join(moments('Sigma(l - 1, {})'))})"
NEXT_THETA = "Theta(r + 1, i, j) == Theta(r, i, j)*Sigma_dot(r + 1, i, j) + Sigma(r + 1, i, j)"

COVARIANCES = definition(
    "Sigma",
    r"""$\Sigma^1_{ij} = x_i \cdot x_j/n_0 + \beta^2$. With the pair's covariance taken from $\Sigma^{r-1}$,
    $\Sigma^r = \Phi_\sigma + \beta^2$ and $\dot\Sigma^r = \Phi_s$.""",
    "Sigma(1, i, j) == dot(x[i], x[j])/n0 + beta**2",
    Statement(NEXT_SIGMA, {"r": COUNT}),
    Statement(NEXT_SIGMA_DOT, {"l": "int [2, oo)"}),
    title="The limiting covariances",
    uses=[MEANS],
    variables=PAIR,
)

LIMIT = definition(
    "Theta",
    r"""$\Theta^1 = \Sigma^1$ and $\Theta^r = \Theta^{r-1} \dot\Sigma^r + \Sigma^r$, entry by entry. The
    limiting kernel is $K_\infty = \Theta^L$.""",
    "Theta(1, i, j) == Sigma(1, i, j)",
    Statement(NEXT_THETA, {"r": COUNT}),
    "K_inf[i, j] == Theta(L, i, j)",
    title="The limiting kernel",
    uses=[COVARIANCES],
    variables=PAIR,
)


def nudged(step: str) -> str:
    """The parameters, with this added to the one at `[l][p][q]`."""
    entry = f"theta[l1][p1][q1] + {step}*Indicator(l == l1)*Indicator(p == p1)*Indicator(q == q1)"
    return f"Family(Family(Family({entry}, (q1, 0, oo)), (p1, 1, oo)), (l1, 1, oo))"


PARTIAL = f"Diff(U({nudged('h')}, n, r, c, i), (h, 0))"

KERNEL = definition(
    "kernel",
    r"""$J^r_c(x_i)$ holds the partial derivatives of $U^r_c(x_i)$ by each parameter, where they exist. The
    block $K^r_{(i,c),(j,e)}$ is the inner product of two such gradients, over all the parameters of the
    network. The tangent kernel is the block of the output.""",
    Statement(
        f"J(theta, n, r, c, i)[l][p][q] == {PARTIAL}", {**_AT, "r": COUNT, **_ENTRY}, [f"defined({PARTIAL})"]
    ),
    Statement(
        f"K(theta, n, r, c, i, e, j) == {inner('J(theta, n, r, c, i)', 'J(theta, n, r, e, j)')}",
        {**NETWORK, "r": COUNT, "c": COUNT, "e": COUNT, **PAIR},
    ),
    Statement("NTK(theta, n)[i, j] == K(theta, n, L, 1, i, 1, j)", {**NETWORK, **PAIR}),
    title="The tangent kernel",
    uses=[LAYERS],
)


def carried(term: str, layer: str = "r", c: str = "c", i: str = "i", a: str = "a") -> str:
    """What reaches neuron c of the next layer, if each neuron a of this one moves by the term."""
    weight = f"theta[{layer} + 1][{c}][{a}]*slope(U(theta, n, {layer}, {a}, {i}))"
    return f"{over(f'{weight}*{term}', layer, a)}/sqrt(width(n)[{layer}])"


OWN_LAYER = "Indicator(r + 1 == l)*Indicator(c == p)*phi(theta, n, r, i)[q]"
NEXT_GRADIENT = (
    f"B(theta, n, r + 1, c, i)[l][p][q] == {OWN_LAYER} + {carried('B(theta, n, r, a, i)[l][p][q]')}"
)

BACKPROPAGATION = definition(
    "gradient",
    r"""The formula that the chain rule is to give for a gradient. By its own weights and bias, a neuron's
    derivatives are the features of the layer before. By an earlier parameter, it is
    $n^{-1/2} \sum_a W_{ca}\, \sigma'(U_a)\, \partial U_a$.""",
    Statement(f"slope(y) == {derivative_at('y')}", {"y": "real"}, [f"defined({derivative_at('y')})"]),
    Statement("B(theta, n, 0, c, i)[l][p][q] == 0", {**_AT, **_ENTRY}),
    Statement(NEXT_GRADIENT, {**_AT, "r": WHOLE, **_ENTRY}),
    title="The gradient, by the chain rule",
    uses=[FEATURES],
)

NODES = [LAYERS, FEATURES, MEANS, COVARIANCES, LIMIT, KERNEL, BACKPROPAGATION]
