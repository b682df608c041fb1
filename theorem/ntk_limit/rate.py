"""Beyond the text: how fast the kernel of one hidden layer converges.

The kernel is β² plus the average of n terms Y = σ(U) σ(V) + Σ¹ W² s(U) s(V), one for each hidden neuron. They
are uncorrelated, their mean is K∞ − β², and Y² ≤ 2 σ(U)² σ(V)² + 2 R² W⁴ ‖s‖⁴. Chebyshev's bound ends it.
"""

from proofkit import Statement, fact, theorem

from ..moves import OUTCOME, Move, cases, have, lemma, replace, use
from .gaussian import VECTORS, covariance
from .layer_averages import by_law, term
from .network import AT_START, linear
from .notation import COUNT, INPUT, NETWORK, ORIGIN, PAIR, POSITIVE, neuron_of, over
from .step_2_2 import double_sum, weighted

CONSTANT = "(16*sigma(0)**4 + 48*Lip**4*R**2 + 6*S**4*R**2)"


def _contribution(neuron: str, left: str = "left", right: str = "right", last: str = "k") -> str:
    activations, slopes = (term(g, neuron, left, right, last, layer="1") for g in ("sigma", "s"))
    return f"({activations} + {covariance(left, right, last)[2]}*W[2][1][{neuron}]**2*{slopes})"


def _mean(left: str = "left", right: str = "right", last: str = "k") -> str:
    moments = covariance(left, right, last)
    return f"(Phi_sigma({', '.join(moments)}) + {moments[2]}*Phi_s({', '.join(moments)}))"


_P, _Q, _C = covariance()
_FIXED = {"k": "k", "left": "left", "right": "right", "r": "1"}
_TERMS = f"Family({_contribution('a')}, (a, 1, m))"
_ACTIVATIONS, _SLOPES = (term(g, "a", layer="1") for g in ("sigma", "s"))


def _means_of(neuron: str) -> list[Move]:
    return [use("2.1l", **_FIXED, c=neuron), use("3.1g", r=2, c=1, a=neuron)]


_SECOND_MOMENT = [
    use("2.1g", **_FIXED, c="a", R="R"),
    use("2.1g", **_FIXED, c="a"),
    lemma("sum_of_products", f="q -> left[q]", g="q -> right[q]", a=0, b="k"),
    by_law("sigma(u)*sigma(v)*s(u)*s(v)", "1", "a"),
    have(
        f"{_C}**2 <= R**2",
        cases(f"{_P} >= {_Q}", *[[have(f"{_P} <= R and {_Q} <= R")]] * 2),
        lemma("product_monotone", u=_P, v="R", w=_Q, z="R"),
    ),
    lemma("product_monotone", u=f"{_C}**2", v="R**2", w=f"Expect(({_SLOPES})**2)", z="S**4"),
    lemma("expectation_nonnegative", U=f"({_ACTIVATIONS} - {_C}*W[2][1][a]**2*{_SLOPES})**2"),
]

AVERAGE = fact(
    "rate-terms",
    r"""For fixed inputs, each hidden neuron contributes a term
    $Y = \sigma(U)\sigma(V) + \Sigma^1 W^2 s(U) s(V)$. Their average obeys Chebyshev's bound.""",
    Statement(
        f"Prob(Abs(Sum({_contribution('a')}, (a, 1, m))/m - {_mean()}) > eps) <= {CONSTANT}/(m*eps**2)",
        {**VECTORS, "m": COUNT, "R": f"[Max({_P}, {_Q}), oo)", "eps": POSITIVE},
        outline=[
            use("H-weights", r=1),
            use("H-weights", r=2, c=1),
            have(
                f"Expect({_TERMS}[a]) == {_mean()}",
                *_means_of("a"),
                replace("Expect(W[2][1][a]**2)", "1"),
                replace(f"Phi_s({_P}, {_Q}, {_C})", f"Expect({_SLOPES})"),
                a="int [1, m]",
                name="mean",
            ),
            have(
                f"Expect({_TERMS}[a]) == {_mean()} and Expect({_TERMS}[a]**2) <= {CONSTANT}",
                *_means_of("a"),
                replace("Expect(W[2][1][a]**4)", "3"),
                use("mean", a="a"),
                *_SECOND_MOMENT,
                a="int [1, m]",
            ),
            have(
                f"Expect({_TERMS}[a]*{_TERMS}[b]) == {_mean()}**2",
                *_means_of("a"),
                *_means_of("b"),
                have(f"Expect({_TERMS}[a]*{_TERMS}[b]) == Expect({_TERMS}[a])*Expect({_TERMS}[b])"),
                use("mean", a="a"),
                use("mean", a="b"),
                lemma("product_of_equals", u=f"Expect({_TERMS}[a])", v=f"Expect({_TERMS}[b])", w=_mean()),
                a="int [1, m]",
                b="int [1, a - 1]",
            ),
            use("F3", count="m", Y=_TERMS, mu=_mean(), M=CONSTANT, eta="eps"),
        ],
    ),
    title="The terms of one hidden layer",
    uses=["F2", "F3", "2.1l", "2.1g", "3.1g"],
)

