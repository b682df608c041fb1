"""The values that only exact evaluation knows: sets, laws, maps and the paths of a filtration.

A member of a set is its number. Equal values have equal keys, and only they do.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from flint import arb, fmpq

from proofkit.language import sorts
from proofkit.language.domains import Domain
from proofkit.language.tree import Expr
from proofkit.trusted.errors import CannotTell
from proofkit.trusted.interpretation.values import Listed, Values


@dataclass(frozen=True)
class FiniteSet:
    """The members 1 to `size`. Every subset is measurable."""

    size: int


@dataclass(frozen=True)
class Convex:
    """The box that has these opposite corners, or the segment between them."""

    kind: str
    start: Any
    end: Any


@dataclass(frozen=True)
class Atoms:
    """A law with finitely many values. Each chance is positive, but a value may be repeated."""

    values: Sequence[Any]
    chances: Sequence[Any]


@dataclass(frozen=True)
class Continuous:
    """`Normal(first, second)` with a positive variance, or `Uniform(first, second)`."""

    uniform: bool
    first: Any
    second: Any


@dataclass(frozen=True)
class Path:
    """A filtration at one outcome: the branch that is taken at each time from 0. After those, none is."""

    branches: tuple[str, ...]


@dataclass(frozen=True)
class Piecewise:
    """A map or a family: a table, and elsewhere a constant or a formula in `names`.

    The domains of the arguments and the formula are read in `scope`.
    """

    arguments: tuple[Domain, ...]
    scope: Values
    table: Mapping[tuple, Any]  # by the keys of the arguments
    constant: Any = None
    formula: Expr | list[list[Expr]] | None = None
    names: tuple[str, ...] = ()
    sort: sorts.Sort | None = None  # with numbers for sizes; known for those of a witness


def key(value: Any) -> Any:
    if isinstance(value, fmpq | Path):
        return value
    if isinstance(value, arb) and value.is_exact() and abs(value) < 2**64 and not 0 < abs(value) < 2**-64:
        return value.fmpq()
    if isinstance(value, list | tuple | Listed):
        return tuple(map(key, value.items if isinstance(value, Listed) else value))
    if isinstance(value, Atoms):
        return frozenset((atom, key(chance)) for atom, chance in masses(value).items())
    raise CannotTell("values can be told apart only if they are exact")


def masses(law: Atoms) -> dict[Any, Any]:
    found: dict[Any, Any] = {}
    for value, chance in zip(law.values, law.chances, strict=True):
        atom = key(value)
        found[atom] = key(found[atom]) + key(chance) if atom in found else chance
    return found
