"""The gradient flows along which the bounds are tested. Each meets the theorem's hypotheses."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from proofkit import Run, learning, ntk


@dataclass(frozen=True)
class Example:
    """A flow beside its linearisation, with the theorem's constants."""

    name: str
    y: np.ndarray
    s: float
    L: float
    flow: ntk.Flow
    linear: ntk.Flow

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def residuals(self) -> np.ndarray:
        return np.linalg.norm(self.y - self.flow.outputs, axis=1)

    @property
    def E0(self) -> float:
        return float(self.residuals[0])

    @property
    def error(self) -> float:
        """The solver's estimate of the error in a residual's norm or in a distance."""
        return max(np.sqrt(self.n) * self.flow.error.outputs, self.flow.error.parameters)


def trained(
    name: str, model: ntk.Model | ntk.Network, x: np.ndarray, y: np.ndarray, s: float, L: float
) -> Example:
    times = np.linspace(0, 20 * len(y) / s**2, 81)
    flow, linear = ntk.train(model, x, y, times=times), ntk.train_linearised(model, x, y, times=times)
    return Example(name, y, s, L, flow, linear)


@cache
def quadratic(name: str, n: int, s: float, curvature: float, target: float) -> Example:
    """Output i is sθ_i + curvature·θ_i²/2, from θ = 0, so L = |curvature|. Only the first has far to go."""
    model = ntk.Model(
        lambda theta, x: s * theta + curvature * theta**2 / 2,
        lambda theta, x: np.diag(s + curvature * theta),
        np.zeros(n),
    )
    return trained(name, model, np.eye(n), target * np.eye(n)[0], s, abs(curvature))


def flattening(n: int, s: float, L: float, share: float) -> Example:
    """The slope falls as fast as L allows, which is the worst case, and L E₀ = share·s²."""
    return quadratic(f"f = {s:g}θ − {L / 2:.3g}θ²", n, s, -L, share * s**2 / L)


def steepening() -> Example:
    return quadratic("f = θ/4 + θ²/2", 1, 1 / 4, 1, 11 / 800)


def two_layer(rng: np.random.Generator, share: float) -> Example:
    """A tanh network whose targets lie as far from its first outputs as L E₀ ≤ share·s² allows."""
    network = ntk.Network((6, 256, 1), "tanh", beta=0.1, seed=rng)
    x = np.sqrt(6) * np.linalg.qr(rng.standard_normal((6, 4)))[0].T
    s, direction = np.sqrt(np.linalg.eigvalsh(network.ntk(x))[0]), rng.standard_normal(4)
    # A bound on a ball serves for any smaller one, so cap E₀ to keep 2E₀/s within it.
    L = learning.lipschitz_above(network, x, radius=2)
    E0 = min(share * s**2 / L, s)
    return trained(
        "tanh network", network, x, network(x)[:, 0] + E0 * direction / np.linalg.norm(direction), s, L
    )


def examples(run: Run, share: float = 1 / 4) -> list[Example]:
    """Flows with L E₀ ≤ share·s². Scales far from 1 expose a wrong power of s, L or E₀."""
    worst = [flattening(n, s, L, share) for n, s, L in ((3, 40, 1 / 30), (2, 1 / 20, 50))]
    return [*worst, steepening(), run.shared(two_layer, share)]
