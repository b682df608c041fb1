"""Activations whose Gaussian expectations are elementary."""

from __future__ import annotations

import math

import numpy as np

from proofkit.numerics.gaussian.floats.general import Refined
from proofkit.numerics.gaussian.floats.mesh import KinkedFunction
from proofkit.numerics.gaussian.floats.pairs import CLOSE, Angles, Array, PairBlock, inverse, outer, scale
from proofkit.numerics.gaussian.floats.tables import Tables


class Homogeneous:
    """f(x) = odd · x + even · |x|: ReLU, leaky ReLU, abs and the identity."""

    def __init__(self, negative_slope: float, positive_slope: float, deviations: Array) -> None:
        self._odd = ((positive_slope + negative_slope) / 2) ** 2
        self._even = ((positive_slope - negative_slope) / 2) ** 2
        self._total = self._odd + self._even
        self.slope_norms = np.broadcast_to(math.sqrt(self._total), deviations.shape)
        self.norms = deviations * self.slope_norms
        self.sensitivity = math.inf if self._even else 1.0

    def moments(self, block: PairBlock) -> tuple[Array, Array]:
        if not self._even:
            return self._odd * block.covariance, np.full_like(block.covariance, self._odd)
        angles, slopes = self.angles(block)
        return scale(1 - angles.below, self.norms[block.rows], self.norms[block.columns]), slopes

    def angles(self, block: PairBlock) -> tuple[Angles, Array]:
        assert block.angles is not None
        below, above = block.angles
        share = self._even / self._total if self._total else 0.0
        sine = 2 - below if above is None else above.copy()
        turn = below / sine
        sine *= np.sqrt(turn, out=turn)
        # 1 − ρ becomes 1 − ρ − k (sin θ − θ cos θ), with k = 2 share/π. Here turn is −kθ.
        np.arctan(turn, out=turn)
        turn *= -4 / np.pi * share
        sine *= -2 / np.pi * share
        sine -= turn
        turn += 1
        result = below * turn
        result += sine
        slopes = np.multiply(turn, self._total, out=turn)
        np.abs(result, out=result)
        if above is None:
            return Angles(result), slopes
        # For opposed variables |x| sees the supplement of the angle, which that formula rounds away.
        close = above < CLOSE
        slack = above[close]
        angle = 2 * np.arcsin(np.sqrt(slack / 2))
        gap = slack - 2 / np.pi * (np.sin(angle) - angle * (1 - slack))
        result[close] = np.abs((1 - share) * below[close] + share * gap)
        supplement = 2 - result
        supplement[close] = (1 - share) * slack + share * (2 - gap)
        return Angles(result, supplement if supplement.min() < CLOSE else None), slopes


class _Elementary(Refined):
    """`moments` is a formula; quadrature is needed only for the small angles of a chaotic network."""

    _sensitivity_power = 2

    def __init__(self, function: KinkedFunction, deviations: Array, tables: Tables) -> None:
        super().__init__(function, deviations, tables)
        q = deviations**2
        self.norms, self.slope_norms = np.sqrt(self._formula(q, q, q.copy(), np.zeros_like(q)))
        self.sensitivity = 1 + 2 * float(deviations.max()) ** self._sensitivity_power

    def _formula(self, p: Array, q: Array, c: Array, determinant: Array) -> tuple[Array, Array]:
        """From the variances, the covariance and pq − c². It may overwrite `determinant`."""
        raise NotImplementedError

    def moments(self, block: PairBlock) -> tuple[Array, Array]:
        p, q = self.deviations[block.rows] ** 2, self.deviations[block.columns] ** 2
        determinant = outer(p, q)
        if block.angles is None:
            determinant -= block.covariance**2
        else:
            slack = block.angles.slack()
            determinant *= slack * (2 - slack)
        return self._formula(p[:, None], q, block.covariance, determinant)

    def correlations(self, block: PairBlock) -> tuple[Array, Array, None]:
        values, slopes = (
            scale(moment, inverse(norms[block.rows]), inverse(norms[block.columns]))
            for moment, norms in zip(self.moments(block), (self.norms, self.slope_norms), strict=True)
        )
        return values, slopes, None


class Erf(_Elementary):
    def _formula(self, p: Array, q: Array, c: Array, determinant: Array) -> tuple[Array, Array]:
        determinant += p / 2 + 0.25
        determinant += q / 2
        root = np.divide(1, np.sqrt(determinant, out=determinant), out=determinant)
        values = c * root
        np.arctan(values, out=values)
        values *= 2 / np.pi
        root *= 2 / np.pi
        return values, root


class Gelu(_Elementary):
    # E f″(U)² falls like 1/√q while E f′(U)² stays near 1/2.
    _sensitivity_power = 1

    def _formula(self, p: Array, q: Array, c: Array, determinant: Array) -> tuple[Array, Array]:
        determinant += p + 1
        determinant += q
        reciprocal = 1 / determinant
        root = np.sqrt(determinant, out=determinant)
        tangent = c * root
        tangent *= reciprocal
        angle = np.arctan(tangent)
        angle += np.pi / 2
        slopes = reciprocal
        slopes += 1 / (1 + p)
        slopes += 1 / (1 + q)
        slopes *= tangent
        slopes += angle
        slopes *= 1 / (2 * np.pi)
        values = root
        values *= p
        values *= q
        values += np.multiply(tangent, c, out=tangent)
        values *= 1 / (1 + p)
        values *= 1 / (1 + q)
        values += np.multiply(angle, c, out=angle)
        values *= 1 / (2 * np.pi)
        return values, slopes


class Sine(_Elementary):
    def _formula(self, p: Array, q: Array, c: Array, determinant: Array) -> tuple[Array, Array]:
        left, right, size = np.sqrt(p), np.sqrt(q), np.abs(c)
        # (p + q)/2 − |c|, without cancellation.
        distance = (left - right) ** 2 / 2 + determinant / (left * right + size + 1e-300)
        nearer, other = np.exp(-distance) / 2, np.expm1(-2 * size)
        return np.copysign(nearer * other, c), nearer * (2 + other)


BY_NAME: dict[str | None, type[_Elementary]] = {"erf": Erf, "gelu": Gelu, "sin": Sine}
