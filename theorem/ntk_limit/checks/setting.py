"""The data and the formulas that several checks share."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from proofkit import Check, Formula, Slip

from ..notation import COUNT, POSITIVE


class Checks(NamedTuple):
    """The numeric checks of one node, and the slips in their formulas that they must catch."""

    checks: Sequence[Check]
    slips: Sequence[Slip] = ()


# Small symmetric examples hide slips, so no two of these norms, sizes or powers of β coincide.
INPUTS = [["1", "0", "-1/2"], ["1/2", "1", "1/4"], ["-3/2", "1/2", "1"]]
X_EXACT = np.array([[Fraction(entry) for entry in row] for row in INPUTS])
X = X_EXACT.astype(float)
TARGETS = np.array([1.5, -2.0, 2.5])
N, N0 = X.shape
BETA = Fraction(2, 3)

SMOOTH, KINKED = "tanh", "relu"
# Each activation σ with a representative s of its derivative.
ACTIVATIONS = {
    "tanh": ("tanh(x)", "1 - tanh(x)**2"),
    "erf": ("erf(x)", "2*exp(-x**2)/sqrt(pi)"),
    "relu": ("relu(x)", "step(x)"),
}

FUNCTION = "function(real)"

FIRST_LAYER = Formula(
    "dot(x, y)/n0 + beta**2", {"n0": COUNT, "x": "vector(n0)", "y": "vector(n0)", "beta": POSITIVE}
)
