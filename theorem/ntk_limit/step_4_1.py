"""Step 4.1: from the kernel at initialisation to the whole of training.

F6 keeps K_t near K₀, and 3.1 brings K₀ near K∞. By the chain rule the outputs follow ḟ = −K_t d/N. So their
distance from the integrated equation for K∞ is at most sup ‖K_t − K∞‖ · ∫‖d‖/N, which is a vanishing term
times a tight one.
"""

from proofkit import Statement, fact, step

from ..moves import OUTCOME, Move, fix, have, lemma, replace, unfold, use
from .chain_rule import ON_PATH, STACK, entry_ranges, equal_sums
from .limits import dominated
from .notation import ANY_PARAMETER, INPUT, PAIR, PARAMETERS, for_all, inner, regular, vanishes
from .step_3_1 import KERNEL_ERROR
from .training import EFFORT, FLOW, HYPOTHESES, IN_TRAINING, TRAINING, drift, velocity

DESCENT = {"path": f"map(real, {PARAMETERS})", "t0": "real", "n": "sizes", "direction": "vector(N)"}
DESCENDS = for_all(f"Diff(path(h)[l][p][q], (h, t0)) == {velocity('path(t0)', 'direction')}", **ANY_PARAMETER)
_VELOCITY = f"Family(Family(Family({velocity('path(t0)', 'direction')}, (q, 0, oo)), (p, 1, oo)), (l, 1, oo))"


def _gradient(i: str) -> str:
    return f"J(path(t0), n, L, 1, {i})"


_PAIRED = f"-{_gradient('i')}[l][p][q]*{_gradient('j')}[l][p][q]*direction[j]/N"
_BY_GRADIENTS = f"-{inner(_gradient('i'), _gradient('j'))}*direction[j]/N"
_BY_KERNEL = "-NTK(path(t0), n)[i, j]*direction[j]/N"
OUTPUT_RATE = "Diff(f(path(h), n)[i], (h, t0)) == (-NTK(path(t0), n)/N @ direction)[i]"

OUTPUTS = fact(
    "4.1gh",
    r"""Where the activation has a derivative at every preactivation, the chain rule gives
    $\dot f = J \dot\theta$. With $\dot\theta = -J^\top d/N$, that is $-K d/N$.""",
    Statement(
        OUTPUT_RATE,
        {**DESCENT, "i": INPUT},
        [DESCENDS, regular("path(t0)")],
        outline=[
            have(
                f"Diff(path(h)[l][p][q], (h, t0)) == {_VELOCITY}[l][p][q]",
                use("given", l="l", p="p", q="q"),
                **ANY_PARAMETER,
            ),
            use("F5", path="path", t0="t0", v=_VELOCITY, n="n", r="L", c=1, i="i"),
            have(
                "f(path(h), n)[i] == U(path(h), n, L, 1, i)",
                use("F1", theta="path(h)", n="n", i="i"),
                h="real",
            ),
            lemma("same_derivative", f="h -> f(path(h), n)[i]", g="h -> U(path(h), n, L, 1, i)", c="t0"),
            *equal_sums(
                f"{_VELOCITY}[l][p][q]*B(path(t0), n, L, 1, i)[l][p][q]",
                f"Sum({_PAIRED}, (j, 1, N))",
                use("2.2ab", **ON_PATH, r="L", c=1, i="i", l="l", p="p", q="q"),
                replace("B(path(t0), n, L, 1, i)[l][p][q]", f"{_gradient('i')}[l][p][q]"),
            ),
            lemma("stack_exchanged", H=f"Map({_PAIRED}, (j, '{INPUT}'), {entry_ranges()})", n="N", **STACK),
            have(
                f"{_BY_GRADIENTS} == {_BY_KERNEL}",
                use("kernel", **ON_PATH, i="i", j="j"),
                use("kernel", **ON_PATH, r="L", c=1, e=1, i="i", j="j"),
                replace("NTK(path(t0), n)[i, j]", inner(_gradient("i"), _gradient("j"))),
                j=INPUT,
            ),
            lemma("sum_congruent", f=f"j -> {_BY_GRADIENTS}", g=f"j -> {_BY_KERNEL}", a=1, b="N"),
            lemma("image_by_entries", m="N", n="N", A="-NTK(path(t0), n)/N", v="direction", i="i"),
        ],
    ),
    title="The equation of the outputs",
    uses=["F1", "F5", "kernel", "2.2ab"],
)

INITIAL_ERROR = "opnorm(NTK(W, n) - K_inf)"
# Entry by entry by 3.1, and so in operator norm, since N is fixed.
AT_INITIALISATION = [
    have(vanishes(KERNEL_ERROR, "L - 1"), use("3.1", i="i", j="j"), **PAIR),
    lemma("operator_norm_vanishes", d="N", r="L - 1", M="n -> NTK(W, n) - K_inf"),
]

