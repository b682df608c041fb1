"""The average over the neurons of a layer, given the layers before it: the estimates of step 2.1.

They are the same for the two features g = σ and g = s. With the earlier layers frozen, the terms
Y = g(U_i) g(U_j) are independent, their mean is Φ_g(C), and their second moment is at most M_R while the two
variances are at most R.
"""

from typing import NamedTuple

from proofkit import Statement, fact

from ..moves import Move, cases, have, lemma, replace, use
from .gaussian import VECTORS, covariance, form
from .network import AT, AT_START, features, linear
from .notation import COUNT, LAYER, NETWORK, PAIR, POSITIVE, moments, over


class Feature(NamedTuple):
    name: str
    fourth_power: str  # a bound on g(u)**4
    second_moment: str  # M_R


ACTIVATION = Feature("sigma", "8*(sigma(0)**4 + Lip**4*u**4)", "8*(sigma(0)**4 + 3*Lip**4*R**2)")
SLOPE = Feature("s", "S**4", "S**4")
FEATURES = (ACTIVATION, SLOPE)

GROWTH = fact(
    "2.1e",
    r"A Lipschitz function grows at most linearly, which bounds its fourth power. The slope is bounded.",
    Statement(
        f"sigma(u)**4 <= {ACTIVATION.fourth_power}",
        outline=[
            lemma("lipschitz", d=1, G="Lip", f="sigma", x=0, y="u"),
            lemma("lipschitz", d=1, G="Lip", f="sigma", x="u", y=0),
            have("Abs(sigma(u) - sigma(0)) <= Lip*Abs(u)"),
            have(
                "(sigma(u) - sigma(0))**4 <= Lip**4*u**4",
                lemma("power_monotone", u="Abs(sigma(u) - sigma(0))", v="Lip*Abs(u)", p=4),
            ),
            have("(a + b)**4 <= 8*(a**4 + b**4)", a="real", b="real"),
            use("given", a="sigma(0)", b="sigma(u) - sigma(0)"),
        ],
    ),
    Statement(f"s(u)**4 <= {SLOPE.fourth_power}", outline=[have("s(u)**2 <= S**2")]),
    title="Fourth powers of the features",
    uses=["H-weights"],
    variables={"u": "real"},
)

_P, _Q, _C = covariance()
_SCHWARZ = lemma("sum_of_products", f="q -> left[q]", g="q -> right[q]", a=0, b="k")


def term(
    g: str, neuron: str = "c", left: str = "left", right: str = "right", last: str = "k", layer: str = "r"
) -> str:
    """Y at one neuron, with the features of the layer before held at two fixed vectors."""
    row = f"W[{layer}][{neuron}]"
    return f"{g}({form(left, row, last)})*{g}({form(right, row, last)})"


def by_law(test: str, layer: str = "r", neuron: str = "c") -> Move:
    function = f"Map({test}, (u, 'real'), (v, 'real'))"
    return use("F2", k="k", left="left", right="right", psi=function, r=layer, c=neuron)


def _mean(feature: Feature) -> Statement:
    g = feature.name
    return Statement(
        f"Expect({term(g)}) == Phi_{g}({_P}, {_Q}, {_C})",
        outline=[_SCHWARZ, by_law(f"{g}(u)*{g}(v)"), use("means", p=_P, q=_Q, c=_C)],
    )


MEANS = fact(
    "2.1l",
    "With the layer before held fixed, the mean of a term depends on the covariance alone.",
    *map(_mean, FEATURES),
    title="The conditional mean",
    uses=["F2", "means"],
    variables={**VECTORS, "r": COUNT, "c": COUNT},
)


def _below_largest(variance: str) -> Move:
    squares = lemma("product_monotone", u=variance, v="R", w=variance, z="R")
    which = cases(f"{_P} >= {_Q}", *[[have(f"{variance} <= R")]] * 2)
    return have(f"Lip**4*(R**2 - {variance}**2) >= 0", which, squares)


def _second_moment(feature: Feature) -> Statement:
    g, square = feature.name, f"({feature.name}(u)*{feature.name}(v))**2"
    majorant = f"({feature.fourth_power} + {feature.fourth_power.replace('*u*', '*v*')})/2"
    return Statement(
        f"Expect(({term(g)})**2) <= {feature.second_moment}",
        outline=[
            _SCHWARZ,
            by_law(square),
            have(
                f"{majorant} - {square} >= 0",
                use("2.1e", u="u"),
                use("2.1e", u="v"),
                have(f"({g}(u)**2 - {g}(v)**2)**2 >= 0"),
                u="real",
                v="real",
            ),
            lemma("pair_nonnegative", f=f"u -> v -> {majorant} - {square}", p=_P, q=_Q, c=_C),
            *(_below_largest(variance) for variance in (_P, _Q) if feature is ACTIVATION),
        ],
    )


