"""Maps, families and convex sets: their parts, and what lies in a domain."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from flint import fmpq

from proofkit.language.domains import Arrays, ConvexMembers, Domain, Integers, Interval, Members, Sequences
from proofkit.language.formulas import template
from proofkit.language.tree import INFINITE, Expr, Var, call, defined
from proofkit.trusted.errors import CannotTell, TooCostly, Undefined
from proofkit.trusted.evaluation.arithmetic import ExactArithmetic
from proofkit.trusted.evaluation.matrices import from_rows, require, shape, size_of
from proofkit.trusted.evaluation.structures import Convex, Piecewise, key
from proofkit.trusted.interpretation.values import Listed, Values

_POINT = Var("#point")
_MAX_MEMBERS = 10_000
_NEAREST = {
    "box": "Max(Min(u, v), Min(w, Max(u, v)))",
    "segment": "u + Max(0, Min(1, dot(w - u, v - u)/dot(v - u, v - u)))*(v - u)",
}
_IN_OPEN_BOX = "All(Min(u, v)[i] < w[i] < Max(u, v)[i], (i, 'int [1, dim(w)]'))"


def nearest(at: ExactArithmetic, convex: Convex, point: Any) -> Any:
    require(shape(point) == shape(convex.start), "proj", point)
    return at.value(template(_NEAREST[convex.kind]), {"u": convex.start, "v": convex.end, "w": point})


def integers(at: ExactArithmetic, domain: Integers, values: Values) -> range | None:
    low, high = (at.end(end, values) for end in domain.span.args)
    if isinstance(low, float) or isinstance(high, float):
        return None
    above, below = (at.whole(at.apply("floor", end)) for end in (at.apply("neg", low), high))
    opening, closing = domain.span.op[0], domain.span.op[1]
    first = -above if opening == "[" else at.whole(at.apply("floor", low)) + 1
    stop = below + 1 if closing == "]" else -at.whole(at.apply("floor", at.apply("neg", high)))
    return range(first, stop)


def members(at: ExactArithmetic, domain: Domain, values: Values) -> Iterable[Any] | None:
    """Every member, or None if they cannot be listed."""
    if isinstance(domain, Integers):
        return None if (found := integers(at, domain, values)) is None else map(fmpq, found)
    if isinstance(domain, Members) and not isinstance(domain, ConvexMembers):
        return map(fmpq, range(1, at.value(domain.term, values).size + 1))
    if isinstance(domain, Interval) and not set(domain.args) & set(INFINITE):
        with suppress(CannotTell):
            if at.value(call(">" if domain.op == "[]" else ">=", *domain.args), values):
                return ()
            if at.value(call("==", *domain.args), values):
                return (at.value(domain.args[0], values),)
    if isinstance(domain, Sequences) and domain.args[1] not in INFINITE:
        first, last = (at.whole(at.value(end, values)) for end in domain.args[:2])
        if (choices := members(at, domain.values, values)) is not None:
            listed = list(itertools.islice(choices, _MAX_MEMBERS + 1))
            if last - first > 100 or len(listed) ** max(last - first + 1, 1) > _MAX_MEMBERS:
                raise TooCostly("a domain has too many members to list")
            return (
                Listed(first, items) for items in itertools.product(listed, repeat=max(last - first + 1, 0))
            )
    return None


def arguments_of(
    at: ExactArithmetic, domains: Sequence[Domain], values: Values
) -> list[tuple[Any, ...]] | None:
    found: list[tuple[Any, ...]] = [()]
    for domain in domains:
        if (choices := members(at, domain, values)) is None:
            return None
        found = list(itertools.islice(((*head, x) for x in choices for head in found), _MAX_MEMBERS + 1))
    if len(found) > _MAX_MEMBERS:
        raise TooCostly("a map has too many arguments to list")
    return found


def spelled_out(at: ExactArithmetic, value: Any) -> Any:
    """With each map and family in it as the list of its parts, which shows that they are defined."""
    if isinstance(value, tuple):
        return tuple(spelled_out(at, part) for part in value)
    if isinstance(value, Listed):
        at.spend(len(value.items))
        return Listed(value.first, [spelled_out(at, part) for part in value.items], value.member)
    if not isinstance(value, Piecewise):
        return value
    if (points := arguments_of(at, value.arguments, value.scope)) is None:
        raise CannotTell("a map or a family has too many parts to list")
    first = at.whole(points[0][0]) if points and isinstance(value.arguments[0], Integers) else 1
    parts = [spelled_out(at, part(at, value, point)) for point in points]
    for found in parts:
        if not isinstance(found, fmpq | Listed):  # a part that is still a formula may be undefined
            at.value(defined(_POINT), {_POINT.name: found})
    return Listed(first, parts)


def part(at: ExactArithmetic, owner: Piecewise, point: Sequence[Any]) -> Any:
    at.spend(2 + len(point))
    place = None
    with suppress(CannotTell):
        if (found := owner.table.get(place := key(tuple(point)))) is not None:
            return found
    for domain, argument in zip(owner.arguments, point, strict=True):
        require_inside(at, domain, argument, owner.scope)
    for listed in owner.table if place is None else ():
        if not any(_differs(at, x, y) for x, y in zip(point, listed, strict=True)):
            raise CannotTell("an argument could not be told from one in a table")
    if owner.formula is None:
        return owner.constant
    inner = owner.scope | dict(zip(owner.names, point, strict=True))
    if isinstance(owner.formula, list):
        return from_rows([[at.scalar(at.value(entry, inner)) for entry in row] for row in owner.formula])
    return at.value(owner.formula, inner)


def _differs(at: ExactArithmetic, value: Any, listed: Any) -> bool:
    if not isinstance(listed, fmpq) or not at.is_number(value):
        return False
    return any(
        at.throughout(call(op, _POINT, Var("#listed")), {_POINT.name: value, "#listed": listed})
        for op in "><"
    )


@lru_cache(maxsize=512)
def _conditions(domain: Domain) -> list[Expr]:
    return [*domain.totality(_POINT), *domain.membership(_POINT)]


def require_inside(at: ExactArithmetic, domain: Domain, value: Any, values: Values) -> None:
    """Raises Undefined if the value lies outside the domain, and CannotTell if that is not known."""
    if isinstance(domain, Sequences) and isinstance(value, Listed):
        first, last = (at.whole(at.value(end, values)) for end in domain.args[:2])
        if max(last - first + 1, 0) != len(value.items) or (value.items and value.first != first):
            raise Undefined("a family has other indices than its domain")
        for item in value.items:
            require_inside(at, domain.values, item, values)
        return
    if isinstance(domain, Arrays):
        wanted = tuple(size_of(at.value(size, values)) for size in (domain.sort.rows, domain.sort.columns))
        require(shape(value) == wanted, "an argument", value)
    elif isinstance(domain, Interval | Integers):
        at.scalar(value)
    inner = values | {_POINT.name: value}
    for relation in _conditions(domain):
        if not at.throughout(relation, inner):
            at.value(relation, inner)  # which raises, unless it is false
            raise Undefined("an argument lies outside its domain")


def require_interior(at: ExactArithmetic, domain: Domain, point: Any, values: Values) -> None:
    if isinstance(domain, Interval):
        require_inside(at, Interval("()", domain.args), point, values)
    elif isinstance(domain, ConvexMembers):
        if (convex := at.value(domain.term, values)).kind != "box":
            raise CannotTell("the interior of a segment is not known")
        if not at.value(template(_IN_OPEN_BOX), {"u": convex.start, "v": convex.end, "w": point}):
            raise Undefined("a gradient is taken outside the interior of its set")
