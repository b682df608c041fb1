"""Step 1.1: the network is differentiable at initialisation, and its first block is known."""

from proofkit import Statement, fact, step

from ..moves import OUTCOME, Move, cases, fix, have, lemma, obtain, replace, use, witness
from .analysis import absolutely_continuous, off_null_set
from .chain_rule import equal_sums
from .network import AT, AT_START
from .notation import COUNT, FUNCTION, INPUT, NETWORK, PAIR, derivative_at, neuron_of, over, regular
from .step_2_2 import gram, weighted

_TERM = "W[r][c][a]*z(W, n, r - 1, a, i)"
_REST = f"{over(_TERM, 'r - 1')}/sqrt(width(n)[r - 1])"
_BIAS, _WEIGHTS, _EARLIER = "W[r][c][0]", "W[r][c][1:width(n)[r - 1]]", "W[1:r - 1]"
_ALL_BUT_BIAS = f"({_WEIGHTS}, {_EARLIER})"

QUOTIENTS = fact(
    "1.1d",
    r"The difference quotients of $\sigma$ are at most its Lipschitz constant in size.",
    Statement(
        "Abs(k*(sigma(y + 1/k) - sigma(y))) <= Lip",
        {"k": COUNT, "y": "real"},
        outline=[
            lemma("lipschitz", d=1, G="Lip", f="sigma", x="y", y="y + 1/k"),
            lemma("lipschitz", d=1, G="Lip", f="sigma", x="y + 1/k", y="y"),
            have("Abs(sigma(y + 1/k) - sigma(y)) <= Lip/k"),
        ],
    ),
    title="Bounded difference quotients",
    uses=["H-weights"],
)

MISSES = fact(
    "1.1i",
    r"""Given everything but its own bias, a preactivation is normal with variance $\beta^2 > 0$. So it almost
    surely misses any null set.""",
    Statement(
        "E(U(W, n, r, c, i)) == 0",
        {"E": FUNCTION, "n": "sizes", "r": COUNT, "c": COUNT, "i": INPUT},
        ["null(E)"],
        outline=[
            use("H-weights", r="r"),
            use("H-weights", r="r", c="c"),
            lemma("independent_grouping", G=_BIAS, K=_WEIGHTS, M=_EARLIER),
            have(
                f"known({_TERM}, {_ALL_BUT_BIAS})",
                use("earlier-layers", n="n", l="r - 1", i="i", m="r - 1", a="a"),
                a=neuron_of("r - 1"),
            ),
            lemma("sum_known", f=f"a -> {_TERM}", a=1, b="width(n)[r - 1]", G=_ALL_BUT_BIAS),
            lemma("shift_misses_null_set", E="E", Z=_REST, Y=_BIAS, c="beta", G=_ALL_BUT_BIAS),
            OUTCOME,
            use("any-layer", **AT_START, r="r - 1", c="c", i="i"),
            replace("U(W, n, r, c, i)", f"{_REST} + beta*{_BIAS}"),
        ],
    ),
    title="A preactivation misses a null set",
    uses=["any-layer", "earlier-layers"],
)

_WITHIN = f"If(Abs(y) <= k, {derivative_at('y')}, 0)"
_U = "U(W, n, r, c, i)"
_FIRST_GRAM = f"{weighted(gram('0', 'a', 'b'), layer='0')}/width(n)[0]"


def _first_covariance() -> list[Move]:
    product = "z(theta, n, 0, a, i)*z(theta, n, 0, a, j)"
    return [
        use("layers", n="n"),
        replace("width(n)[0]", "n0"),
        use("features", **AT, r=1, i="i", j="j"),
        have(
            f"{product}/n0 == x[i][a]*x[j][a]/n0",
            use("layers", **AT, a="a", i="i"),
            use("layers", **AT, a="a", i="j"),
            replace("z(theta, n, 0, a, i)", "x[i][a]"),
            replace("z(theta, n, 0, a, j)", "x[j][a]"),
            a="int [1, n0]",
        ),
        lemma("sum_congruent", f=f"a -> {product}/n0", g="a -> x[i][a]*x[j][a]/n0", a=1, b="n0"),
        lemma("dot_by_entries", n="n0", v="x[i]/n0", w="x[j]"),
        use("Sigma", i="i", j="j"),
    ]


