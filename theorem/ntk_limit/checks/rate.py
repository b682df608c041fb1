"""The certified rate for one hidden layer, beside the errors of random networks."""

import numpy as np

from proofkit import Evaluator, Formula, Measurements, Plot, Proportion, Run, Series, measured, ntk

from ..notation import COUNT, NONNEGATIVE, POSITIVE
from .setting import BETA, N0, SMOOTH, Checks, X
from .simulations import limit

WIDTHS, DRAWS = [16, 64, 256, 1024], 400
CONSTANTS = {"a": "real", "Lip": NONNEGATIVE, "S": NONNEGATIVE, "R": POSITIVE, "n": COUNT}
CHANCE = 1 / 10


@measured(
    r"""With tanh, the bound on $P(|K_0 - K_\infty| > \varepsilon)$ is $1/10$ at this $\varepsilon$. The
    errors of random networks exceed it less often.""",
    threshold=Formula("sqrt(10*(16*a**4 + 48*Lip**4*R**2 + 6*S**4*R**2)/n)", CONSTANTS, "input"),
)
def beside_measured_errors(run: Run, threshold: Evaluator) -> Measurements:
    expected = limit(SMOOTH, 2)
    largest = expected.layers[0].nngp[:2, :2].diagonal().max()
    errors = np.abs(
        [
            ntk.draw_initial(
                X[:2], widths=(N0, n, 1), activation=SMOOTH, beta=BETA, draws=DRAWS, seed=run.rng
            ).ntk[:, 0, 1]
            - expected.ntk[0, 1]
            for n in WIDTHS
        ]
    )
    bounds = threshold(0, 1, 1, largest, np.array(WIDTHS))
    yield Proportion("errors above it", (errors > bounds[:, None]).sum(axis=1), DRAWS, "<", CHANCE)
    yield Plot(
        "The certified rate, beside measured errors",
        "width n",
        "|K₀ − K∞| at one pair of inputs",
        [
            Series("certified: exceeded with probability at most 1/10", WIDTHS, bounds.tolist(), "dashed"),
            Series(
                "measured: exceeded in 1/10 of the networks",
                WIDTHS,
                np.quantile(errors, 1 - CHANCE, axis=1).tolist(),
                "points",
            ),
        ],
        log_x=True,
        log_y=True,
        caption="One hidden tanh layer. Both fall like 1/√n; the certified constant is far from the best.",
    )


RATE = Checks([beside_measured_errors])
