"""F1, the network, and what follows from it alone: a layer is linear in its own parameters."""

from proofkit import Statement, definition, fact

from ..moves import Move, cases, fix, have, induction, lemma, replace, use
from .definitions import NETWORK_EQUATIONS
from .notation import COUNT, INPUT, NETWORK, PAIR, WHOLE, for_all, neuron_of, over

F1 = definition(
    "F1",
    r"""Start from $z^0 = x$. Layer $r$ forms $U^r = W^{r-1} z^{r-1}/\sqrt{n_{r-1}} + \beta b^{r-1}$ and
    passes on $z^r = \sigma(U^r)$. The output $f$ is the first neuron of $U^L$, with no activation after it.
    All weights and biases start as independent standard normals.""",
    *NETWORK_EQUATIONS,
    title="The network",
    uses=["H-weights"],
)

AT = {"theta": "theta", "n": "n"}


def affine(row: str, layer: str = "r", theta: str = "theta", i: str = "i") -> str:
    """A row of weights and a bias, applied to the activations of a layer."""
    weighted = over(f"{row}[a]*z({theta}, n, {layer}, a, {i})", layer)
    return f"{weighted}/sqrt(width(n)[{layer}]) + beta*{row}[0]"


def linear(row: str, layer: str = "r", theta: str = "theta", i: str = "i") -> str:
    """The same row, applied to the features."""
    return over(f"{row}[q]*phi({theta}, n, {layer}, {i})[q]", layer, "q", 0)


def _with_activations(known: str, *by: Move) -> list[Move]:
    """Each z of this layer is the known term, so the two sums over the layer agree."""
    ours, theirs = "theta[r + 1][c][a]*z(theta, n, r, a, i)", f"theta[r + 1][c][a]*{known}"
    return [
        have(f"{ours} == {theirs}", *by, a=neuron_of("r")),
        lemma("sum_congruent", f=f"a -> {ours}", g=f"a -> {theirs}", a=1, b="width(n)[r]"),
    ]


ANY_LAYER = fact(
    "any-layer",
    "One formula gives every layer, the first included.",
    Statement(
        f"U(theta, n, r + 1, c, i) == {affine('theta[r + 1][c]')}",
        {**NETWORK, "r": WHOLE, "c": COUNT, "i": INPUT},
        outline=[
            cases(
                "r < 1",
                [
                    replace("r", "0"),
                    use("layers", n="n"),
                    replace("width(n)[0]", "n0"),
                    *_with_activations("x[i][a]", use("layers", **AT, a="a", i="i")),
                    use("F1", **AT, c="c", i="i"),
                ],
                [
                    use("layers", n="n", r="r - 1"),
                    replace("width(n)[r]", "n[r]"),
                    *_with_activations(
                        "sigma(U(theta, n, r, a, i))", use("layers", **AT, r="r - 1", c="a", i="i")
                    ),
                    use("F1", **AT, r="r", c="c", i="i"),
                ],
            )
        ],
    ),
    title="A layer, from the one before",
    uses=["F1", "layers"],
)

FOLDED = fact(
    "bias-as-weight",
    r"The bias is one more weight, on the constant feature $\beta$.",
    Statement(
        f"{linear('row')} == {affine('row')}",
        {**NETWORK, "r": WHOLE, "i": INPUT, "row": "seq(0, oo, real)"},
        outline=[
            lemma("sum_first", f="q -> row[q]*phi(theta, n, r, i)[q]", a=0, b="width(n)[r]"),
            use("features", **AT, r="r", i="i"),
            replace("phi(theta, n, r, i)[0]", "beta"),
            have(
                "row[a]*phi(theta, n, r, i)[a] == row[a]*z(theta, n, r, a, i)/sqrt(width(n)[r])",
                use("features", **AT, r="r", i="i", a="a - 1"),
                a=neuron_of("r"),
            ),
            lemma(
                "sum_congruent",
                f="a -> row[a]*phi(theta, n, r, i)[a]",
                g="a -> row[a]*z(theta, n, r, a, i)/sqrt(width(n)[r])",
                a=1,
                b="width(n)[r]",
            ),
        ],
    ),
    title="The bias as a weight",
    uses=["features"],
)

