"""Whether random variables varied where the hypotheses were met. Constants meet them too easily."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from proofkit.trusted.errors import CannotTell
from proofkit.trusted.evaluation.structures import key
from proofkit.trusted.interpretation.values import Listed, Table, Values

_ENOUGH_MEMBERS = 2  # of a family, so that they can depend on each other


class Spreads:
    """For each random variable, the most members that varied at one point."""

    def __init__(self) -> None:
        self._offered, self._met = Counter[str](), Counter[str]()

    def offer(self, values: Values) -> None:
        _record(self._offered, values)

    def meet(self, values: Values) -> None:
        _record(self._met, values)

    def degenerate(self) -> str | None:
        for name, count in self._offered.items():
            if self._met[name] < count:
                return f"all but one member of {name} constant" if self._met[name] else f"{name} constant"
        return None


def _record(most: Counter[str], values: Values) -> None:
    for name, value in values.items():
        if isinstance(value, Table) and most[name] < _ENOUGH_MEMBERS:
            most[name] = min(max(most[name], _varying(value.values)), _ENOUGH_MEMBERS)


def _varying(outcomes: Sequence[Any]) -> int:
    if isinstance(outcomes[0], Listed):
        return sum(map(_varying, zip(*(family.items for family in outcomes), strict=True)))
    try:
        return len(set(map(key, outcomes))) > 1
    except CannotTell:
        return any(value is not outcomes[0] for value in outcomes)
