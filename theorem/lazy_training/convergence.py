"""Parts (i) and (ii): the risk falls exponentially, and the parameters stay in a ball."""

from __future__ import annotations

import numpy as np
import sympy

from proofkit import (
    Evaluator,
    Experiment,
    Floats,
    Formula,
    Identity,
    Measurements,
    Note,
    Plot,
    Provenance,
    Run,
    Series,
    Slip,
    Statement,
    Variable,
    definition,
    erratum,
    fact,
    hypothesis,
    measured,
    step,
    theorem,
)

from .flows import examples, flattening, steepening

COUNT, SIZE, POSITIVE = "int [1, oo)", "[0, oo)", "(0, oo)"
OURS = Provenance("AI-generated", "AI-generated")
NOT_SEEN = (
    "No quotation: the copy of the notes that was checked lacks this passage. The claim follows a summary of "
    "it, so compare it with the original."
)

DEFINE = {"r": "s/(2*L)", "lambda0": "s**2/(2*n)"}
VARIABLES = {
    "n": Variable(COUNT, "the number of samples"),
    "p": Variable(COUNT, "the number of parameters"),
    "J0": Variable("matrix(n, p)", "the Jacobian at the start"),
    "J": Variable("matrix(n, p)", "the Jacobian at time $t$"),
    "e": Variable("vector(n)", r"the residual $y - f(\theta_t)$"),
    "s": Variable(POSITIVE, "the least singular value of $J_0$, or any positive number below it"),
    "L": Variable(POSITIVE, "a Lipschitz constant of the Jacobian"),
    "E0": Variable(SIZE, "the norm of the first residual"),
    "D": Variable(SIZE, r"the distance travelled, $\|\theta_t - \theta_0\|$"),
}
CONSTANTS = {"s": POSITIVE, "L": POSITIVE, "E0": SIZE, "n": COUNT}
SHAPES = {"n": COUNT, "p": COUNT, "J": "matrix(n, p)"}
LAZY = "L*E0 <= s**2/4"
# The L E₀/s² that the test flows reach.
SHARE = Formula("1/4", role="input")

rank = hypothesis(
    "rank",
    r"There are at least as many parameters as samples, and the first Jacobian has full rank.",
    "p >= n",
    "smin(J0) >= s",
    title="Enough parameters",
)

smooth = hypothesis(
    "smooth",
    r"The Jacobian is $L$-Lipschitz in the operator norm.",
    "opnorm(J - J0) <= L*D",
    title="A Lipschitz Jacobian",
)

lazy = hypothesis("lazy", r"The first residual is small beside $s^2/L$.", LAZY, title="The lazy condition")


@measured(
    "For undetermined functions f₁, f₂ of three parameters, SymPy's derivatives give both velocities.",
    velocity=Formula("J.T @ e/n", {**SHAPES, "e": "vector(n)"}),
    output_velocity=Formula("J @ J.T @ e/n", {**SHAPES, "e": "vector(n)"}),
)
def velocities(run: Run, velocity: Evaluator, output_velocity: Evaluator) -> Measurements:
    theta, y = sympy.symbols("theta1:4"), sympy.Matrix(sympy.symbols("y1:3"))
    f = sympy.Matrix([sympy.Function(name)(*theta) for name in ("f1", "f2")])
    descent = -sympy.Matrix([(y - f).dot(y - f) / (2 * len(y))]).jacobian(theta).T
    point = {"n": len(y), "J": f.jacobian(theta).tolist(), "e": list(y - f)}
    yield Identity("The parameters", list(descent), velocity.symbolic(**point))
    yield Identity("The outputs", list(f.jacobian(theta) * descent), output_velocity.symbolic(**point))


dynamics = step(
    "dynamics",
    r"""Gradient flow on $R(\theta) = \|y - f(\theta)\|^2/2n$ is $\dot\theta = J^\top e/n$, where $J = Df$ is
    $n \times p$ and $e = y - f(\theta)$. So $\dot{e} = -Ke/n$, with the kernel $K = JJ^\top$.""",
    velocities,
    title="The flow",
    unchecked="SymPy checks one shape, with two samples and three parameters. Other shapes are not checked.",
    constrains=[],
    slips=[Slip("1/n dropped", {"output_velocity": "J @ J.T @ e"})],
)

