"""A step that seems false, tried along one route at a few points, and each of its edits likewise."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import islice

from proofkit.reader.dependence import Dependence
from proofkit.reader.terms import Term, loose, walk
from proofkit.review import sampling
from proofkit.review.edits import Edit
from proofkit.review.routes import Route, constraints
from proofkit.review.sampling import FloatPoint
from proofkit.review.setting import StepSetting

POINTS = 16
FEW_TIES = 3  # points at which an inequality is met with equality, to count as sharp


class RouteTrial:
    """At its points all numbers are positive, and no fact has room to spare."""

    def __init__(self, setting: StepSetting, route: Route) -> None:
        self.route, self._setting = route, setting
        self._dependence = Dependence([route.rest], setting)
        lowered = self._lowered(route.rest)
        conditions = [self._lowered(move.relation) for move in constraints(setting, route)]
        found = list(islice(_gaps(lowered, conditions, flat=False), POINTS))
        may_be_sharp = lowered.name != "==" and any(p.op in ("norm", "inner", "mean") for p in walk(lowered))
        flat = list(islice(_gaps(lowered, conditions, flat=True), POINTS * may_be_sharp))
        self._failing = [point for point, gap in (*flat, *found) if gap > 0]
        self._others = [point for point, gap in (*flat, *found) if gap <= 0]
        self.fails = any(
            len(gaps) >= 4 and sum(gap > 0 for _, gap in gaps) >= len(gaps) / 3 for gaps in (found, flat)
        )
        self.is_exact = len(found) >= 4 and not any(gap for _, gap in found)
        self.always_fails = len(found) >= 12 and all(gap > 0 for _, gap in found)

    def _lowered(self, term: Term) -> Term:
        with self._setting.spans():
            return self._dependence.write(term)

    def rest(self, edit: Edit) -> Term:
        rest = edit.relation
        for move in self.route.moves:
            rest = move.applied(rest)
        return rest

    def _edited_gaps(self, edit: Edit) -> Iterator[tuple[float, bool]]:
        """Each with whether the step itself fails there. Those points come first."""
        if not loose(rest := self.rest(edit)):
            lowered = self._lowered(rest)
            for points in (self._failing, self._others):
                gaps = (point.gap(lowered) for point in points)
                yield from ((gap, points is self._failing) for gap in gaps if gap is not None)

    def ties(self, edit: Edit) -> float:
        """The share of the step's failures that the edit turns into equalities. 0 if few, or if it fails."""
        ties = failing = 0
        for gap, fails in self._edited_gaps(edit):
            ties, failing = ties + (fails and gap == 0), failing + fails
            if gap > 0 or (failing > POINTS / 2 and not ties):
                return 0
        return ties / failing if ties >= max(FEW_TIES, min(failing, POINTS) / 4) else 0

    def slack(self, edit: Edit) -> float:
        """The room that the edited step has to spare, summed over the points. Infinite if it still fails."""
        slacks = []
        for gap, _ in self._edited_gaps(edit):
            if gap > 0:
                return math.inf
            slacks.append(-gap)
        return sum(slacks) if len(slacks) >= 3 else math.inf


def _gaps(relation: Term, conditions: Sequence[Term], flat: bool) -> Iterator[tuple[FloatPoint, float]]:
    wholes = sampling.wholes_in([relation])
    for seed in range(60):
        point = sampling.point_at(seed, wholes, True, flat)
        is_allowed = not point.is_extreme and all((point.gap(each) or 0) <= 0 for each in conditions)
        if is_allowed and (gap := point.gap(relation)) is not None:
            yield point, gap
