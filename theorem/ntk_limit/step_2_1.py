"""Step 2.1: the covariances Σ and Σ̇, layer by layer.

Suppose that the conditional covariance C of a layer tends to Σ as the earlier widths grow. Then Σ is a
covariance. By F4 the conditional mean Φ(C) tends to Φ(Σ), and as the layer's own width grows its average
approaches that mean. For the activation this gives the next C, and for the slope it gives Σ̇.
"""

from collections.abc import Callable

from proofkit import Statement, step

from ..moves import OUTCOME, Move, cases, fix, have, induction, lemma, obtain, replace, use, witness
from .layer_averages import ACTIVATION, SLOPE, Feature, average, conditional_mean, largest_variance
from .limits import dominated, together, triangle, zero
from .network import AT_START
from .notation import COUNT, PAIR, POSITIVE, WHOLE, for_all, moments, under, vanishes


def covariance_error(layer: str, i: str = "i", j: str = "j") -> str:
    return f"C(W, n, {layer}, {i}, {j}) - Sigma({layer}, {i}, {j})"


def _is_covariance(p: str, q: str, c: str) -> str:
    return f"{p} >= beta**2 and {q} >= beta**2 and {c}**2 <= {p}*{q}"


def _average_converges(feature: Feature, r: str, converges: Callable[[str, str], Move]) -> list[Move]:
    """`converges` gives the limit of C at a pair of inputs. Then the layer's average tends to Φ(Σ)."""
    g, before = feature.name, f"{r} - 1"
    finite, limit = moments(f"C(W, n, {r}, {{}})"), moments(f"Sigma({r}, {{}})")
    errors = [covariance_error(f"({before}) + 1", *pair) for pair in ("ii", "jj", "ij")]
    variances, both = together(errors[0], errors[1], before)
    gap = " + ".join(f"Abs({ours} - {theirs})" for ours, theirs in zip(finite, limit, strict=True))
    mean, mean_limit = conditional_mean(g, r), f"Phi_{g}({', '.join(limit)})"
    gram = [use("2.1s", **AT_START, r=r, i=i, j=j) for i, j in ("ij", "ji")]
    at_limit = dict(zip("pqc", limit, strict=True))
    of_class = {"lambda": "Lip"} if feature is ACTIVATION else {"bound": "S"}
    largest = f"1 + {limit[0]} + {limit[1]}"
    constant = f"({feature.second_moment.replace('R', f'({largest})')} + 1)"
    near = [lemma("below_magnitude", u=f"{finite[k]} - {limit[k]}") for k in (0, 1)]
    small = have(f"{largest_variance(r)} <= {largest}")
    deviation = f"{average(g, r)} - {mean}"
    return [
        *(converges(*pair) for pair in ("ii", "jj", "ij")),
        both,
        *dominated(gap, (variances, errors[2]), before),
        # The limit of covariances is a covariance.
        have(
            _is_covariance(*finite),
            *gram,
            n="sizes",
        ),
        lemma(
            "limit_of_covariances",
            **{name: f"n -> {entry}" for name, entry in zip("fgh", finite, strict=True)},
            **at_limit,
            b="beta**2",
            r=before,
        ),
        have(f"{limit[0]} > 0 and {limit[1]} > 0"),
        # By F4, the conditional mean follows it.
        have(
            f"Exists({for_all(f'Abs({mean} - {mean_limit}) <= eps or Abs({gap}) > delta', n='sizes')},"
            f" (delta, '{POSITIVE}'))",
            use("F4", **of_class, g=g, **at_limit, eps="eps"),
            obtain("delta"),
            use("means", **at_limit),
            witness("delta"),
            fix("n"),
            OUTCOME,
            cases(
                f"{gap} > delta",
                otherwise=[
                    *gram,
                    use("given", p1=finite[0], q1=finite[1], c1=finite[2]),
                    use("means", **dict(zip("pqc", finite, strict=True))),
                    replace(mean, under(f"{g}(u)*{g}(v)", *finite)),
                    replace(mean_limit, under(f"{g}(u)*{g}(v)", *limit)),
                ],
            ),
            eps=POSITIVE,
        ),
        lemma("continuous_mapping", f=f"n -> {mean} - {mean_limit}", g=f"n -> {gap}", r=before),
        lemma("vanishing_in_one_more", f=f"n -> {mean} - {mean_limit}", r=r),
        # A large variance is rare, and otherwise the average is close to its conditional mean.
        have(
            f"Prob(Abs({deviation}) > eta) <= Prob(Abs({gap}) > 1) + {constant}/(n[{r}]*eta**2)",
            use("2.1j", n="n", r=r, i="i", j="j", R=largest, eta="eta"),
            have(
                f"{largest_variance(r)} <= {largest} or Abs({gap}) > 1 or 0 > 0",
                cases(
                    f"{gap} > 1", otherwise=[*near, cases(f"{finite[0]} >= {finite[1]}", [small], [small])]
                ),
            ),
            lemma("one_of_two_events", X=largest_variance(r), s=largest, U=f"Abs({gap})", a=1, V=0, b=0),
            use("layers", n="n", r=before),
            replace(f"n[{r}]", f"width(n)[{r}]"),
            eta=POSITIVE,
            n="sizes",
        ),
        lemma("vanishing_at_a_rate", f=f"n -> {deviation}", g=f"n -> {gap}", B=constant, r=r),
        *dominated(
            f"{average(g, r)} - {mean_limit}",
            (deviation, f"{mean} - {mean_limit}"),
            r,
            triangle(deviation, f"{mean} - {mean_limit}"),
        ),
    ]


