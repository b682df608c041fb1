"""Stochastic gradient descent on a convex function converges at the rate 1/√T.

Let f be convex and G-Lipschitz on ℝᵈ. The method starts within R of a point z, and moves by

    x[t] = x[t - 1] - η (∇f(x[t - 1]) + ξ[t]).

Given the past F[t - 1], the noise ξ[t] has mean 0 and variance at most σ². With B² = G² + σ² and η = R/(B√T),
the average x̄ of the first T iterates has

    E f(x̄) - f(z) ≤ RB/√T.

Each step brings the iterate closer to z, on average, by an amount that pays for its gap in f. The distances
telescope, and Jensen's inequality passes from the iterates to their average.
"""

from __future__ import annotations

from proofkit import Document, Provenance, Slip, Statement, Variable, fact, hypothesis, step, theorem

from .moves import have, induction, lemma, replace, use

POSITIVE = "(0, oo)"
STEPS = "int [1, oo)"
EACH_STEP = {"t": "int [1, T]"}

# The hypotheses.

start = hypothesis(
    "start",
    r"""The first iterate is known at time 0, and lies within $R$ of the point $z$ that we compare with,
    usually a minimiser.""",
    "known(x[0], F[0])",
    "distance(0) <= R**2",
    title="The start",
)

update = hypothesis(
    "update",
    r"""The method follows an estimate $\nabla f(x_{t-1}) + \xi_t$ of the gradient, or of a subgradient at a
    kink.""",
    "x[t] == x[t - 1] - eta*estimate(t)",
    title="The update rule",
    variables=EACH_STEP,
)

unbiased = hypothesis(
    "unbiased",
    r"The noise of a step is known after that step, and has mean 0 before it.",
    "known(xi[t], F[t])",
    "Expect(xi[t], given=F[t - 1]) == 0",
    title="The noise is unbiased",
    variables=EACH_STEP,
)

variance = hypothesis(
    "variance",
    r"Whatever the past, the noise has variance at most $\sigma^2$.",
    "Expect(norm(xi[t])**2, given=F[t - 1]) <= sigma**2",
    title="Its variance is bounded",
    variables=EACH_STEP,
)

# One step.

adapted = step(
    "adapted",
    r"By induction, each iterate is made of what is known by its time.",
    "All(known(x[t], F[t]), (t, 'int [0, T]'))",
    title="The iterates are adapted",
    uses=[start, update, unbiased],
    outline=[
        induction(
            "t",
            [replace("t", "0")],
            [
                use("update", t="t"),
                use("unbiased", t="t"),
                lemma("known_if_equal", U="x[t]", V="x[t - 1] - eta*estimate(t)", G="F[t]"),
            ],
        )
    ],
    slips=[Slip("known from the start", {"F[t]": "F[0]"})],
)

slope = step(
    "slope",
    r"A $G$-Lipschitz function has gradients no longer than $G$.",
    "Expect(norm(gradient(t))**2) <= G**2",
    title="The gradient is bounded",
    variables=EACH_STEP,
    outline=[
        have("norm(gradient(t))**2 <= G**2", lemma("lipschitz", f="f", x="x[t - 1]", y="x[t]")),
        *(lemma(name, U="norm(gradient(t))**2", V="G**2") for name in ("dominated", "expectation_monotone")),
    ],
)

moment = step(
    "moment",
    r"""The gradient is known before the step, so the noise is uncorrelated with it, and their second moments
    add.""",
    "Expect(norm(estimate(t))**2) <= G**2 + sigma**2",
    title="The second moment of the estimate",
    uses=[adapted, slope, unbiased, variance],
    variables=EACH_STEP,
    outline=[
        use("adapted", t="t - 1"),
        *(use(node, t="t") for node in ("slope", "unbiased", "variance")),
        lemma("expectation_nonnegative_given", U="sigma**2 - norm(xi[t])**2", G="F[t - 1]"),
        lemma("inner_product_integrable", X="gradient(t)", Y="xi[t]"),
        lemma("orthogonal_to_known", X="xi[t]", Y="gradient(t)", G="F[t - 1]"),
    ],
    slips=[Slip("the noise forgotten", {"G**2 + sigma**2": "G**2"})],
)

EXPANDED = "distance(t - 1) - 2*eta*dot(estimate(t), x[t - 1] - z) + eta**2*norm(estimate(t))**2"
DOUBLED = "2*distance(t - 1) + 2*eta**2*norm(estimate(t))**2"

expansion = step(
    "expansion",
    r"Expand the squared distance to $z$ after one move.",
    f"distance(t) == {EXPANDED}",
    title="The distance after a step",
    uses=[update],
    variables=EACH_STEP,
)

