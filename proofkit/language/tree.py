"""The immutable tree that holds every expression, relation and domain.

The `op` of a `Call` or a `Bind` names a record in `operators`, which says all that is known of it.
`a - b` is `add(a, neg(b))`, and a chain is an `and` of its links. The kinds of `Domain` are in `domains`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, Self, TypeVar, cast


@dataclass(frozen=True, slots=True)
class Num:
    value: Fraction

    # Both are far quicker than a fraction's own.
    def __hash__(self) -> int:
        return hash(self.value.as_integer_ratio())

    def __eq__(self, other: object) -> bool:
        return type(other) is Num and self.value.as_integer_ratio() == other.value.as_integer_ratio()


@dataclass(frozen=True, slots=True)
class Var:
    name: str


@lru_cache(maxsize=200_000)
def _shared(kind: Any, *values: object) -> Any:
    """Equal nodes are mostly one object, which saves memory and is compared at once."""
    node = object.__new__(kind)
    for name, value in zip(kind.__match_args__, values, strict=True):
        object.__setattr__(node, name, value)
    object.__setattr__(node, "_hash", hash(values))
    object.__setattr__(node, "_free", None)
    return node


@dataclass(frozen=True, slots=True, init=False)
class Form:
    """A node that binds no name."""

    op: str
    args: tuple[Expr, ...] = ()
    _hash: int = field(init=False, repr=False, compare=False)
    _free: frozenset[str] | None = field(init=False, repr=False, compare=False)

    def __new__(cls, op: str, args: tuple[Expr, ...] = ()) -> Self:
        return _shared(cast(Any, cls), op, args)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type, tuple]:
        # String hashes differ between processes, so the cached one must not travel.
        return type(self), (self.op, self.args)


class Call(Form):
    __slots__ = ()


@dataclass(frozen=True, slots=True, init=False)
class Bind:
    """`args` lie outside the scope of `names`."""

    op: str
    names: tuple[str, ...]
    body: Expr
    args: tuple[Expr, ...]
    _hash: int = field(init=False, repr=False, compare=False)
    _free: frozenset[str] | None = field(init=False, repr=False, compare=False)

    def __new__(cls, op: str, names: tuple[str, ...], body: Expr, args: tuple[Expr, ...]) -> Self:
        return _shared(cast(Any, cls), op, names, body, args)

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type, tuple]:
        return Bind, (self.op, self.names, self.body, self.args)


Expr = Num | Var | Form | Bind
AnyExpr = TypeVar("AnyExpr", bound=Expr)


def call(op: str, *args: Expr) -> Call:
    return Call(op, args)


def num(value: int | Fraction) -> Num:
    return Num(Fraction(value))


ZERO, ONE = num(0), num(1)
INFINITY = call("oo")
MINUS_INFINITY = call("neg", INFINITY)
INFINITE = (INFINITY, MINUS_INFINITY)


def minus(left: Expr, right: Expr) -> Expr:
    return left if right == ZERO else call("add", left, call("neg", right))


def defined(expr: Expr) -> Call:
    """Relations hold only where they are defined, so this one says just that `expr` is."""
    return call("==", expr, expr)


def joined(op: str, parts: list[Expr]) -> Expr:
    return parts[0] if len(parts) == 1 else Call(op, tuple(parts))


def op_of(expr: Expr) -> str:
    return getattr(expr, "op", "")


def children(expr: Expr) -> tuple[Expr, ...]:
    """The direct parts of a node; a binder's body comes first."""
    if isinstance(expr, Form):
        return expr.args
    return (expr.body, *expr.args) if isinstance(expr, Bind) else ()


def with_children(expr: Expr, parts: Iterable[Expr]) -> Expr:
    if isinstance(expr, Bind):
        body, *args = parts
        return Bind(expr.op, expr.names, body, tuple(args))
    return type(expr)(expr.op, tuple(parts)) if isinstance(expr, Form) else expr


def walk(expr: Expr) -> Iterator[Expr]:
    """Every node, parents first, left to right."""
    pending = [expr]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, Form):
            pending += node.args[::-1]
        elif isinstance(node, Bind):
            pending += (*node.args[::-1], node.body)


@lru_cache(maxsize=100_000)
def ops_in(expr: Expr) -> frozenset[str]:
    """The `op` of every node that has one."""
    found = frozenset[str]() if isinstance(expr, (Num, Var)) else frozenset((expr.op,))
    for inner in map(ops_in, children(expr)):  # a set is shared where it can be, to save memory
        found = inner if found <= inner else found if inner <= found else found | inner
    return found


def free_names(*exprs: Expr) -> set[str]:
    names: set[str] = set()
    for expr in exprs:
        if type(expr) is Var:
            names.add(expr.name)
        elif type(expr) is not Num:
            names |= _free_in(expr)  # type: ignore[arg-type]
    return names


def _free_in(expr: Form | Bind) -> frozenset[str]:
    if (free := expr._free) is None:
        names = free_names(*expr.args)
        if type(expr) is Bind:
            names |= free_names(expr.body).difference(expr.names)
        object.__setattr__(expr, "_free", free := frozenset(names))
    return free


def fresh_name(stem: str, taken: Iterable[str]) -> str:
    used, k = set(taken), 1
    while (name := f"{stem}_{k}") in used:
        k += 1
    return name


def substitute(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """Replace free variables all at once, renaming a bound one that would capture a value's variable."""
    if isinstance(expr, Var):
        return values.get(expr.name, expr)
    if isinstance(expr, Num) or _free_in(expr).isdisjoint(values):
        return expr
    if not isinstance(expr, Bind):
        return type(expr)(expr.op, tuple([substitute(part, values) for part in expr.args]))
    free = free_names(expr.body)
    inner = {name: value for name, value in values.items() if name in free and name not in expr.names}
    incoming = free_names(*inner.values())
    names: list[str] = []
    for name in expr.names:
        if name in incoming:
            inner[name] = renamed = Var(fresh_name(name, {*incoming, *free, *expr.names, *names}))
            name = renamed.name
        names.append(name)
    args = tuple(substitute(arg, values) for arg in expr.args)
    return Bind(expr.op, tuple(names), substitute(expr.body, inner), args)


def filled(expr: AnyExpr, values: Mapping[str, Expr]) -> AnyExpr:
    """`substitute`, for a node that is no variable and so keeps its kind."""
    return cast(AnyExpr, substitute(expr, values)) if values else expr


def opened(binder: Bind, *values: Expr) -> Expr:
    """The body, at these values of the bound names."""
    return substitute(binder.body, dict(zip(binder.names, values, strict=True)))


def conjuncts(relation: Expr) -> tuple[Expr, ...]:
    """The links of a chain or the parts of an `and`; any other relation alone."""
    if isinstance(relation, Call) and relation.op == "and":
        return tuple(link for part in relation.args for link in conjuncts(part))
    return (relation,)
