"""Whether a relation seems to hold in a model, and with how much room."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, cast

from flint import arb, fmpq

from proofkit.language.operators import COMPARISONS
from proofkit.language.tree import Call, children, op_of
from proofkit.search.models.grounding import GroundInstance
from proofkit.search.models.model import FiniteModel
from proofkit.search.models.numbers import size
from proofkit.trusted.errors import CannotTell, Rejected, TooCostly
from proofkit.trusted.evaluation.matrices import entries, shape

_CLOSE = 1e-9


class Margin(NamedTuple):
    holds: bool
    size: float  # in [-1, 1], and negative where it fails


def _pairs(model: FiniteModel, instance: GroundInstance) -> list[tuple[Any, Any]]:
    left, right = model.at.sides(cast(Call, instance.relation), model.scope(instance))
    pairs = list(zip(entries(left), entries(right), strict=False))
    if shape(left) != shape(right) or not all(isinstance(x, fmpq | arb) for pair in pairs for x in pair):
        raise CannotTell("the sides are not alike")
    return pairs


def gaps(model: FiniteModel, equation: GroundInstance) -> list[Any]:
    return [left - right for left, right in _pairs(model, equation)]


def margin(model: FiniteModel, instance: GroundInstance) -> Margin:
    """Sides that agree to many digits count as equal."""
    op, parts = op_of(instance.relation), children(instance.relation)
    model.at.spend(4)
    if op == "or":
        return _extreme(model, least, [instance._replace(relation=part) for part in parts], sought=True)
    if op not in COMPARISONS or parts[0] == parts[1]:
        holds = model.at.holds(instance.relation, model.scope(instance))
        return Margin(holds, 1.0 if holds else -1.0)
    pairs = _pairs(model, instance)
    left, right = max(pairs, key=lambda pair: abs(size(pair[0] - pair[1])))
    gap, scale = left - right, abs(size(left)) + abs(size(right))
    side = 1 if gap > 0 else -1 if gap < 0 else 0
    if side == 0 and isinstance(gap, arb) and not gap.rad() < _CLOSE * (1 + scale):
        raise CannotTell("two values are too close to tell apart")
    room = abs(size(gap)) / (scale + 0.01) if side else 0.0
    return Margin(holds := side in COMPARISONS[op], room if holds else -room)


def least(model: FiniteModel, instance: GroundInstance) -> Margin:
    """Of all the instances of a relation. A failure counts even if another instance has no value."""
    return _extreme(model, margin, model.instances(instance), sought=False)


def _extreme(
    model: FiniteModel,
    measure: Callable[[FiniteModel, GroundInstance], Margin],
    parts: Iterable[GroundInstance],
    sought: bool,
) -> Margin:
    """The best margin if one that holds is sought, else the worst. The first that is as sought decides."""
    pick, found = (max, Margin(False, -1.0)) if sought else (min, Margin(True, 1.0))
    doubt = None
    for part in parts:
        try:
            if (found := pick(found, measure(model, part))).holds == sought:
                return found
        except TooCostly:
            raise
        except Rejected as reason:
            doubt = reason
    if doubt is not None:
        raise doubt
    return found
