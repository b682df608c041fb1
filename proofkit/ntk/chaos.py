"""Nearly equal inputs in a network that stretches small angles, and so the rounding of their difference."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from proofkit.language.errors import InputError
from proofkit.ntk.activation import Activation
from proofkit.ntk.inputs import Array
from proofkit.numerics.gaussian.floats.pairs import EPS, PairBlock, inverse

# Errors are mended from the first on where that is quick, and from the second on they must be.
TOLERANCE, LEAST_ACCURACY = 1e-12, 1e-9
QUICK_WORK, MAX_WORK = 3.0, 60.0
# Below this stretch, or beyond this distance, no error reaches the tolerance.
STRETCH = TOLERANCE / EPS
# So many entries are past MAX_WORK already.
MAX_KEPT = 5_000_000


class ClosePairs:
    """Gathers, from every block and thread, the pairs whose error may pass the tolerance."""

    def __init__(self, sets: list[Array], mirrored: bool, exactly_mirrored: bool) -> None:
        """`mirrored`: nearly opposite inputs count too. `exactly_mirrored`: opposite ones stay opposite."""
        self.points, self._mirrored = np.concatenate(sets) + 0.0, mirrored
        first = self.points[np.arange(len(self.points)), (self.points != 0).argmax(axis=1), None]
        alike = self.points * np.where(first < 0, -1, 1) + 0.0 if exactly_mirrored else self.points
        self._kinds = np.unique(alike, axis=0, return_inverse=True)[1].ravel()
        self._found: list[tuple[Array, np.ndarray, np.ndarray]] = []
        self._count = 0

    def watch(self, block: PairBlock, deviations: Array, stretch: float, sensitivity: float) -> None:
        """Later layers magnify an angle by `stretch`, and Σ̇ magnifies its square by `sensitivity`."""
        assert block.angles is not None
        slack = (
            block.angles.slack() if self._mirrored and block.angles.above is not None else block.angles.below
        )
        places = np.flatnonzero(slack < 0.5 / STRETCH**2)
        row, column = np.divmod(places, slack.shape[1])
        row, column = row + block.rows.start, column + block.columns.start
        differ = self._kinds[row] != self._kinds[column]
        row, column, places = row[differ], column[differ], places[differ]
        apart = (deviations[row] - deviations[column]) * inverse(
            np.maximum(deviations[row], deviations[column])
        )
        distance = np.hypot(np.sqrt(2 * np.abs(slack.take(places))), apart) + EPS
        # The relative error of the distance lasts until the distance is about 1.
        error = EPS * np.minimum(stretch, 1 / distance) * np.minimum(sensitivity * stretch * distance, 1)
        least = TOLERANCE if self._count < MAX_KEPT else LEAST_ACCURACY
        if self._count < 2 * MAX_KEPT and (bad := error > least).any():
            self._count += int(bad.sum())
            self._found.append((error[bad], row[bad], column[bad]))

    def mended(
        self, activation: Activation, depth: int, beta: Fraction, weight_scale: Fraction
    ) -> dict[tuple[int, int], list[tuple[float, float, float]]]:
        """Σ, Θ and Σ̇ of each layer for those pairs, from balls."""
        if not self._found:
            return {}
        from proofkit.ntk import rigorous

        errors, rows, columns = map(np.concatenate, zip(*self._found, strict=True))
        for tolerance, allowed in ((TOLERANCE, QUICK_WORK), (LEAST_ACCURACY, MAX_WORK)):
            pairs = np.unique(np.column_stack([rows, columns])[errors > tolerance], axis=0)
            if not len(pairs):
                return {}
            work = rigorous.work(activation, len(np.unique(pairs)), len(pairs), depth, 50)
            if activation.name in rigorous.CLOSED_FORMS and work <= allowed:
                distinct, places = np.unique(self.points[pairs.ravel()], axis=0, return_inverse=True)
                shown = [(min(i, j), max(i, j)) for i, j in places.reshape(-1, 2).tolist()]
                points = [list(map(Fraction, point)) for point in distinct.tolist()]
                states = rigorous.entries(points, set(shown), activation, depth, beta, weight_scale, 16)
                if all(states[-1].nngp[pair].rel_accuracy_bits() > 45 for pair in shown):
                    return {
                        (i, j): [_floats(state, pair) for state in states]
                        for (i, j), pair in zip(pairs.tolist(), shown, strict=True)
                    }
        worst = errors.argmax()
        raise InputError(
            f"this network is chaotic, and its inputs number {min(rows[worst], columns[worst])} and "
            f"{max(rows[worst], columns[worst])}, counted from 0 through both sets, are so nearly equal that "
            f"rounding could change their kernel by {errors[worst]:.0e}: give digits, for rigorous balls"
        )


def _floats(state: Sequence, pair: tuple[int, int]) -> tuple[float, float, float]:
    nngp, ntk, slope = state
    return float(nngp[pair]), float(ntk[pair]), float(slope[pair]) if slope else 1.0
