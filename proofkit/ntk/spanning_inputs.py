"""Which inputs give rows of a tangent kernel that are exact combinations of other rows.

Rounding hides the difference between an eigenvalue of 0 and one of 1e-40, though training tells them apart.
So zeros are found from the inputs and from the symmetries of the activation, never from the spectrum.
"""

from __future__ import annotations

from fractions import Fraction

import numpy as np
from flint import nmod_mat

from proofkit.ntk.activation import Activation
from proofkit.ntk.inputs import Array

_PRIME = 2_147_483_629
_EPS = float(np.finfo(float).eps)


def spanning_inputs(
    x: Array, activation: Activation, depth: int, beta: float, weight_scale: float
) -> list[int]:
    """The places of inputs whose rows span those of all."""
    lines = activation.lines
    at_zero = float(activation(0.0)) if depth > 1 and weight_scale else 0.0
    if depth == 1 or not weight_scale or (lines is not None and len(lines) == 1):
        moves = bool(weight_scale and (depth == 1 or (lines is not None and lines[0, 1])))
        return _independent(np.column_stack([x * moves, np.full(len(x), float(bool(beta or at_zero)))]))
    distinct = sorted(np.unique(x + 0.0, axis=0, return_index=True)[1].tolist())
    if beta:
        return distinct
    # Without biases, the network keeps the symmetries of its activation.
    rays: dict[tuple, int] = {}
    for index in distinct:
        if at_zero or x[index].any():
            row = [Fraction(value) for value in x[index].tolist()]
            scale = max(map(abs, row)) if activation.is_homogeneous else 1
            rays.setdefault(tuple(value / scale for value in row), index)
    opposites = [index for ray, index in rays.items() if rays.get(tuple(-v for v in ray), index) < index]
    spanning = set(rays.values())
    u = _test_points(activation, float(np.abs(x).max() * weight_scale))
    values, mirrored = activation(u), activation(-u)
    rounding = 8 * _EPS * (np.abs(values) + np.abs(mirrored))
    if any((np.abs(values + sign * mirrored) <= rounding).all() for sign in (1, -1)):
        spanning -= set(opposites)
    elif (
        depth == 2
        and (np.abs(values - mirrored - u * (values[0] - mirrored[0])) <= rounding + rounding[0] * u).all()
    ):
        # As for ReLU, f(x) − f(−x) is linear in x.
        spanning -= set(opposites) - {opposites[place] for place in _independent(x[opposites])}
    return sorted(spanning)


def _test_points(activation: Activation, size: float) -> Array:
    """Positive, and 1 first."""
    centres, widths = activation.narrow_cells(9 * size)
    features = np.concatenate([centres + widths / 3, centres - widths / 5, activation.kinks])
    return np.abs(np.concatenate([[1], np.geomspace(1e-6, 1e6, 1001), np.arange(0, 64, 2.0**-6), features]))


def _independent(rows: Array) -> list[int]:
    """The first rows that span all, by exact elimination modulo a large prime."""
    fractions, exponents = np.frexp(rows.T)
    powers = np.array([pow(2, exponent, _PRIME) for exponent in range(2200)])
    residues = np.ldexp(fractions, 53).astype(np.int64) % _PRIME * powers[exponents + 1100] % _PRIME
    echelon, rank = nmod_mat(rows.shape[1], len(rows), residues.ravel().tolist(), _PRIME).rref()
    pivots: list[int] = []
    for column in range(len(rows)):
        if len(pivots) < rank and int(echelon[len(pivots), column]):
            pivots.append(column)
    return pivots
