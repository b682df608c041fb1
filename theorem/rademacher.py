"""A generalisation bound by Rademacher complexity.

A class H of hypotheses has losses in [0, 1], and X is a sample of n independent points of law D. The risk
of h is its mean loss under D, and its training error is its mean loss on X. With independent random signs
s, the Rademacher complexity of the class is

    R = E sup_h (1/n) Σ s[i] loss(h, X[i]).

With probability at least 1 - δ, every h has

    risk(h) ≤ error(h) + 2R + √(log(1/δ)/(2n)).

The worst gap between risk and error moves by at most 1/n when one point changes. So by McDiarmid's
inequality it is close to its mean, and by symmetrisation that is at most 2R. For a class of m hypotheses,
Massart's lemma gives R ≤ √(2 log(m)/n).
"""

from __future__ import annotations

from proofkit import Document, Provenance, Slip, Variable, hypothesis, step, theorem

from .moves import cases, have, lemma, obtain, replace, use

SAMPLE = "seq(1, n, Z)"
ONE_POINT = {"x": SAMPLE, "i": "int [1, n]", "z": "Z"}

# Any class.

signs = hypothesis(
    "signs",
    r"The signs $s_i$ are independent of the sample. They serve only to define the complexity.",
    "independent(s, X)",
    title="The signs are fresh",
)

CHANGE = "loss(g, replaced(x, i, z)[k]) - loss(g, x[k])"

one_point = step(
    "one-point",
    r"Replace the $i$-th point of a sample $x$ by $z$. One loss changes, by at most 1.",
    "Abs(error(g, replaced(x, i, z)) - error(g, x)) <= 1/n",
    title="One point moves the training error by 1/n",
    variables={"g": "H", **ONE_POINT},
    outline=[
        have(f"k == i or {CHANGE} == 0", cases("k == i"), k="int [1, n]"),
        lemma("single_term", f=f"k -> {CHANGE}", a=1, b="n", i="i"),
        "-1 <= loss(g, z) - loss(g, x[i]) <= 1",
        replace("total(g, replaced(x, i, z))", "total(g, x) + loss(g, z) - loss(g, x[i])"),
        cases("loss(g, z) >= loss(g, x[i])"),
    ],
    slips=[Slip("1/n² for 1/n", {"<= 1/n": "<= 1/n**2"})],
)

differences = step(
    "differences",
    r"That holds for every hypothesis, so the worst gap between risk and training error moves no further.",
    "Abs(worst(replaced(x, i, z)) - worst(x)) <= 1/n",
    title="Bounded differences",
    uses=[one_point],
    variables=ONE_POINT,
    outline=[
        have(
            "Abs(gap(h, replaced(x, i, z)) - gap(h, x)) <= 1/n",
            use("one-point", g="h", x="x", i="i", z="z"),
            h="H",
        ),
        lemma("suprema_close", H="H", f="h -> gap(h, replaced(x, i, z))", g="h -> gap(h, x)", c="1/n"),
    ],
    slips=[Slip("half the difference", {"<= 1/n": "<= 1/(2*n)"})],
)

DEVIATION = "worst(X) - Expect(worst(X))"

concentration = step(
    "concentration",
    r"""By McDiarmid's inequality, the worst gap exceeds its mean by $t$ with probability at most
    $e^{-2nt^2}$. That is $\delta$ at $t = \sqrt{\log(1/\delta)/(2n)}$.""",
    f"Prob({DEVIATION} >= confidence) <= delta",
    title="The worst gap is close to its mean",
    uses=[differences],
    outline=[
        "log(1/delta) > 0",
        lemma("mcdiarmid", n="n", Z="Z", X="X", f="x -> worst(x)", c="k -> 1/n", t="confidence"),
    ],
    slips=[Slip("no room to deviate", {">= confidence": ">= 0"})],
)

symmetrisation = step(
    "symmetrisation",
    r"""The risk is the mean training error on a second sample. Swapping a point between the two samples keeps
    their law and changes the sign of one term, so the signs may as well be random.""",
    "Expect(worst(X)) <= 2*complexity",
    title="Symmetrisation",
    uses=[signs],
    outline=[lemma("symmetrisation", s="s", X="X", loss="loss")],
    slips=[Slip("the factor 2 dropped", {"2*complexity": "complexity"})],
)

SLACK = "2*complexity + confidence"

bound = theorem(
    "bound",
    r"""With probability at least $1 - \delta$, no risk exceeds its training error by more than
    $2 \mathcal{R}_n + \sqrt{\log(1/\delta)/(2n)}$, where $\mathcal{R}_n$ is the Rademacher complexity.""",
    f"Prob(worst(X) <= {SLACK}) >= 1 - delta",
    title="The generalisation bound",
    uses=[concentration, symmetrisation],
    outline=[
        "log(1/delta) > 0",
        lemma("strict_tail", U="worst(X)", t=SLACK),
        lemma("probability_monotone", U="worst(X)", s=SLACK, V=DEVIATION, t="confidence"),
    ],
    slips=[Slip("the deviation forgotten", {" + confidence": ""})],
)

# A finite class.

