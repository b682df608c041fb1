"""The linearised model, its limit, and part (iii): the flow tracks the linearised one."""

from __future__ import annotations

import numpy as np
from scipy.linalg import expm

from proofkit import (
    Evaluator,
    Floats,
    Formula,
    Measurements,
    Run,
    Slip,
    Statement,
    Variable,
    erratum,
    measured,
    ntk,
    step,
    theorem,
)

from .convergence import budget, part_i, part_ii
from .errata import transpose
from .flows import examples
from .notation import CONSTANTS, COUNT, OURS, POSITIVE, SIZE
from .simulations import SHARE

LINEAR = {"n": COUNT, "p": COUNT, "J0": "matrix(n, p)", "e0": "vector(n)"}


def linear_flow(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray, ntk.Flow]:
    """J₀, its rows at two new inputs, the first residual, and the linear model's flow by an ODE solver."""
    rows, residual = rng.standard_normal((5, 60)) / np.sqrt(60), rng.standard_normal(3)
    model = ntk.Model(lambda shift, x: x @ shift, lambda shift, x: x, np.zeros(60))
    end = 3 * 30 / np.linalg.eigvalsh(rows[:3] @ rows[:3].T)[0]
    return (
        rows[:3],
        rows[3:],
        residual,
        ntk.train(model, rows[:3], residual, times=[1, 4, end], x_test=rows[3:]),
    )


@measured(
    "An ODE solver, on a linear model with 3 samples and 60 parameters, follows this path. "
    r"Here $M$ is the exponential of the first matrix.",
    exponent=Formula("-t*J0 @ J0.T/n", {**LINEAR, "t": SIZE}),
    shift=Formula("J0.T @ inv(J0 @ J0.T) @ (e0 - M @ e0)", {**LINEAR, "M": "symmetric(n)"}),
)
def solver_follows_exponential(run: Run, exponent: Evaluator, shift: Evaluator) -> Measurements:
    J0, _, e0, flow = run.shared(linear_flow)
    path = [shift(J0=J0, e0=e0, M=expm(exponent(n=len(e0), J0=J0, t=t))) for t in flow.times]
    yield Floats("The parameters", flow.parameters, "==", path, flow.error.parameters)


solution = step(
    "linear-solution",
    r"""Replace $f$ by $f(\theta_0) + J_0(\theta - \theta_0)$. With $K_0 = J_0 J_0^\top$, its flow is
    $\bar\theta_t = \theta_0 + J_0^\top K_0^{-1}(I - e^{-tK_0/n}) e_0$. Along an eigenvector of $K_0$ with
    eigenvalue $k$, on which $e_0$ has the component $u$, the equation and its solution are scalar.""",
    Statement(
        "Diff(u*(1 - exp(-k*t/n))/k, t) == (u - u*(1 - exp(-k*t/n)))/n",
        {"u": "real", "k": POSITIVE, "t": "real", "n": COUNT},
    ),
    solver_follows_exponential,
    title="The linearised flow, solved",
    unchecked="The claim is for one eigenvector. The whole flow is only compared with an ODE solver.",
    uses=[transpose],
    constrains=[],
    slips=[Slip("1/n dropped", {"exponent": "-t*J0 @ J0.T"})],
)


@measured(
    r"At new inputs, whose Jacobian is $J_1$, the solver's outputs end this far from where they began.",
    change=Formula("J1 @ J0.T @ inv(J0 @ J0.T) @ e0", {**LINEAR, "J1": "matrix(2, p)"}),
)
def solver_ends_ridgeless(run: Run, change: Evaluator) -> Measurements:
    J0, J1, e0, flow = run.shared(linear_flow)
    yield Floats(
        "The predictions", flow.test_outputs[-1], "==", change(J0=J0, J1=J1, e0=e0), flow.error.parameters
    )


ridgeless = step(
    "ridgeless-limit",
    r"""As $t \to \infty$, the prediction at $x$ tends to $f(x; \theta_0) + K_0(x, \cdot) K_0^{-1} e_0$:
    kernel regression with no ridge, on the first residual.""",
    solver_ends_ridgeless,
    title="Its limit",
    uses=[solution],
    constrains=[],
    slips=[Slip("a ridge", {"change": "J1 @ J0.T @ inv(J0 @ J0.T + eye(3)/1000) @ e0"})],
)

