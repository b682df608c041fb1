"""The hypotheses on training, and F6: the kernel of a wide network hardly moves."""

from proofkit import Statement, Variable, axiom

from .notation import (
    ANY_PARAMETER,
    FUNCTION,
    NONNEGATIVE,
    ORIGIN,
    PARAMETERS,
    derivative_at,
    for_all,
    vanishes,
)

TRAINING = {
    "sigma1": Variable(FUNCTION, "the derivative of the activation"),
    "curvature": Variable(NONNEGATIVE, "a bound on its second derivative"),
    "sigma2": Variable("map(real, [-curvature, curvature])", "that second derivative"),
    "T": Variable(NONNEGATIVE, "the horizon"),
    "d": Variable("map(sizes, real, random(vector(N)))", "the direction of training, by widths and time"),
    "flow": Variable(f"map(sizes, real, random({PARAMETERS}))", "the parameters, by widths and time"),
}


def velocity(theta: str, direction: str) -> str:
    """Of the parameter `[l][p][q]`."""
    return f"-Sum(J({theta}, n, L, 1, j)[l][p][q]*{direction}[j], (j, 1, N))/N"


SMOOTH = for_all(f"{derivative_at('y')} == sigma1(y) and Diff(sigma1(u), (u, y)) == sigma2(y)", y="real")
START = for_all("flow(n, 0)[l][p][q] == W[l][p][q]", n="sizes", **ANY_PARAMETER)
FLOW = for_all(
    f"Diff(flow(n, h)[l][p][q], (h, t)) == {velocity('flow(n, t)', 'd(n, t)')}", t="[0, T]", **ANY_PARAMETER
)
EFFORT = "Integral(norm(d(n, t)), (t, 0, T))/sqrt(N)"
HYPOTHESES = [
    SMOOTH,
    "continuous(sigma2)",
    START,
    for_all(f"Prob({FLOW}) == 1", n="sizes"),
    f"Tight({EFFORT}, (n, L - 1))",
]
IN_TRAINING = {name: name for name in TRAINING}


def drift(origin: str) -> str:
    return f"Sup(opnorm(NTK(flow(n, t), n) - {origin}), (t, '[0, T]'))"


def _of_time(term: str) -> str:
    return f"Map({term}, (n, 'sizes'), (t, 'real'))"


def _weights_times(factor: str) -> str:
    return _of_time(ORIGIN.replace("Family(0,", f"Family({factor}*W[l][p][q],"))


# Where an example gives no flow, the audit integrates the one that the hypotheses state.
_TANH = {
    **{"N": "2", "n0": "2", "L": "2", "beta": "1/2", "T": "1", "Lip": "1", "S": "1", "curvature": "1"},
    **{"sigma": "Map(tanh(y), (y, 'real'))", "E0": "Map(0, (y, 'real'))"},
}
_STILL = _of_time("0*ones(N)")
EXAMPLES = [
    {**_TANH, "d": _of_time("f(flow(n, t), n) - ones(N)")},
    {**_TANH, "sigma": "Map(sin(y), (y, 'real'))", "d": _of_time("cos(t)*ones(N)")},
    # Each of these misses one hypothesis, and the kernel moves. It counts if that hypothesis is ever lost.
    {**_TANH, "d": _of_time("sqrt(n[1])*ones(N)")},
    {**_TANH, "d": _STILL, "flow": _weights_times("2")},
    {**_TANH, "d": _STILL, "flow": _weights_times("(1 + t)")},
]

F6 = axiom(
    "F6",
    r"""Let $\sigma$ have a bounded, continuous second derivative, let the training path exist on $[0, T]$ as
    the theorem assumes, and let $\int_0^T \|d(t)\|_N \, dt$ be stochastically bounded. Then
    $\sup_{t \le T} \|K_t - K_0\| \to 0$ in probability as the hidden widths tend to infinity one after
    another: first $n_1$, then $n_2$ and so on.""",
    Statement(vanishes(drift("NTK(W, n)"), "L - 1"), TRAINING, HYPOTHESES),
    title="The kernel stays near its initial value",
    uses=["kernel"],
    examples=EXAMPLES,
    unchecked="""F6 carries the whole training result, and the text cites it without proof. It is assumed here
    too, and tested only at depth 2, with tanh and squared loss, on a grid of times.""",
)

NODES = [F6]
