"""Confidence intervals. Each misses the truth with probability at most `alpha`, entry by entry."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy

FEWEST_SAMPLES = 8


class ConfidenceInterval(NamedTuple):
    estimate: Any
    low: Any
    high: Any


def _student_width(alpha: float, freedom: Any, skewness: Any) -> Any:
    """Student's quantile, widened by the Cornish-Fisher term for an estimate of this skewness."""
    normal = -scipy.special.ndtri(alpha / 2)
    return -scipy.special.stdtrit(freedom, alpha / 2) + np.abs(skewness) * (2 * normal**2 + 1) / 6


def _ratio(numerator: Any, denominator: Any) -> Any:
    """A quotient of moments, which is 0 for samples with no spread."""
    return numerator / np.where(denominator > 0, denominator, np.inf)


def mean_interval(samples: np.ndarray, alpha: float) -> ConfidenceInterval:
    """For the mean along the first axis. Asymptotic: exact only for normal samples."""
    count, mean = len(samples), samples.mean(axis=0)
    centred = samples - mean
    squares = centred * centred
    error = np.sqrt(squares.sum(axis=0) / (count * (count - 1)))
    skewness = _ratio((squares * centred).mean(axis=0) / count**2, error**3)
    width = error * _student_width(alpha, count - 1, skewness)
    return ConfidenceInterval(mean, mean - width, mean + width)


def bounded_mean_interval(samples: np.ndarray, span: float, alpha: float) -> ConfidenceInterval:
    """For samples in a range of length `span`: the empirical Bernstein bound of Maurer and Pontil."""
    count, mean = len(samples), samples.mean(axis=0)
    level = math.log(4 / alpha)
    width = np.sqrt(2 * samples.var(axis=0, ddof=1) * level / count) + 7 * span * level / (3 * (count - 1))
    return ConfidenceInterval(mean, mean - width, mean + width)


def proportion_interval(hits: np.ndarray, trials: np.ndarray, alpha: float) -> ConfidenceInterval:
    """The exact interval of Clopper and Pearson."""
    misses = trials - hits
    low = np.where(hits > 0, scipy.special.betaincinv(np.maximum(hits, 1), misses + 1, alpha / 2), 0.0)
    high = np.where(misses > 0, 1 - scipy.special.betaincinv(np.maximum(misses, 1), hits + 1, alpha / 2), 1.0)
    return ConfidenceInterval(hits / trials, low, high)


def slope_interval(sizes: Sequence[float], samples: Sequence[np.ndarray], alpha: float) -> ConfidenceInterval:
    """For the least-squares slope of the mean logarithm against the logarithm of the size.

    The spread may differ between sizes, so the degrees of freedom are Welch's.
    """
    centred = np.log(sizes) - np.log(sizes).mean()
    weights = centred / (centred @ centred)
    logs = [np.log(values) for values in samples]
    counts = np.array([len(values) for values in logs])
    slope = weights @ [values.mean() for values in logs]
    variances = weights**2 * [values.var(ddof=1) for values in logs] / counts
    third = weights**3 @ ([((values - values.mean()) ** 3).mean() for values in logs] / counts**2)
    error = np.sqrt(variances.sum())
    freedom = max(1.0, _ratio(error**4, (variances**2 / (counts - 1)).sum()))
    width = error * _student_width(alpha, freedom, _ratio(third, error**3))
    return ConfidenceInterval(slope, slope - width, slope + width)


def _band(count: int, alpha: float) -> float:
    """How far an empirical distribution function may stray: Dvoretzky, Kiefer, Wolfowitz and Massart."""
    return math.sqrt(math.log(2 / alpha) / (2 * count))


def distance_to_law(samples: np.ndarray, cdf: Callable[[Any], Any], alpha: float) -> tuple[float, float]:
    """The Kolmogorov distance to a continuous law, and the most that chance explains."""
    count = len(samples)
    levels = np.asarray(cdf(np.sort(samples)), dtype=float)
    below = levels - np.arange(count) / count
    return float(np.maximum(below, 1 / count - below).max()), _band(count, alpha)


def distance_between(first: np.ndarray, second: np.ndarray, alpha: float) -> tuple[float, float]:
    """The Kolmogorov distance between two samples, and the most that chance explains."""
    pooled = np.concatenate([first, second])
    one, other = (
        np.searchsorted(np.sort(part), pooled, side="right") / len(part) for part in (first, second)
    )
    return float(np.abs(one - other).max()), _band(len(first), alpha / 2) + _band(len(second), alpha / 2)
