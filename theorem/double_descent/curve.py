"""The law of the risk, its mean, and the shape of the curve."""

from __future__ import annotations

from functools import cache

import mpmath
import numpy as np

from proofkit import (
    Balls,
    Evaluator,
    Floats,
    Formula,
    Law,
    Mean,
    Measurements,
    Plot,
    Provenance,
    Run,
    Series,
    Slip,
    Statement,
    definition,
    erratum,
    fact,
    learning,
    measured,
    step,
    theorem,
)

COUNT, SIZE, POSITIVE = "int [1, oo)", "[0, oo)", "(0, oo)"
UNDER = {"n": "int [2, oo)", "p": "int [0, n - 2]", "S": POSITIVE}
OVER = {"n": COUNT, "p": "int [n + 2, oo)", "B": SIZE, "S": POSITIVE}
# Each call of `chi2` in a law is an independent draw.
LAW = {"n": COUNT, "p": COUNT, "B": SIZE, "S": POSITIVE, "chi2": "function(real)"}
SIGNAL, NOISE, DRAWS = np.array([2.0, -1.5, 1.0, 0.5, 1.0, -0.5, 0.4]), 0.3, 20_000


def fits(rng: np.random.Generator, n: int, p: int, draws: int = DRAWS) -> np.ndarray:
    return learning.simulate_risk(SIGNAL, noise_variance=NOISE, samples=n, features=p, draws=draws, seed=rng)


def sizes(p: int) -> dict[str, float]:
    return {"B": SIGNAL[:p] @ SIGNAL[:p], "S": NOISE + SIGNAL[p:] @ SIGNAL[p:]}


model = definition(
    "model",
    r"""The features $x_1, x_2, \dots$ are independent standard normals, and $y = b \cdot x$ plus Gaussian
    noise of variance $v$. Minimum-norm least squares fits the first $p$ features to $n$ samples.
    Put $B = b_1^2 + \dots + b_p^2$ for the signal within reach, and $S = v + \|b\|^2 - B$ for all that
    acts as noise. The Bayes risk is $v$, and predicting 0 has the null risk $v + \|b\|^2$.""",
    title="The model",
    constrains=[],
)


@measured(
    "The squared error on fresh samples averages to this risk.",
    risk=Formula("v + norm(b - fit)**2", {"v": SIZE, "b": "vector(7)", "fit": "vector(7)"}),
)
def risk_on_fresh_samples(run: Run, risk: Evaluator) -> Measurements:
    fit = SIGNAL + np.linspace(-0.2, 0.4, len(SIGNAL))
    x = run.rng.standard_normal((DRAWS, len(SIGNAL)))
    y = x @ SIGNAL + np.sqrt(NOISE) * run.rng.standard_normal(DRAWS)
    yield Mean("Test error", (y - x @ fit) ** 2, "==", risk(NOISE, SIGNAL, fit))


risk = step(
    "risk",
    r"The test risk of coefficients $\hat{b}$ is $v + \|b - \hat{b}\|^2$, since the features are isotropic.",
    Statement("Expect(dot(w, x)**2) == norm(w)**2", {"d": COUNT, "w": "vector(d)", "x": "gaussian(d)"}),
    risk_on_fresh_samples,
    title="Risk is distance to the truth",
    unchecked="The claim leaves out the noise, whose share of the risk is only simulated.",
    uses=[model],
    constrains=[],
    slips=[Slip("the noise forgotten", {"risk": "norm(b - fit)**2"})],
)


@measured(
    r"Fits to simulated data follow the law, at the threshold too, where no sample mean would settle.",
    law=Formula("S + S*chi2(p)/chi2(n - p + 1)", LAW),
)
def law_below_threshold(run: Run, law: Evaluator) -> Measurements:
    for n, p in ((7, 2), (4, 3), (3, 3)):
        drawn = law(n=n, p=p, S=sizes(p)["S"], chi2=lambda k: run.rng.chisquare(k, DRAWS))
        yield Law(f"n = {n}, p = {p}", run.shared(fits, n, p), drawn)


law_under = step(
    "law-under",
    r"""For $p \le n$ the fit is unbiased on its features, and the risk is distributed as
    $S + S \chi^2_p / \chi^2_{n-p+1}$, with independent factors.""",
    law_below_threshold,
    title="The law up to the threshold",
    uses=[risk],
    unchecked="The law is tested at three sizes; its derivation from the Wishart distribution is not "
    "checked.",
    constrains=[],
    slips=[
        Slip("a degree of freedom lost", {"law": "S + S*chi2(p)/chi2(n - p + 1/2)"}),
        Slip("the ratio upside down", {"law": "S + S*chi2(n - p + 1)/chi2(p)"}),
    ],
)


