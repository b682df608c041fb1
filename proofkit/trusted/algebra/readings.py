"""What a term means may depend on how its parts are written, and a value for a variable must not change that.

A written 0 has any shape, an integral is Lebesgue's if it mentions a map, and the entropy of a number is that
of its law. A sort, too, says nothing of a term whose sizes do not fit.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from proofkit.language.domains import Named
from proofkit.language.elaboration import SortCondition
from proofkit.language.errors import InputError
from proofkit.language.operators import is_relation
from proofkit.language.sorts import Sort
from proofkit.language.tree import ZERO, Bind, Call, Expr, call, children, defined, free_names, op_of, opened
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.errors import Rejected


def of_sizes(condition: Expr) -> Expr | None:
    """A condition that is enough for this one, without idle quantifiers. None if it is about no size."""
    if isinstance(condition, Bind):
        body = of_sizes(condition.body)
        return replace(condition, body=body) if body and free_names(body) & {*condition.names} else body
    if isinstance(condition, Call) and condition.op == "or":
        last = of_sizes(condition.args[-1])
        return last and call("or", last, *condition.args[:-1])
    return None if condition == defined(children(condition)[0]) else condition


def sizes_to_fit(conditions: Iterable[SortCondition]) -> list[Expr]:
    return [*dict.fromkeys(canonical(plain) for need, _ in conditions if (plain := of_sizes(need)))]


def need_sizes(context: Context, sizes: Iterable[Expr]) -> None:
    context.need(*map(context.statement, sizes), necessary=False)


def _sizes_in(context: Context, expr: Expr) -> list[Expr]:
    conditions: list[SortCondition] = []
    try:
        (context.scope.statement if is_relation(expr) else context.scope.term)(expr, conditions)
    except InputError as error:
        raise Rejected(str(error)) from None
    return sizes_to_fit(conditions)


def sort_of(context: Context, term: Expr) -> Sort:
    """The sort of a term, once its sizes are shown to fit."""
    sort = context.typed(term).sort
    need_sizes(context, _sizes_in(context, term))
    return sort


def as_number(value: Expr) -> Expr:
    """A value that is 0, spelled so that it has only the shape of a number."""
    return call("neg", ZERO) if canonical(value) == ZERO else value


@lru_cache(maxsize=50_000)
def _hides_zero(expr: Expr) -> bool:
    """Whether a number such as `-0` or `0/2` stands where the 0 that it becomes would take any shape."""
    parts = children(expr)
    own = op_of(expr) in ("==", "!=", "If") and any(part != ZERO == canonical(part) for part in parts)
    return own or any(map(_hides_zero, parts))


def require_same_shapes(context: Context, expr: Expr) -> None:
    """Of a term with its values put in `as_number`. Its canonical form must not hide what it needs."""
    if _hides_zero(expr):
        need_sizes(context, _sizes_in(context, expr))


@lru_cache(maxsize=50_000)
def _open_readings(expr: Expr) -> int:
    """Elaboration copies terms into the support of a law, and a copy must not make up for a loss."""
    parts = (expr.term,) if isinstance(expr, Named) else children(expr)
    own = op_of(expr) in ("Integral", "entropy") and op_of(parts[0]) != "tuple"
    return own + sum(map(_open_readings, parts))


def require_same_readings(before: Iterable[Expr], after: Iterable[Expr]) -> None:
    """Raise Rejected if terms with values put in are read otherwise once they are elaborated again."""
    if (found := sum(map(_open_readings, before))) and found != sum(map(_open_readings, after)):
        raise Rejected("a value would make an integral `Lebesgue`, or the entropy of a vector that of a law")


def unchanged(context: Context, term: Expr) -> Expr:
    """A term with values put in, unless it would now be read in another way."""
    if _open_readings(term):
        require_same_readings([term], [context.typed(term).expr])
    return term


def body_at(context: Context, binder: Bind, *values: Expr) -> Expr:
    """The body of a term, which must mean at these values what it means at any."""
    require_same_shapes(context, opened(binder, *map(as_number, values)))
    return unchanged(context, opened(binder, *values))