ridge = erratum(
    "ridge",
    r"""The notes call the limit kernel ridge regression. The flow rests only where the residual is 0, and the
    ridge fit with a penalty $\gamma > 0$ does not reproduce the targets. The limit is the ridgeless fit,
    offset by the first outputs $f_0$.""",
    "f0 + K @ inv(K) @ (y - f0) == y",
    printed="K @ inv(K + gamma*eye(n)) @ y == y",
    title="The limit interpolates",
    uses=[ridgeless],
    variables={"n": COUNT, "K": "pd(n)", "gamma": POSITIVE, "y": "vector(n)", "f0": "vector(n)"},
    provenance=OURS,
)

difference = step(
    "difference",
    r"""Let $u = \theta_t - \theta_0$ and $\Delta = \theta_t - \bar\theta_t$, and let $q$ be what the linear
    model misses: $f(\theta_t) = f(\theta_0) + J_0 u + q$. The left side is $n\dot\Delta$. On the right, the
    first term only contracts, and the other two drive $\Delta$.""",
    "J.T @ (e0 - J0 @ u - q) - J0.T @ (e0 - J0 @ (u - Delta))"
    " == -J0.T @ J0 @ Delta + (J - J0).T @ (e0 - J0 @ u - q) - J0.T @ q",
    title="The difference of the two flows",
    uses=[solution],
    unchecked=r"The identity is algebra. That its left side is $n\dot\Delta$ is in words only.",
    constrains=[],
    variables={**LINEAR, "J": "matrix(n, p)", "u": "vector(p)", "Delta": "vector(p)", "q": "vector(n)"},
    provenance=OURS,
)

middle = step(
    "middle-term",
    r"""By (ii), $\|J - J_0\| \le L \cdot 2E_0/s$. By (i), $\|e\| \le E_0 e^{-\lambda_0 t/2}$.
    Integrate their product.""",
    "Integral(L*(2*E0/s)*E0*exp(-lambda0*t/2)/n, (t, 0, oo)) == 8*L*E0**2/s**3",
    title="The drift of the Jacobian",
    unchecked="Only the value of the integral is certified. That it bounds the term is in words only.",
    constrains=[],
    variables=CONSTANTS,
    provenance=OURS,
)

last = step(
    "last-term",
    r"""Integration by parts bounds the effect of $J_0^\top q$ by $1/s$ times the total variation of $q$.
    After a path of length $u$, $q$ changes at most $Lu$ times as fast as the path grows, and the whole
    length $\ell$ is at most $2E_0/s$.""",
    "Integral(L*u, (u, 0, l))/s <= 2*L*E0**2/s**3",
    title="The curvature of the model",
    variables={
        "s": POSITIVE,
        "L": POSITIVE,
        "E0": SIZE,
        "l": Variable("[0, 2*E0/s]", "the length of the path"),
    },
    unchecked="""The integration by parts, and the bound 1/s on its matrix factor, are not checked. Nor is the
    bound on the length, which is the budget with the length in place of the distance.""",
    constrains=[],
    provenance=OURS,
)


@measured(
    "Along four flows that meet the hypotheses, the distance to the linearised flow stays below this.",
    bound=Formula("10*L*E0**2/s**3", {"L": POSITIVE, "E0": SIZE, "s": POSITIVE}, role="upper"),
    share=SHARE,
)
def gap_along_flows(run: Run, bound: Evaluator, share: Evaluator) -> Measurements:
    for case in examples(run, float(share())):
        gaps = np.linalg.norm(case.flow.parameters - case.linear.parameters, axis=1)
        yield Floats(
            case.name, gaps, "<=", bound(case.L, case.E0, case.s), case.error + case.linear.error.parameters
        )


part_iii = theorem(
    "part-iii",
    r"""Under the three hypotheses, $\|\theta_t - \bar\theta_t\| \le 10 L E_0^2/s^3$ for all $t \ge 0$. The
    notes say only that $f(\theta_t)$ stays near $f(\bar\theta_t)$. That follows, with this bound times the
    Lipschitz constant of $f$ on the ball.""",
    gap_along_flows,
    title="(iii) The flow tracks the linearised one",
    uses=[part_i, part_ii, budget, difference, middle, last, ridge],
    unchecked="Adding the two driving terms by variation of constants is tested along flows, not certified.",
    constrains=[],
    provenance=OURS,
    slips=[Slip("no gap at all", {"bound": "0"})],
)

NODES = [solution, ridgeless, ridge, difference, middle, last, part_iii]
