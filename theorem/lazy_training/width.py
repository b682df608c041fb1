"""The lazy condition on two-layer networks, as the width grows."""

from __future__ import annotations

import numpy as np

from proofkit import (
    Evaluator,
    Floats,
    Formula,
    Measurements,
    Note,
    Plot,
    Run,
    Series,
    Statement,
    learning,
    measured,
    ntk,
    theorem,
)

from .notation import COUNT, POSITIVE, SHAPES

WIDTHS = (4, 32, 256, 2048, 16384)


def conditions(rng: np.random.Generator) -> list[learning.LazyCondition]:
    """Three orthogonal inputs, and targets at distance 1 from the first outputs."""
    x, found = np.sqrt(3) * np.eye(3), []
    for width in WIDTHS:
        network = ntk.Network((3, width, 1), "tanh", beta=0.1, seed=rng)
        found.append(learning.lazy_condition(network, x, network(x)[:, 0] + 1 / np.sqrt(3)))
    return found


@measured(
    r"With $L$ on the ball of radius $2E_0/s$, the ratio $4LE_0/s^2$ is above 1 at width 4, and below 1 at "
    "width 16,384."
)
def condition_against_width(run: Run) -> Measurements:
    low, high = np.array([np.divide(found.lipschitz, found.allowed) for found in run.shared(conditions)]).T
    yield Floats("Width 4, by a lower bound on L", low[0], ">", 1)
    yield Floats("Width 16,384, by an upper bound on L", high[-1], "<", 1)
    yield Plot(
        "The lazy condition against width",
        "width m",
        "4 L E₀ / s²",
        [
            Series("upper bound", WIDTHS, high.tolist()),
            Series("lower bound", WIDTHS, low.tolist()),
            Series("threshold", [WIDTHS[0], WIDTHS[-1]], [1, 1], "dashed"),
        ],
        log_x=True,
        log_y=True,
        caption="Two-layer tanh networks on three orthogonal inputs, with E₀ = 1. "
        "The condition is met where the upper bound is below the threshold.",
    )


def least_singular_values(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """s, and the root of the kernel's largest diagonal entry, on the first 4, 16 and 64 inputs."""
    x = rng.standard_normal((64, 8))
    K = ntk.Network((8, 1024, 1), "tanh", beta=0.1, seed=rng).ntk(
        x / np.linalg.norm(x, axis=1)[:, None] * np.sqrt(8)
    )
    return np.sqrt([np.linalg.eigvalsh(K[:n, :n])[0] for n in (4, 16, 64)]), np.sqrt(K.diagonal().max())


@measured(r"For one tanh network in dimension 8, $s$ falls as $n$ goes from 4 to 16 to 64.")
def s_falls_with_n(run: Run) -> Measurements:
    s, diagonal = run.shared(least_singular_values)
    yield Floats("s at n = 4, against the diagonal", s[0], "<=", diagonal)
    yield Floats("s at n = 16, against n = 4", s[1], "<", s[0])
    yield Floats("s at n = 64, against n = 16", s[2], "<", s[1])


def scaled_bounds(rng: np.random.Generator) -> list[float]:
    networks = (ntk.Network((1, width, 1), "tanh", beta=0, seed=rng) for width in WIDTHS)
    return [learning.lipschitz_above(network, [[1.0]], radius=1) for network in networks]


@measured(
    "On the ball of radius 1, for tanh networks with one unit input, an upper bound on L stays below this.",
    order=Formula("8*sqrt(log(m)/m)", {"m": "int [4, oo)"}, role="input"),
)
def local_constant_falls(run: Run, order: Evaluator) -> Measurements:
    yield Floats("Widths 4 to 16,384", run.shared(scaled_bounds), "<=", order(WIDTHS))


wide = theorem(
    "width",
    r"""For a two-layer network at its Gaussian start, with the samples fixed, $s$ and $E_0$ settle as the
    width $m$ grows, while $L$ falls. So a wide enough network meets the lazy condition.""",
    condition_against_width,
    title="Wide networks are lazy",
    unchecked="One activation and one set of inputs are measured, at five widths.",
    constrains=[],
    notes=[
        Note(
            r"""The notes say that $s = \Omega(\sqrt{n})$. But $s^2$ is at most each diagonal entry of $K$
            (take $u$ to be a basis vector), and those stay bounded. At a fixed input dimension $s = O(1)$,
            and it can fall with $n$.""",
            [
                Statement("smin(J)*norm(u) <= norm(J.T @ u)", {**SHAPES, "u": "vector(n)"}, ["p >= n"]),
                s_falls_with_n,
            ],
        ),
        Note(
            r"""The notes say that $L = O(1/\sqrt{m})$. When both layers train, the global constant is in
            general infinite: the second derivative of a neuron $a \sigma(w)/\sqrt{m}$ grows without bound in
            $a$, as it does here for $\sigma = \cos$ at $w = 0$. The proof needs $L$ only on a ball of fixed
            radius above $2E_0/s$. There $L = O(\sqrt{\log m/m})$, for Gaussian outer weights and bounded
            $\sigma'$ and $\sigma''$.""",
            [
                Statement(
                    "Diff(Diff(a*cos(w)/sqrt(m), w), w) == -a*cos(w)/sqrt(m)",
                    {"a": POSITIVE, "w": "real", "m": COUNT},
                ),
                local_constant_falls,
            ],
        ),
    ],
)

NODES = [wide]