FIRST_COVARIANCE = fact(
    "1.1l",
    r"At the first layer, the Gram matrix $C$ of the features is $\Sigma^1$.",
    Statement("C(theta, n, 1, i, j) == Sigma(1, i, j)", {**NETWORK, **PAIR}, outline=_first_covariance()),
    title="The first covariance",
    uses=["layers", "features", "Sigma"],
)

STEP_1_1 = step(
    "1.1",
    r"""A Lipschitz $\sigma$ has derivative $s$ outside a null set. Given all but its own bias, each
    preactivation is normal with variance $\beta^2 > 0$, so almost surely none falls in that
    set, and the chain rule applies at initialisation. Two neurons of the first layer share no parameter,
    which makes the first Jacobian block $\delta_{ce} \Sigma^1_{ij}$.""",
    Statement(
        f"{derivative_at(_U)} == s({_U})",
        {"n": "sizes", "r": COUNT, "c": COUNT, "i": INPUT},
        about="Almost surely, the activation has the derivative s at every preactivation.",
        outline=[
            have(
                off_null_set(f"defined({_WITHIN})"),
                have(
                    absolutely_continuous("sigma", "-k", "k"),
                    fix("eps"),
                    use("F8", **{"lambda": "Lip"}, g="sigma", a="-k", b="k", eps="eps"),
                ),
                use("F9", g="sigma", a="-k", b="k"),
                obtain("E"),
                witness("E"),
                have(
                    f"E(y) != 0 or defined({_WITHIN})",
                    cases("Abs(y) <= k", [use("given", y="y"), cases("E(y) == 0")]),
                    y="real",
                ),
                k=COUNT,
            ),
            lemma("countable_union", obtain=["E"], f=f"k -> y -> {_WITHIN}"),
            use("1.1i", E="E", n="n", r="r", c="c", i="i"),
            use("1.1i", E="E0", n="n", r="r", c="c", i="i"),
            OUTCOME,
            lemma("floor", u=f"Abs({_U})"),
            have(f"floor(Abs({_U})) > -1"),
            have(f"Abs({_U}) <= floor(Abs({_U})) + 1"),
            use("given", k=f"floor(Abs({_U})) + 1", x=_U),
            have(f"defined({derivative_at(_U)})"),
            use("H-slope", y=_U),
        ],
    ),
    Statement(
        "K(theta, n, 1, c, i, e, j) == Indicator(c == e)*Sigma(1, i, j)",
        {**NETWORK, "c": neuron_of("1"), "e": neuron_of("1"), **PAIR},
        [regular("theta")],
        about="The first block, wherever the activation has a derivative at every preactivation.",
        outline=[
            use("blocks", **AT, r=1, c="c", e="e", i="i", j="j"),
            use("2.2e", **AT, r=0, c="c", e="e", i="i", j="j"),
            have(
                f"{_FIRST_GRAM} == 0",
                *equal_sums(
                    "B(theta, n, 0, a, i)[l][p][q]*B(theta, n, 0, b, j)[l][p][q]",
                    "0",
                    use("gradient", **AT, c="a", i="i", l="l", p="p", q="q"),
                ),
                a=neuron_of("0"),
                b=neuron_of("0"),
            ),
            lemma(
                "double_sum_congruent",
                F=f"a -> b -> {_FIRST_GRAM}",
                G="a -> b -> 0",
                m="width(n)[0]",
                n="width(n)[0]",
            ),
            use("1.1l", **AT, i="i", j="j"),
            replace("C(theta, n, 1, i, j)", "Sigma(1, i, j)"),
        ],
    ),
    title="Differentiability at initialisation",
    uses=[
        "A1",
        "F1",
        "F2",
        "F5",
        "F8",
        "F9",
        "H-slope",
        "gradient",
        MISSES,
        FIRST_COVARIANCE,
        "blocks",
        "2.2e",
    ],
)

NODES = [QUOTIENTS, MISSES, FIRST_COVARIANCE, STEP_1_1]
