"""Step 2.2: the exact recursion for the blocks of the kernel of a finite network."""

from proofkit import Statement, fact, step

from ..moves import OUTCOME, Move, fix, have, induction, lemma, replace, use
from .chain_rule import equal_sums
from .definitions import carried
from .network import AT, AT_START
from .notation import (
    COUNT,
    INPUT,
    NETWORK,
    PAIR,
    WHOLE,
    derivative_at,
    for_all,
    inner,
    neuron_of,
    over,
    regular,
)


def gram(layer: str, c: str, e: str, theta: str = "theta", first: str = "i", second: str = "j") -> str:
    """The inner product of two gradients, as the chain rule gives them."""
    return inner(f"B({theta}, n, {layer}, {c}, {first})", f"B({theta}, n, {layer}, {e}, {second})")


def zero_terms(layer: str, term: str, *by: Move, index: str = "a", first: int = 1) -> list[Move]:
    return [
        have(f"{term} == 0", *by, **{index: f"int [{first}, width(n)[{layer}]]"}),
        lemma("sum_congruent", f=f"{index} -> {term}", g=f"{index} -> 0", a=first, b=f"width(n)[{layer}]"),
    ]


def _through(layer: str, c: str, i: str, entry: str) -> str:
    return (
        f"theta[{layer} + 1][{c}][a]*slope(U(theta, n, {layer}, a, {i}))*B(theta, n, {layer}, a, {i}){entry}"
    )


LATER = fact(
    "2.2c",
    "The chain rule's formula for a layer is 0 at every later parameter.",
    Statement(
        for_all("B(theta, n, m, c, i)[l][p][q] == 0", m="int [0, l - 1]", c=COUNT),
        {**NETWORK, "i": INPUT, "l": COUNT, "p": COUNT, "q": WHOLE},
        outline=[
            have(
                for_all("B(theta, n, m, c, i)[l][p][q] == 0", m="int [0, l - 1]", c=COUNT),
                induction(
                    "m",
                    first=[
                        fix("c"),
                        replace("m", "0"),
                        use("gradient", **AT, c="c", i="i", l="l", p="p", q="q"),
                    ],
                    by=[
                        fix("c"),
                        use("gradient", **AT, r="m - 1", c="c", i="i", l="l", p="p", q="q"),
                        *zero_terms(
                            "m - 1", _through("m - 1", "c", "i", "[l][p][q]"), use("induction", c="a")
                        ),
                    ],
                ),
            )
        ],
    ),
    title="Later parameters do not act",
    uses=["gradient"],
)

_BLOCK = {**NETWORK, "r": "int [0, L - 1]", "c": neuron_of("r + 1"), "e": neuron_of("r + 1"), **PAIR}
_OWN = "B(theta, n, r + 1, e, j)[r + 1][c][q]*phi(theta, n, r, i)[q]"

OWN_LAYER = fact(
    "2.2d",
    r"""In the chain rule's formula, a layer's own weights and biases contribute
    $\delta_{ce} (z_i \cdot z_j/n + \beta^2)$.""",
    Statement(
        f"{over(_OWN, 'r', 'q', 0)} == Indicator(c == e)*C(theta, n, r + 1, i, j)",
        _BLOCK,
        outline=[
            have(
                f"{_OWN} == Indicator(c == e)*phi(theta, n, r, j)[q]*phi(theta, n, r, i)[q]",
                use("gradient", **AT, r="r", c="e", i="j", l="r + 1", p="c", q="q"),
                *zero_terms(
                    "r",
                    _through("r", "e", "j", "[r + 1][c][q]"),
                    use("2.2c", **AT, i="j", l="r + 1", p="c", q="q", m="r", c="a"),
                ),
                replace("B(theta, n, r + 1, e, j)[r + 1][c][q]", "Indicator(c == e)*phi(theta, n, r, j)[q]"),
                q="int [0, width(n)[r]]",
            ),
            lemma(
                "sum_congruent",
                f=f"q -> {_OWN}",
                g="q -> Indicator(c == e)*phi(theta, n, r, j)[q]*phi(theta, n, r, i)[q]",
                a=0,
                b="width(n)[r]",
            ),
            use("by-features", **AT, r="r", i="i", j="j"),
            replace(
                "C(theta, n, r + 1, i, j)", over("phi(theta, n, r, j)[q]*phi(theta, n, r, i)[q]", "r", "q", 0)
            ),
        ],
    ),
    title="The layer's own parameters",
    uses=["gradient", "by-features", LATER],
)


