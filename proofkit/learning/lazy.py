"""Whether a network meets the lazy-training condition L E₀ ≤ s²/4."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from proofkit.language import InputError
from proofkit.learning.lipschitz import lipschitz_above, lipschitz_below
from proofkit.ntk import inputs
from proofkit.ntk.network import Network

# Both sides are computed in float64, so a comparison closer than this decides nothing.
MARGIN = 1e-6


@dataclass(frozen=True)
class LazyCondition:
    """L is the Lipschitz constant of the Jacobian on the ball of radius 2E₀/s: all that the proof needs."""

    status: Literal["met", "not met", "unknown"]
    reason: str
    smin: float
    """s, the least singular value of the Jacobian; 0 if the kernel is singular to working precision."""
    residual: float
    """E₀ = ‖y − f(θ₀)‖."""
    lipschitz: tuple[float, float]
    """L lies between these."""

    @property
    def radius(self) -> float:
        """2E₀/s. If the condition is met, the flow stays this close to its start."""
        return 2 * self.residual / self.smin if self.smin else math.inf

    @property
    def allowed(self) -> float:
        """s²/4E₀, the largest L that meets the condition."""
        return self.smin**2 / (4 * self.residual) if self.residual else math.inf

    def __bool__(self) -> bool:
        raise TypeError("the answer may be unknown: compare `status` with 'met' or 'not met'")


def lazy_condition(network: Network, x: ArrayLike, y: ArrayLike, *, seed: int = 0) -> LazyCondition:
    """Test the hypothesis of the lazy-training theorem at the network's present parameters.

    "met" rests on an upper bound for L, and "not met" on two points whose Jacobians differ too much.
    Between the two the answer is "unknown". The condition is sufficient, not necessary: a network that
    does not meet it may still train lazily.
    """
    x = inputs.points(x, "x", network.widths[0])
    outputs, wanted = network(x), inputs.targets(y, len(x))
    if wanted.size != outputs.size:
        raise InputError(f"mismatched shapes: y has shape {wanted.shape}, the outputs {outputs.shape}")
    residual = float(np.linalg.norm(wanted.ravel() - outputs.ravel()))
    if network.parameters.size < outputs.size:
        return LazyCondition(
            "not met", "there are fewer parameters than targets", 0.0, residual, (0.0, math.inf)
        )
    spectrum = np.linalg.eigvalsh(network.ntk(x).reshape(outputs.size, -1))
    rounding = 8 * outputs.size * np.finfo(float).eps * spectrum[-1]
    if spectrum[0] <= rounding:
        repeated = len(np.unique(x, axis=0)) < len(x)
        reason = (
            "an input is repeated, so s = 0" if repeated else "the kernel is singular to working precision"
        )
        return LazyCondition("not met" if repeated else "unknown", reason, 0.0, residual, (0.0, math.inf))

    smin, margin = math.sqrt(spectrum[0]), MARGIN + 2 * rounding / spectrum[0]
    radius = 2 * residual / smin
    low = lipschitz_below(network, x, radius / (1 + margin), seed)
    high = lipschitz_above(network, x, radius * (1 + margin)) if residual else 0.0
    allowed = smin**2 / (4 * residual) if residual else math.inf
    status: Literal["met", "not met", "unknown"]
    if high * (1 + margin) <= allowed:
        status, reason = "met", f"L is at most {high:.3g}, and {allowed:.3g} is allowed"
    elif low > allowed * (1 + margin):
        status, reason = "not met", f"L is at least {low:.3g}, and only {allowed:.3g} is allowed"
    else:
        above = f"at most {high:.3g}" if math.isfinite(high) else "no upper bound is known"
        status, reason = "unknown", f"{allowed:.3g} is allowed; L is at least {low:.3g}, and {above}"
    return LazyCondition(status, reason, smin, residual, (low, high))
