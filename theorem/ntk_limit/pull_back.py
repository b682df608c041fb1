"""What the next layer's weights do to a block of the kernel: the estimates of step 3.1.

Errors in a block that vanish with the earlier widths still vanish after they are pulled back. What is left is
the diagonal, an average of W_ca W_ea q_a with q_a = s(U_ai) s(U_aj). Given the q_a, its terms are
uncorrelated and have the means δ_ce q_a, so Chebyshev's bound replaces it by δ_ce times the average of the
q_a.
"""

from proofkit import Statement, fact

from ..moves import Move, cases, fix, have, lemma, replace, use
from .limits import dominated, zero
from .notation import COUNT, LAYER, NETWORK, PAIR, POSITIVE, for_all, neuron_of, over, vanishes
from .step_2_2 import double_sum, weighted

_POWERS = {1: 0, 2: 1, 4: 3}
WEIGHT_MOMENTS = fact(
    "3.1g",
    "The first, second and fourth moments of a weight are 0, 1 and 3.",
    Statement(
        for_all(" and ".join(f"Expect(W[r][c][a]**{k}) == {mean}" for k, mean in _POWERS.items()), a=COUNT),
        {"r": COUNT, "c": COUNT},
        outline=[
            fix("a"),
            *(
                lemma("mean_by_law", H="'real'", Q="Normal(0, 1)", X="W[r][c][a]", f=f"w -> w**{k}")
                for k in _POWERS
            ),
        ],
    ),
    title="The moments of a weight",
    uses=["H-weights"],
)


def _centred(a: str, row: str = "W[r]") -> str:
    return f"({row}[c][{a}]*{row}[e][{a}] - Indicator(c == e))"


def _by_rows(*columns: str) -> Move:
    """The two rows are one, or are independent. So are the entries of each."""

    def known(row: str) -> list[Move]:
        return [use("H-weights", r="r", c=row), *(use("3.1g", r="r", c=row, a=a) for a in columns)]

    return cases(
        "c == e", [replace("e", "c"), *known("c")], [use("H-weights", r="r"), *known("c"), *known("e")]
    )


_ROWS = {"r": COUNT, "c": COUNT, "e": COUNT}
PRODUCTS = fact(
    "3.1fi",
    r"""The product $W_{ca} W_{ea}$ has mean $\delta_{ce}$. Its variance is 2 for $c = e$, and 1 for two
    different rows. Products in different columns are uncorrelated.""",
    Statement(f"Expect({_centred('a')}) == 0", outline=[_by_rows("a")]),
    Statement(f"Expect({_centred('a')}**2) == 1 + Indicator(c == e)", outline=[_by_rows("a")]),
    Statement(
        f"Expect({_centred('a')}*{_centred('b')}) == 0",
        {"a": "int [2, oo)", "b": "int [1, a - 1]"},
        outline=[_by_rows("a", "b")],
    ),
    title="Products of two weights",
    uses=[WEIGHT_MOMENTS],
    variables={**_ROWS, "a": COUNT},
)


def _fluctuation(products: str, count: str, row: str = "W[r]") -> str:
    """`products` has a `{}` for the neuron."""
    return f"Sum({_centred('a', row)}*{products.format('a')}, (a, 1, {count}))/{count}"


_TERMS = f"Family({_centred('a')}*q[a], (a, 1, k))"
_SECOND_MOMENT = "(1 + Indicator(c == e))*S**4"
FROZEN = fact(
    "3.1hj",
    r"""With the products of slopes $q_a$ held fixed, and at most $\|s\|_\infty^2$, the centred average obeys
    Chebyshev's bound for the variance $2\|s\|_\infty^4/n$ if $c = e$, and for half of that otherwise.""",
    Statement(
        f"Prob(Abs({_fluctuation('q[{}]', 'k')}) > eta) <= {_SECOND_MOMENT}/(k*eta**2)",
        {**_ROWS, "k": COUNT, "q": "seq(1, k, [-S**2, S**2])", "eta": POSITIVE},
        outline=[
            have(
                f"Expect({_TERMS}[a]) == 0 and Expect({_TERMS}[a]**2) <= {_SECOND_MOMENT}",
                use("3.1fi", r="r", c="c", e="e", a="a"),
                have("q[a]**2 <= S**4"),
                cases("c == e"),
                a="int [1, k]",
            ),
            have(
                f"Expect({_TERMS}[a]*{_TERMS}[b]) == 0**2",
                use("3.1fi", r="r", c="c", e="e", a="a"),
                use("3.1fi", r="r", c="c", e="e", a="b"),
                use("3.1fi", r="r", c="c", e="e", a="a", b="b"),
                a="int [1, k]",
                b="int [1, a - 1]",
            ),
            use("F3", count="k", Y=_TERMS, mu=0, M=_SECOND_MOMENT, eta="eta"),
        ],
    ),
    title="The deviation, with the slopes frozen",
    uses=["F3", PRODUCTS],
)