SECOND_MOMENTS = fact(
    "2.1g",
    r"""While both variances are at most $R$, the second moment of a term is at most $M_R$. That is
    $8(\sigma(0)^4 + 3 \mathrm{Lip}^4 R^2)$ for the activation, and $\|s\|_\infty^4$ for its slope.""",
    *map(_second_moment, FEATURES),
    title="The second moment",
    uses=["F2", GROWTH],
    variables={**VECTORS, "r": COUNT, "c": COUNT, "R": f"[Max({_P}, {_Q}), oo)"},
)


def _frozen_gap(g: str, left: str, right: str, last: str, count: str) -> str:
    average = f"Sum({term(g, 'c', left, right, last)}, (c, 1, {count}))/{count}"
    return f"Abs({average} - Phi_{g}({', '.join(covariance(left, right, last))}))"


def _chebyshev(feature: Feature) -> Statement:
    g, bound = feature.name, feature.second_moment
    mean, frozen = f"Phi_{g}({_P}, {_Q}, {_C})", {"k": "k", "left": "left", "right": "right", "r": "r"}
    gap, terms = _frozen_gap(g, "left", "right", "k", "m"), f"Family({term(g)}, (c, 1, m))"
    return Statement(
        f"Prob({gap} > eta) <= step(Max({_P}, {_Q}) - R) + {bound}/(m*eta**2)",
        outline=[
            cases(
                f"Max({_P}, {_Q}) > R",
                [lemma("probability_at_most_one", U=gap, s="eta")],
                [
                    use("H-weights", r="r"),
                    have(
                        f"Expect({terms}[a]) == {mean} and Expect({terms}[a]**2) <= {bound}",
                        use("2.1l", **frozen, c="a"),
                        use("2.1g", **frozen, c="a", **({"R": "R"} if feature is ACTIVATION else {})),
                        a="int [1, m]",
                    ),
                    have(
                        f"Expect({terms}[a]*{terms}[b]) == {mean}**2",
                        use("2.1l", **frozen, c="a"),
                        use("2.1l", **frozen, c="b"),
                        replace(mean, f"Expect({term(g, 'a')})"),
                        replace(f"Expect({term(g, 'b')})", f"Expect({term(g, 'a')})"),
                        a="int [1, m]",
                        b="int [1, a - 1]",
                    ),
                    use("F3", count="m", Y=terms, mu=mean, M=bound, eta="eta"),
                ],
            )
        ],
    )


CHEBYSHEV = fact(
    "2.1i",
    """Different neurons have independent rows of parameters. So with the layer before held fixed, the weak
    law bounds the deviation of their average.""",
    *map(_chebyshev, FEATURES),
    title="Chebyshev's bound, with the earlier layers frozen",
    uses=["F3", MEANS, SECOND_MOMENTS],
    variables={**VECTORS, "r": COUNT, "m": COUNT, "R": POSITIVE, "eta": POSITIVE},
)


def average(g: str, layer: str = "r") -> str:
    """Of g(U_i) g(U_j) over the neurons of a layer, at initialisation."""
    product = f"{g}(U(W, n, {layer}, c, i))*{g}(U(W, n, {layer}, c, j))"
    return f"{over(product, layer, 'c')}/width(n)[{layer}]"


def conditional_mean(g: str, layer: str = "r") -> str:
    return f"Phi_{g}({', '.join(moments(f'C(W, n, {layer}, {{}})'))})"


def largest_variance(layer: str = "r") -> str:
    return f"Max(C(W, n, {layer}, i, i), C(W, n, {layer}, j, j))"