@measured(
    r"Fits to simulated data follow the law, with its Beta factor drawn as $1/(1 + \chi^2_n/\chi^2_{p-n})$.",
    law=Formula("S + B/(1 + chi2(n)/chi2(p - n)) + S*chi2(n)/chi2(p - n + 1)", LAW),
)
def law_above_threshold(run: Run, law: Evaluator) -> Measurements:
    for n, p in ((1, 2), (2, 3), (3, 4), (3, 7)):
        drawn = law(n=n, p=p, **sizes(p), chi2=lambda k: run.rng.chisquare(k, DRAWS))
        yield Law(f"n = {n}, p = {p}", run.shared(fits, n, p), drawn)


law_over = step(
    "law-over",
    r"""For $p > n$ the fit interpolates, and misses the part of $b$ outside the span of the samples.
    The risk is distributed as $S + B \cdot \mathrm{Beta}((p - n)/2, n/2) + S \chi^2_n / \chi^2_{p-n+1}$,
    with independent factors.""",
    law_above_threshold,
    title="The law past the threshold",
    uses=[risk],
    unchecked="The law is tested at four sizes; its derivation from rotational invariance is not checked.",
    constrains=[],
    slips=[
        Slip("the missed signal forgotten", {"law": "S + S*chi2(n)/chi2(p - n + 1)"}),
        Slip("the Beta factor taken as its mean", {"law": "S + B*(1 - n/p) + S*chi2(n)/chi2(p - n + 1)"}),
    ],
)


@cache
def chi_square_moment(k: int, power: int) -> mpmath.mpf:
    """By quadrature over the root of the variable, where the integrand is smooth."""
    with mpmath.workdps(25):
        mass, moment = (
            mpmath.quad(lambda r, j=j: r ** (k - 1 + 2 * j) * mpmath.exp(-r * r / 2), [0, 5, 20])
            for j in (0, power)
        )
        return moment / mass


@measured(
    r"Quadrature of the $\chi^2_k$ density gives $\mathbb{E}[1/\chi^2_k]$.",
    inverse_mean=Formula("1/(k - 2)", {"k": "int [3, oo)"}),
)
def inverse_chi_square(run: Run, inverse_mean: Evaluator) -> Measurements:
    for k in (3, 4, 9):
        yield Balls(f"k = {k}", chi_square_moment(k, -1), "==", inverse_mean.exact(k), digits=20)


means = step(
    "means",
    r"""Take the mean of each factor: $\mathbb{E}\chi^2_k = k$, $\mathbb{E}[1/\chi^2_k] = 1/(k - 2)$ for
    $k > 2$, and $a/(a + b)$ for $\mathrm{Beta}(a, b)$. Call the results $\mathrm{under}(p, S)$ and
    $\mathrm{over}(p, B, S)$.""",
    inverse_chi_square,
    Statement("S + S*p/((n - p + 1) - 2) == under(p, S)", UNDER),
    Statement("S + B*((p - n)/2)/((p - n)/2 + n/2) + S*n/((p - n + 1) - 2) == over(p, B, S)", OVER),
    title="The mean risk",
    unchecked="The claims combine the means of the factors, and do not derive them.",
    uses=[law_under, law_over],
    constrains=[],
    slips=[Slip("the mean of the inverse taken as the inverse of the mean", {"inverse_mean": "1/k"})],
)

heavy_tails = fact(
    "heavy-tails",
    r"""The $j$-th moment of $1/\chi^2_k$ integrates $x^{k/2 - 1 - j} e^{-x/2}$. For $k \le 2j$ this is at
    least $e^{-x/2}/x$ near 0, whose integral diverges. Here $k = |p - n| + 1$, so the risk has no mean for
    $|p - n| \le 1$ and no variance for $|p - n| \le 3$.""",
    Statement("x**(k/2 - 1 - j) >= 1/x", {"k": COUNT, "j": COUNT, "x": "(0, 1]"}, ["k <= 2*j"]),
    Statement("exp(-x/2)/x >= 1/x - 1/2", {"x": POSITIVE}),
    Statement("Integral(1/x - 1/2, (x, a, 1)) == -log(a) - (1 - a)/2", {"a": "(0, 1]"}),
    title="No mean at the threshold",
    unchecked="Putting the three bounds together, with the lower end going to 0, is in words only.",
    constrains=[],
)

classical = step(
    "classical",
    r"""Below the threshold, one more feature with coefficient $c$ removes $c^2$ from $S$ and costs
    variance. It helps exactly when $c^2 > S/(n - p - 1)$: strong features first, then weak ones, give the
    classical U.""",
    "under(p + 1, S - c**2) - under(p, S) == (n - 1)/(n - p - 2)*(S/(n - p - 1) - c**2)",
    title="Few features: a trade-off",
    uses=[means],
    variables={"n": "int [3, oo)", "p": "int [0, n - 3]", "S": POSITIVE, "c": "real"},
)