transpose = erratum(
    "transpose",
    r"""The notes are reported to write the speed with $\|Je\|$ where $\|J^\top e\|$ is meant, and to put
    $J_0^\top$ for $J_0$ in the linearised risk. For $p \ne n$ the shapes do not fit. For $p = n$ they do, and
    the value is wrong.""",
    Statement("norm(J.T @ e)**2 == dot(e, J @ J.T @ e)", {**SHAPES, "e": "vector(n)"}),
    printed=Statement(
        "norm(J @ e)**2 == dot(e, J @ J.T @ e)",
        {"n": COUNT, "J": "matrix(n, n)", "e": "vector(n)"},
        about=NOT_SEEN,
    ),
    title="Two transposes are misplaced",
    provenance=OURS,
)

inside = definition(
    "inside",
    r"""Let $t_*$ be the first time at which the distance $D = \|\theta_t - \theta_0\|$ reaches the radius
    $r$. Until further notice, $t \le t_*$.""",
    "D <= r",
    title="Before the flow leaves its ball",
)

drift = step(
    "drift",
    r"Inside the ball, the Jacobian has moved by at most $s/2$.",
    "opnorm(J - J0) <= s/2",
    title="The Jacobian moves little",
    uses=[smooth, inside],
)

weyl = fact(
    "weyl",
    r"A change in a matrix moves its least singular value by no more than the norm of the change.",
    "smin(A) >= smin(B) - opnorm(A - B)",
    title="Weyl's inequality",
    variables={"k": COUNT, "m": COUNT, "A": "matrix(k, m)", "B": "matrix(k, m)"},
)

singular = step(
    "singular-value",
    r"So half of the least singular value remains.",
    "smin(J) >= s/2",
    title="The Jacobian keeps its rank",
    uses=[rank, drift, weyl],
)

tall = erratum(
    "too-few-parameters",
    r"""The notes are reported to put no condition on $p$ or $s$. With $p < n$, the kernel is singular
    although every singular value of $J$ may be positive. The theorem needs $p \ge n$, and $s > 0$ to
    divide by.""",
    Statement("lmin(J @ J.T) >= smin(J)**2", given=["p >= n"]),
    printed=Statement("lmin(J @ J.T) >= smin(J)**2", about=NOT_SEEN),
    title="The theorem needs p ≥ n",
    variables=SHAPES,
    provenance=OURS,
)

kernel = step(
    "kernel",
    r"The kernel's eigenvalues are the squared singular values, so it stays positive definite.",
    "lmin(J @ J.T) >= s**2/4",
    title="The kernel stays positive",
    uses=[singular, tall],
)

decay = step(
    "decay",
    r"The left side is the derivative of $\|e\|^2$ along the flow. Here $\lambda_0 = s^2/2n$.",
    "-2*dot(e, J @ J.T @ e)/n <= -2*lmin(J @ J.T)*norm(e)**2/n",
    "... <= -lambda0*norm(e)**2",
    title="The residual shrinks",
    uses=[dynamics, kernel],
    unchecked="The claims are algebra at one time. That the left side is the derivative is in words only.",
    constrains=[],
)

gronwall = fact(
    "gronwall",
    r"""If $V' \le -aV$ from time 0, then $V_t \le V_0 e^{-at}$. For $e^{at}V$ has the derivative below, by
    the product rule, so it never exceeds $V_0$.""",
    Statement("Diff(exp(a*t), t)*V + exp(a*t)*slope <= 0", {"slope": "real"}, ["slope <= -a*V"]),
    Statement("V <= V0*exp(-a*t)", {"V0": "real"}, ["exp(a*t)*V <= V0"]),
    title="Grönwall's inequality",
    variables={"a": "real", "t": SIZE, "V": "real"},
    unchecked="""The inequality itself is not certified: the claims have numbers for V and its slope, and no
    function. The product rule, and that a function whose derivative is never positive does not increase, are
    taken from calculus.""",
    constrains=[],
)

speed = step(
    "speed",
    r"""The speed is $\|J^\top e\|/n$, and $\|e\|$ falls at the rate $\|J^\top e\|^2/(n\|e\|)$. So each unit
    of distance costs at least $s/2$ of residual.""",
    "norm(J.T @ e) >= (s/2)*norm(e)",
    Statement("(s/2)*norm(J.T @ e)/n <= norm(J.T @ e)**2/(n*norm(e))", given=["norm(e) > 0"]),
    title="Distance costs residual",
    uses=[dynamics, transpose, singular],
    unchecked="""The claims are algebra at one time. That they compare the rates of the distance and of the
    residual is in words only.""",
    constrains=[],
)


@measured(
    "Along four flows that meet the hypotheses, this never exceeds E₀.",
    spent=Formula("E_t + s*D/2", {"E_t": SIZE, "s": POSITIVE, "D": SIZE}, role="lower"),
)
def budget_along_flows(run: Run, spent: Evaluator) -> Measurements:
    for case in examples(run):
        total = spent(case.residuals, case.s, case.flow.distances)
        yield Floats(case.name, total, "<=", case.E0, (1 + case.s) * case.error)


