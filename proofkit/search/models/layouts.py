"""The value of a variable as a structure of cells, each of which holds one number that a search may move."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from flint import fmpq

from proofkit.language.domains import REAL, Domain, Interval
from proofkit.language.sorts import Sort
from proofkit.language.tree import Expr
from proofkit.trusted.evaluation.matrices import from_rows
from proofkit.trusted.evaluation.structures import Piecewise
from proofkit.trusted.interpretation.values import Listed, Values


class Layout:
    def value(self) -> Any:
        """Raises Rejected if the cells make no member of the domain."""
        raise NotImplementedError

    def parts(self) -> Sequence[Layout]:
        return ()

    def cells(self) -> Iterator[NumberSlot]:
        for part in self.parts():
            yield from part.cells()


@dataclass(eq=False)
class NumberSlot(Layout):
    number: Any
    owner: str
    span: Interval = REAL
    whole: bool = False
    source: Any = None  # for a ball, the term and the place that give it exactly

    def value(self) -> Any:
        return self.number

    def cells(self) -> Iterator[NumberSlot]:
        yield self


@dataclass(eq=False)
class Derived(Layout):
    """What a function makes of the values of some parts."""

    make: Callable[..., Any]
    inputs: Sequence[Layout] = ()

    def value(self) -> Any:
        return self.make(*(part.value() for part in self.inputs))

    def parts(self) -> Sequence[Layout]:
        return self.inputs


def fixed(value: Any) -> Derived:
    return Derived(lambda: value)


@dataclass(eq=False)
class Grid(Layout):
    rows: Sequence[Sequence[Layout]]
    check: Callable[[list[list[Any]]], None] | None = None

    def value(self) -> Any:
        rows = [[entry.value() for entry in row] for row in self.rows]
        if self.check:
            self.check(rows)
        return from_rows(rows)

    def parts(self) -> Sequence[Layout]:
        return [entry for row in self.rows for entry in row]


@dataclass(eq=False)
class Row(Layout):
    first: int
    items: Sequence[Layout]
    member: Sort | None

    def value(self) -> Listed:
        return Listed(self.first, [item.value() for item in self.items], self.member)

    def parts(self) -> Sequence[Layout]:
        return self.items


class Entries(dict):
    """The table of a map, which knows its layout."""

    layout: Chart


@dataclass(eq=False)
class Chart(Layout):
    """A map or an infinite sequence as a table. With `grow`, each new argument gets an entry of its own."""

    arguments: tuple[Domain, ...]
    scope: Values
    sort: Sort | None
    elsewhere: Layout | None = None
    grow: Callable[[], Layout] | None = None
    entries: dict[tuple, Layout] = field(default_factory=dict)
    points: dict[tuple, Sequence[Any]] = field(default_factory=dict)  # the arguments, by their keys

    def value(self) -> Piecewise:
        table = Entries((place, entry.value()) for place, entry in self.entries.items())
        table.layout = self
        return Piecewise(
            self.arguments, self.scope, table, self.elsewhere and self.elsewhere.value(), sort=self.sort
        )

    def parts(self) -> Sequence[Layout]:
        return [*self.entries.values(), *filter(None, [self.elsewhere])]


@dataclass(eq=False)
class FormulaMap(Layout):
    """A map or an infinite sequence as a formula in its arguments, the variables and some constants."""

    arguments: tuple[Domain, ...]
    scope: Values
    sort: Sort | None
    names: tuple[str, ...]
    formula: Expr
    constants: dict[str, NumberSlot] = field(default_factory=dict)

    def value(self) -> Piecewise:
        self.scope.update((name, cell.number) for name, cell in self.constants.items())
        return Piecewise(
            self.arguments, self.scope, {}, formula=self.formula, names=self.names, sort=self.sort
        )

    def parts(self) -> Sequence[Layout]:
        return list(self.constants.values())


def rest_of_one(shares: Sequence[Layout], least: Callable[[fmpq], None]) -> Derived:
    """What makes the shares add up to 1. `least` raises if that is too little."""

    def rest(*numbers: Any) -> Any:
        least(left := 1 - sum(numbers, fmpq(0)))
        return left

    return Derived(rest, shares)
