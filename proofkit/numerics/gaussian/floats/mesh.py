"""The functions z ↦ f(s·z), for several s, as polynomials on one adaptive mesh."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import chebyshev, legendre

from proofkit.language.errors import InputError
from proofkit.numerics.gaussian.floats.pairs import EPS, Array

ORDER = 24
NODES, WEIGHTS = legendre.leggauss(ORDER)
TO_CHEBYSHEV = np.linalg.inv(chebyshev.chebvander(NODES, ORDER - 1))
# The Gaussian weight is negligible beyond REACH, and one cell's rule integrates it over a width of STEP.
REACH, STEP = 9.0, 4.5
# Beyond this the weight underflows.
FARTHEST = 36.0
TOLERANCE = 2e-14
MAX_SAMPLES = 2**21
# What the rounding of an argument may cost, where the function is steep enough to magnify it.
LEAST_ACCURACY = 1e-10


class TooRough(InputError):
    """No mesh of an acceptable size resolves the function."""


@dataclass(frozen=True, eq=False)
class KinkedFunction:
    """A Lipschitz function that is smooth between its kinks."""

    value: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    kinks: Callable[[float], Array]
    """At least those within the given distance of 0, in order."""
    narrow_cells: Callable[[float], Array]
    """The centres, in order, and the widths of at least those within the given distance of 0."""
    lipschitz: float
    """Outside the narrow cells."""
    slope_jumps: bool
    lines: Array | None
    """The intercept and slope of each piece, if all are straight."""

    def parity(self, deviation: float) -> int:
        """−1 if the function is odd, 1 if it is even, and otherwise 0, for variables up to this deviation."""
        centres, widths = self.narrow_cells(REACH * deviation)
        x = centres + widths * np.array([[-0.31], [0.07], [0.43]])
        alike = not x.size or np.allclose(self._parity * self.value(-x), self.value(x), 4 * EPS, 0)
        return self._parity if alike else 0

    @cached_property
    def _parity(self) -> int:
        """Judged to rounding on a fine grid."""
        kinks = self.kinks(64.0)
        between = (kinks[1:] + kinks[:-1]) / 2
        x = np.concatenate([np.geomspace(1e-6, 1e6, 1001), np.arange(0, 64, 2.0**-6), kinks, between])
        values, mirrored = self.value(x), self.value(-x)
        if len(kinks) and not np.allclose(kinks, -kinks[::-1], 4 * EPS, 0):
            return 0
        return next((sign for sign in (-1, 1) if np.allclose(sign * mirrored, values, 4 * EPS, 0)), 0)


def density(z: Array) -> Array:
    return np.exp(-0.5 * z * z) / np.sqrt(2 * np.pi)


def rule(low: Array, high: Array) -> tuple[Array, Array]:
    """Gauss–Legendre nodes and weights, a row for each cell."""
    half = (high - low)[:, None] / 2
    return (low + high)[:, None] / 2 + half * NODES, half * WEIGHTS


@dataclass(frozen=True, eq=False)
class Mesh:
    """`values` and `slopes` have the shape (cell, node, s). Each function is divided by its L² norm."""

    edges: Array
    kinks: Array
    gaussian_edges: Array
    values: Array
    slopes: Array
    norms: Array
    slope_norms: Array


def sample(function: KinkedFunction, deviations: Array, step: float = STEP) -> Mesh:
    """Bisect cells until f(s·z) and f′(s·z) are resolved for every s, which may be negative or zero."""
    reach, cells = _reach(function, deviations)
    step = step if reach == REACH else STEP / 2
    gaussian_edges = np.arange(-reach, reach + step / 2, step)
    widest, moving = np.abs(deviations).max(), deviations[deviations != 0]
    limit = MAX_SAMPLES // (ORDER * len(deviations))
    kinks = np.unique(function.kinks(reach * widest)[:, None] / moving)
    kinks = kinks[np.abs(kinks) < reach]
    # Most functions bend near 0, on a scale that a large variance makes small.
    graded = STEP / 4.0 ** np.arange(1, np.log2(max(widest, 1)) / 2 + 0.5)
    edges = np.unique(np.concatenate([gaussian_edges, kinks, graded, -graded]))
    low, high = edges[:-1], edges[1:]
    done: list[tuple[Array, Array, Array]] = []
    norms = slope_norms = jitter = np.zeros(len(deviations))
    while len(low):
        if len(low) + sum(len(part[0]) for part in done) > limit:
            raise TooRough(
                f"the activation varies too fast to integrate at variance {widest**2:.3g}: rescale the inputs"
            )
        z, weights = rule(low, high)
        weights, x = weights * density(z), z[:, :, None] * deviations
        values, slopes = function.value(x), function.slope(x)
        found = _norm(values, weights), _norm(slopes, weights)
        ends = function.value(np.stack([low, high])[:, :, None] * deviations)
        steepest = (
            np.maximum(function.lipschitz, np.abs(slopes).max(axis=1)) if cells.size else function.lipschitz
        )
        rough = _is_rough(low, high, slopes, ends, deviations, np.hypot(slope_norms, found[1]), steepest)
        if cells.size:
            rough |= spans_narrow_cells(
                low[:, None] * deviations, high[:, None] * deviations, cells, ORDER / 3
            )
            jitter = np.hypot(jitter, _jitter(z[~rough], slopes[~rough], weights[~rough]))
        fine = ~rough
        done.append((low[fine], values[fine], slopes[fine]))
        if rough.any():
            found = _norm(values[fine], weights[fine]), _norm(slopes[fine], weights[fine])
        norms, slope_norms = np.hypot(norms, found[0]), np.hypot(slope_norms, found[1])
        middle = (low[rough] + high[rough]) / 2
        low, high = np.concatenate([low[rough], middle]), np.concatenate([middle, high[rough]])
    starts, values, slopes = (np.concatenate(parts) for parts in zip(*done, strict=True))
    order = np.argsort(starts)
    if not np.isfinite(norms + slope_norms).all():
        raise InputError(f"the activation is not finite in float64 at a variance of {widest**2:.3g}")
    if cells.size and (jitter > LEAST_ACCURACY * slope_norms**2).any():
        raise _too_narrow(*cells[:, (cells[1] / np.abs(cells[0])).argmin()])
    values, slopes = values[order] / _nonzero(norms), slopes[order] / _nonzero(slope_norms)
    return Mesh(np.append(starts[order], reach), kinks, gaussian_edges, values, slopes, norms, slope_norms)


def _nonzero(values: Array) -> Array:
    return np.where(values > 0, values, 1)


def _norm(samples: Array, weights: Array) -> Array:
    flat = samples.reshape(-1, samples.shape[-1])
    size = _nonzero(np.abs(flat).max(axis=0, initial=0))
    return size * np.sqrt(weights.ravel() @ np.square(flat / size))


def _reach(function: KinkedFunction, deviations: Array) -> tuple[float, Array]:
    """How far out the mass lies, and the narrow cells. It passes REACH only if f is nearly 0 until then."""
    z = np.arange(-FARTHEST, FARTHEST + 1)[:, None]
    x = z * deviations
    size = np.abs(np.hstack([function.value(x), function.slope(x)])) * np.exp(-z * z / 4)
    peaks = size.max(axis=0)
    furthest = np.abs(z[(size > 1e-7 * peaks).any(axis=1)]).max(initial=0)
    faint = furthest + 1 > REACH or peaks[len(deviations) :].min() < 1e-6
    cells = function.narrow_cells((FARTHEST if faint else REACH) * np.abs(deviations).max())
    if cells.size:
        centres, widths = cells[:, np.abs(cells[0]) < FARTHEST * np.abs(deviations).max()]
        for unseen in np.flatnonzero(widths < 1024 * EPS * np.abs(centres))[:1]:
            raise _too_narrow(centres[unseen], widths[unseen])
        steepest = np.abs(function.slope(centres + widths * NODES[::3, None] / 2)).max(axis=0)
        z = np.minimum(np.abs(centres)[:, None] / np.maximum(np.abs(deviations), 1e-150), 2 * FARTHEST)
        counts = steepest[:, None] * np.exp(-z * z / 4) > 1e-7 * peaks[len(deviations) :]
        furthest = np.floor(z[counts]).max(initial=furthest)
    return min(FARTHEST, max(REACH, STEP * np.ceil((furthest + 1) / STEP))), cells


def spans_narrow_cells(starts: Array, ends: Array, cells: Array, ratio: float) -> np.ndarray:
    """For each row of intervals, whether one is over `ratio` times as wide as a narrow cell within it."""
    centres, widths = cells
    bounds = np.searchsorted(centres, np.stack([np.minimum(starts, ends), np.maximum(starts, ends)], axis=-1))
    narrowest = np.minimum.reduceat(np.append(widths, np.inf), bounds.ravel())[::2].reshape(starts.shape)
    too_wide = (bounds[..., 0] < bounds[..., 1]) & (np.abs(ends - starts) > ratio * narrowest)
    return np.asarray(too_wide.any(axis=1))


def _jitter(z: Array, slopes: Array, weights: Array) -> Array:
    """About how far the rounding of the nodes moves E f′(s·z)²."""
    change = np.diff(slopes**2, axis=1) / np.diff(z)[:, :, None]
    return EPS * np.sqrt(np.square(change * (z * weights)[:, 1:, None]).sum(axis=(0, 1)))


def _too_narrow(centre: float, width: float) -> InputError:
    return InputError(
        f"the activation changes within {width:.0e} of x = {centre:.6g}, which is too narrow for float64: "
        "give digits, for rigorous balls"
    )


def _is_rough(
    low: Array,
    high: Array,
    slopes: Array,
    ends: Array,
    deviations: Array,
    slope_norms: Array,
    lipschitz: float | Array,
) -> np.ndarray:
    """Cells where the slope's Chebyshev series has not died out, or where it misses some of the rise."""
    half, far = (high - low)[:, None] / 2, np.maximum(np.abs(low), np.abs(high))[:, None]
    near = np.maximum(far - 2 * half, 0)
    allowed = TOLERANCE * slope_norms / np.sqrt(np.minimum(half, 1)) * np.exp(near**2 / 4)
    # Rounding of the argument and of the result is noise that no bisection removes.
    allowed += 8 * EPS * (lipschitz + np.ptp(slopes, axis=1) * far / half)
    tail = np.abs(TO_CHEBYSHEV[-2:] @ slopes).max(axis=1)
    width = half * deviations
    missed = np.abs(width * (WEIGHTS @ slopes) - (ends[1] - ends[0]))
    noise = 64 * EPS * (np.abs(ends).sum(axis=0) + lipschitz * (1 + far * np.abs(deviations)))
    rough = (tail > allowed) | (missed > 16 * np.abs(width) * allowed + noise)
    return rough.any(axis=1) & (half > 16 * EPS * far + 1e-60)[:, 0]
