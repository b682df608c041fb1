"""What a term is, if it is defined at all: its sort, with symbolic sizes, and what it is random in."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from proofkit.language.tree import ONE, Expr


@dataclass(frozen=True, slots=True)
class Array:
    """A vector is a column, and a number is a 1 × 1 array."""

    rows: Expr
    columns: Expr


@dataclass(frozen=True, slots=True)
class Family:
    member: Sort


@dataclass(frozen=True, slots=True)
class Function:
    arguments: tuple[Sort, ...]
    result: Sort
    has_gradient: bool = False


@dataclass(frozen=True, slots=True)
class Truth:
    """A relation. It is about laws if it is random in nothing, and otherwise holds or fails at an outcome."""


@dataclass(frozen=True, slots=True)
class Unknown:
    """In an axiom, a value whose shape is settled only when the axiom is used."""


Sort = Array | Family | Function | Truth | Unknown
NUMBER, TRUTH, UNKNOWN = Array(ONE, ONE), Truth(), Unknown()


class Typed(NamedTuple):
    expr: Expr
    sort: Sort
    random: frozenset[str] = frozenset()  # the random variables that stand outside every statement of a law