# The features of the input layer depend on no parameter, so they may be read at the origin.
_INPUT = f"Family(phi({ORIGIN}, n, 0, {{}})[q1], (q1, 0, width(n)[0]))"
_INPUTS = _INPUT.format("i"), _INPUT.format("j")
_LAST = "width(n)[0]"
_Y = _contribution("a", *_INPUTS, _LAST)
_AT_ORIGIN = {"theta": ORIGIN, "n": "n"}

INPUT_FEATURES = fact(
    "input-features",
    "The first layer is a linear form in its own parameters, with coefficients that are not random.",
    Statement(
        f"U(theta, n, 1, c, i) == {linear('theta[1][c]', '0', ORIGIN)}",
        {**NETWORK, "c": COUNT, "i": INPUT},
        outline=[
            use("bias-as-weight", **_AT_ORIGIN, r=0, i="i", row="theta[1][c]"),
            use("layers", n="n"),
            replace("width(n)[0]", "n0"),
            have(
                f"theta[1][c][a]*z({ORIGIN}, n, 0, a, i)/sqrt(n0) == theta[1][c][a]*x[i][a]/sqrt(n0)",
                use("layers", **_AT_ORIGIN, a="a", i="i"),
                replace(f"z({ORIGIN}, n, 0, a, i)", "x[i][a]"),
                a="int [1, n0]",
            ),
            lemma(
                "sum_congruent",
                f=f"a -> theta[1][c][a]*z({ORIGIN}, n, 0, a, i)/sqrt(n0)",
                g="a -> theta[1][c][a]*x[i][a]/sqrt(n0)",
                a=1,
                b="n0",
            ),
            use("F1", theta="theta", n="n", c="c", i="i"),
        ],
    ),
    title="The first layer",
    uses=["F1", "layers", "bias-as-weight"],
)


def _first_covariance(first: str, second: str) -> list[Move]:
    gram = linear(f"phi({ORIGIN}, n, 0, {second})", "0", ORIGIN, first)
    return [
        use("1.1l", **_AT_ORIGIN, i=first, j=second),
        use("by-features", **_AT_ORIGIN, r=0, i=first, j=second),
        replace(f"Sigma(1, {first}, {second})", gram),
    ]


_BLOCK = f"{weighted('K(W, n, 1, a, i, b, j)', 's', 'W', '1', '1', '1')}/width(n)[1]"
_DIAGONAL = weighted("Indicator(a == b)", "s", "W", "1", "1", "1")
_SQUARED = "W[2][1][a]**2*s(U(W, n, 1, a, i))*s(U(W, n, 1, a, j))"
_OWN = f"(z(W, n, 1, a, i)*z(W, n, 1, a, j) + Sigma(1, i, j)*{_SQUARED})/width(n)[1]"
_CENTRED = f"{over(_Y, '1')}/width(n)[1] - {_mean(*_INPUTS, _LAST)}"
ERROR = "K(W, n, 2, 1, i, 1, j) - Theta(2, i, j)"

