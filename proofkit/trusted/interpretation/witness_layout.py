"""The layout of a witness: how the data for each variable makes its value, in any arithmetic."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from proofkit.language.domains import (
    Arrays,
    ConvexMembers,
    Copies,
    Domain,
    Functions,
    Gaussian,
    Integers,
    Interval,
    Random,
    Sequences,
)
from proofkit.language.sorts import Sort
from proofkit.language.tree import INFINITY, Expr
from proofkit.trusted.interpretation.traversal import Structures
from proofkit.trusted.interpretation.values import (
    Endless,
    Listed,
    Normal,
    Spline,
    SplineFunction,
    Table,
    Values,
)

GAUSSIAN = "standard Gaussian"
EQUALS, TIED, SIDED, EVERY, FORMULA = "equals", "tied to", "by the sign of", "every entry", "entry t"
MAX_ENTRIES = 1_000_000


def need(condition: bool, message: str) -> None:
    if not condition:
        raise ValueError(message)


def listed(data: Any, count: int | None = None) -> list[Any]:
    need(isinstance(data, list) and count in (None, len(data)), "a list has the wrong length")
    return data


class WitnessReader:
    """A subclass reads the numbers. Data that does not fit raises ValueError, TypeError or KeyError."""

    def __init__(self, at: Structures, domains: Mapping[str, Domain], witness: Mapping[str, Any]) -> None:
        self.at, self.domains, self.witness = at, domains, witness

    def real(self, data: Any, values: Values) -> Any:
        raise NotImplementedError

    def rational(self, data: Any, values: Values) -> Any:
        return self.real(data, values)

    def chance(self, data: Any, values: Values) -> Any:
        return self.rational(data, values)

    def whole(self, expr: Expr, values: Values) -> int:
        """The value of a parameter of a domain."""
        raise NotImplementedError

    def size(self, expr: Expr, values: Values) -> int:
        return self.whole(expr, values)

    def sort(self, domain: Domain, values: Values) -> Sort | None:
        """The sort of the domain's members, with numbers for the sizes."""
        return None

    def endless(self, first: int, formula: Any, values: Values) -> Endless:
        raise NotImplementedError

    def variable(self, name: str, values: Values) -> Any:
        domain, data = self.domains[name], self.witness[name]
        if isinstance(domain, Gaussian):
            size = self.size(domain.args[0], values)
            if data == GAUSSIAN:
                return Normal(size, name)
            need(isinstance(data, dict) and isinstance(data[EQUALS], str), f"it must be {GAUSSIAN!r}")
            other = self._gaussian(data[EQUALS].removeprefix("-"))
            need(other in values and values[other].size == size, "it equals no earlier vector of its size")
            return Normal(size, other, -1 if data[EQUALS].startswith("-") else 1)
        if isinstance(domain, Copies):
            need(
                1 <= (count := self.whole(domain.args[0], values)) <= 100_000,
                "there must be 1 to 100,000 copies",
            )
            return self._table(domain.values, data, values, count, self._source(data.get(TIED, name), name))
        if isinstance(domain, Random) and SIDED in data:
            sides = [self.member(domain.outcomes, part, values) for part in listed(data["values"], 2)]
            return Table(sides, [self.at.number(Fraction(1, 2))] * 2, source=self._gaussian(data[SIDED]))
        if isinstance(domain, Random):
            return self._table(domain.outcomes, data, values, 0, "")
        return self.member(domain, data, values)

    def _gaussian(self, name: str) -> str:
        need(
            isinstance(domain := self.domains[name], Gaussian)
            and len(domain.args) == 1
            and self.witness[name] == GAUSSIAN,
            f"{name} is no free Gaussian",
        )
        return name

    def _source(self, other: str, name: str) -> str:
        domain, data = self.domains[other], self.witness[other]
        free = isinstance(data, dict) and "probabilities" in data and not data.keys() & {TIED, SIDED}
        need(other == name or (free and isinstance(domain, Random)), f"{other} has no table of its own")
        return other if isinstance(domain, Copies) else ""

    def _table(self, domain: Domain, data: Any, values: Values, copies: int, source: str) -> Table:
        chances = [self.chance(chance, values) for chance in listed(data["probabilities"])]
        items = [self.member(domain, part, values) for part in listed(data["values"], len(chances))]
        return Table(items, chances, copies, source)

    def member(self, domain: Domain, data: Any, values: Values) -> Any:
        if isinstance(domain, Interval | Integers):
            return self.real(data, values)
        if isinstance(domain, Arrays):
            height, width = self._shape(domain, values)
            if domain.column:
                return self.at.matrix([[self.real(entry, values)] for entry in listed(data, height)])
            rows = [
                [self.rational(entry, values) for entry in listed(row, width)] for row in listed(data, height)
            ]
            return self.at.matrix(rows)
        if isinstance(domain, Sequences):
            return self._sequence(domain, data, values)
        need(isinstance(domain, Functions), f"no value of the kind `{domain.op}` can be written down")
        size, _ = self._shape(domain.args[0], values)
        splines = [self._spline(part, values) for part in listed(data["coordinates"], size)]
        mirror = (
            [[self.rational(x, values)] for x in listed(data["mirror"], size)] if "mirror" in data else None
        )
        return SplineFunction(
            self.rational(data["constant"], values), splines, mirror and self.at.matrix(mirror)
        )

    def _shape(self, domain: Expr, values: Values) -> tuple[int, int]:
        if isinstance(domain, ConvexMembers):
            return self.size(domain.args[1], values), 1
        if not isinstance(domain, Arrays):
            return 1, 1
        return self.size(domain.sort.rows, values), self.size(domain.sort.columns, values)

    def _sequence(self, domain: Sequences, data: Any, values: Values) -> Listed | Endless:
        first = self.whole(domain.args[0], values)
        if domain.args[1] == INFINITY:
            need(
                isinstance(domain.values, Interval),
                "an infinite sequence of this kind cannot be written down",
            )
            return self.endless(first, data[FORMULA], values)
        count = max(self.whole(domain.args[1], values) - first + 1, 0)
        if isinstance(data, dict):
            need(count <= MAX_ENTRIES, f"a sequence has more than {MAX_ENTRIES:,} entries")
            items: Sequence[Any] = [self.member(domain.values, data[EVERY], values)] * count
        else:
            items = [self.member(domain.values, part, values) for part in listed(data, count)]
        return Listed(first, items, self.sort(domain.values, values))

    def _spline(self, data: Any, values: Values) -> Spline:
        def read(part: Any, *keys: str) -> Any:
            return tuple(self.rational(part[key], values) for key in keys)

        knots = [read(knot, "at", "jump", "bend") for knot in listed(data["knots"])]
        slope, curvature = read(data, "slope", "curvature")
        return Spline(slope, curvature, knots)
