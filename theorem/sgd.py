"""The 1/√T bound for stochastic gradient descent on a convex function."""

from __future__ import annotations

from fractions import Fraction
from itertools import product

from proofkit import (
    Document,
    Evaluator,
    Exact,
    Formula,
    Measurements,
    Provenance,
    Run,
    Slip,
    Statement,
    Variable,
    fact,
    hypothesis,
    measured,
    step,
    theorem,
)

POSITIVE = "(0, oo)"
STEPS = "int [1, oo)"

unbiased = hypothesis(
    "unbiased",
    r"""Let $f$ be convex on $\mathbb{R}^d$. The method moves from $x_t$ to $x_{t+1} = x_t - \eta g_t$.
    Fix the past, so that the iterate is a point $x$ and only the estimate $g$ is random.
    On average it is the gradient.""",
    "Expect(g) == grad(f, x)",
    title="The estimate is unbiased",
)

moment = hypothesis(
    "moment",
    r"Whatever the past, $\mathbb{E}\|g\|^2 \le G^2$.",
    "Expect(norm(g)**2) <= G**2",
    title="Its second moment is bounded",
)

start = hypothesis(
    "start",
    r"The first iterate lies within $R$ of the point $z$ that we compare with, usually a minimiser.",
    "D[0] <= R**2",
    title="The start is not far",
)

tangent = step(
    "tangent",
    r"A convex function lies above its tangent at $x$, and the estimate has the tangent's slope on average.",
    "f(x) - f(z) <= dot(grad(f, x), x - z)",
    "... == Expect(dot(g, x - z))",
    title="The gap is below the tangent's",
    uses=[unbiased],
    slips=[
        Slip(
            "z − x for x − z",
            {"f(x) - f(z) <= dot(grad(f, x), x - z)": "f(x) - f(z) <= dot(grad(f, x), z - x)"},
        )
    ],
)

ONE_STEP = "... <= norm(x - z)**2 - 2*eta*(f(x) - f(z)) + eta**2*G**2"

one_step = step(
    "one-step",
    r"""Expand the squared distance to $z$ after one move. The cross term pays for the gap in $f$,
    and the last term is the price of noise.""",
    "Expect(norm(x - eta*g - z)**2)"
    " == norm(x - z)**2 - 2*eta*Expect(dot(g, x - z)) + eta**2*Expect(norm(g)**2)",
    ONE_STEP,
    title="One step, given the past",
    uses=[tangent, moment],
    slips=[
        Slip("the price of noise dropped", {ONE_STEP: "... <= norm(x - z)**2 - 2*eta*(f(x) - f(z))"}),
        Slip("η for η²", {ONE_STEP: "... <= norm(x - z)**2 - 2*eta*(f(x) - f(z)) + eta*G**2"}),
    ],
)

average_past = fact(
    "average-past",
    r"""The three terms of that bound depend on the past. It holds for every past, so it holds between
    their means, if these are finite.""",
    "Expect(after) <= Expect(before) - 2*eta*Expect(gap) + eta**2*G**2",
    title="Averaging over the past",
    variables={
        "eta": POSITIVE,
        "G": POSITIVE,
        "M": Variable(POSITIVE, "any bound on the means"),
        "before": Variable("random([0, oo))", "the squared distance to $z$ before the step"),
        "after": Variable("random([0, oo))", "its mean after the step, given the past"),
        "gap": Variable("random(real)", "$f(x_t) - f(z)$"),
    },
    given=[
        "after <= before - 2*eta*gap + eta**2*G**2",
        "Expect(before) + Expect(after) + Expect(Abs(gap)) <= M",
    ],
)

recursion = hypothesis(
    "recursion",
    r"""Write $D_t = \mathbb{E}\|x_t - z\|^2$ and $\Delta_t = \mathbb{E} f(x_t) - f(z)$. This is
    “one-step” at every step, averaged by “average-past”. It is listed as a hypothesis because the
    change of notation, which uses the tower property, is taken on trust.""",
    "All(D[t + 1] <= D[t] - 2*eta*Delta[t] + eta**2*G**2, (t, 'int [0, T - 1]'))",
    title="The same bound for the sequences of means",
)

TELESCOPED = "2*eta*Sum(Delta[t], (t, 0, T - 1)) <= D[0] - D[T] + T*eta**2*G**2"

telescope = step(
    "telescope",
    r"Add the $T$ inequalities. The distances cancel in pairs, and the last one is not negative.",
    TELESCOPED,
    "... <= R**2 + T*eta**2*G**2",
    title="The sum telescopes",
    uses=[recursion, start],
    slips=[
        Slip("the noise counted once", {TELESCOPED: TELESCOPED.replace("T*eta", "eta")}),
        Slip("the first gap left out", {TELESCOPED: TELESCOPED.replace("(t, 0,", "(t, 1,")}),
    ],
)

