"""Numeric checks of step 4.1."""

from typing import Any

import numpy as np
import scipy

from proofkit import Evaluator, Floats, Formula, Measurements, Run, Slip, measured, ntk

from ..notation import COUNT, NONNEGATIVE
from .setting import BETA, N0, SMOOTH, TARGETS, Checks, N, X
from .simulations import limit, operator_norm

# A narrow network, whose kernel is far from K∞ and moves, so that the two cannot be mistaken for each other.
WIDTHS = (N0, 6, 5, 1)
TIMES = np.linspace(0, 1, 65)
DIRECTIONS = {
    "squared loss": lambda t, f: f - TARGETS,
    "another direction": lambda t, f: np.tanh(f) + np.cos(2 * t + np.arange(N)),
}
KERNELS = {"N": COUNT, "K_t": "psd(N)", "K_inf": "psd(N)"}


def narrow_flow(rng: np.random.Generator, direction: str) -> Any:
    network = ntk.Network(WIDTHS, SMOOTH, BETA, seed=rng)
    return ntk.train(network, X, times=TIMES, direction=DIRECTIONS[direction])


def integral(values: np.ndarray) -> tuple[np.ndarray, float]:
    """From 0 to every fourth time by Simpson's rule, and how much halving the step changed any of these."""
    fine, coarse = (
        scipy.integrate.cumulative_simpson(values[::k], x=TIMES[::k], axis=0, initial=0) for k in (1, 2)
    )
    return fine[::4], np.abs(fine[::4] - coarse[::2]).max()


@measured(
    r"Along a flow of the parameters, the outputs move with this velocity.",
    velocity=Formula("-K_t @ d/N", {**KERNELS, "d": "vector(N)"}),
)
def output_equation(run: Run, velocity: Evaluator) -> Measurements:
    kernel = limit(SMOOTH, 3).ntk
    for name in DIRECTIONS:
        flow = run.shared(narrow_flow, name)
        velocities = [
            velocity(N, now, kernel, d) for now, d in zip(flow.kernels, flow.directions, strict=True)
        ]
        moved, error = integral(np.array(velocities))
        error += flow.error.outputs + flow.error.kernels * np.abs(flow.directions).max()
        yield Floats(f"fₜ − f₀ for {name}", flow.outputs[::4] - flow.outputs[0], "==", moved, error=error)


@measured(
    r"""The integrated error is at most this, where $D = \sup_t \|K_t - K_\infty\|$ and
    $I = \int_0^T \|d\|_N$.""",
    bound=Formula("D*I/N", {"D": NONNEGATIVE, "I": NONNEGATIVE, "N": COUNT}, "upper"),
)
def integrated_error(run: Run, bound: Evaluator) -> Measurements:
    kernel = limit(SMOOTH, 3).ntk
    for name in DIRECTIONS:
        flow = run.shared(narrow_flow, name)
        pushed, push_error = integral(flow.directions @ kernel / N)
        effort, effort_error = integral(root_mean_square(flow.directions))
        found = root_mean_square(flow.outputs[::4] - flow.outputs[0] + pushed).max()
        distance = operator_norm(flow.kernels - kernel).max()
        error = flow.error.outputs + push_error + distance * effort_error
        yield Floats(name, found, "<=", bound(distance, effort[-1], N), error=error)

    # With K_t − K∞ = D·I and a constant direction, over unit time, the bound is attained.
    cases = [
        (0.2, [0.3, -0.1]),
        (6.0, [0.1, 0.2, 0.4]),
        (0.1, [5.0, -7.0, 1.0, 2.0]),
        (3.0, [9.0]),
        (0.3, [0.2]),
    ]
    errors = [root_mean_square(distance * np.array(d) / len(d)) for distance, d in cases]
    bounds = [bound(distance, root_mean_square(np.array(d)), len(d)) for distance, d in cases]
    yield Floats("a constant gap between the kernels", errors, "<=", bounds)


def root_mean_square(vectors: np.ndarray) -> np.ndarray:
    """The norm ‖·‖_N."""
    return np.sqrt((vectors**2).mean(axis=-1))


STEP_4_1 = Checks(
    [output_equation, integrated_error],
    [
        Slip("1/N dropped from ḟ", {"velocity": "-K_t @ d"}),
        Slip("K∞ for K_t in ḟ", {"velocity": "-K_inf @ d/N"}),
    ],
)
