"""F2, F3 and F4: Gaussian laws, the weak law, and Gaussian means near a singular covariance."""

from proofkit import Statement, axiom, fact

from ..moves import lemma, use
from .notation import COUNT, NONNEGATIVE, POSITIVE, for_all, under

VECTORS = {"k": COUNT, "left": "seq(0, k, real)", "right": "seq(0, k, real)"}
TEST_FUNCTION = {"psi": "map(real, real, real)"}


def form(vector: str, row: str = "W[r][c]", last: str = "k") -> str:
    """A row of parameters, applied to a vector that is not random."""
    return f"Sum({row}[q]*{vector}[q], (q, 0, {last}))"


def covariance(left: str = "left", right: str = "right", last: str = "k") -> tuple[str, str, str]:
    over = f"(q, 0, {last})"
    return f"Sum({left}[q]**2, {over})", f"Sum({right}[q]**2, {over})", f"Sum({left}[q]*{right}[q], {over})"


GAUSSIAN_MEAN = under("psi(u, v)", *covariance())
_P, _Q, _C = covariance()

F2 = fact(
    "F2",
    """The text cites that mean and covariance fix a Gaussian law, even a singular one. The claim is the case
    that it needs: two linear forms in a row of independent standard normals have the normal law whose
    covariance is the Gram matrix of their coefficients. This is the library's axiom on linear images. That
    means factor over independent variables is one of the checker's rules.""",
    Statement(
        f"Expect(psi({form('left')}, {form('right')})) == {GAUSSIAN_MEAN}",
        {**VECTORS, **TEST_FUNCTION, "r": COUNT, "c": COUNT},
        [f"defined({GAUSSIAN_MEAN})"],
        outline=[
            use("H-weights", r="r", c="c"),
            lemma(
                "gaussian_images",
                f="u -> v -> psi(u, v)",
                u="q -> left[q]",
                v="q -> right[q]",
                g="W[r][c]",
                n="k",
                p=_P,
                q=_Q,
                c=_C,
            ),
        ],
    ),
    title="Gaussian laws",
    uses=["H-weights"],
)

TERMS = {"count": COUNT, "Y": "seq(1, count, random(real))", "mu": "real", "M": "real"}
UNCORRELATED = [
    for_all("Expect(Y[a]) == mu and Expect(Y[a]**2) <= M", a="int [1, count]"),
    for_all("Expect(Y[a]*Y[b]) == mu**2", a="int [1, count]", b="int [1, a - 1]"),
]
WEAK_LAW = "Prob(Abs(Sum(Y[a], (a, 1, count))/count - mu) > eta) <= M/(count*eta**2)"
FOURTH_MOMENT = "Expect(w**4, (w, Normal(0, 1))) == 3"

F3 = fact(
    "F3",
    r"""The mean of independent copies of a square-integrable variable tends in probability to its
    expectation, and a standard normal has a finite fourth moment. Later steps need the quantitative forms
    that are proved here: Chebyshev's rate, for which uncorrelated terms are enough, $\mathbb{E} W^4 = 3$ and
    $\operatorname{Var} W^2 = 2$.""",
    Statement(
        WEAK_LAW,
        {**TERMS, "eta": POSITIVE},
        UNCORRELATED,
        outline=[lemma("weak_law", n="count", Y="a -> Y[a]", mu="mu", M="M", s="eta")],
    ),
    FOURTH_MOMENT,
    "Expect((w**2 - 1)**2, (w, Normal(0, 1))) == 2",
    title="The weak law and Gaussian moments",
    uses=["example"],
)


def continuity(variances: str) -> str:
    """At the covariance (p, q, c). `variances` is where the nearby ones lie."""
    change = f"{under('g(u)*g(v)', 'p1', 'q1', 'c1')} - {under('g(u)*g(v)')}"
    near = for_all(
        f"not c1**2 <= p1*q1 or not Abs(p1 - p) + Abs(q1 - q) + Abs(c1 - c) <= delta or Abs({change}) <= eps",
        p1=variances,
        q1=variances,
        c1="real",
    )
    return f"Exists({near}, (delta, '{POSITIVE}'))"


def at_a_covariance(variances: str) -> dict[str, str]:
    return {"p": variances, "q": variances, "c": "real", "eps": POSITIVE}


BOUNDED = {"bound": NONNEGATIVE, "g": "map(real, [-bound, bound])"}

F4 = axiom(
    "F4",
    r"""For a centred Gaussian pair, $\mathbb{E}\, g(U) g(V)$ is continuous in the covariance, singular limits
    included, if $g$ is Lipschitz. The same is true of a bounded Borel $g$ when the limiting variances are
    positive, a condition that the printed fact omits. Both stay on their citation.""",
    Statement(
        continuity(NONNEGATIVE),
        {"lambda": NONNEGATIVE, "g": "function(real, lipschitz(lambda))", **at_a_covariance(NONNEGATIVE)},
        about="For a Lipschitz feature.",
    ),
    Statement(
        continuity(NONNEGATIVE),
        {**BOUNDED, **at_a_covariance(POSITIVE)},
        about="For a bounded Borel feature, at positive variances.",
    ),
    title="Continuity of Gaussian expectations",
    given=["c**2 <= p*q"],
)

NODES = [F2, F3, F4]
