"""The shape of a term that is not evaluated, such as the body of an empty sum."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from proofkit.language import sorts
from proofkit.language.domains import Integers
from proofkit.language.elaboration import Scope
from proofkit.language.errors import InputError
from proofkit.language.tree import INFINITY, ONE, Expr, Var, free_names, num, substitute
from proofkit.trusted.errors import CannotTell
from proofkit.trusted.evaluation.arithmetic import ExactArithmetic
from proofkit.trusted.evaluation.matrices import from_rows, shape, size_of
from proofkit.trusted.evaluation.structures import Atoms, Continuous, Convex, FiniteSet, Path, Piecewise
from proofkit.trusted.interpretation.values import (
    Drawn,
    Endless,
    Listed,
    Normal,
    SplineFunction,
    Table,
    Values,
)
from proofkit.trusted.numbers import ZERO


def zero(at: ExactArithmetic, term: Expr, values: Values) -> Any:
    """Zero, in the shape that the term has or would have."""
    at.spend(10)
    sort = _typed(term, tuple((name, _sort(at, values[name])) for name in sorted(free_names(term))))
    if not isinstance(sort, sorts.Array):
        raise CannotTell("the shape of an empty sum is not known")
    height, width = (size_of(at.value(size, values)) for size in (sort.rows, sort.columns))
    return from_rows([[ZERO] * width for _ in range(height)])


@lru_cache(maxsize=256)
def _typed(term: Expr, variables: tuple[tuple[str, sorts.Sort], ...]) -> sorts.Sort:
    sets: dict[str, Expr] = {
        name: Integers.between(ONE, INFINITY) for name, sort in variables if sort == sorts.Set()
    }
    try:
        return (
            Scope({name: sorts.Typed(Var(name), sort) for name, sort in variables})
            .term(substitute(term, sets))
            .sort
        )
    except InputError as reason:
        raise CannotTell(str(reason)) from None


def _sort(at: ExactArithmetic, value: Any) -> sorts.Sort:
    """A member of a set counts as a number."""
    match value:
        case Drawn(law):
            return _sort(at, law)
        case Table(copies=0):
            return _sort(at, value.values[0])
        case Table():
            return sorts.Family(_sort(at, value.values[0]), ONE, num(value.copies))
        case Normal(size, form=form):
            return _sort(at, form(at, iter([ZERO] * size))) if form else sorts.Array(num(size), ONE)
        case Listed(first, items, member) if member or items:
            return sorts.Family(member or _sort(at, items[0]), num(first), num(first + len(items) - 1))
        case Endless(first):
            return sorts.Family(sorts.NUMBER, num(first), INFINITY)
        case SplineFunction():
            return sorts.FunctionSort((sorts.Array(num(len(value.splines)), ONE),), sorts.NUMBER, True)
        case Piecewise(sort=sort) if sort:
            return sort
        case FiniteSet():
            return sorts.Set()
        case Convex():
            return sorts.Set(sorts.Array(num(shape(value.start)[0]), ONE))
        case Atoms() | Continuous():
            return sorts.LawOf(_sort(at, value.values[0]) if isinstance(value, Atoms) else sorts.NUMBER)
        case Path():
            return sorts.Family(sorts.INFORMATION, num(0), INFINITY)
    if not (isinstance(value, list) or at.is_number(value)):
        raise CannotTell("the shape of an empty sum is not known")
    return sorts.Array(*map(num, shape(value)))
