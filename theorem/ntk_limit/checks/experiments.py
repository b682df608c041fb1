"""Which hypotheses the conclusion needs, and which only this proof does. The audit runs these."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import numpy as np

from proofkit import Balls, Experiment, Floats, Measurements, Proportion, Run, Slope, measured, ntk

from .setting import BETA, KINKED, N0, SMOOTH, TARGETS, X
from .simulations import TIMES, drift, operator_norm, trained
from .step_4_1 import integrated_error


@measured(
    """Without a bias, a zero input has variance 0. Step 1.1 then fails, and Σ̇ depends on the value chosen
    for s at the kink of relu. No counterexample to the conclusion is known here."""
)
def no_bias(run: Run) -> Measurements:
    network = ntk.Network((N0, 100, 1), KINKED, 0, seed=run.rng)
    yield Floats("preactivations on the kink", network.preactivations(np.zeros((1, N0)))[0], "==", 0)
    one, other = (ntk.gaussian.enclose(f"({s})**2", 0) for s in ("step(x)", "1 - step(-x)"))
    yield Balls("Σ̇ for s(0) = 0 and for s(0) = 1", one, "!=", other)


@measured(
    """F6 does not apply to relu, yet its kernel's drift still falls with the width. No counterexample to the
    conclusion is known here."""
)
def kinked_training(run: Run) -> Measurements:
    widths = [16, 128, 4096]
    drifts = [[drift(flow).max() for flow in run.shared(trained, KINKED, n, 1.0, 1.0)] for n in widths]
    yield Slope("drift against width", widths, drifts, "<", 0)


@measured(
    """For σ = √|u|, s² = 1/(4|u|) is not integrable at 0, so Σ̇ is infinite: each further factor of 1000
    closer to 0 adds more than 1 to it. The kernel grows with the width."""
)
def square_root_activation(run: Run) -> Measurements:
    cuts = [Fraction(1, 1000**k) for k in (1, 2, 3)]
    parts = [
        ntk.gaussian.enclose(f"step(Abs(x) - {cut})/(4*Max(Abs(x), {cut}))", 1, digits=6) for cut in cuts
    ]
    yield Balls(
        "what the next shell adds to Σ̇", [after - before for before, after in pairwise(parts)], ">", 1
    )

    def kernel(width: int) -> np.ndarray:
        """At depth 2, for an input with Σ¹ = 1."""
        u, outer = run.rng.standard_normal((2, 1000, width))
        return (np.abs(u) + outer**2 / (4 * np.abs(u))).mean(axis=1) + float(BETA) ** 2

    widths = [4, 64, 4096]
    yield Slope("K₀ against width", widths, list(map(kernel, widths)), ">", 0)


@measured(
    """With tanh on the output, the kernel gains the factor s(f(x))², which stays random: two independent
    networks of width 2048 still tend to differ by more than 0.1."""
)
def nonlinear_output(run: Run) -> Measurements:
    draws = ntk.draw_initial(
        X[:1], widths=(N0, 2048, 1), activation=SMOOTH, beta=BETA, draws=1000, seed=run.rng
    )
    linear = draws.ntk.ravel()
    squashed = linear * (1 - np.tanh(draws.outputs.ravel()) ** 2) ** 2
    with_tanh, without = (
        np.abs(np.subtract(*kernels.reshape(2, -1))) > 0.1 for kernels in (squashed, linear)
    )
    yield Proportion("pairs that differ", with_tanh.sum(), len(with_tanh), ">", 1 / 2)
    yield Proportion("with the linear output", without.sum(), len(without), "<", 1 / 2)


@measured(
    "With a direction that grows like √n, the drift of the kernel stays above 0.1 at every width tried."
)
def growing_direction(run: Run) -> Measurements:
    widths = [64, 512, 4096]

    def largest_drift(width: int) -> float:
        network = ntk.Network((N0, width, 1), SMOOTH, BETA, seed=run.rng)
        return drift(ntk.train(network, X, times=TIMES, direction=np.sqrt(width) * TARGETS, rtol=1e-3)).max()

    drifts = np.array([[largest_drift(width) for _ in range(40)] for width in widths])
    yield Floats("drift", drifts, ">", 0.1)
    yield Slope("drift against width", widths, drifts, ">", -1 / 4)


@measured("With as many inputs as neurons, ‖K₀ − K∞‖ grows with the width.")
def growing_sample(run: Run) -> Measurements:
    widths, errors = [8, 32, 256], []
    for width in widths:
        x = run.rng.standard_normal((width, N0))
        kernel = ntk.limit(x, activation=KINKED, depth=2, beta=BETA).ntk
        networks = [ntk.Network((N0, width, 1), KINKED, BETA, seed=run.rng) for _ in range(100)]
        errors.append([operator_norm(network.ntk(x) - kernel) for network in networks])
    yield Slope("error against width", widths, errors, ">", 0)


weaker_bound = replace(
    integrated_error.replacing({"bound": "D*I"}),
    statement="Without the factor 1/N the bound on the integrated error is weaker, and it still holds.",
)

EXPERIMENTS = [
    Experiment("theorem", "β > 0", "breaks this proof", no_bias),
    Experiment("theorem", "σ″ is bounded", "breaks this proof", kinked_training),
    Experiment("theorem", "σ is Lipschitz", "breaks the conclusion", square_root_activation),
    Experiment("theorem", "the output is linear", "breaks the conclusion", nonlinear_output),
    Experiment("theorem", "∫‖d‖ is bounded", "breaks the conclusion", growing_direction),
    Experiment("theorem", "N is fixed", "breaks the conclusion", growing_sample),
    Experiment("4.1", "the factor 1/N in the upper bound", "not needed", weaker_bound),
]