MASSART = "sqrt(2*log(m)/n)"
FINITE_SLACK = f"2*{MASSART} + confidence"

finite = hypothesis(
    "finite",
    r"For the rest, the class has at most $m \ge 2$ members, which are listed as $e_1, \dots, e_m$.",
    "All(Exists(h == e[k], (k, 'int [1, m]')), (h, 'H'))",
    title="A finite class",
)

listed = step(
    "listed",
    r"Fix a sample $x$. The losses that correlate best with the signs are those of a listed hypothesis.",
    "correlation(s, x) <= best(x)/n",
    title="The supremum is a maximum",
    uses=[finite],
    variables={"x": SAMPLE},
    outline=[
        have(
            "signed(s, g, x)/n <= best(x)/n",
            use("finite", h="g"),
            obtain("l"),
            replace("g", "e[l]"),
            lemma("supremum_at_point", H="'int [1, m]'", f="k -> signed(s, e[k], x)", u="l"),
            g="H",
        ),
        lemma("supremum_bounded", H="H", f="h -> signed(s, h, x)/n", c="best(x)/n"),
    ],
)

massart = step(
    "massart",
    r"""The losses of each are a vector of length at most $\sqrt{n}$, and Massart's lemma bounds the best
    correlation of $m$ such vectors with random signs.""",
    f"Expect(correlation(s, x)) <= {MASSART}",
    title="Massart's lemma",
    uses=[listed],
    variables={"x": SAMPLE},
    outline=[
        use("listed", x="x"),
        lemma("expectation_monotone", U="correlation(s, x)", V="best(x)/n"),
        have(
            "Sum(loss(e[k], x[i])**2, (i, 1, n)) <= sqrt(n)**2",
            lemma("sum_monotone", f="i -> loss(e[k], x[i])**2", g="i -> 1", a=1, b="n"),
            k="int [1, m]",
        ),
        lemma("massart", n="n", m="m", s="s", g="k -> i -> loss(e[k], x[i])", r="sqrt(n)"),
    ],
    slips=[Slip("the rate 1/n²", {MASSART: "sqrt(2*log(m))/n**2"})],
)

averaged = step(
    "averaged",
    r"The signs are independent of the sample, so the bound for each sample holds on average.",
    f"complexity <= {MASSART}",
    title="The complexity of a finite class",
    uses=[signs, massart],
    outline=[
        lemma(
            "iterated_mean",
            A=f"'{SAMPLE}'",
            B="'seq(1, n, [-1, 1])'",
            U="X",
            V="s",
            f="x -> y -> correlation(y, x)",
            g=f"x -> {MASSART}",
        )
    ],
)

finite_bound = theorem(
    "finite-bound",
    r"""In a class of $m$ hypotheses, with probability at least $1 - \delta$, no risk exceeds its training
    error by more than $2 \sqrt{2 \log(m)/n} + \sqrt{\log(1/\delta)/(2n)}$.""",
    f"Prob(worst(X) <= {FINITE_SLACK}) >= 1 - delta",
    title="The bound for a finite class",
    uses=[bound, averaged],
    outline=[
        "log(1/delta) > 0",
        lemma(
            "probability_monotone",
            U="-worst(X)",
            s=f"-({SLACK})",
            V="-worst(X)",
            t=f"-({FINITE_SLACK})",
        ),
    ],
)

document = Document(
    "A generalisation bound by Rademacher complexity",
    [
        *(signs, one_point, differences, concentration, symmetrisation, bound),
        *(finite, listed, massart, averaged, finite_bound),
    ],
    variables={
        "H": Variable("set", "the class of hypotheses"),
        "Z": Variable("set", "the data points"),
        "loss": Variable("map(H, Z, [0, 1])", "the loss of a hypothesis at a point"),
        "D": Variable("law(Z)", "the law of the data"),
        "n": Variable("int [1, oo)", "the size of the sample"),
        "X": Variable("iid(n, D)", "the sample"),
        "s": Variable("iid(n, Rademacher)", "random signs"),
        "delta": Variable("(0, 1)", "the chance that the bound may fail"),
        "m": Variable("int [2, oo)", "the size of a finite class"),
        "e": Variable("seq(1, m, H)", "its members"),
    },
    define={
        "risk(h)": "Expect(loss(h, w), (w, D))",
        "total(h, x)": "Sum(loss(h, x[j]), (j, 1, n))",
        "error(h, x)": "total(h, x)/n",
        "gap(h, x)": "risk(h) - error(h, x)",
        "worst(x)": "Sup(gap(h, x), (h, 'H'))",
        "replaced(x, i, z)": "Family(If(j == i, z, x[j]), (j, 1, n))",
        "signed(y, h, x)": "Sum(y[j]*loss(h, x[j]), (j, 1, n))",
        "correlation(y, x)": "Sup(signed(y, h, x)/n, (h, 'H'))",
        "best(x)": "Max(signed(s, e[k], x), (k, 1, m))",
        "complexity": "Expect(correlation(s, X))",
        "confidence": "sqrt(log(1/delta)/(2*n))",
    },
    provenance=Provenance("Literature-sourced", "AI-adapted", ["A standard textbook argument."]),
)