mean_gap = step(
    "mean-gap",
    r"Divide by $2 \eta T$.",
    "Sum(Delta[t], (t, 0, T - 1))/T <= R**2/(2*eta*T) + eta*G**2/2",
    title="The mean gap, for any step size",
    uses=[telescope],
)

step_size = fact(
    "step-size",
    r"No step size makes that bound smaller than $RG/\sqrt{T}$, and $\eta = R/(G\sqrt{T})$ attains this.",
    "R**2/(2*eta*T) + eta*G**2/2 >= R*G/sqrt(T)",
    Statement("R**2/(2*eta*T) + eta*G**2/2 == R*G/sqrt(T)", given=["eta == R/(G*sqrt(T))"]),
    title="The best step size",
    variables={"R": POSITIVE, "G": POSITIVE, "T": STEPS, "eta": POSITIVE},
)

tuned = step(
    "tuned",
    r"With that step size, the mean gap falls as $1/\sqrt{T}$.",
    "Sum(Delta[t], (t, 0, T - 1))/T <= R*G/sqrt(T)",
    title="The mean gap, for the best step size",
    uses=[mean_gap, step_size],
    given=["eta == R/(G*sqrt(T))"],
    slips=[Slip("the rate 1/T", {"R*G/sqrt(T)": "R*G/T"})],
)

jensen = fact(
    "jensen",
    r"At the average of $T$ points, a convex function is at most the average of its values.",
    "f(Sum(x[t], (t, 1, T))/T) <= Sum(f(x[t]), (t, 1, T))/T",
    title="Jensen's inequality",
    variables={"d": STEPS, "T": STEPS, "f": "function(vector(d), convex)", "x": "seq(1, T, vector(d))"},
)


def mean_gap_of_average(
    first: Fraction, eta: Fraction, steps: int, slope: Fraction | int, noise: int
) -> Fraction:
    """E f(x̄) for f = slope·|x| and estimates f′ ± noise, summed over every sequence of signs."""
    total = Fraction(0)
    for signs in product((-1, 1), repeat=steps - 1):
        iterates = [first]
        for sign in signs:
            x = iterates[-1]
            iterates.append(x - eta * (slope * ((x > 0) - (x < 0)) + sign * noise))
        total += slope * abs(sum(iterates, Fraction(0))) / steps
    return total / 2 ** (steps - 1)


@measured(
    r"For $f = c|x|$ with estimates $f' \pm \sigma$, the mean gap over every sequence of signs obeys the "
    r"bound.",
    bound=Formula("R*G/sqrt(T)", {"R": POSITIVE, "G": POSITIVE, "T": STEPS}, role="upper"),
)
def bound_on_every_path(run: Run, bound: Evaluator) -> Measurements:
    for slope, noise, G in ((Fraction(1, 3), 0, Fraction(1, 3)), (4, 3, 5), (12, 5, 13)):
        cases = list(product((Fraction(1, 3), Fraction(2)), (1, 2, 3)))
        gaps = [mean_gap_of_average(R, R / (G * root), root**2, slope, noise) for R, root in cases]
        yield Exact(
            f"c = {slope}, σ = {noise}", gaps, "<=", [bound.exact(R, G, root**2) for R, root in cases]
        )


convergence = theorem(
    "convergence",
    r"""With $\eta = R/(G\sqrt{T})$, the average $\bar{x}$ of $x_0, \dots, x_{T-1}$ has
    $$\mathbb{E} f(\bar{x}) - f(z) \le \frac{1}{T} \sum_{t=0}^{T-1} \Delta_t \le \frac{RG}{\sqrt{T}}.$$""",
    bound_on_every_path,
    title="The rate 1/√T",
    uses=[one_step, average_past, tuned, jensen],
    unchecked="Taking the mean of Jensen's inequality over the random iterates is checked only on examples.",
    constrains=[],
    slips=[Slip("the rate 1/T", {"bound": "R*G/T"})],
)

document = Document(
    "Stochastic gradient descent on a convex function",
    [
        *(unbiased, moment, start, tangent, one_step, average_past, recursion),
        *(telescope, mean_gap, step_size, tuned, jensen, convergence),
    ],
    variables={
        "d": Variable(STEPS, "the dimension"),
        "f": Variable("function(vector(d), convex)", "the objective"),
        "x": Variable("vector(d)", "the current iterate"),
        "z": Variable("vector(d)", "the point that we compare with"),
        "g": Variable("random(vector(d))", "the estimate of the gradient at $x$"),
        "eta": Variable(POSITIVE, "the step size"),
        "G": Variable(POSITIVE, "the bound on the estimate's root mean square"),
        "R": Variable(POSITIVE, "the bound on the first distance to $z$"),
        "T": Variable(STEPS, "the number of steps"),
        "D": Variable("seq(0, T, [0, oo))", "the mean squared distance to $z$ at each step"),
        "Delta": Variable("seq(0, T - 1, real)", "the mean of $f(x_t) - f(z)$ at each step"),
    },
    provenance=Provenance("Literature-sourced", "AI-adapted", ["A standard textbook argument."]),
)