def _slopes(layer: str) -> str:
    return f"s(U(W, n, {layer}, {{0}}, i))*s(U(W, n, {layer}, {{0}}, j))"


def fluctuation(layer: str) -> str:
    return _fluctuation(_slopes(layer), f"width(n)[{layer}]", f"W[{layer} + 1]")


_Q, _FROZEN_Q = (
    f"Family({_slopes('r').format('a')}, (a, 1, width(n)[r]))",
    "seq(1, width(n)[r], [-S**2, S**2])",
)
_RATE = "2*S**4/(width(n)[r]*eta**2)"
BOUNDED = fact(
    "3.1d",
    r"A product of two slopes is at most $\|s\|_\infty^2$ in size.",
    Statement(
        "-S**2 <= s(u)*s(w) <= S**2",
        {"u": "real", "w": "real"},
        outline=[have(f"(S {one} s(u))*(S {other} s(w)) >= 0") for one in "+-" for other in "+-"],
    ),
    title="The products of slopes are bounded",
    uses=["H-slope"],
)
CHEBYSHEV = fact(
    "3.1k",
    r"""The next weights are independent of the $q_a$. So the frozen bound can be averaged, and the centred
    average vanishes as the width grows.""",
    Statement(
        vanishes(fluctuation("r"), "r"),
        {**_ROWS, **PAIR},
        outline=[
            have(
                f"Prob(Abs({fluctuation('r')}) > eta) <= Prob(Abs(0) > 1) + (2*S**4 + 1)/(n[r]*eta**2)",
                have(
                    f"known({_slopes('r').format('a')}, W[1:r])",
                    *(use("earlier-layers", n="n", l="r", i=at, m="r", a="a") for at in "ij"),
                    *(have(f"known(U(W, n, r, a, {at}), W[1:r])") for at in "ij"),
                    a=neuron_of("r"),
                ),
                lemma("family_known", f=f"a -> {_slopes('r').format('a')}", a=1, b="width(n)[r]", G="W[1:r]"),
                have(
                    f"Prob(Abs({_fluctuation('q[{}]', 'width(n)[r]', 'W[r + 1]')}) > eta) <= {_RATE}",
                    use("3.1hj", r="r + 1", c="c", e="e", k="width(n)[r]", q="q", eta="eta"),
                    cases("c == e"),
                    q=_FROZEN_Q,
                ),
                *(
                    have(
                        f"{_Q}[a] {side}",
                        use("3.1d", u="U(W, n, r, a, i)", w="U(W, n, r, a, j)"),
                        a=neuron_of("r"),
                    )
                    for side in (">= -S**2", "<= S**2")
                ),
                lemma(
                    "frozen_probability",
                    G="W[1:r]",
                    A=f"'{_FROZEN_Q}'",
                    B=f"'{LAYER}'",
                    f=f"q -> Y -> Abs({_fluctuation('q[{}]', 'width(n)[r]', 'Y')})",
                    g=f"q -> {_RATE}",
                    Z=_Q,
                    Y="W[r + 1]",
                    X=f"Abs({fluctuation('r')})",
                    V=_RATE,
                    s="eta",
                ),
                use("layers", n="n", r="r - 1"),
                replace("n[r]", "width(n)[r]"),
                eta=POSITIVE,
                n="sizes",
            ),
            *zero("0", "r - 1"),
            lemma("vanishing_at_a_rate", f=f"n -> {fluctuation('r')}", g="n -> 0", B="2*S**4 + 1", r="r"),
        ],
    ),
    title="The centred average vanishes",
    uses=["layers", "earlier-layers", BOUNDED, FROZEN],
)


def among(layer: str, first: str, second: str) -> str:
    """1 if the layer has both neurons, and otherwise 0."""
    return f"Indicator({first} <= width(n)[{layer}])*Indicator({second} <= width(n)[{layer}])"


ERRORS = {"error": f"map({COUNT}, {COUNT}, sizes, random(real))", "layer": COUNT}
VANISHING_ERROR = f"{among('layer', 'a', 'b')}*error(a, b, n)"
# The layer's own width has not yet grown. This is where the order of the limits is used.
EARLIER_WIDTHS = "layer - 1"
ERRORS_VANISH = for_all(vanishes(VANISHING_ERROR, EARLIER_WIDTHS), a=COUNT, b=COUNT)
_FIRST, _SECOND = "W[layer + 1][c][a]", "W[layer + 1][e][b]"
_BOUND = f"{_FIRST}*{_SECOND}*{VANISHING_ERROR}"
_ROW = f"Sum(Abs({_BOUND}), (b, 1, n[layer]))"
_PULLED = weighted("error(a, b, n)", "s", "W", "layer")


