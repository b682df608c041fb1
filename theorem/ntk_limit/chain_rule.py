"""F5: the chain rule through the network.

B is what the rule gives for the gradient of a preactivation. Along any path of parameters with velocity v,
the preactivation moves at the rate ⟨v, B⟩. Along a coordinate axis, that says that B is the gradient J.
"""

from proofkit import Statement, fact

from ..moves import Move, cases, fix, have, induction, lemma, replace, use
from .definitions import OWN_LAYER, carried, nudged
from .network import AT, linear
from .notation import (
    ANY_PARAMETER,
    COUNT,
    INPUT,
    NETWORK,
    PARAMETERS,
    WHOLE,
    derivative_at,
    for_all,
    inner,
    neuron_of,
    over,
    regular,
)

STACK = {"L": "L", "w": "width(n)"}


def entry_ranges(mark: str = "") -> str:
    return f"(l{mark}, '{COUNT}'), (p{mark}, '{COUNT}'), (q{mark}, '{WHOLE}')"


def equal_sums(left: str, right: str, *by: Move) -> list[Move]:
    """Two sums over all the parameters agree, as their terms do."""
    return [
        have(f"{left} == {right}", *by, **ANY_PARAMETER),
        lemma("stack_congruent", A=f"l -> p -> q -> {left}", B=f"l -> p -> q -> {right}", **STACK),
    ]


_EARLIER = "theta[r + 1][c][a]*slope(U(theta, n, r, a, i))*B(theta, n, r, a, i)[l][p][q]*v[l][p][q]"
FORWARD = (
    f"{inner('v', 'B(theta, n, r + 1, c, i)')}"
    f" == {linear('v[r + 1][c]')} + {carried(inner('v', 'B(theta, n, r, a, i)'))}"
)

ONE_LAYER = fact(
    "forward",
    r"""In the chain rule's formula, a change $v$ of the parameters reaches a neuron through its own row, and
    through the layer before.""",
    Statement(
        FORWARD,
        {**NETWORK, "v": PARAMETERS, "r": "int [0, L - 1]", "c": neuron_of("r + 1"), "i": INPUT},
        outline=[
            *equal_sums(
                "v[l][p][q]*B(theta, n, r + 1, c, i)[l][p][q]",
                f"{OWN_LAYER}*v[l][p][q] + {over(_EARLIER, 'r')}/sqrt(width(n)[r])",
                use("gradient", **AT, r="r", c="c", i="i", l="l", p="p", q="q"),
                replace(
                    "B(theta, n, r + 1, c, i)[l][p][q]",
                    f"{OWN_LAYER} + {carried('B(theta, n, r, a, i)[l][p][q]')}",
                ),
            ),
            lemma(
                "stack_chosen_row",
                H=f"Map(phi(theta, n, r, i)[q]*v[l][p][q], {entry_ranges()})",
                r="r + 1",
                i="c",
                **STACK,
            ),
            lemma(
                "stack_exchanged",
                H=f"Map({_EARLIER}/sqrt(width(n)[r]), (a, '{neuron_of('r')}'), {entry_ranges()})",
                n="width(n)[r]",
                **STACK,
            ),
        ],
    ),
    title="One layer of the gradient",
    uses=["gradient"],
)

PATH = {"path": f"map(real, {PARAMETERS})", "t0": "real", "v": PARAMETERS, "n": "sizes"}
VELOCITY = for_all("Diff(path(h)[l][p][q], (h, t0)) == v[l][p][q]", **ANY_PARAMETER)
ON_PATH = {"theta": "path(t0)", "n": "n"}


def _rate(term: str) -> str:
    """Of a term in `{}`, which stands for the parameters."""
    return f"Diff({term.format('path(h)')}, (h, t0))"


def _predicted(layer: str, neuron: str) -> str:
    return inner("v", f"B(path(t0), n, {layer}, {neuron}, i)")


def _same_rate(term: str, other: str, *by: Move) -> list[Move]:
    """Two terms agree all along the path, so they move at the same rate."""
    ours, theirs = term.format("path(h)"), other.replace("{}", "path(h)")
    return [
        have(f"{ours} == {theirs}", *by, h="real"),
        lemma("same_derivative", f=f"h -> {ours}", g=f"h -> {theirs}", c="t0"),
    ]


_ALONG = {"theta": "path(h)", "n": "n"}
_INPUT_RATE = f"slope(U(path(t0), n, m - 1, a, i))*{_predicted('m - 1', 'a')}"
_TERM = "path(h)[m][c][a]*z(path(h), n, m - 1, a, i)"
_TERM_RATE = f"v[m][c][a]*z(path(t0), n, m - 1, a, i) + path(t0)[m][c][a]*{_INPUT_RATE}"

# The rate of one activation: none at the input, and later by the chain rule for σ.
_ACTIVATION = have(
    f"{_rate('z({}, n, m - 1, a, i)')} == {_INPUT_RATE}",
    cases(
        "m < 2",
        [
            have("m - 1 == 0"),
            use("layers", n="n"),
            have("a <= n0", replace("m", "1")),
            *_same_rate(
                "z({}, n, m - 1, a, i)", "x[i][a]", replace("m", "1"), use("layers", **_ALONG, a="a", i="i")
            ),
            *equal_sums(
                "v[l][p][q]*B(path(t0), n, m - 1, a, i)[l][p][q]",
                "0",
                replace("m", "1"),
                use("gradient", **ON_PATH, c="a", i="i", l="l", p="p", q="q"),
            ),
        ],
        [
            use("induction", c="a"),
            use("given", r="m - 1", c="a", i="i"),
            use("gradient", y="U(path(t0), n, m - 1, a, i)"),
            have(f"{_rate('U({}, n, m - 1, a, i)')} == {_predicted('m - 1', 'a')}"),
            lemma("chain_rule", f="u -> sigma(u)", g="h -> U(path(h), n, m - 1, a, i)", t="t0"),
            *_same_rate(
                "z({}, n, m - 1, a, i)",
                "sigma(U({}, n, m - 1, a, i))",
                use("layers", **_ALONG, r="m - 2", c="a", i="i"),
            ),
            replace("slope(U(path(t0), n, m - 1, a, i))", derivative_at("U(path(t0), n, m - 1, a, i)")),
            replace(_predicted("m - 1", "a"), _rate("U({}, n, m - 1, a, i)")),
        ],
    ),
)