finite = step(
    "finite",
    r"""A step at most doubles the squared distance to $z$, and adds a term that has a mean. So by induction
    each distance has one.""",
    "All(defined(Expect(distance(t))), (t, 'int [0, T]'))",
    title="The distances have means",
    uses=[start, expansion, moment],
    outline=[
        induction(
            "t",
            [replace("t", "0"), "0 <= distance(0) <= R**2", lemma("dominated", U="distance(0)", V="R**2")],
            [
                use("moment", t="t"),
                have(
                    f"0 <= distance(t) <= {DOUBLED}",
                    use("expansion", t="t"),
                    "norm(x[t - 1] - z + eta*estimate(t))**2 >= 0",
                ),
                lemma("dominated", U="distance(t)", V=DOUBLED),
            ],
        )
    ],
)

values = step(
    "values",
    r"So has each value of $f$, which grows at most linearly.",
    "defined(Expect(f(x[t - 1])))",
    title="The values have means",
    uses=[finite],
    variables=EACH_STEP,
    outline=[use("finite", t="t - 1"), lemma("lipschitz_integrable", f="f", X="x[t - 1]", z="z")],
)

DRIFT, CLIMB = "dot(x[t - 1] - z, xi[t])", "dot(x[t - 1] - z, gradient(t))"

drift = step(
    "drift",
    r"The iterate is known before the step too, so on average the noise moves it neither to $z$ nor away.",
    f"Expect({DRIFT}) == 0",
    title="The noise has no drift",
    uses=[adapted, finite, unbiased, variance],
    variables=EACH_STEP,
    outline=[
        *(use(node, t="t - 1") for node in ("adapted", "finite")),
        *(use(node, t="t") for node in ("unbiased", "variance")),
        lemma("inner_product_integrable", X="x[t - 1] - z", Y="xi[t]"),
        lemma("orthogonal_to_known", X="xi[t]", Y="x[t - 1] - z", G="F[t - 1]"),
    ],
    slips=[Slip("the iterate after the step", {"x[t - 1]": "x[t]"})],
)

tangent = step(
    "tangent",
    r"A convex function lies above its tangent, and on average the estimate has the tangent's slope.",
    "gap(t - 1) <= Expect(dot(estimate(t), x[t - 1] - z))",
    title="The gap is below the tangent's",
    uses=[finite, values, slope, drift],
    variables=EACH_STEP,
    outline=[
        use("finite", t="t - 1"),
        *(use(node, t="t") for node in ("values", "slope", "drift")),
        lemma("inner_product_integrable", X="x[t - 1] - z", Y="gradient(t)"),
        have(f"f(x[t - 1]) - f(z) <= {CLIMB}", lemma("convex", f="f", x="x[t - 1]", y="z")),
        lemma("expectation_monotone", U="f(x[t - 1]) - f(z)", V=CLIMB),
        lemma("same_mean", U=f"{CLIMB} + {DRIFT}", V="dot(estimate(t), x[t - 1] - z)"),
    ],
    slips=[Slip("z − x for x − z", {"x[t - 1] - z)": "z - x[t - 1])"})],
)

PRICE = "eta**2*(G**2 + sigma**2)"

one_step = step(
    "one-step",
    r"""Take means in the expansion. The cross term pays for the gap in $f$, and the last term is the price of
    a long step.""",
    f"2*eta*gap(t - 1) <= progress(t) + {PRICE}",
    title="One step, on average",
    uses=[expansion, finite, tangent, moment],
    variables=EACH_STEP,
    outline=[
        use("finite", t="t - 1"),
        *(use(node, t="t") for node in ("finite", "tangent", "moment", "expansion")),
        lemma("same_mean", U="distance(t)", V=EXPANDED),
    ],
    slips=[Slip("the price of noise dropped", {PRICE: "eta**2*G**2"}), Slip("η for η²", {"eta**2": "eta"})],
)

# All the steps.

telescope = step(
    "telescope",
    r"Add the $T$ inequalities. The distances cancel in pairs, and the last one is not negative.",
    f"2*eta*gaps <= R**2 + T*{PRICE}",
    title="The sum telescopes",
    uses=[one_step, finite, values, start],
    outline=[
        *(use("finite", t=end) for end in ("0", "T")),
        have("defined(gap(k - 1))", use("values", t="k"), k="int [1, T]"),
        lemma("sum_defined", f="k -> gap(k - 1)", a=1, b="T"),
        lemma("sum_monotone", f="k -> 2*eta*gap(k - 1)", g=f"k -> progress(k) + {PRICE}", a=1, b="T"),
        have(
            "Sum(progress(k), (k, 1, T)) <= Expect(distance(0)) - Expect(distance(T))",
            lemma("sum_telescopes", f="k -> progress(k)", g="k -> -Expect(distance(k - 1))", a=1, b="T"),
        ),
        lemma("expectation_nonnegative", U="distance(T)"),
        lemma("expectation_monotone", U="distance(0)", V="R**2"),
    ],
    slips=[Slip("the noise counted once", {"T*eta": "eta"})],
)

MEAN_DISTANCE = "Sum(distance(k - 1), (k, 1, T))/T"
MEAN_VALUE = "Sum(f(x[k - 1]), (k, 1, T))/T"