def _centred(g: str, r: str) -> str:
    return f"{average(g, r)} - Phi_{g}({', '.join(moments(f'Sigma({r}, {{}})'))})"


_ACTIVATIONS = "z(W, n, m, c, i)*z(W, n, m, c, j)"
_PRODUCTS = "sigma(U(W, n, m, c, i))*sigma(U(W, n, m, c, j))"
# The average of the activations, with the bias Gram added, is the next layer's covariance.
_NEXT_COVARIANCE = [
    use("features", **AT_START, r="m + 1", i="i", j="j"),
    use("Sigma", r="m", i="i", j="j"),
    have(
        f"{_ACTIVATIONS}/width(n)[m] == {_PRODUCTS}/width(n)[m]",
        *(use("layers", **AT_START, r="m - 1", c="c", i=at) for at in "ij"),
        *(replace(f"z(W, n, m, c, {at})", f"sigma(U(W, n, m, c, {at}))") for at in "ij"),
        c="int [1, width(n)[m]]",
    ),
    lemma(
        "sum_congruent",
        f=f"c -> {_ACTIVATIONS}/width(n)[m]",
        g=f"c -> {_PRODUCTS}/width(n)[m]",
        a=1,
        b="width(n)[m]",
    ),
    replace(f"({covariance_error('m + 1')})", _centred("sigma", "m")),
]


def slope_error(layer: str) -> str:
    return f"{average('s', layer)} - Sigma_dot({layer} + 1, i, j)"


SLOPE_ERROR = slope_error("r")
LIMITS = for_all(
    f"{vanishes(covariance_error('r + 1'), 'r')} and {vanishes(SLOPE_ERROR, 'r')}"
    f" and {_is_covariance(*moments('Sigma(r, {})'))}",
    r=COUNT,
    **PAIR,
)

STEP_2_1 = step(
    "2.1",
    r"""Given the layers before it, the neurons of a layer are independent Gaussian vectors, whose covariance
    $C_n$ tends to $\Sigma^{r-1}$ by induction. While the diagonal of $C_n$ is at most $R$, the product $Y =
    \sigma(U_i)\sigma(U_j)$ has $\mathbb{E} Y^2 \le M_R$, so by Chebyshev's bound the average over neurons is
    close to its conditional mean. That mean converges by F4. With the bias Gram added, the limit is $\Sigma^r
    = \mathbb{E}\,\sigma(U_i)\sigma(U_j) + \beta^2$, and in the same way $\dot\Sigma^r = \mathbb{E}\,
    s(U_i)s(U_j)$. As a limit of Gram matrices, each $\Sigma^r$ is a covariance at every pair of inputs.""",
    Statement(
        LIMITS,
        outline=[
            have(
                for_all(vanishes(covariance_error("m + 1"), "m"), m=WHOLE, **PAIR),
                induction(
                    "m",
                    first=[
                        fix("i"),
                        fix("j"),
                        *zero(
                            covariance_error("m + 1"),
                            "m",
                            replace("m", "0"),
                            use("1.1l", **AT_START, i="i", j="j"),
                        ),
                    ],
                    by=[
                        fix("i"),
                        fix("j"),
                        *_average_converges(ACTIVATION, "m", lambda i, j: use("induction", i=i, j=j)),
                        *dominated(covariance_error("m + 1"), _centred("sigma", "m"), "m", *_NEXT_COVARIANCE),
                    ],
                ),
                name="covariances",
            ),
            *map(fix, "rij"),
            use("covariances", m="r", i="i", j="j"),
            *_average_converges(SLOPE, "r", lambda i, j: use("covariances", m="r - 1", i=i, j=j)),
            *dominated(
                SLOPE_ERROR,
                _centred("s", "r"),
                "r",
                use("Sigma", l="r + 1", i="i", j="j"),
                replace(f"({SLOPE_ERROR})", _centred("s", "r")),
            ),
        ],
    ),
    title="The covariance recursion",
    uses=["F1", "F2", "F3", "F4", "1.1", "layers", "features", "means", "Sigma", "1.1l", "2.1j", "2.1s"],
)

NODES = [STEP_2_1]