_PREACTIVATION = [
    have(
        f"Diff({_TERM}, (h, t0)) == {_TERM_RATE}",
        _ACTIVATION,
        use("given", l="m", p="c", q="a"),
        lemma("product_rule", f="h -> path(h)[m][c][a]", g="h -> z(path(h), n, m - 1, a, i)", t="t0"),
        replace("v[m][c][a]", _rate("{}[m][c][a]")),
        replace(_rate("z({}, n, m - 1, a, i)"), _INPUT_RATE),
        a=neuron_of("m - 1"),
    ),
    lemma("derivative_of_sum", F=f"a -> h -> {_TERM}", g=f"a -> {_TERM_RATE}", b="width(n)[m - 1]", t="t0"),
    use("given", l="m", p="c", q="0"),
    lemma(
        "derivative_of_two",
        f=f"h -> {over(_TERM, 'm - 1')}",
        g="h -> path(h)[m][c][0]",
        u="1/sqrt(width(n)[m - 1])",
        v="beta",
        t="t0",
    ),
    *_same_rate(
        "U({}, n, m, c, i)",
        f"1/sqrt(width(n)[m - 1])*{over(_TERM, 'm - 1')} + beta*path(h)[m][c][0]",
        use("any-layer", **_ALONG, r="m - 1", c="c", i="i"),
    ),
    use("forward", **ON_PATH, v="v", r="m - 1", c="c", i="i"),
    use("bias-as-weight", **ON_PATH, r="m - 1", i="i", row="v[m][c]"),
    replace(f"Diff({over(_TERM, 'm - 1')}, (h, t0))", over(_TERM_RATE, "m - 1")),
    replace("v[m][c][0]", _rate("{}[m][c][0]")),
]

CHAIN_RULE = f"{_rate('U({}, n, r, c, i)')} == {_predicted('r', 'c')}"

F5 = fact(
    "F5",
    r"""Wherever every neuron sits at a point at which the activation is differentiable, the chain rule
    applies: along a path of parameters with velocity $v$, each preactivation moves at the rate $\langle v, B
    \rangle$. This is proved here, from the rules for sums, products and one composition.""",
    Statement(
        CHAIN_RULE,
        {**PATH, "r": "int [1, L]", "c": neuron_of("r"), "i": INPUT},
        [VELOCITY, regular("path(t0)")],
        outline=[
            have(
                for_all(
                    f"m < 1 or {_rate('U({}, n, m, c, i)')} == {_predicted('m', 'c')}",
                    m="int [0, L]",
                    c=neuron_of("m"),
                ),
                induction("m", first=[], by=[fix("c"), *_PREACTIVATION]),
                name="layer by layer",
            ),
            use("layer by layer", m="r", c="c"),
        ],
    ),
    title="The chain rule",
    uses=["layers", "gradient", "any-layer", "bias-as-weight", ONE_LAYER],
)

_AXIS = "Indicator(l == l1)*Indicator(p == p1)*Indicator(q == q1)"
_ALONG_AXIS = f"Map({nudged('h')}, (h, 'real'))"

PARTIALS = fact(
    "2.2ab",
    r"""Where the activation has a derivative at every preactivation, every partial derivative exists, and is
    what the chain rule gives: take the path along one coordinate.""",
    Statement(
        "J(theta, n, r, c, i)[l][p][q] == B(theta, n, r, c, i)[l][p][q]",
        {**NETWORK, "r": "int [1, L]", "c": neuron_of("r"), "i": INPUT, **ANY_PARAMETER},
        [regular("theta")],
        outline=[
            have(
                f"defined({derivative_at(f'U({_ALONG_AXIS}(0), n, m, e, j)')})",
                use("given", r="m", c="e", i="j"),
                m="int [1, L]",
                e=neuron_of("m"),
                j=INPUT,
            ),
            use(
                "F5",
                path=_ALONG_AXIS,
                t0=0,
                v=f"Family(Family(Family({_AXIS}, (q1, 0, oo)), (p1, 1, oo)), (l1, 1, oo))",
                n="n",
                r="r",
                c="c",
                i="i",
            ),
            lemma(
                "stack_chosen_row",
                H=f"Map(Indicator(q == q1)*B(theta, n, r, c, i)[l1][p1][q1], {entry_ranges('1')})",
                r="l",
                i="p",
                **STACK,
            ),
            lemma("chosen_term", f="q1 -> B(theta, n, r, c, i)[l][p][q1]", a=0, b="width(n)[l - 1]", i="q"),
            use("kernel", **AT, r="r", c="c", i="i", l="l", p="p", q="q"),
        ],
    ),
    title="The partial derivatives",
    uses=["kernel", F5],
)

NODES = [ONE_LAYER, F5, PARTIALS]
