"""A1, F7, F8 and F9: choice, convergence in probability, and the calculus of Lipschitz functions."""

from proofkit import Statement, axiom, fact

from ..moves import cases, fix, have, lemma, witness
from .notation import COUNT, FUNCTION, GIVEN, INDEPENDENCE, NONNEGATIVE, POSITIVE, WHOLE, for_all, vanishes

A1 = axiom(
    "A1",
    """The axiom of choice is assumed. The proof draws on it for its Gaussian laws, which is what the claim
    says: there is an infinite array of independent standard normals.""",
    f"Exists({' and '.join(INDEPENDENCE)}, (W, '{GIVEN['W'].domain}'))",
    title="The axiom of choice",
)

SEQUENCE = {"X": "map(sizes, random(real))", "last": WHOLE}
CONVERGES = vanishes("X(n)", "last")

F7 = fact(
    "F7",
    r"""$X_n \to 0$ in probability means that $P(|X_n| > \varepsilon) \to 0$ for each $\varepsilon > 0$. With
    several widths, the limit is the iterated $\limsup$, with $n_1$ innermost and all later widths fixed. This
    is a convention, and the meaning of `Vanishes`.""",
    Statement(
        "Limsup(Prob(Abs(X(m)) > eps), (m, last, n)) == 0",
        {**SEQUENCE, "eps": POSITIVE, "n": "sizes"},
        [CONVERGES],
        outline=[lemma("vanishing_tail", f="m -> X(m)", s="eps", r="last", n="n")],
    ),
    title="Convergence in probability",
    uses=["example"],
)

_LENGTH = "Sum(Abs(ends[j] - starts[j]), (j, 1, count))"
_RISE = "Abs(g(ends[j]) - g(starts[j]))"


def absolutely_continuous(g: str = "g", a: str = "a", b: str = "b") -> str:
    """Over disjoint intervals of small total length, g varies little."""
    reversed_one = "Exists(starts[j] > ends[j], (j, 'int [1, count]'))"
    overlap = "Exists(ends[j] > starts[j + 1], (j, 'int [1, count - 1]'))"
    variation, points = f"Sum({_RISE.replace('g(', f'{g}(')}, (j, 1, count))", f"seq(1, count, [{a}, {b}])"
    small = f"{reversed_one} or {overlap} or {_LENGTH} >= delta or {variation} < eps"
    every = for_all(small, count=COUNT, starts=points, ends=points)
    return for_all(f"Exists({every}, (delta, '{POSITIVE}'))", eps=POSITIVE)


_INTERVAL = {"a": "real", "b": "[a, oo)"}

F8 = fact(
    "F8",
    r"""A function with Lipschitz constant $\lambda$ is absolutely continuous on each compact interval:
    $\delta = \varepsilon/(\lambda + 1)$ serves for any disjoint intervals. This is proved here.""",
    Statement(
        absolutely_continuous(),
        {"lambda": NONNEGATIVE, "g": "function(real, lipschitz(lambda))", **_INTERVAL},
        outline=[
            fix("eps"),
            witness("eps/(lambda + 1)"),
            *map(fix, ("count", "starts", "ends")),
            have(
                f"{_RISE} <= (lambda + 1)*Abs(ends[j] - starts[j])",
                lemma("lipschitz", d=1, G="lambda", f="g", x="starts[j]", y="ends[j]"),
                lemma("lipschitz", d=1, G="lambda", f="g", x="ends[j]", y="starts[j]"),
                j="int [1, count]",
            ),
            lemma(
                "sum_monotone",
                f=f"j -> {_RISE}",
                g="j -> (lambda + 1)*Abs(ends[j] - starts[j])",
                a=1,
                b="count",
            ),
            cases(f"{_LENGTH} < eps/(lambda + 1)", [have(f"Sum({_RISE}, (j, 1, count)) < eps")]),
        ],
    ),
    title="Lipschitz functions are absolutely continuous",
    uses=["example"],
)


def off_null_set(relation: str, domain: str = "real") -> str:
    """The relation holds at almost every y."""
    return f"Exists(null(E) and {for_all(f'E(y) != 0 or {relation}', y=domain)}, (E, '{FUNCTION}'))"


_WEIERSTRASS = "Sum(cos(4**k*u)/2**k, (k, 0, oo))"  # which has a derivative nowhere

F9 = axiom(
    "F9",
    """An absolutely continuous function on a compact interval has a derivative at almost every point. This
    uses countable choice. It is Lebesgue's theorem, and stays on its citation.""",
    Statement(
        off_null_set("defined(Diff(g(u), (u, y)))", "[a, b]"),
        {"g": "function(real)", **_INTERVAL},
        [absolutely_continuous()],
    ),
    title="Differentiability almost everywhere",
    examples=[
        {"g": "Map(Abs(u - 1/2) + sqrt(Abs(u)), (u, 'real'))", "a": "-1", "b": "1"},
        {"g": f"Map(If(Abs(u) <= 1, Abs(u), {_WEIERSTRASS}), (u, 'real'))", "a": "-1", "b": "1"},
        # This one is continuous, but not absolutely. It counts if the hypothesis is ever weakened.
        {"g": f"Map({_WEIERSTRASS}, (u, 'real'))", "a": "0", "b": "1"},
    ],
)

NODES = [A1, F7, F8, F9]