near = step(
    "near",
    r"The squared distance is convex, so that of the average $\bar{x}$ of $x_0, \dots, x_{T-1}$ has a mean.",
    "defined(Expect(norm(average - z)**2))",
    title="The average is not far",
    uses=[finite],
    outline=[
        have("defined(Expect(distance(k - 1)))", use("finite", t="k - 1"), k="int [1, T]"),
        lemma("mean_of_sum", f="k -> distance(k - 1)", a=1, b="T"),
        have(
            f"0 <= norm(average - z)**2 <= {MEAN_DISTANCE}",
            lemma("square_of_norm_of_sum", F="k -> x[k - 1] - z", a=1, b="T"),
        ),
        lemma("dominated", U="norm(average - z)**2", V=MEAN_DISTANCE),
    ],
)

jensen = step(
    "jensen",
    r"At the average of $T$ points, a convex function is at most the average of its values. Take means.",
    "Expect(f(average)) - f(z) <= gaps/T",
    title="Jensen's inequality",
    uses=[values, near],
    outline=[
        have("defined(gap(k - 1))", use("values", t="k"), k="int [1, T]"),
        lemma("sum_defined", f="k -> gap(k - 1)", a=1, b="T"),
        lemma("mean_of_sum", f="k -> f(x[k - 1])", a=1, b="T"),
        lemma("lipschitz_integrable", f="f", X="average", z="z"),
        have(
            f"f(average) <= {MEAN_VALUE}",
            lemma("jensen_for_sums", f="f", p="k -> 1/T", F="k -> x[k - 1]", a=1, b="T"),
        ),
        lemma("expectation_monotone", U="f(average)", V=MEAN_VALUE),
    ],
    slips=[Slip("the sum divided by T + 1", {"/T": "/(T + 1)"})],
)

mean_gap = step(
    "mean-gap",
    r"Divide by $2 \eta T$.",
    "Expect(f(average)) - f(z) <= R**2/(2*eta*T) + eta*(G**2 + sigma**2)/2",
    title="The gap, for any step size",
    uses=[telescope, jensen],
    outline=["gaps/T <= R**2/(2*eta*T) + eta*(G**2 + sigma**2)/2"],
)

step_size = fact(
    "step-size",
    r"No step size makes such a bound smaller than $RB/\sqrt{T}$, and $\eta = R/(B\sqrt{T})$ attains this.",
    "R**2/(2*eta*T) + eta*B**2/2 >= R*B/sqrt(T)",
    Statement("R**2/(2*eta*T) + eta*B**2/2 == R*B/sqrt(T)", given=["eta == R/(B*sqrt(T))"]),
    title="The best step size",
    variables={"R": POSITIVE, "B": POSITIVE, "T": STEPS, "eta": POSITIVE},
)

convergence = theorem(
    "convergence",
    r"""With $B^2 = G^2 + \sigma^2$ and $\eta = R/(B\sqrt{T})$, the average of the iterates has
    $$\mathbb{E} f(\bar{x}) - f(z) \le \frac{RB}{\sqrt{T}}.$$""",
    "Expect(f(average)) - f(z) <= R*sqrt(G**2 + sigma**2)/sqrt(T)",
    title="The rate 1/√T",
    uses=[mean_gap, step_size],
    given=["eta == R/(sqrt(G**2 + sigma**2)*sqrt(T))"],
    at={"B": "sqrt(G**2 + sigma**2)", "R": "R", "T": "T", "eta": "eta"},
    slips=[Slip("the rate 1/T", {"sigma**2)/sqrt(T)": "sigma**2)/T"})],
)

document = Document(
    "Stochastic gradient descent on a convex function",
    [
        *(start, update, unbiased, variance),
        *(adapted, slope, moment, expansion, finite, values, drift, tangent, one_step),
        *(telescope, near, jensen, mean_gap, step_size, convergence),
    ],
    variables={
        "d": Variable(STEPS, "the dimension"),
        "G": Variable(POSITIVE, "the Lipschitz constant of $f$"),
        "f": Variable("function(vector(d), convex, lipschitz(G))", "the objective"),
        "z": Variable("vector(d)", "the point that we compare with"),
        "T": Variable(STEPS, "the number of steps"),
        "F": Variable("filtration", "what is known at each time"),
        "x": Variable("seq(0, T, random(vector(d)))", "the iterates"),
        "xi": Variable("seq(1, T, random(vector(d)))", "the noise in the gradients"),
        "eta": Variable(POSITIVE, "the step size"),
        "sigma": Variable("[0, oo)", "the bound on the noise's standard deviation"),
        "R": Variable(POSITIVE, "the bound on the first distance to $z$"),
    },
    define={
        "gradient(t)": "grad(f, x[t - 1])",
        "estimate(t)": "gradient(t) + xi[t]",
        "distance(t)": "norm(x[t] - z)**2",
        "gap(t)": "Expect(f(x[t])) - f(z)",
        "progress(t)": "Expect(distance(t - 1)) - Expect(distance(t))",
        "gaps": "Sum(gap(k - 1), (k, 1, T))",
        "average": "Sum(x[k - 1], (k, 1, T))/T",
    },
    provenance=Provenance("Literature-sourced", "AI-adapted", ["A standard textbook argument."]),
)