peak = step(
    "peak",
    r"""On either side, the last finite mean is about $n$ times the noise $S$.""",
    Statement("under(n - 2, S) == (n - 1)*S", {"n": "int [2, oo)", "S": POSITIVE}),
    Statement("over(n + 2, B, S) == (n + 1)*S + 2*B/(n + 2)", {"n": COUNT, "B": SIZE, "S": POSITIVE}),
    title="Near the threshold: a peak",
    uses=[means, heavy_tails],
)

second_descent = step(
    "second-descent",
    r"""Past the threshold, a feature with coefficient 0 spreads the noise more thinly and loses a little more
    signal. The risk falls as long as the first effect is the larger, which it always is if $B \le S$.""",
    "over(p, B, S) - over(p + 1, B, S) == n*(S/((p - n - 1)*(p - n)) - B/(p*(p + 1)))",
    Statement("over(p + 1, B, S) < over(p, B, S)", given=["B <= S"]),
    title="Many features: a second descent",
    uses=[means],
    variables=OVER,
)

null_risk = erratum(
    "null-risk",
    r"""The notes say that past the peak the risk falls toward the Bayes risk. Let every feature that
    matters be in the model, so that $S = v$. With isotropic features the risk can rise again, and it tends to
    the null risk $v + B$, at the rate $n/p$. To approach $v$, the features need a spectrum like the one
    under benign overfitting.""",
    "-B*n/p < over(p, B, v) - (v + B) <= v*n/(p - n - 1)",
    printed="over(p + 1, B, v) <= over(p, B, v)",
    title="The second descent does not end at the Bayes risk",
    uses=[second_descent],
    variables={"n": COUNT, "p": "int [n + 2, oo)", "B": SIZE, "v": POSITIVE},
    provenance=Provenance("AI-generated", "AI-generated"),
)

CURVE_SAMPLES, CURVE_NOISE = 20, 0.04
CURVE_SIGNAL = np.append(0.8 * 0.6 ** np.arange(20), np.full(80, 0.1))


def curve_fits(rng: np.random.Generator, p: int) -> np.ndarray:
    return learning.simulate_risk(
        CURVE_SIGNAL, noise_variance=CURVE_NOISE, samples=CURVE_SAMPLES, features=p, draws=150, seed=rng
    )


@measured("The mean risk falls, rises and falls again, and simulated fits follow the law along the curve.")
def curve_against_fits(run: Run) -> Measurements:
    n = CURVE_SAMPLES
    curve = learning.risk_curve(CURVE_SIGNAL, noise_variance=CURVE_NOISE, samples=n)
    yield Floats("The first descent", curve[2], "<", curve[0])
    yield Floats("The climb", curve[n - 2], ">", curve[0])
    yield Floats("The second descent", curve[-1], "<", curve[n + 2])
    simulated = {p: run.shared(curve_fits, p) for p in (1, 3, 6, 10, 13, 15, 25, 28, 33, 40, 55, 75, 100)}
    laws = {
        p: learning.risk_law(CURVE_SIGNAL, noise_variance=CURVE_NOISE, samples=n, features=p)
        for p in simulated
    }
    levels = np.concatenate([laws[p].cdf(risks) for p, risks in simulated.items()])
    yield Law("The level of each fit in its own law is uniform", levels, lambda level: level)
    below, above = range(n - 1), range(n + 2, len(curve))
    yield Plot(
        "The double-descent curve",
        "features p",
        "test risk",
        [
            Series("mean risk, p < n", list(below), curve[below].tolist()),
            Series("mean risk, p > n", list(above), curve[above].tolist()),
            Series("null risk", [0, len(curve) - 1], [curve[0]] * 2, "dashed"),
            Series(
                "mean of 150 fits", list(simulated), [risks.mean() for risks in simulated.values()], "points"
            ),
        ],
        log_y=True,
        caption=f"n = {n} samples, with a few strong coefficients followed by many weak ones. "
        "The mean is infinite within 1 of p = n.",
    )


shape = theorem(
    "double-descent",
    r"""As $p/n$ grows, the test risk passes through three regimes: a U, a peak at the interpolation
    threshold $p = n$, and a second descent.""",
    curve_against_fits,
    title="Double descent",
    uses=[classical, peak, second_descent, null_risk],
    unchecked="The notes speak of neural networks. Only this linear model is checked.",
    constrains=[],
)

NODES = [
    model,
    risk,
    law_under,
    law_over,
    means,
    heavy_tails,
    classical,
    peak,
    second_descent,
    null_risk,
    shape,
]