_AS_AN_AVERAGE = [
    use("2.2", n="n", i="i", j="j", r=1, c=1, e=1),
    have(
        f"{_BLOCK} == Sigma(1, i, j)*{_DIAGONAL}/width(n)[1]",
        use("2.2", n="n", i="i", j="j", c="a", e="b"),
        a=neuron_of("1"),
        b=neuron_of("1"),
    ),
    OUTCOME,
    lemma(
        "double_sum_congruent",
        F=f"a -> b -> {_BLOCK}",
        G=f"a -> b -> Sigma(1, i, j)*{_DIAGONAL}/width(n)[1]",
        m="width(n)[1]",
        n="width(n)[1]",
    ),
    use("3.1c", **AT_START, r=1, c=1, e=1, i="i", j="j"),
    lemma(
        "multiple_of_equals",
        u=double_sum(_DIAGONAL, "1"),
        v=over(_SQUARED, "1"),
        c="Sigma(1, i, j)/width(n)[1]",
    ),
    use("features", **AT_START, r=2, i="i", j="j"),
    have(
        f"{_OWN} == {_Y}/width(n)[1]",
        *(
            move
            for at in "ij"
            for move in (
                use("layers", **AT_START, r=0, c="a", i=at),
                use("input-features", **AT_START, c="a", i=at),
                replace(f"z(W, n, 1, a, {at})", f"sigma(U(W, n, 1, a, {at}))"),
                replace(f"U(W, n, 1, a, {at})", linear("W[1][a]", "0", ORIGIN, at)),
            )
        ),
        a=neuron_of("1"),
    ),
    lemma("sum_congruent", f=f"a -> {_OWN}", g=f"a -> {_Y}/width(n)[1]", a=1, b="width(n)[1]"),
]

BOUND = f"{CONSTANT}/(n[1]*eps**2)"
RATE = theorem(
    "rate",
    r"""For one hidden layer of width $n$, with $a = \sigma(0)$ and $R$ at least both first-layer variances,
    $P(|K_0(x_i, x_j) - K_\infty(x_i, x_j)| > \varepsilon) \le (16a^4 + 48\,\mathrm{Lip}^4 R^2 +
    6\|s\|_\infty^4 R^2)/(n\varepsilon^2)$. With $|s| \le \mathrm{Lip}$, the constant is at most $16a^4 +
    54\,\mathrm{Lip}^4R^2$. The claim speaks of the block of layer 2, which is the tangent kernel when $L =
    2$. The text gives no rate.""",
    Statement(
        f"Prob(Abs({ERROR}) > eps) <= {BOUND}",
        {"n": "sizes", **PAIR, "R": "[Max(Sigma(1, i, i), Sigma(1, j, j)), oo)", "eps": POSITIVE},
        outline=[
            *(move for pair in ("ii", "jj", "ij") for move in _first_covariance(*pair)),
            use("Theta", i="i", j="j"),
            use("Theta", r=1, i="i", j="j"),
            use("Sigma", r=1, i="i", j="j"),
            use("Sigma", l=2, i="i", j="j"),
            replace("Theta(1, i, j)", "Sigma(1, i, j)"),
            replace("Sigma_dot(2, i, j)", "Phi_s(Sigma(1, i, i), Sigma(1, j, j), Sigma(1, i, j))"),
            have(f"{ERROR} == {_CENTRED}", *_AS_AN_AVERAGE),
            use("rate-terms", k=_LAST, left=_INPUTS[0], right=_INPUTS[1], m="width(n)[1]", R="R", eps="eps"),
            lemma("equal_tails", U=ERROR, V=_CENTRED, s="eps"),
            use("layers", n="n", r=0),
            replace("n[1]", "width(n)[1]"),
        ],
    ),
    title="A rate for one hidden layer",
    uses=[
        "layers",
        "features",
        "Sigma",
        "Theta",
        "by-features",
        "1.1l",
        "2.2",
        "3.1c",
        INPUT_FEATURES,
        AVERAGE,
    ],
)

NODES = [AVERAGE, INPUT_FEATURES, RATE]