budget = step(
    "budget",
    r"""Integrate, and write $E_t = \|e\|$: up to $t_*$, $E_t + (s/2) D \le E_0$. The same holds with the
    length of the path in place of $D$.""",
    budget_along_flows,
    title="The budget",
    uses=[speed],
    unchecked="Integrating the last step over time is tested along flows, not certified.",
    constrains=[],
    slips=[Slip("s for s/2", {"spent": "E_t + s*D"})],
)


@measured(
    r"Along the same flows, the residual is at least this, where $M$ bounds $\|J\|$ in the ball.",
    least=Formula("E0*exp(-M**2*t/n)", {"E0": SIZE, "M": POSITIVE, "t": SIZE, "n": COUNT}, role="lower"),
)
def residual_along_flows(run: Run, least: Evaluator) -> Measurements:
    for case in examples(run):
        M = np.sqrt(np.linalg.eigvalsh(case.flow.kernels).max())
        yield Floats(case.name, case.residuals, ">=", least(case.E0, M, case.flow.times, case.n), case.error)


positive = step(
    "positive",
    r"""The residual cannot shrink faster than the largest singular value allows. By Grönwall's inequality
    in the other direction, if $E_0 > 0$ then $E_t > 0$ at every finite time.""",
    Statement("dot(e, J @ J.T @ e) <= opnorm(J)**2*norm(e)**2", {**SHAPES, "e": "vector(n)"}),
    residual_along_flows,
    title="The residual never reaches 0",
    unchecked="The claim bounds the rate at one time. The residual is only watched along some flows.",
    uses=[dynamics, gronwall],
    constrains=[],
)

stays = step(
    "radius",
    r"""At $t = t_*$ the budget would leave $D$ short of $r$, against the definition of $t_*$. So the flow
    never leaves the ball, and every step above holds for all time. (If $E_0 = 0$, it never moves.)""",
    "D < 2*E0/s",
    "... <= r",
    title="The flow never reaches the radius",
    uses=[budget, positive],
    variables={**CONSTANTS, "D": SIZE, "E_t": Variable(POSITIVE, "the norm of the residual")},
    given=[LAZY, "E_t + s*D/2 <= E0"],
    unchecked="The argument from the first exit time, which needs a continuous flow, is in words only.",
    constrains=[],
    slips=[Slip("the radius as printed", {"... <= r": "... <= s**2/(2*L*n)"})],
)

printed_radius = erratum(
    "printed-radius",
    r"""The notes take the radius $s^2/(2Ln)$. The bound $2E_0/s$ on the distance need not be below that, even
    if the lazy condition is strict. The radius that makes the proof work is $r = s/2L$.""",
    "2*E0/s < r",
    printed="2*E0/s < s**2/(2*L*n)",
    title="The radius is misprinted",
    variables=CONSTANTS,
    given=["L*E0 < s**2/4"],
    provenance=OURS,
    notes=[
        Note(
            r"""It is not only the bound that passes the printed radius. For $f = \theta/4 + \theta^2/2$,
            $\theta_0 = 0$ and $y = 11/800$, the hypotheses hold with $s = 1/4$ and $L = n = 1$. The printed
            radius is $1/32$, and the flow goes on to $1/20$.""",
            [Statement("theta == 1/20", {"theta": SIZE}, ["theta/4 + theta**2/2 == 11/800"])],
        )
    ],
)

strictness = erratum(
    "strictness",
    r"""Even with the right radius, the notes' strict inequality fails when the lazy condition holds with
    equality. The distance itself is strictly below the radius, since the residual is positive.""",
    Statement("2*(E0 - E_t)/s < r", {"E_t": POSITIVE}),
    printed="2*E0/s < r",
    title="The last inequality is not strict",
    uses=[positive],
    variables=CONSTANTS,
    given=[LAZY],
    provenance=OURS,
)


@measured(
    "Along four flows that meet the hypotheses, the risk stays below this.",
    bound=Formula("R0*exp(-s**2*t/(2*n))", {"R0": SIZE, "s": POSITIVE, "t": SIZE, "n": COUNT}, role="upper"),
    share=SHARE,
)
def risk_along_flows(run: Run, bound: Evaluator, share: Evaluator) -> Measurements:
    for case in examples(run, float(share())):
        risks, times = case.residuals**2 / (2 * case.n), case.flow.times
        ceiling = bound(risks[0], case.s, times, case.n)
        yield Floats(case.name, risks, "<=", ceiling, case.error * (case.residuals + case.error))
    early = case.residuals > 100 * case.error
    yield Plot(
        "The risk under its exponential bound",
        "time",
        "risk",
        [
            Series("risk", times[early].tolist(), risks[early].tolist()),
            Series("bound", times[early].tolist(), ceiling[early].tolist(), "dashed"),
        ],
        log_y=True,
        caption="A two-layer tanh network of width 256 on 4 samples, with targets that just meet the lazy "
        "condition.",
    )


