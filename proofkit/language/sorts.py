"""What a term is, if it is defined at all: its sort, with symbolic sizes, and what it is random in."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from proofkit.language.tree import ONE, Expr, free_names


@dataclass(frozen=True, slots=True)
class Array:
    """A vector is a column, and a number is a 1 × 1 array."""

    rows: Expr
    columns: Expr


@dataclass(frozen=True, slots=True)
class Element:
    """A member of a set of which nothing is known. It can only be compared for equality."""

    of: Expr


@dataclass(frozen=True, slots=True)
class Family:
    member: Sort
    first: Expr
    last: Expr


@dataclass(frozen=True, slots=True)
class FunctionSort:
    arguments: tuple[Sort, ...]
    result: Sort
    has_gradient: bool = False


@dataclass(frozen=True, slots=True)
class LawOf:
    value: Sort


@dataclass(frozen=True, slots=True)
class Set:
    """A closed convex set of these vectors, or with None any set."""

    point: Array | None = None


@dataclass(frozen=True, slots=True)
class Joint:
    """A tuple, which is several terms taken as one variable."""

    parts: tuple[Sort, ...]


@dataclass(frozen=True, slots=True)
class Information:
    """A σ-algebra. It has no value at an outcome."""


@dataclass(frozen=True, slots=True)
class OutcomeSort:
    """Only a proof can name one."""


@dataclass(frozen=True, slots=True)
class Truth:
    """A relation. It is about laws if it is random in nothing, and otherwise holds or fails at an outcome."""


@dataclass(frozen=True, slots=True)
class Unknown:
    """In an axiom, a value whose shape is settled only when the axiom is used."""


Sort = (
    Array
    | Element
    | Family
    | FunctionSort
    | LawOf
    | Set
    | Joint
    | Information
    | OutcomeSort
    | Truth
    | Unknown
)
NUMBER, INFORMATION, TRUTH, UNKNOWN = Array(ONE, ONE), Information(), Truth(), Unknown()


class Typed(NamedTuple):
    expr: Expr
    sort: Sort
    random: frozenset[str] = frozenset()  # the random variables that stand outside every statement of a law


def within(sort: Sort) -> Iterator[Sort]:
    """The sort, and all that it is built from."""
    yield sort
    match sort:
        case Family(inner) | LawOf(inner) | Set(Array() as inner):
            yield from within(inner)
        case FunctionSort(arguments, result):
            for part in (*arguments, result):
                yield from within(part)
        case Joint(parts):
            for part in parts:
                yield from within(part)


def names_in(sort: Sort) -> set[str]:
    names: set[str] = set()
    for part in within(sort):
        match part:
            case Array(first, last) | Family(_, first, last):
                names |= free_names(first, last)
            case Element(of):
                names |= free_names(of)
    return names


def holds_values(sort: Sort) -> bool:
    """Whether a term of this sort can be random, and be read at an outcome."""
    return not any(isinstance(part, Set | Information) for part in within(sort))
