"""The forms in floats at one choice of the parameters, and weights that work there."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from flint import fmpq

from proofkit.search.prove import sampling
from proofkit.search.prove.algebra import semidefinite
from proofkit.search.prove.algebra.rates.forms import MAX_WEIGHTS, GramForms
from proofkit.search.prove.script import Script, Stuck

_SAMPLES = 24
_GRID = 2**40
_MAX_WEIGHT = 2_000  # without a bound, a program that is just infeasible looks feasible
_FEASIBLE = 5e-7  # how far the least eigenvalue of a solution may fall below zero
_ROUGHLY = 1e-4  # the same once a weight is moved, since a tight program fixes its weights only so well
_NEGLIGIBLE = 1e-9


def rational(number: float) -> fmpq:
    return fmpq(round(number * _GRID), _GRID)


def places(script: Script, forms: GramForms) -> list[list[fmpq]]:
    """Values of the parameters inside their ranges. Those furthest from any extreme come first."""
    polys = [*forms.ring.values, *forms.ranges]
    found = []
    for point in sampling.meeting(script, forms.ring.values, forms.ranges, _SAMPLES):
        script.spend(10 * sum(len(poly.terms) for poly in polys))
        sizes = [float(sampling.at(poly, point)) for poly in polys]
        if all(math.isfinite(size) and abs(size) > _NEGLIGIBLE for size in sizes):
            extremity = max(abs(math.log(abs(size))) for size in sizes)
            found.append((extremity, [*map(rational, sizes[: len(forms.ring.atoms)])]))
    if not found:
        raise Stuck
    return [place for _, place in sorted(found)]


class Sample:
    """Form 0 is the gap. Each form is divided by its largest coefficient."""

    def __init__(self, script: Script, forms: GramForms, place: list[fmpq]) -> None:
        self.script, self.place = script, place
        every, point = [forms.gap, *forms.facts], [*place, *[fmpq(0)] * MAX_WEIGHTS]
        entries = [[*form.values, *(entry for row in form.gram for entry in row)] for form in every]
        script.spend(sum(6 if entry else 0.3 for row in entries for entry in row))
        table = np.array([[float(entry(*point)) if entry else 0 for entry in row] for row in entries])
        self.sizes = np.maximum(np.abs(table).max(axis=1), 1e-300)
        table, count, size = table / self.sizes[:, None], len(forms.gap.values), len(forms.vectors)
        self.values, self.grams = table[:, :count], table[:, count:].reshape(-1, size, size)
        self.is_equation = [form.is_equation for form in every]

    def implies(self, strong: int, weak: int) -> bool:
        """Whether one fact is another, plus squares."""
        a, b = self.values[strong], self.values[weak]
        ratio = (a @ b) / (a @ a) if a.any() else 0
        if ratio <= 0 or self.is_equation[weak] or np.abs(b - ratio * a).max() > _NEGLIGIBLE:
            return False
        self.script.spend(25)
        return np.linalg.eigvalsh(self.grams[weak] - ratio * self.grams[strong])[0] > -_NEGLIGIBLE

    def independent_vectors(self, support: Sequence[int]) -> list[int]:
        """Enough of the vectors. If only differences of points matter, one point is left out."""
        stacked, kept = self.grams[[0, *support]].reshape(-1, self.grams.shape[1]), list[int]()
        for k in range(stacked.shape[1]):
            if np.linalg.matrix_rank(stacked[:, [*kept, k]], tol=_NEGLIGIBLE) > len(kept):
                kept.append(k)
        return kept

    def weights(self, support: Sequence[int]) -> list[float] | None:
        """For these facts as they were before scaling: the weights that leave the most definite matrix."""
        import clarabel

        vectors, count = self.independent_vectors(support) or [0], len(support)
        self.script.spend(1_500 + 12 * len(vectors) ** 2 * math.sqrt(count + 1))
        columns, rows = np.tril_indices(len(vectors))
        grams = np.array([*self.grams[[0, *support]][:, vectors][:, :, vectors], np.eye(len(vectors))])
        packed = grams[:, rows, columns] * np.where(rows == columns, 1, math.sqrt(2))
        # The unknowns are the weights, and last the least eigenvalue.
        unit, signed = np.eye(count + 1), [n for n, k in enumerate(support) if not self.is_equation[k]]
        values = np.hstack([self.values[list(support)].T, np.zeros((self.values.shape[1], 1))])
        bounds = np.vstack([-unit[signed], unit, -unit])
        limits = [*[0] * len(signed), *[_MAX_WEIGHT] * count, 1, *[_MAX_WEIGHT] * (count + 1)]
        cones = [clarabel.ZeroConeT(len(values)), clarabel.NonnegativeConeT(len(bounds))]
        found = semidefinite.minimum(
            -unit[-1],
            np.vstack([values, bounds, packed[1:].T]),
            np.concatenate([self.values[0], limits, packed[0]]),
            [*cones, clarabel.PSDTriangleConeT(len(vectors))],
        )
        if found is None:
            return None
        weights = list(found[:-1] * self.sizes[0] / self.sizes[list(support)])
        return weights if self.fits(support, weights, _FEASIBLE) else None

    def fits(self, support: Sequence[int], weights: Sequence[float], tolerance: float = _ROUGHLY) -> bool:
        self.script.spend(60)
        scaled = np.array(weights) * self.sizes[list(support)] / self.sizes[0]
        if any(w < -tolerance and not self.is_equation[k] for k, w in zip(support, scaled, strict=True)):
            return False
        if np.abs(self.values[0] - scaled @ self.values[list(support)]).max() > _ROUGHLY:
            return False
        left = self.grams[0] - np.tensordot(scaled, self.grams[list(support)], 1)
        return np.linalg.eigvalsh(left)[0] > -tolerance


def needed_facts(samples: Sequence[Sample], count: int) -> tuple[list[int], list[list[float]]]:
    """Facts that suffice at every sample and of which none can be spared, with their weights at each."""
    support = list(range(1, count + 1))
    for weak in range(count, 0, -1):
        samples[0].script.spend(8 * len(support))
        if any(k != weak and all(sample.implies(k, weak) for sample in samples) for k in support):
            support.remove(weak)
    if (found := _solutions(samples, support)) is None:
        raise Stuck
    uses = np.abs(np.array(found) * [sample.sizes[support] / sample.sizes[0] for sample in samples]).max(
        axis=0
    )
    order = [support[n] for n in np.argsort(uses.round(4), kind="stable")]
    idle = order[: int(np.sum(uses < _ROUGHLY))]
    for spared in (idle, *([k] for k in order)):
        fewer = [k for k in support if k not in spared]
        if fewer != support and (others := _solutions(samples, fewer)) is not None:
            support, found = fewer, others
    if len(support) > MAX_WEIGHTS:
        raise Stuck
    return support, found


def _solutions(samples: Sequence[Sample], support: list[int]) -> list[list[float]] | None:
    found = []
    for sample in samples:
        if (weights := sample.weights(support)) is None:
            return None
        found.append(weights)
    return found
