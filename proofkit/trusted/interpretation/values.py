"""The values of variables that are no numbers or matrices: sequences, laws and functions.

The numbers inside them are those of whichever arithmetic is in use.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from proofkit.language.sorts import Sort
from proofkit.language.tree import Expr

Values = dict[str, Any]


@dataclass(frozen=True)
class Listed:
    first: int
    items: Sequence[Any]
    member: Sort | None = None  # with numbers for sizes, even if there is no item


@dataclass(frozen=True)
class Endless:
    """An infinite sequence, given by a formula in `t`."""

    first: int
    formula: Expr
    parameters: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    """A random variable with finitely many values.

    Its `source` draws positions in the table, independently and with these probabilities. Copy k reads the
    k-th, and a variable without `copies` reads the first. Different sources are independent.
    """

    values: Sequence[Any]
    probabilities: Sequence[Any]
    copies: int = 0
    source: str = ""


@dataclass(frozen=True)
class Normal:
    """The standard Gaussian vector of a source, or with `sign` -1 its negative.

    A table with the same source has two values, and takes the first where the first entry is positive.
    With a `form`, the variable is that affine function of the entries, which may then be `uniform` on [0, 1].
    """

    size: int
    source: str
    sign: int = 1
    form: Callable[[Any, Iterator[Any]], Any] | None = None  # takes the arithmetic, and the entries
    uniform: bool = False


@dataclass(frozen=True)
class Drawn:
    """A random variable at one outcome. An inner expectation draws it again from its law."""

    law: Table
    value: Any


@dataclass(frozen=True)
class Spline:
    """slope*x + curvature*x**2/2, plus jump*relu(x - knot) + bend*relu(x - knot)**2/2 at increasing knots."""

    slope: Any
    curvature: Any
    knots: Sequence[tuple[Any, Any, Any]]


@dataclass(frozen=True)
class SplineFunction:
    """The function constant + g_1(y[1]) + ... + g_d(y[d]), where y is x reflected along `mirror`.

    A reflection keeps lengths, so the function's class is that of its splines.
    """

    constant: Any
    splines: Sequence[Spline]
    mirror: Any = None
    within: tuple[Expr, Values] | None = None  # the domain of x, if it is not the whole space, and its scope
