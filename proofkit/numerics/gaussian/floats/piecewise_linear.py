"""Piecewise linear functions at correlations near ±1.

At |ρ| = 1 both expectations are integrals of quadratics against the density. By Price's theorem, what they
lose as the angle θ opens is a sum, over pairs of kinks, of integrals of the bivariate density over the angle.
With t = tan(θ/2) those are power series in t² that converge fast, with no cancellation as θ → 0.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.special import erfcx, ndtr

from proofkit.numerics.gaussian.floats.mesh import density
from proofkit.numerics.gaussian.floats.pairs import CLOSE, Array, Indices, Pairs, inverse

FAR = 40.0
NARROW = 0.25
NARROW_RULE = np.polynomial.legendre.leggauss(6)
NEGLIGIBLE = 1e-17
# Pairs whose terms cancel by more than this factor, or with 1 − |ρ| above MAX_SLACK, are left to quadrature.
MAX_CANCELLATION = 200
MAX_SLACK = 0.5


class ScaledPieces:
    """The function z ↦ f(s·z) for each s and then for each −s, with its pieces in the order of z."""

    def __init__(
        self, kinks: Array, lines: Array, deviations: Array, norms: Array, slope_norms: Array
    ) -> None:
        def both(positive: Array, negative: Array) -> Array:
            return np.concatenate(np.broadcast_arrays(positive, negative[::-1], deviations)[:2], axis=1)

        places = np.clip(kinks[:, None] * inverse(deviations), -FAR, FAR)
        intercepts, slopes = lines[:, :1] * inverse(norms), lines[:, 1:] * inverse(slope_norms)
        self.kinks = both(places, -places)
        self.edges = np.pad(self.kinks, ((1, 1), (0, 0)), constant_values=((-FAR, FAR), (0, 0)))
        self.cumulative, self.tail, self.density = ndtr(self.edges), ndtr(-self.edges), density(self.edges)
        self.intercepts, self.slopes = both(intercepts, intercepts), both(slopes, slopes)
        self.jumps = np.diff(self.slopes, axis=0)
        gain = deviations * slope_norms * inverse(norms)
        self.gain = np.concatenate([gain, -gain])
        """The normalised f(s·z) has this times the normalised f′(s·z) as its derivative."""
        self.count = len(deviations)
        self.usable = (deviations > 1e-100) & (norms > 1e-100) & (slope_norms > 1e-100)


def evaluate(
    u: ScaledPieces, v: ScaledPieces, pairs: Pairs, with_angles: bool, mirrored: bool
) -> tuple[Array, np.ndarray]:
    """The three rows of `Tables.evaluate`, and the pairs for which they are not accurate.

    `mirrored` says that the function is odd or even.
    """
    i, j = pairs.row, pairs.column + v.count * pairs.opposed
    gain = u.gain[i] * v.gain[j]
    apart, slopes = _aligned(u, v, i, j, -1, mirrored)
    slope_loss, value_loss, cancellation = _losses(
        u, v, i, j, np.minimum(pairs.slack, MAX_SLACK), np.abs(gain), mirrored
    )
    loss = gain * (pairs.slack * slopes - value_loss)
    below = np.abs(apart + loss)
    above = 2 - below
    if with_angles and len(close := np.flatnonzero(above < CLOSE)):
        above[close] = np.abs(_aligned(u, v, i[close], j[close], 1, mirrored)[0] - loss[close])
    doubtful = (cancellation > MAX_CANCELLATION) | (pairs.slack > MAX_SLACK)
    doubtful |= ~(u.usable[i] & v.usable[pairs.column])
    return np.array([below, above, slopes - slope_loss]), doubtful


def _couples(count: int, mirrored: bool) -> Iterator[tuple[int, int, int]]:
    """Each pair of indices, and how many it stands for: mirror images contribute alike."""
    for p, q in product(range(count), repeat=2):
        image = (count - 1 - p, count - 1 - q) if mirrored else (p, q)
        if (p, q) <= image:
            yield p, q, 1 + ((p, q) != image)


def _aligned(
    u: ScaledPieces, v: ScaledPieces, i: Indices, j: Indices, sign: int, mirrored: bool
) -> tuple[Array, Array]:
    """½ E (F + sign·G)² and the product of the slopes, when both are functions of one variable."""
    squares, slopes = np.zeros(len(i)), np.zeros(len(i))
    edges_u, edges_v = u.edges.take(i, axis=1), v.edges.take(j, axis=1)
    for p, q, copies in _couples(len(u.slopes), mirrored):
        low, high = np.maximum(edges_u[p], edges_v[q]), np.minimum(edges_u[p + 1], edges_v[q + 1])
        if not len(met := np.flatnonzero(low < high)):
            continue
        low, high, m, n = low[met], high[met], i[met], j[met]
        constant = u.intercepts[p][m] + sign * v.intercepts[q][n]
        rate = (u.gain * u.slopes[p])[m] + (sign * v.gain * v.slopes[q])[n]
        mass = np.where(
            low > 0,
            np.minimum(u.tail[p][m], v.tail[q][n]) - np.maximum(u.tail[p + 1][m], v.tail[q + 1][n]),
            np.minimum(u.cumulative[p + 1][m], v.cumulative[q + 1][n])
            - np.maximum(u.cumulative[p][m], v.cumulative[q][n]),
        )
        square = (constant**2 + rate**2) * mass
        square += rate * (
            (2 * constant + rate * low) * density(low) - (2 * constant + rate * high) * density(high)
        )
        if len(narrow := np.flatnonzero((high - low) * np.maximum(np.abs(low), 1) < NARROW)):
            # Differences of Φ cancel over a short interval.
            half = (high[narrow] - low[narrow]) / 2
            z = low[narrow] + half * (1 + NARROW_RULE[0][:, None])
            weights = density(z)
            mass[narrow] = half * (NARROW_RULE[1] @ weights)
            square[narrow] = half * (NARROW_RULE[1] @ (weights * (constant[narrow] + rate[narrow] * z) ** 2))
        squares[met] += square * (copies / 2)
        slopes[met] += (copies * u.slopes[p])[m] * v.slopes[q][n] * mass
    return squares, slopes


def _losses(
    u: ScaledPieces, v: ScaledPieces, i: Indices, j: Indices, slack: Array, gain: Array, mirrored: bool
) -> Array:
    """Σ jump · jump · ∫₀^θ w(α) · (bivariate density) · sin α dα for w = 1 and w = cos α − cos θ.

    The third row bounds the size of the terms that were summed.
    """
    result = np.zeros((3, len(i)))
    squared = np.maximum(slack / (2 - slack), 1e-100)
    tangent = np.sqrt(squared)
    importance = tangent * (1 + gain * squared)
    for p, q, copies in _couples(len(u.kinks), mirrored):
        h, k, jumps = u.kinks[p][i], v.kinks[q][j], (copies * u.jumps[p])[i] * v.jumps[q][j]
        a, b = np.abs(h - k) / 2, np.abs(h + k) / 2
        ratio = a / tangent
        exponent = a * b - (b * b * (1 - squared) + ratio * ratio) / 2
        size = np.abs(jumps) * importance * np.exp(np.maximum(exponent, -700))
        if not len(live := np.flatnonzero(size > NEGLIGIBLE * tangent)):
            continue
        result[2] += size / np.pi
        a, b, ratio, t2 = a[live], b[live], ratio[live], squared[live]
        factor = jumps[live] * tangent[live] / np.pi * np.exp(-(a * a + b * b + ratio * ratio) / 2)
        first, second = _power_series(ratio, -b * b * t2 / 2, t2, np.abs(factor) * (1 + gain[live] * t2))
        result[0, live] += factor * first
        result[1, live] += factor * second * (2 * t2 / (1 + t2))
    return result


def _power_series(ratio: Array, exponent: Array, t2: Array, weight: Array) -> tuple[Array, Array]:
    """∫₀¹ g(y) dy and ∫₀¹ g(y)(1 − y²)/(1 + t²y²) dy.

    Here g = exp(ratio²(1 − 1/y²)/2 + exponent·y²)/(1 + t²y²). Integration by parts gives the moments of the
    first factor, one from another, and the rest is expanded in y².
    """
    r2, decay = -ratio * ratio, -t2
    moment = 1 - ratio * np.sqrt(np.pi / 2) * erfcx(ratio / np.sqrt(2))
    power, once, twice = np.ones_like(t2), np.ones_like(t2), np.ones_like(t2)
    first, second = np.zeros_like(t2), np.zeros_like(t2)
    for n in range(1, 200):
        following = (1 + r2 * moment) * (1 / (2 * n + 1))
        first += once * moment
        second += twice * (moment - following)
        moment = following
        power *= exponent
        power *= 1 / n
        once *= decay
        once += power
        twice *= decay
        twice += once
        if n % 3 == 0 and np.max(weight * (np.abs(twice) + np.abs(power))) < NEGLIGIBLE * n * np.sqrt(
            t2.max()
        ):
            break
    return first, second