def pulled_back(block: str, slope: str = "slope", theta: str = "theta", layer: str = "r") -> str:
    """What a block of one layer, at neurons a and b, adds to the next."""
    return f"{double_sum(weighted(block, slope, theta, layer), layer)}/width(n)[{layer}]"


def weighted(
    block: str, slope: str = "slope", theta: str = "theta", layer: str = "r", c: str = "c", e: str = "e"
) -> str:
    weights = f"{theta}[{layer} + 1][{c}][a]*{theta}[{layer} + 1][{e}][b]"
    return f"{weights}*{slope}(U({theta}, n, {layer}, a, i))*{slope}(U({theta}, n, {layer}, b, j))*{block}"


def double_sum(term: str, layer: str = "r") -> str:
    return over(over(term, layer, "b"), layer)


_MIXED = inner("B(theta, n, r, a, i)", "B(theta, n, r + 1, e, j)")
_BACK = carried(gram("r", "a", "b"), c="e", i="j", a="b")
_WEIGHT = "theta[r + 1][c][a]*slope(U(theta, n, r, a, i))/sqrt(width(n)[r])"

EARLIER_LAYERS = fact(
    "2.2e",
    """The earlier parameters contribute the previous block, pulled back through the weights and slopes. This
    holds for the chain rule's formula at all parameters.""",
    Statement(
        f"{gram('r + 1', 'c', 'e')} == Indicator(c == e)*C(theta, n, r + 1, i, j)"
        f" + {pulled_back(gram('r', 'a', 'b'))}",
        _BLOCK,
        outline=[
            use("forward", **AT, v="B(theta, n, r + 1, e, j)", r="r", c="c", i="i"),
            use("2.2d", **AT, r="r", c="c", e="e", i="i", j="j"),
            have(
                f"{_WEIGHT}*{_MIXED} == {_WEIGHT}*{_BACK}",
                use("forward", **AT, v="B(theta, n, r, a, i)", r="r", c="e", i="j"),
                *zero_terms(
                    "r",
                    "B(theta, n, r, a, i)[r + 1][e][q]*phi(theta, n, r, j)[q]",
                    use("2.2c", **AT, i="i", l="r + 1", p="e", q="q", m="r", c="a"),
                    index="q",
                    first=0,
                ),
                replace(_MIXED, _BACK),
                a=neuron_of("r"),
            ),
            lemma(
                "sum_congruent",
                f=f"a -> {_WEIGHT}*{_MIXED}",
                g=f"a -> {_WEIGHT}*{_BACK}",
                a=1,
                b="width(n)[r]",
            ),
        ],
    ),
    title="The earlier parameters",
    uses=["forward", LATER, OWN_LAYER],
)

BLOCKS = fact(
    "blocks",
    """Where the activation has a derivative at every preactivation, the blocks of the kernel are those of the
    chain rule's formula.""",
    Statement(
        f"K(theta, n, r, c, i, e, j) == {gram('r', 'c', 'e')}",
        {**NETWORK, "r": "int [1, L]", "c": neuron_of("r"), "e": neuron_of("r"), **PAIR},
        [regular("theta")],
        outline=[
            use("kernel", **AT, r="r", c="c", e="e", i="i", j="j"),
            *equal_sums(
                "J(theta, n, r, c, i)[l][p][q]*J(theta, n, r, e, j)[l][p][q]",
                "B(theta, n, r, c, i)[l][p][q]*B(theta, n, r, e, j)[l][p][q]",
                use("2.2ab", **AT, r="r", c="c", i="i", l="l", p="p", q="q"),
                use("2.2ab", **AT, r="r", c="e", i="j", l="l", p="p", q="q"),
                replace("J(theta, n, r, c, i)[l][p][q]", "B(theta, n, r, c, i)[l][p][q]"),
            ),
        ],
    ),
    title="The blocks, by the chain rule",
    uses=["kernel", "2.2ab"],
)

