"""Direct quadrature, for any function, variance and correlation.

Write the standardised pair as √ρ·A + √(1 − ρ)·B₁ and √ρ·A + √(1 − ρ)·B₂. Given A the two are independent,
so each function is smoothed over B once, whatever its partner, and one integral over A is left.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from proofkit.numerics.gaussian.floats import mesh
from proofkit.numerics.gaussian.floats.mesh import ORDER, Mesh
from proofkit.numerics.gaussian.floats.pairs import Array, Indices

PIECES_AT_ONCE = 512
# From this √(1 − ρ) on, the conditional variance may be taken as a difference of two variances.
WIDE = 0.02


@dataclass(frozen=True, eq=False)
class Smoothed:
    """Conditional means given A, a row for each s, scaled so that a dot product is an expectation."""

    values: Array
    slopes: Array
    spread: Array
    """The mean conditional variance of each function."""


def smooth(grid: Mesh, slack: float, with_spread: bool) -> Smoothed:
    """Smooth every function of the mesh for a correlation of 1 − `slack`."""
    shared, own = np.sqrt(max(1 - slack, 1e-60)), np.sqrt(max(slack, 1e-60))
    edges = _outer_edges(grid, shared, own)
    a, weights = (part.ravel() for part in mesh.rule(edges[:-1], edges[1:]))
    weights, centres = weights * mesh.density(a), shared * a
    pointwise = with_spread and own < WIDE
    knots, samples = grid.edges, np.concatenate([grid.values, grid.slopes], axis=2)
    if not pointwise:
        knots, samples = _coarsen(knots, samples, own)
    series = mesh.TO_CHEBYSHEV @ samples
    count = grid.values.shape[2]
    means, spread = np.zeros((len(a), 2 * count)), np.zeros(count)

    # The window of B around each centre is cut at the Gaussian's edges and at the mesh's.
    window = centres[:, None] + own * grid.gaussian_edges
    cells = np.searchsorted(knots[1:-1], window)
    bounds = np.concatenate([[0], np.cumsum(cells[:, -1] - cells[:, 0] + window.shape[1] - 1)])
    cuts = np.unique(np.searchsorted(bounds, np.arange(0, bounds[-1], PIECES_AT_ONCE), side="right") - 1)
    for start, stop in zip(cuts, [*cuts[1:], len(a)], strict=True):
        owner, cell, b, masses = _pieces(
            knots, grid.gaussian_edges, centres[start:stop], own, cells[start:stop]
        )
        low, high = knots[cell, None], knots[cell + 1, None]
        local = (centres[start:stop][owner, None] - (low + high) / 2 + own * b) * (2 / (high - low))
        basis = _chebyshev(np.clip(local, -1, 1))
        first, last = cell.min(), cell.max() + 1
        operator = np.zeros((stop - start, last - first, ORDER))
        runs = np.flatnonzero(np.diff(owner * last + cell, prepend=-1))
        moments = np.einsum("kpn,pn->kp", basis, masses)
        operator[owner[runs], cell[runs] - first] = np.add.reduceat(moments, runs, axis=1).T
        means[start:stop] = operator.reshape(stop - start, -1) @ series[first:last].reshape(-1, 2 * count)
        if pointwise:
            deviations = basis.transpose(1, 2, 0) @ series[cell, :, :count]
            deviations -= means[start + owner, None, :count]
            deviations *= deviations
            spread += (masses * weights[start + owner, None]).ravel() @ deviations.reshape(-1, count)
    if with_spread and not pointwise:
        z, masses = mesh.rule(grid.edges[:-1], grid.edges[1:])
        spread = _variance(grid.values.reshape(-1, count), (masses * mesh.density(z)).ravel())
        spread -= _variance(means[:, :count], weights)
    features = np.ascontiguousarray(means.T) * np.sqrt(weights)
    return Smoothed(features[:count], features[count:], spread)


def _variance(samples: Array, weights: Array) -> Array:
    return weights @ np.square(samples - weights @ samples)


def _coarsen(knots: Array, samples: Array, own: float) -> tuple[Array, Array]:
    """Merge runs of narrow cells. Across a run the Gaussian is a polynomial, so it sees only a projection."""
    narrow, group = np.diff(knots) < own, np.floor((knots[:-1] + knots[1:]) / (4 * own))
    opens = np.concatenate([[True], ~(narrow[:-1] & narrow[1:] & (group[:-1] == group[1:]))])
    if opens.mean() > 0.75:
        return knots, samples
    merged, run = np.append(knots[:-1][opens], knots[-1]), np.cumsum(opens) - 1
    start, half = merged[run], np.diff(merged)[run] / 2
    local, weights = mesh.rule((knots[:-1] - start) / half - 1, (knots[1:] - start) / half - 1)
    lagrange = _chebyshev(local).transpose(1, 2, 0) @ mesh.TO_CHEBYSHEV
    projections = (lagrange * weights[:, :, None] / mesh.WEIGHTS).mT @ samples
    return merged, np.add.reduceat(projections, np.flatnonzero(opens))


def _outer_edges(grid: Mesh, shared: float, own: float) -> Array:
    """Smoothing rounds off kinks and narrow cells on the scale `own`, and leaves wide cells as they were."""
    step, inner = 4 * own, grid.edges[1:-1]
    widths = np.diff(grid.edges)
    sharp = np.isin(inner, grid.kinks) | (np.minimum(widths[:-1], widths[1:]) < step)
    extent = round(grid.edges[-1] / 3)
    rounded = step * np.unique(np.round(inner[sharp] / step)[:, None] + np.arange(-extent, extent + 1))
    edges = np.concatenate([rounded, inner[~sharp]]) / shared
    return np.union1d(grid.gaussian_edges, edges[np.abs(edges) < grid.edges[-1]])


def _pieces(
    knots: Array, window: Array, centres: Array, own: float, cells: Indices
) -> tuple[Indices, Indices, Array, Array]:
    """For each piece of each window: its centre's index, its cell, and its nodes and weights in B."""
    counts = (np.diff(cells, axis=1) + 1).ravel()
    span = np.repeat(np.arange(len(counts)), counts)
    owner, part = np.divmod(span, cells.shape[1] - 1)
    cell = cells[owner, part] + np.arange(len(span)) - (np.cumsum(counts) - counts)[span]
    limits = window[part], window[part + 1]
    low = np.where(cell == cells[owner, part], limits[0], (knots[cell] - centres[owner]) / own)
    high = np.where(cell == cells[owner, part + 1], limits[1], (knots[cell + 1] - centres[owner]) / own)
    b, weights = mesh.rule(np.clip(low, *limits), np.clip(high, *limits))
    return owner, cell, b, weights * mesh.density(b)


def _chebyshev(points: Array) -> Array:
    basis = np.empty((ORDER, *points.shape))
    basis[0], basis[1], twice = 1, points, 2 * points
    for k in range(2, ORDER):
        np.multiply(twice, basis[k - 1], out=basis[k])
        basis[k] -= basis[k - 2]
    return basis


def direct(
    function: mesh.KinkedFunction, left: float, right: float, slack: float
) -> tuple[float, float, float]:
    """1 − ρ and 1 + ρ of f(U) and f(V), and the ρ of their slopes. A deviation below 0 flips its variable."""
    found = smooth(mesh.sample(function, np.array([left, right])), slack, with_spread=True)
    (u, v), spread = found.values, found.spread.sum()
    return (np.sum((u - v) ** 2) + spread) / 2, (np.sum((u + v) ** 2) + spread) / 2, np.dot(*found.slopes)
