"""Step 3.1: the kernel at initialisation tends to K∞.

By 2.2 and the recursion for Θ, the error of a block is a sum of four terms:

K − δΘ' = δ (C − Σ') + Σ_ab W W s s (K_ab − δ_ab Θ)/n + Θ Σ_a (W_ca W_ea − δ) q_a/n + δΘ (mean of q − Σ̇').

The first and last vanish by 2.1, the second by induction while n is still fixed, and the third by Chebyshev's
bound. Here q_a = s(U_ai) s(U_aj), and a prime marks the next layer.
"""

from proofkit import Statement, step

from ..moves import Move, cases, fix, have, induction, lemma, replace, use
from .limits import dominated, together, zero
from .network import AT_START
from .notation import COUNT, PAIR, for_all, over, vanishes
from .pull_back import CHEBYSHEV, COLLAPSE, SLUTSKY, among, fluctuation, on_diagonal
from .step_2_1 import covariance_error, slope_error
from .step_2_2 import double_sum, weighted


def block_error(layer: str, c: str = "c", e: str = "e") -> str:
    return f"(K(W, n, {layer}, {c}, i, {e}, j) - Indicator({c} == {e})*Theta({layer}, i, j))"


def _block_vanishes(before: str, c: str = "c", e: str = "e") -> str:
    """Of the layer after `before`, if it has these two neurons."""
    return f"{among(f'{before} + 1', c, e)}*{block_error(f'{before} + 1', c, e)}"


def _with_both_neurons(layer: str, *by: Move) -> Move:
    return cases(f"c <= width(n)[{layer}]", [cases(f"e <= width(n)[{layer}]", by)])


_ERRORS = f"Map({block_error('m', 'a', 'b')}, (a, '{COUNT}'), (b, '{COUNT}'), (n, 'sizes'))"
_OWN = covariance_error("m + 1")
_CARRIED = f"{double_sum(weighted(f'{_ERRORS}(a, b, n)', 's', 'W', 'm'), 'm')}/width(n)[m]"
_SLOPES = slope_error("m")
_FROM_2_1, _BY_2_1 = together(_OWN, _SLOPES, "m")
_NEW, _BY_3_1 = together(_CARRIED, fluctuation("m"), "m")

_INDUCTION_STEP = [
    have(
        vanishes(f"{among('m', 'a', 'b')}*{_ERRORS}(a, b, n)", "m - 1"),
        use("induction", c="a", e="b"),
        *dominated(
            f"{among('m', 'a', 'b')}*{_ERRORS}(a, b, n)", _block_vanishes("(m - 1)", "a", "b"), "m - 1"
        ),
        a=COUNT,
        b=COUNT,
    ),
    use("3.1b", error=_ERRORS, layer="m", c="c", e="e", i="i", j="j"),
    lemma("vanishing_in_one_more", f=f"n -> {_CARRIED}", r="m"),
    use("3.1k", r="m", c="c", e="e", i="i", j="j"),
    use("2.1", r="m", i="i", j="j"),
    _BY_2_1,
    _BY_3_1,
    *dominated(
        _block_vanishes("m"),
        (_FROM_2_1, _NEW),
        "m",
        _with_both_neurons(
            "m + 1",
            have("0 <= Indicator(c == e) <= 1", cases("c == e")),
            use("2.2", n="n", i="i", j="j", r="m", c="c", e="e"),
            use("3.1c", **AT_START, r="m", c="c", e="e", i="i", j="j"),
            use("Theta", r="m", i="i", j="j"),
            replace("Theta(m + 1, i, j)", "Theta(m, i, j)*Sigma_dot(m + 1, i, j) + Sigma(m + 1, i, j)"),
            replace(
                double_sum(weighted("Indicator(a == b)", "s", "W", "m"), "m"),
                over(on_diagonal("W", "m"), "m"),
            ),
            lemma(
                "four_terms",
                x=block_error("m + 1"),
                u=_OWN,
                v=_SLOPES,
                w=_CARRIED,
                z=fluctuation("m"),
                d="Indicator(c == e)",
                t="Theta(m, i, j)",
            ),
        ),
        factor="(1 + Abs(Theta(m, i, j)))",
    ),
]

BLOCKS_CONVERGE = for_all(vanishes(_block_vanishes("m"), "m"), m="int [0, L - 1]", c=COUNT, e=COUNT)
KERNEL_ERROR = "(NTK(W, n) - K_inf)[i, j]"

STEP_3_1 = step(
    "3.1",
    r"""With the earlier widths already infinite, the previous block is $\delta_{ab} \Theta^{r-1}$, and the
    second term of 2.2 becomes $\Theta^{r-1} n^{-1} \sum_a W_{ca} W_{ea} q_a$ with
    $q_a = s(U_{ai}) s(U_{aj})$. Given the $q_a$, its mean is $\delta_{ce} \Theta^{r-1} n^{-1} \sum_a q_a$ and
    its variance is at most $2 (\Theta^{r-1})^2 \|s\|_\infty^4/n$. By 2.1 the block therefore tends to
    $\delta_{ce} \Theta^r$, where $\Theta^r = \Theta^{r-1} \dot\Sigma^r + \Sigma^r$. At the last layer this
    says $K_0 \to K_\infty$.""",
    Statement(
        for_all(f"{BLOCKS_CONVERGE} and {vanishes(KERNEL_ERROR, 'L - 1')}", **PAIR),
        outline=[
            fix("i"),
            fix("j"),
            have(
                BLOCKS_CONVERGE,
                induction(
                    "m",
                    first=[
                        fix("c"),
                        fix("e"),
                        *zero(
                            _block_vanishes("m"),
                            "m",
                            replace("m", "0"),
                            _with_both_neurons(
                                "1",
                                use("2.2", n="n", i="i", j="j", c="c", e="e"),
                                use("Theta", i="i", j="j"),
                                replace("Theta(1, i, j)", "Sigma(1, i, j)"),
                            ),
                        ),
                    ],
                    by=[fix("c"), fix("e"), *_INDUCTION_STEP],
                ),
                name="blocks",
            ),
            use("blocks", m="L - 1", c=1, e=1),
            *dominated(
                KERNEL_ERROR,
                _block_vanishes("(L - 1)", "1", "1"),
                "L - 1",
                use("kernel", **AT_START, i="i", j="j"),
                use("Theta", i="i", j="j"),
                replace("NTK(W, n)[i, j]", "K(W, n, L, 1, i, 1, j)"),
                replace("K_inf[i, j]", "Theta(L, i, j)"),
            ),
        ],
    ),
    title="The limit at initialisation",
    uses=["F2", "F3", "2.1", "2.2", "Theta", "kernel", SLUTSKY, COLLAPSE, CHEBYSHEV],
)

NODES = [STEP_3_1]
