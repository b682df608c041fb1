"""Fixed rules for integrals, series, limits and derivatives in floats.

Each takes a `shift` in [0, 1) that moves its grid, so that two runs differ by about the rule's error.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

Lead = Callable[[Any], Any]
_STEP = 1 / 12
SAMPLES = 4096
TAIL_REACH = 14  # standard deviations
_STRETCHES = ((1.0, SAMPLES), (2.5, 512), (7.0, 512))


def pieces(low: Any, high: Any, roots: list[Any], shift: float, lead: Lead) -> Iterator[tuple[Any, Any, Any]]:
    """Double-exponential nodes and weights between the roots, and which nodes may overflow unharmed."""
    downward = bool(np.all(np.isposinf(low)) or np.all(np.isneginf(high)))
    if downward:
        low, high = high, low
    below, above = bool(np.all(np.isinf(low))), bool(np.all(np.isinf(high)))
    orientation = -1.0 if downward else 1.0 if below or above else np.sign(high - low)
    low, high = np.minimum(low, high), np.maximum(low, high)
    cuts = [np.clip(root, low, high) for root in (roots or [0.0] * (below and above))]
    cuts += [end for end, infinite in ((low, below), (high, above)) if not infinite]
    ends = np.sort(np.stack(np.broadcast_arrays(*cuts)), axis=0)
    s = (np.arange(-42, 42) + shift) * _STEP
    grown, rate = np.exp(math.pi / 2 * np.sinh(s)), math.pi / 2 * np.cosh(s) * _STEP
    for end, side, infinite in ((ends[0], -1, below), (ends[-1], 1, above)):
        if infinite:
            yield (
                end + side * lead(grown),
                lead(grown * rate) * orientation,
                lead((grown > 25) | (grown < 1e-9)),
            )
    share = grown**2 / (1 + grown**2)
    for start, stop in itertools.pairwise(ends):
        if np.any(stop != start):
            weights = (stop - start) * lead(2 * rate * share / (1 + grown**2)) * orientation
            yield start + (stop - start) * lead(share), weights, lead(np.abs(s) > 2.5)


def endless(shift: float, lead: Lead) -> tuple[Any, Any, Any, Any]:
    """Steps and weights of a sum that fades out smoothly, and nodes and weights to integrate the rest."""
    middle, width = 100 + 20 * shift, 8.0
    steps = np.arange(180.0)
    s = (np.arange(-20, 150) + shift) / 40
    grown = np.exp(math.pi / 2 * np.sinh(s))
    nodes = 100 * grown

    def faded(x: np.ndarray) -> np.ndarray:
        return np.array([math.erfc((value - middle) / width) / 2 for value in x])

    rest = (1 - faded(nodes)) * nodes * math.pi / 2 * np.cosh(s) / 40
    return lead(steps), lead(faded(steps)), lead(nodes), lead(rest)


def overflow_to_zero(terms: Any, steps: Any) -> Any:
    """Late terms such as x**k/factorial(k) overflow, and alternating ones have no value between integers."""
    return np.where((steps > 40) & np.isnan(terms), 0.0, terms)


def slope(f: Callable[[Any], Any], x: Any, shift: float) -> Any:
    h = (np.abs(x) + 1e-3) * 1e-3 * (1 + shift)
    return (8 * (f(x + h) - f(x - h)) - f(x + 2 * h) + f(x - 2 * h)) / (12 * h)


def limit(f: Callable[[Any], Any], point: Any, shift: float) -> Any:
    """Richardson extrapolation. A shifted run comes from the other side, at a quite different distance."""
    h = 1e-3 * 30**shift * (-1 if shift and not np.all(np.isinf(point)) else 1)
    near = [f(np.sign(point) / (h * k) if np.all(np.isinf(point)) else point + h * k) for k in (1, 2, 3, 4)]
    return 4 * near[0] - 6 * near[1] + 4 * near[2] - near[3]


@cache
def _lattice(size: int) -> np.ndarray:
    """Multiples of square roots of primes, which fill a cube far more evenly than random points."""
    primes = itertools.islice(
        (n for n in itertools.count(2) if all(n % k for k in range(2, math.isqrt(n) + 1))), size
    )
    return np.arange(SAMPLES)[:, None] * np.sqrt(list(primes))


def gaussian_samples(
    size: int, jitter: np.random.Generator | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Points and weights for a standard Gaussian vector, and which points lie farthest out.

    Some of the points are stretched, so that the tails are sampled too. Their weights undo that.
    """
    from scipy.special import logsumexp, ndtri

    shift = (jitter or np.random.default_rng(0)).random(size)
    plain = ndtri((_lattice(size) + shift) % 1)
    points = np.concatenate([stretch * plain[:count] for stretch, count in _STRETCHES])
    squares = (points * points).sum(axis=1)
    densities = [math.log(n) - size * math.log(s) + squares * (1 - s**-2) / 2 for s, n in _STRETCHES]
    weights = np.exp(-logsumexp(densities, axis=0))
    return points, weights / weights.sum(), squares > (math.sqrt(size) + TAIL_REACH) ** 2
