"""The checks in Python of parts (i) and (ii): SymPy on one shape, and the bounds along integrated flows."""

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
    Plot,
    Run,
    Series,
    measured,
)

from .flows import examples, flattening, steepening
from .notation import COUNT, POSITIVE, SHAPES, SIZE

# The L E₀/s² that the test flows reach.
SHARE = Formula("1/4", role="input")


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


@measured(
    "Along four flows that meet the hypotheses, this never exceeds E₀.",
    spent=Formula("E_t + s*D/2", {"E_t": SIZE, "s": POSITIVE, "D": SIZE}, role="lower"),
)
def budget_along_flows(run: Run, spent: Evaluator) -> Measurements:
    for case in examples(run):
        total = spent(case.residuals, case.s, case.flow.distances)
        yield Floats(case.name, total, "<=", case.E0, (1 + case.s) * case.error)


@measured(
    r"Along the same flows, the residual is at least this, where $M$ bounds $\|J\|$ in the ball.",
    least=Formula("E0*exp(-M**2*t/n)", {"E0": SIZE, "M": POSITIVE, "t": SIZE, "n": COUNT}, role="lower"),
)
def residual_along_flows(run: Run, least: Evaluator) -> Measurements:
    for case in examples(run):
        M = np.sqrt(np.linalg.eigvalsh(case.flow.kernels).max())
        yield Floats(case.name, case.residuals, ">=", least(case.E0, M, case.flow.times, case.n), case.error)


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


@measured(
    r"With $L E_0 = s^2$, the outputs of $f = \theta - \theta^2/2$ stall half way, and the bound in (i) "
    r"fails."
)
def flow_stalls(run: Run) -> Measurements:
    case = flattening(1, 1, 1, share=1)
    promised = case.E0 * np.exp(-case.flow.times[-1] / 4)
    yield Floats("The last residual", case.residuals[-1], ">", promised, case.error)


EXPERIMENTS = [Experiment("part-i", "lazy", "breaks the conclusion", flow_stalls)]