_DISTANCE, _DRIFT = drift("K_inf"), drift("NTK(W, n)")
_IN_TRAINING = [
    *AT_INITIALISATION,
    use("F6", **IN_TRAINING),
    lemma("vanishing_defined", f=f"n -> {_DRIFT}", r="L - 1"),
    *dominated(
        _DISTANCE,
        (_DRIFT, INITIAL_ERROR),
        "L - 1",
        have(f"defined({_DRIFT})", use("given", m="n")),
        have(
            f"opnorm(NTK(flow(n, t), n) - K_inf) <= {_DRIFT} + {INITIAL_ERROR}",
            lemma("supremum_at_point", H="'[0, T]'", f="t -> opnorm(NTK(flow(n, t), n) - NTK(W, n))", u="t"),
            lemma(
                "operator_triangle", m="N", n="N", A="NTK(flow(n, t), n) - NTK(W, n)", B="NTK(W, n) - K_inf"
            ),
            t="[0, T]",
        ),
        lemma(
            "supremum_bounded",
            H="'[0, T]'",
            f="t -> opnorm(NTK(flow(n, t), n) - K_inf)",
            c=f"{_DRIFT} + {INITIAL_ERROR}",
        ),
    ),
]

_RATE = "Diff(f(flow(n, h), n)[i], (h, t)) == (-NTK(flow(n, t), n)/N @ d(n, t))[i]"
_EQUATION = for_all(_RATE, t="[0, T]", i=INPUT)
_PATH = "Map(flow(n, h), (h, 'real'))"

# At one outcome at which the parameters follow their flow.
_ALONG_THE_PATH: list[Move] = [
    have(f"Prob({FLOW}) == 1", use("given", n="n")),
    OUTCOME,
    have(FLOW, name="flow"),
    have(
        _RATE,
        have(
            f"Diff({_PATH}(h)[l][p][q], (h, t)) == {velocity(f'{_PATH}(t)', 'd(n, t)')}",
            use("flow", t="t", l="l", p="p", q="q"),
            **ANY_PARAMETER,
        ),
        have(
            regular(f"{_PATH}(t)"),
            *map(fix, "rcj"),
            use("given", y="U(flow(n, t), n, r, c, j)"),
        ),
        use("4.1gh", path=_PATH, t0="t", n="n", direction="d(n, t)", i="i"),
        t="[0, T]",
        i=INPUT,
    ),
]

_GAP = "norm(f(flow(n, t), n) - f(flow(n, 0), n) + K_inf @ Integral(d(n, h), (h, 0, t))/N)"
_ERROR = f"Sup({_GAP}/sqrt(N), (t, '[0, T]'))"
_BOUND = f"{_DISTANCE}*{EFFORT}/N"

KERNEL_STAYS = vanishes(_DISTANCE, "L - 1")
OUTPUT_EQUATION = for_all(f"Prob({_EQUATION}) == 1", n="sizes")
ERROR_VANISHES = vanishes(_ERROR, "L - 1")

_INTEGRATED = [
    have(f"defined({_DISTANCE})", use("given", m="n")),
    have(f"defined({EFFORT})", use("given", n="n")),
    *_ALONG_THE_PATH,
    have(
        f"opnorm(-NTK(flow(n, t), n)/N - -K_inf/N) <= {_DISTANCE}/N",
        lemma("supremum_at_point", H="'[0, T]'", f="t -> opnorm(NTK(flow(n, t), n) - K_inf)", u="t"),
        t="[0, T]",
    ),
    have(
        f"{_GAP}/sqrt(N) <= {_BOUND}",
        lemma(
            "integrated_error",
            d="N",
            T="T",
            t="t",
            y="h -> f(flow(n, h), n)",
            u="h -> d(n, h)",
            M="h -> -NTK(flow(n, h), n)/N",
            A="-K_inf/N",
            D=f"{_DISTANCE}/N",
        ),
        t="[0, T]",
    ),
    lemma("supremum_bounded", H="'[0, T]'", f=f"t -> {_GAP}/sqrt(N)", c=_BOUND),
]

STEP_4_1 = step(
    "4.1",
    r"""By the triangle inequality, F6 and 3.1, $D = \sup_t \|K_t - K_\infty\| \to 0$ in probability. The
    chain rule turns the flow of the parameters into $\dot f_t = -K_t d/N$. Integrate, and compare with the
    same equation for $K_\infty$: the error is at most $D I/N$, where $I = \int_0^T \|d\|_N$. That exceeds
    $\delta$ only if $I > M$ or $D > \delta N/M$. The first is unlikely for large $M$, and then the second for
    large widths.""",
    Statement(KERNEL_STAYS, about="The kernel stays near its limit.", outline=_IN_TRAINING),
    Statement(
        OUTPUT_EQUATION,
        about="Almost surely, the outputs follow this equation at all times.",
        outline=[
            fix("n"),
            have(f"Indicator({_EQUATION}) == 1", *_ALONG_THE_PATH),
            lemma("same_mean", U="1", V=f"Indicator({_EQUATION})"),
        ],
    ),
    Statement(
        ERROR_VANISHES,
        about="The error of the limiting equation vanishes.",
        outline=[
            *_IN_TRAINING,
            lemma("vanishing_defined", f=f"n -> {_DISTANCE}", r="L - 1"),
            unfold("Tight"),
            have(f"Abs({_ERROR}) <= Abs({EFFORT})*Abs({_DISTANCE})", *_INTEGRATED, n="sizes"),
            lemma(
                "tight_times_vanishing",
                f=f"n -> {_ERROR}",
                g=f"n -> {EFFORT}",
                h=f"n -> {_DISTANCE}",
                r="L - 1",
            ),
        ],
    ),
    title="The limit in training",
    uses=["F5", "F6", "F7", "3.1", OUTPUTS],
    variables=TRAINING,
    given=HYPOTHESES,
)

NODES = [OUTPUTS, STEP_4_1]
