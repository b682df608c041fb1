"""F6, measured: the kernel of a wide network hardly moves in training."""

import numpy as np

from proofkit import Evaluator, Formula, Measurements, Plot, Run, Series, Slip, Slope, measured

from ..notation import COUNT
from .setting import SMOOTH, Checks
from .simulations import TIMES, drift, trained, with_slope


@measured(
    r"""Along the flow of squared loss, $\sup_t \|K_t - K_0\|$ falls as a power of the width $n$. The network
    has one hidden tanh layer, its output is multiplied by the scale, and time by the speed.""",
    scale=Formula("1/sqrt(n)", {"n": COUNT}, "input"),
    speed=Formula("1", {"n": COUNT}, "input"),
    exponent="-1",
)
def kernel_drift(run: Run, scale: Evaluator, speed: Evaluator, exponent: Evaluator) -> Measurements:
    # Narrower networks leave the lazy regime, and the power law has not set in there.
    widths, drifts = [128, 512, 4096], []
    for n in widths:
        c, v = round(float(scale(n) * np.sqrt(n)), 12), float(speed(n))
        # The kernel that drives the outputs of c·f, when time runs v times as fast, is v c² J Jᵀ.
        drifts.append(v * c**2 * np.array([drift(flow) for flow in run.shared(trained, SMOOTH, n, c, v)]))
    largest = [paths.max(axis=1) for paths in drifts]
    yield Plot(
        "Kernel drift in training, by width",
        "width n",
        "sup ‖Kₜ − K₀‖",
        with_slope("the geometric means", widths, largest, exponent()),
        log_x=True,
        log_y=True,
        caption="The fact promises only that the drift vanishes. For a smooth activation it falls like 1/n.",
    )
    yield Plot(
        "Kernel drift in training, over time",
        "time t",
        "‖Kₜ − K₀‖",
        [
            Series(f"n = {n}", TIMES[1:].tolist(), np.median(paths, axis=0)[1:].tolist())
            for n, paths in zip(widths, drifts, strict=True)
        ],
        log_y=True,
        caption="The median over independent networks.",
    )
    yield Slope("drift against width", widths, largest, "==", exponent())


F6 = Checks([kernel_drift], [Slip("1/n scaling with time sped up by n", {"scale": "1/n", "speed": "n"})])