_SLOPES = for_all(f"{derivative_at('U(W, n, m, a, k)')} == s(U(W, n, m, a, k))", m=COUNT, a=COUNT, k=INPUT)
# At one outcome, then, the network is differentiable and its slopes are those of s.
_DIFFERENTIABLE = [
    have(_SLOPES, fix("m"), fix("a"), fix("k"), use("1.1", n="n", r="m", c="a", i="k"), OUTCOME),
    OUTCOME,
    have(_SLOPES, name="slopes"),
    have(regular("W"), fix("m"), fix("a"), fix("k"), use("slopes", m="m", a="a", k="k")),
]


def _slope_is_s(neuron: str, point: str) -> list[Move]:
    there = f"U(W, n, r, {neuron}, {point})"
    return [
        use("slopes", m="r", a=neuron, k=point),
        use("gradient", y=there),
        replace(f"slope({there})", f"s({there})"),
    ]


_BY_FORMULA = f"{weighted(gram('r', 'a', 'b', 'W'), 'slope', 'W')}/width(n)[r]"
_BY_KERNEL = f"{weighted('K(W, n, r, a, i, b, j)', 's', 'W')}/width(n)[r]"
RECURSION = (
    "K(W, n, r + 1, c, i, e, j) == Indicator(c == e)*C(W, n, r + 1, i, j)"
    f" + {pulled_back('K(W, n, r, a, i, b, j)', 's', 'W')}"
)

STEP_2_2 = step(
    "2.2",
    r"""Let $K^r_{(i,c),(j,e)}$ be the inner product of the gradients of $U^r_c(x_i)$ and $U^r_e(x_j)$. By the
    chain rule it is $\delta_{ce}(z_i \cdot z_j/n + \beta^2)$, from the layer's own parameters, plus
    $n^{-1} \sum_{a,b} W_{ca} W_{eb}\, s(U_{ai})\, s(U_{bj})\, K^{r-1}_{(i,a),(j,b)}$, from all earlier ones.
    Here $n$, $z$ and $U$ belong to layer $r - 1$. At the first layer the block is that of step 1.1. Both
    hold almost surely, at initialisation.""",
    Statement(
        RECURSION,
        {"r": "int [1, L - 1]", "c": neuron_of("r + 1"), "e": neuron_of("r + 1")},
        about="Almost surely, at initialisation.",
        outline=[
            *_DIFFERENTIABLE,
            use("blocks", **AT_START, r="r + 1", c="c", e="e", i="i", j="j"),
            use("2.2e", **AT_START, r="r", c="c", e="e", i="i", j="j"),
            have(
                f"{_BY_FORMULA} == {_BY_KERNEL}",
                use("blocks", **AT_START, r="r", c="a", e="b", i="i", j="j"),
                *_slope_is_s("a", "i"),
                *_slope_is_s("b", "j"),
                replace("K(W, n, r, a, i, b, j)", gram("r", "a", "b", "W")),
                a=neuron_of("r"),
                b=neuron_of("r"),
            ),
            lemma(
                "double_sum_congruent",
                F=f"a -> b -> {_BY_FORMULA}",
                G=f"a -> b -> {_BY_KERNEL}",
                m="width(n)[r]",
                n="width(n)[r]",
            ),
        ],
    ),
    Statement(
        "K(W, n, 1, c, i, e, j) == Indicator(c == e)*Sigma(1, i, j)",
        {"c": neuron_of("1"), "e": neuron_of("1")},
        outline=[*_DIFFERENTIABLE, use("1.1", **AT_START, c="c", e="e", i="i", j="j")],
    ),
    title="The block recursion",
    uses=["F1", "F5", "1.1", "gradient", BLOCKS, EARLIER_LAYERS],
    variables={"n": "sizes", **PAIR},
)

NODES = [LATER, OWN_LAYER, EARLIER_LAYERS, BLOCKS, STEP_2_2]