part_i = theorem(
    "part-i",
    r"Under the three hypotheses, $R(\theta_t) \le R(\theta_0) e^{-\lambda_0 t}$ for all $t \ge 0$.",
    risk_along_flows,
    title="(i) The risk falls exponentially",
    uses=[lazy, decay, gronwall, stays],
    unchecked="That the flow exists for all time, and the assembly of the steps over time, are not "
    "certified.",
    constrains=[],
    slips=[Slip("1/n dropped from the rate", {"bound": "R0*exp(-s**2*t/2)"})],
)


@measured(
    "Along the same flows, the distance travelled stays below this.",
    bound=Formula("2*E0/s", {"E0": SIZE, "s": POSITIVE}, role="upper"),
    share=SHARE,
)
def distance_along_flows(run: Run, bound: Evaluator, share: Evaluator) -> Measurements:
    for case in examples(run, float(share())):
        yield Floats(case.name, case.flow.distances, "<=", bound(case.E0, case.s), case.error)
    case = steepening()
    times = case.flow.times.tolist()
    levels = {
        "radius s/2L": case.s / (2 * case.L),
        "bound 2E₀/s": bound(case.E0, case.s),
        "printed radius s²/2Ln": case.s**2 / (2 * case.L * case.n),
    }
    yield Plot(
        "The distance travelled against both radii",
        "time",
        "distance from the start",
        [
            Series("distance", times, case.flow.distances.tolist()),
            *(Series(name, [0, times[-1]], [level] * 2, "dashed") for name, level in levels.items()),
        ],
        caption="For f = θ/4 + θ²/2 and y = 11/800, the flow crosses the printed radius and stays inside "
        "the right one.",
    )


part_ii = theorem(
    "part-ii",
    r"Under the three hypotheses, $\|\theta_t - \theta_0\| \le 2E_0/s$ for all $t \ge 0$.",
    distance_along_flows,
    title="(ii) The parameters stay close",
    uses=[lazy, stays, printed_radius, strictness],
    unchecked="That the flow exists for all time, and the assembly of the steps over time, are not "
    "certified.",
    constrains=[],
    slips=[Slip("the linear model's distance", {"bound": "E0/s"})],
)

slack = fact(
    "slack",
    r"""The constants are not the best. After a path of length $\ell$, the least singular value is at least
    $s - L\ell$, so the path has cost $s\ell - L\ell^2/2$ of residual. Each of these follows, alone: the rate
    $2\lambda_0$; the constant $4 - 2\sqrt{2}$ for 2 in (ii); and both parts as they stand with $3/8$ for
    $1/4$. The printed steps do not give them, but the conclusions are true.""",
    Statement("(s - L*l)**2 >= s**2/2", given=[LAZY], about="twice the rate"),
    Statement("l <= (4 - 2*sqrt(2))*E0/s", given=[LAZY], about="a shorter path"),
    Statement("s - L*l >= s/2", given=["L*E0 <= 3*s**2/8"], about="a weaker condition"),
    title="Slack in the constants",
    variables={"s": POSITIVE, "L": POSITIVE, "E0": SIZE, "l": Variable("[0, s/L]", "the length of the path")},
    given=["s*l - L*l**2/2 <= E0"],
    unchecked="The cost of the path is an integral over time, and is assumed here; what follows from it is "
    "certified.",
    constrains=[],
    provenance=OURS,
)


@measured(
    r"With $L E_0 = s^2$, the outputs of $f = \theta - \theta^2/2$ stall half way, and the bound in (i) "
    r"fails."
)
def flow_stalls(run: Run) -> Measurements:
    case = flattening(1, 1, 1, share=1)
    promised = case.E0 * np.exp(-case.flow.times[-1] / 4)
    yield Floats("The last residual", case.residuals[-1], ">", promised, case.error)


EXPERIMENTS = [Experiment("part-i", "lazy", "breaks the conclusion", flow_stalls)]

NODES = [
    *(rank, smooth, lazy, dynamics, transpose, inside, drift, weyl, singular, tall, kernel, decay, gronwall),
    *(speed, budget, positive, stays, printed_radius, strictness, part_i, part_ii, slack),
]