def _times_weight(weight: str, term: str, row: str, column: str) -> list[Move]:
    return [
        use("3.1g", r="layer + 1", c=row, a=column),
        lemma("tight_by_moment", f=f"n -> {weight}", B=1, r=EARLIER_WIDTHS),
        lemma(
            "tight_times_vanishing",
            f=f"n -> {weight}*{term}",
            g=f"n -> {weight}",
            h=f"n -> {term}",
            r=EARLIER_WIDTHS,
        ),
    ]


PULLED_BACK = f"{double_sum(_PULLED, 'layer')}/width(n)[layer]"
SUBSTITUTION = vanishes(PULLED_BACK, EARLIER_WIDTHS)
SLUTSKY = fact(
    "3.1b",
    """While a layer's width is still fixed, it has finitely many pairs of neurons. The weights are tight and
    the slopes bounded. So errors in its block that vanish with the earlier widths still vanish once they are
    pulled back to the next layer.""",
    Statement(
        SUBSTITUTION,
        {**ERRORS, "c": COUNT, "e": COUNT, **PAIR},
        [ERRORS_VANISH],
        outline=[
            have(
                vanishes(_ROW, EARLIER_WIDTHS),
                have(
                    vanishes(_BOUND, EARLIER_WIDTHS),
                    use("given", a="a", b="b"),
                    *_times_weight(_SECOND, VANISHING_ERROR, "e", "b"),
                    *_times_weight(_FIRST, f"{_SECOND}*{VANISHING_ERROR}", "c", "a"),
                    b=COUNT,
                ),
                lemma("vanishing_sum_to_fixed_size", F=f"b -> n -> {_BOUND}", l="layer", r=EARLIER_WIDTHS),
                a=COUNT,
            ),
            lemma("vanishing_sum_to_fixed_size", F=f"a -> n -> {_ROW}", l="layer", r=EARLIER_WIDTHS),
            *dominated(
                PULLED_BACK,
                f"Sum(Abs({_ROW}), (a, 1, n[layer]))",
                EARLIER_WIDTHS,
                use("layers", n="n", r="layer - 1"),
                replace("n[layer]", "width(n)[layer]"),
                have(
                    f"Abs({_PULLED}/width(n)[layer]) <= (S**2 + 1)*Abs({_BOUND})",
                    lemma(
                        "bounded_factors",
                        u="s(U(W, n, layer, a, i))",
                        v="s(U(W, n, layer, b, j))",
                        w=_BOUND,
                        c="S",
                        k="width(n)[layer]",
                    ),
                    a=neuron_of("layer"),
                    b=neuron_of("layer"),
                ),
                lemma(
                    "double_sum_dominated",
                    F=f"a -> b -> {_PULLED}/width(n)[layer]",
                    G=f"a -> b -> (S**2 + 1)*Abs({_BOUND})",
                    m="width(n)[layer]",
                    n="width(n)[layer]",
                ),
                factor="(S**2 + 1)",
            ),
        ],
    ),
    title="The limit of the previous block is put in",
    uses=["layers", WEIGHT_MOMENTS],
)


def on_diagonal(theta: str, layer: str) -> str:
    slopes = f"s(U({theta}, n, {layer}, a, i))*s(U({theta}, n, {layer}, a, j))"
    return f"{theta}[{layer} + 1][c][a]*{theta}[{layer} + 1][e][a]*{slopes}"


_DIAGONAL = weighted("Indicator(a == b)", "s")
_ON_DIAGONAL = on_diagonal("theta", "r")
COLLAPSE = fact(
    "3.1c",
    r"$\delta_{ab}$ collapses the double sum.",
    Statement(
        f"{double_sum(_DIAGONAL)} == {over(_ON_DIAGONAL, 'r')}",
        {**NETWORK, **_ROWS, **PAIR},
        outline=[
            have(
                f"{over(_DIAGONAL, 'r', 'b')} == {_ON_DIAGONAL}",
                lemma("chosen_term", f=f"b -> {weighted('1', 's')}", a=1, b="width(n)[r]", i="a"),
                a=neuron_of("r"),
            ),
            lemma(
                "sum_congruent",
                f=f"a -> {over(_DIAGONAL, 'r', 'b')}",
                g=f"a -> {_ON_DIAGONAL}",
                a=1,
                b="width(n)[r]",
            ),
        ],
    ),
    title="The diagonal terms",
    uses=["layers"],
)


NODES = [WEIGHT_MOMENTS, PRODUCTS, FROZEN, BOUNDED, CHEBYSHEV, SLUTSKY, COLLAPSE]