def _unfrozen(feature: Feature) -> Statement:
    g, last, count = feature.name, "width(n)[r - 1]", "width(n)[r]"
    rate = f"{feature.second_moment}/({count}*eta**2)"
    gap = f"Abs({average(g)} - {conditional_mean(g)})"
    known = features("r - 1")

    def frozen(vectors: str) -> str:
        return _frozen_gap(g, f"{vectors}[i]", f"{vectors}[j]", last, count)

    def bound(vectors: str) -> str:
        p, q, _ = covariance(f"{vectors}[i]", f"{vectors}[j]", last)
        return f"step(Max({p}, {q}) - R) + {rate}"

    def gram(first: str, second: str) -> list[Move]:
        return [
            use("by-features", **AT_START, r="r - 1", i=first, j=second),
            replace(
                f"C(W, n, r, {first}, {second})", linear(f"phi(W, n, r - 1, {second})", "r - 1", "W", first)
            ),
        ]

    ours, theirs = (
        f"{g}(U(W, n, r, c, i))*{g}(U(W, n, r, c, j))",
        term(g, "c", f"{known}[i]", f"{known}[j]", last),
    )
    vectors = f"seq(1, N, seq(0, {last}, real))"
    return Statement(
        f"Prob({gap} > eta) <= Prob({largest_variance()} > R) + {rate}",
        outline=[
            use("known-features", n="n", l="r - 1"),
            have(
                f"{gap} == {frozen(known)}",
                have(
                    f"{ours} == {theirs}",
                    *(
                        move
                        for at in "ij"
                        for move in (
                            use("by-features", **AT_START, r="r - 1", c="c", i=at),
                            replace(f"U(W, n, r, c, {at})", linear("W[r][c]", "r - 1", "W", at)),
                        )
                    ),
                    c=f"int [1, {count}]",
                ),
                lemma("sum_congruent", f=f"c -> {ours}", g=f"c -> {theirs}", a=1, b=count),
                replace(over(ours, "r", "c"), over(theirs, "r", "c")),
                *gram("i", "i"),
                *gram("j", "j"),
                *gram("i", "j"),
            ),
            have(
                f"step({largest_variance()} - R) + {rate} == {bound(known)}", *gram("i", "i"), *gram("j", "j")
            ),
            have(
                f"Prob({frozen('Z')} > eta) <= {bound('Z')}",
                use("2.1i", k=last, left="Z[i]", right="Z[j]", r="r", m=count, R="R", eta="eta"),
                Z=vectors,
            ),
            lemma(
                "frozen_probability",
                G="W[1:r - 1]",
                A=f"'{vectors}'",
                B=f"'{LAYER}'",
                f=f"Z -> Y -> {frozen('Z').replace('W[r]', 'Y')}",
                g=f"Z -> {bound('Z')}",
                Z=known,
                Y="W[r]",
                X=gap,
                V=f"step({largest_variance()} - R) + {rate}",
                s="eta",
            ),
        ],
    )


DEVIATION = fact(
    "2.1j",
    r"""The parameters of a layer are independent of the features before it. So the frozen bound can be
    averaged: $P(|n^{-1} \sum_c Y_c - \Phi_g(C)| > \eta) \le P(\max C_{ii} > R) + M_R/(n\eta^2)$.""",
    *map(_unfrozen, FEATURES),
    title="The deviation of a layer's average",
    uses=["by-features", "known-features", CHEBYSHEV],
    variables={"n": "sizes", "r": COUNT, **PAIR, "R": POSITIVE, "eta": POSITIVE},
)

_Z = "z(theta, n, r - 1, a, {})"
GRAM = fact(
    "2.1s",
    r"""At each pair of inputs, a feature Gram matrix with the bias Gram added is a covariance, with variances
    of at least $\beta^2$.""",
    Statement("C(theta, n, r, i, i) >= beta**2", outline=[use("features", **AT, r="r", i="i", j="i")]),
    Statement(
        "C(theta, n, r, i, j)**2 <= C(theta, n, r, i, i)*C(theta, n, r, j, j)",
        outline=[
            *(
                move
                for first, second in ("ii", "jj", "ij")
                for move in (
                    use("by-features", **AT, r="r - 1", i=first, j=second),
                    replace(
                        f"C(theta, n, r, {first}, {second})",
                        linear(f"phi(theta, n, r - 1, {second})", "r - 1", i=first),
                    ),
                )
            ),
            lemma(
                "sum_of_products",
                f="q -> phi(theta, n, r - 1, i)[q]",
                g="q -> phi(theta, n, r - 1, j)[q]",
                a=0,
                b="width(n)[r - 1]",
            ),
        ],
    ),
    title="The conditional covariance of a pair",
    uses=["features", "by-features"],
    variables={**NETWORK, "r": COUNT, **PAIR},
)

NODES = [GROWTH, MEANS, SECOND_MOMENTS, CHEBYSHEV, DEVIATION, GRAM]
