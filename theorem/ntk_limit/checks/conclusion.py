"""The theorem's conclusions, measured on real networks."""

from typing import Any

import numpy as np
import scipy

from proofkit import (
    Evaluator,
    Floats,
    Formula,
    Measurements,
    Plot,
    Proportion,
    Run,
    Series,
    Slope,
    measured,
)

from ..notation import COUNT
from .setting import KINKED, SMOOTH, TARGETS, Checks, N
from .simulations import (
    INITIAL_DRAWS,
    TIMES,
    initialised,
    limit,
    operator_norm,
    trained,
)
from .step_4_1 import integral, narrow_flow


@measured(
    r"""At depth 3, an error of $K_0$ that has probability above $2/5$ in narrow networks has probability
    below $2/5$ in wide ones."""
)
def in_probability(run: Run) -> Measurements:
    narrowest, *_, widest = INITIAL_DRAWS
    for name, parts in [(SMOOTH, 14), (KINKED, 8)]:
        kernel, (narrow, *_, wide) = limit(name, 3).ntk, run.shared(initialised, name)
        eps = operator_norm(kernel) / parts
        common, rare = (operator_norm(draws.ntk - kernel) > eps for draws in (narrow, wide))
        label = f"P(‖K₀ − K∞‖ > ‖K∞‖/{parts}) for {name} at n₂ = {narrowest}"
        yield Proportion(label, common.sum(), len(common), ">", 2 / 5)
        yield Proportion(f"at n₂ = {widest}", rare.sum(), len(rare), "<", 2 / 5)


@measured(
    r"""At depth 2, with tanh and squared loss, $\sup_t \|K_t - K_\infty\|$ falls as a power of the width. So
    does this error of the limiting equation, in which $A = \int_0^t d$.""",
    error=Formula(
        "f_t - f_0 + K_inf @ A/N",
        {"N": COUNT, "K_inf": "psd(N)", **dict.fromkeys(("f_t", "f_0", "A"), "vector(N)")},
    ),
    exponent="-1/2",
)
def in_training(run: Run, error: Evaluator, exponent: Evaluator) -> Measurements:
    kernel, widths = limit(SMOOTH, 2).ntk, [16, 4096]
    flows = [run.shared(trained, SMOOTH, n, 1.0, 1.0) for n in widths]

    def largest_error(flow: Any) -> float:
        pushed = scipy.integrate.cumulative_simpson(flow.directions, x=TIMES, axis=0, initial=0)
        return np.sqrt(
            (error(N, kernel, flow.outputs.T, flow.outputs[:1].T, pushed.T) ** 2).mean(axis=0)
        ).max()

    flow = run.shared(narrow_flow, "squared loss")
    pushed, push_error = integral(flow.directions)
    lag, lag_error = integral(np.einsum("tij,tj->ti", kernel - flow.kernels, flow.directions) / N)
    found = error(N, kernel, flow.outputs[-1], flow.outputs[0], pushed[-1])
    yield Floats(
        "The error equals ∫(K∞ − Kₜ)d/N",
        found,
        "==",
        lag[-1],
        error=push_error + lag_error + flow.error.outputs,
    )

    yield outputs_plot(flows[-1][0], kernel, widths[-1])
    distances = [[operator_norm(flow.kernels - kernel).max() for flow in group] for group in flows]
    yield Slope("the kernel", widths, distances, "==", exponent())
    yield Slope("the outputs", widths, [list(map(largest_error, group)) for group in flows], "==", exponent())


def outputs_plot(flow: Any, kernel: np.ndarray, width: int) -> Plot:
    times = np.linspace(0, TIMES[-1], 41)
    limiting = np.array(
        [TARGETS + scipy.linalg.expm(-t * kernel / N) @ (flow.outputs[0] - TARGETS) for t in times]
    )
    series = []
    for i in range(N):
        series.append(
            Series(f"network at input {i + 1}", TIMES.tolist(), flow.outputs[:, i].tolist(), "points")
        )
        series.append(Series(f"limit at input {i + 1}", times.tolist(), limiting[:, i].tolist(), "dashed"))
    caption = f"One tanh network of width {width}, and the solution of ḟ = −K∞(f − y)/N from the same start."
    return Plot("The outputs beside the limiting dynamics", "time t", "output", series, caption=caption)


THEOREM = Checks([in_probability, in_training])
