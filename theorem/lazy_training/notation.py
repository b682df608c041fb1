"""The variables of the theorem, and the formulas that several nodes share.

The model `f`, its Jacobian `Df` and the path `theta` are maps. `Diff` is of numbers, so a vector moves entry
by entry. A node that declares `E0` or `J` for itself speaks of any number or matrix, and not of the flow.
"""

from proofkit import Provenance, Variable

OURS = Provenance("AI-generated", "AI-generated")

COUNT, SIZE, POSITIVE = "int [1, oo)", "[0, oo)", "(0, oo)"
SAMPLE, PARAMETER, POINT = "int [1, n]", "int [1, p]", "vector(p)"

VARIABLES = {
    "n": Variable(COUNT, "the number of samples"),
    "p": Variable(COUNT, "the number of parameters"),
    "y": Variable("vector(n)", "the targets"),
    "f": Variable("map(vector(p), vector(n))", "the model's outputs on the samples"),
    "Df": Variable("map(vector(p), matrix(n, p))", "their Jacobian"),
    "theta": Variable("map(real, vector(p))", "the parameters at each time"),
    "s": Variable(
        POSITIVE, "the least singular value of the first Jacobian, or any positive number below it"
    ),
    "L": Variable(POSITIVE, "a Lipschitz constant of the Jacobian"),
}
DEFINE = {
    "R(u)": "norm(y - f(u))**2/(2*n)",
    "e(t)": "y - f(theta(t))",
    "E0": "norm(e(0))",
    "J(t)": "Df(theta(t))",
    "K(t)": "J(t) @ J(t).T",
    "D(t)": "norm(theta(t) - theta(0))",
    "r": "s/(2*L)",
    "lambda0": "s**2/(2*n)",
}

TIME = {"t": SIZE}
CONSTANTS = {"s": POSITIVE, "L": POSITIVE, "E0": SIZE, "n": COUNT}
SHAPES = {"n": COUNT, "p": COUNT, "J": "matrix(n, p)"}


def rate(term: str, at: str = "t") -> str:
    """The derivative of a term in h."""
    return f"Diff({term}, (h, {at}))"


def velocity(at: str = "t") -> str:
    return f"(J({at}).T @ e({at})/n)"


def so_far(relation: str) -> str:
    """It holds at each time tau up to t."""
    return f"All({relation}, (tau, '[0, t]'))"


# The hypotheses.
JACOBIAN = (
    f"All({rate('f(u + h*v)[i]', '0')} == (Df(u) @ v)[i], (u, '{POINT}'), (v, '{POINT}'), (i, '{SAMPLE}'))"
)
LIPSCHITZ = f"All(opnorm(Df(u) - Df(v)) <= L*norm(u - v), (u, '{POINT}'), (v, '{POINT}'))"
FULL_RANK = ("p >= n", "smin(J(0)) >= s")
LAZY = "L*E0 <= s**2/4"
DESCENT = (
    f"All({rate('dot(v, theta(h))')} == -{rate('R(theta(t) + h*v)', '0')}, (t, '{SIZE}'), (v, '{POINT}'))"
)

# What single steps suppose.
INSIDE = "D(t) <= r"
INSIDE_SO_FAR = so_far("D(tau) <= r")
UNFITTED_AT_FIRST, UNFITTED, MOVED = "E0 > 0", "norm(e(t)) > 0", "D(t) > 0"
OUTPACES = so_far(f"norm({velocity('tau')}) <= {rate('g(h)', 'tau')}")