BY_FEATURES = fact(
    "by-features",
    """A preactivation is a linear form in its own row of parameters, and $C$ is the Gram matrix of the
    features.""",
    Statement(
        f"U(theta, n, r + 1, c, i) == {linear('theta[r + 1][c]')}",
        {"c": COUNT, "i": INPUT},
        outline=[
            use("any-layer", **AT, r="r", c="c", i="i"),
            use("bias-as-weight", **AT, r="r", i="i", row="theta[r + 1][c]"),
        ],
    ),
    Statement(
        f"C(theta, n, r + 1, i, j) == {linear('phi(theta, n, r, j)')}",
        PAIR,
        outline=[
            use("bias-as-weight", **AT, r="r", i="i", row="phi(theta, n, r, j)"),
            use("features", **AT, r="r", i="j"),
            replace("phi(theta, n, r, j)[0]", "beta"),
            have(
                "phi(theta, n, r, j)[a]*z(theta, n, r, a, i)"
                " == z(theta, n, r, a, j)*z(theta, n, r, a, i)/sqrt(width(n)[r])",
                use("features", **AT, r="r", i="j", a="a - 1"),
                a=neuron_of("r"),
            ),
            lemma(
                "sum_congruent",
                f="a -> phi(theta, n, r, j)[a]*z(theta, n, r, a, i)",
                g="a -> z(theta, n, r, a, j)*z(theta, n, r, a, i)/sqrt(width(n)[r])",
                a=1,
                b="width(n)[r]",
            ),
            use("features", **AT, r="r + 1", i="i", j="j"),
        ],
    ),
    title="A layer, by its features",
    uses=["features", ANY_LAYER, FOLDED],
    variables={**NETWORK, "r": WHOLE},
)

AT_START = {"theta": "W", "n": "n"}


def _known(term: str) -> str:
    return f"known({term}, W[1:l])"


def _known_as(term: str, value: str, *equal: Move) -> list[Move]:
    return [have(f"{term} == {value}", *equal), lemma("known_if_equal", U=term, V=value, G="W[1:l]")]


_ACTIVATIONS = for_all(
    f"{_known('z(W, n, m, a, i)')} and (m < 1 or {_known('U(W, n, m, a, i)')})", a=neuron_of("m")
)
_WEIGHTED = "W[m][a][b]*z(W, n, m - 1, b, i)"

EARLIER = fact(
    "earlier-layers",
    "At initialisation, a layer depends on no later parameters.",
    Statement(
        for_all(_ACTIVATIONS, m="int [0, l]"),
        {"n": "sizes", "l": WHOLE, "i": INPUT},
        outline=[
            have(
                _ACTIVATIONS,
                induction(
                    "m",
                    first=[
                        fix("a"),
                        replace("m", "0"),
                        use("layers", n="n"),
                        *_known_as("z(W, n, m, a, i)", "x[i][a]", use("layers", **AT_START, a="a", i="i")),
                    ],
                    by=[
                        fix("a"),
                        have(_known(_WEIGHTED), use("induction", a="b"), b=neuron_of("m - 1")),
                        lemma("sum_known", f=f"b -> {_WEIGHTED}", a=1, b="width(n)[m - 1]", G="W[1:l]"),
                        *_known_as(
                            "U(W, n, m, a, i)",
                            f"{over(_WEIGHTED, 'm - 1', 'b')}/sqrt(width(n)[m - 1]) + beta*W[m][a][0]",
                            use("any-layer", **AT_START, r="m - 1", c="a", i="i"),
                        ),
                        *_known_as(
                            "z(W, n, m, a, i)",
                            "sigma(U(W, n, m, a, i))",
                            use("layers", **AT_START, r="m - 1", c="a", i="i"),
                        ),
                    ],
                ),
                m="int [0, l]",
            ),
        ],
    ),
    title="What a layer depends on",
    uses=["layers", ANY_LAYER],
)


def features(layer: str) -> str:
    """The features of a layer at initialisation, for every input."""
    return f"Family(Family(phi(W, n, {layer}, i1)[q1], (q1, 0, width(n)[{layer}])), (i1, 1, N))"


KNOWN_FEATURES = fact(
    "known-features",
    "So the features of a layer are fixed once the parameters up to that layer are.",
    Statement(
        _known(features("l")),
        {"n": "sizes", "l": WHOLE},
        outline=[
            have(
                _known("Family(phi(W, n, l, i)[q], (q, 0, width(n)[l]))"),
                have(
                    _known("phi(W, n, l, i)[q]"),
                    cases(
                        "q < 1",
                        _known_as(
                            "phi(W, n, l, i)[q]",
                            "beta",
                            replace("q", "0"),
                            use("features", **AT_START, r="l", i="i"),
                        ),
                        [
                            use("earlier-layers", n="n", l="l", m="l", a="q", i="i"),
                            *_known_as(
                                "phi(W, n, l, i)[q]",
                                "z(W, n, l, q, i)/sqrt(width(n)[l])",
                                use("features", **AT_START, r="l", i="i", a="q - 1"),
                            ),
                        ],
                    ),
                    q="int [0, width(n)[l]]",
                ),
                lemma("family_known", f="q -> phi(W, n, l, i)[q]", a=0, b="width(n)[l]", G="W[1:l]"),
                i=INPUT,
            ),
            lemma(
                "family_known",
                f="i -> Family(phi(W, n, l, i)[q], (q, 0, width(n)[l]))",
                a=1,
                b="N",
                G="W[1:l]",
            ),
        ],
    ),
    title="The features are known",
    uses=["features", EARLIER],
)

NODES = [F1, ANY_LAYER, FOLDED, BY_FEATURES, EARLIER, KNOWN_FEATURES]
