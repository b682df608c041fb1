"""Random networks that several checks measure, and the limit that they are compared with."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from proofkit import Series, ntk

from .setting import BETA, N0, TARGETS, X

# The first hidden layer is much the wider, as in the order of the limits.
WIDER = 8
INITIAL_DRAWS = {16: 240, 64: 120, 256: 64, 1024: 64}  # by n₂
TRAINED_DRAWS = {16: 24, 128: 24, 512: 8, 4096: 20}  # by the width of the one hidden layer
TIMES = np.linspace(0, 2, 9)


@cache
def limit(activation: str, depth: int) -> Any:
    return ntk.limit(X, activation=activation, depth=depth, beta=BETA, layers=True)


def initialised(rng: np.random.Generator, activation: str) -> list[Any]:
    """Draws of a network of depth 3, for each width."""
    return [
        ntk.draw_initial(
            X, widths=(N0, WIDER * n, n, 1), activation=activation, beta=BETA, draws=count, seed=rng
        )
        for n, count in INITIAL_DRAWS.items()
    ]


def trained(rng: np.random.Generator, activation: str, width: int, output: float, speed: float) -> list[Any]:
    """Flows of squared loss at depth 2, with the output and the speed of time multiplied as given."""

    def direction(time: float, f: np.ndarray) -> np.ndarray:
        return speed * output * (output * f - TARGETS)

    networks = [ntk.Network((N0, width, 1), activation, BETA, seed=rng) for _ in range(TRAINED_DRAWS[width])]
    return [ntk.train(network, X, times=TIMES, direction=direction, rtol=1e-2) for network in networks]


def operator_norm(matrices: np.ndarray) -> np.ndarray:
    return np.linalg.norm(matrices, 2, axis=(-2, -1))


def drift(flow: Any) -> np.ndarray:
    """‖K_t − K₀‖ at each time."""
    return operator_norm(flow.kernels - flow.kernels[0])


def with_slope(label: str, sizes: Sequence[int], samples: Sequence[Any], slope: float) -> list[Series]:
    """The geometric mean at each size, and a line of the predicted slope through their centre."""
    logs, offsets = (
        np.array([np.log(values).mean() for values in samples]),
        np.log(sizes) - np.log(sizes).mean(),
    )
    return [
        Series(label, list(sizes), np.exp(logs).tolist(), "points"),
        Series(
            f"slope {slope:g} through {label}".replace("-", "−"),
            list(sizes),
            np.exp(logs.mean() + slope * offsets).tolist(),
            "dashed",
        ),
    ]
