"""The immutable tree that holds every expression, relation and domain.

The `op` of a `Call` or a `Bind` names a record in `operators`, which says all that is known of it.
`a - b` is `add(a, neg(b))`, and a chain is an `and` of its links. The kinds of `Domain` are in `domains`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, ClassVar, Self, TypeVar, cast


@dataclass(frozen=True, slots=True, init=False, eq=False)
class _Node:
    __match_args__: ClassVar[tuple[str, ...]]
    _hash: int = field(init=False, repr=False)
    free: frozenset[str] = field(init=False, repr=False)  # the names that nothing in it binds

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return False
        return self is other or (self._hash == other._hash and self._fields() == other._fields())

    def __reduce__(self) -> tuple[type, tuple]:
        # String hashes differ between processes, so the cached one must not travel.
        return type(self), self._fields()

    def _fields(self) -> tuple:
        return tuple([getattr(self, name) for name in self.__match_args__])


@dataclass(frozen=True, slots=True, init=False, eq=False)
class Num(_Node):
    value: Fraction

    def __new__(cls, value: Fraction) -> Num:
        return _number(*value.as_integer_ratio())  # which is far quicker to hash than a fraction


@dataclass(frozen=True, slots=True, init=False, eq=False)
class Var(_Node):
    name: str

    def __new__(cls, name: str) -> Var:
        return _variable(name)


@dataclass(frozen=True, slots=True, init=False, eq=False)
class PlainNode(_Node):
    """A node that binds no name."""

    op: str
    args: tuple[Expr, ...] = ()

    def __new__(cls, op: str, args: tuple[Expr, ...] = ()) -> Self:
        return _form(cls, op, args)  # type: ignore[arg-type]


class Call(PlainNode):
    __slots__ = ()


@dataclass(frozen=True, slots=True, init=False, eq=False)
class Bind(_Node):
    """`args` lie outside the scope of `names`."""

    op: str
    names: tuple[str, ...]
    body: Expr
    args: tuple[Expr, ...]

    def __new__(cls, op: str, names: tuple[str, ...], body: Expr, args: tuple[Expr, ...]) -> Bind:
        return _binder(op, names, body, args)


# Equal nodes are mostly one object, which saves memory and is compared at once.


@lru_cache(maxsize=20_000)
def _number(numerator: int, denominator: int) -> Num:
    return _made(Num, hash((numerator, denominator)), _NO_NAMES, Fraction(numerator, denominator))


@lru_cache(maxsize=20_000)
def _variable(name: str) -> Var:
    return _made(Var, hash((name,)), frozenset((name,)), name)


@lru_cache(maxsize=150_000)
def _form(kind: type[PlainNode], op: str, args: tuple[Expr, ...]) -> Any:
    return _made(kind, hash((op, args)), _with_names_of(args, _NO_NAMES), op, args)


@lru_cache(maxsize=50_000)
def _binder(op: str, names: tuple[str, ...], body: Expr, args: tuple[Expr, ...]) -> Bind:
    free = _with_names_of(args, body.free.difference(names))
    return _made(Bind, hash((op, names, body, args)), free, op, names, body, args)


def _made(kind: Any, hashed: int, free: frozenset[str], *fields: object) -> Any:
    node, fill = object.__new__(kind), object.__setattr__
    fill(node, "_hash", hashed)
    fill(node, "free", free)
    for name, value in zip(kind.__match_args__, fields, strict=True):
        fill(node, name, value)
    return node


def _with_names_of(parts: Iterable[Expr], names: frozenset[str]) -> frozenset[str]:
    for part in parts:  # a set is shared where it can be, to save memory
        if not part.free <= names:
            names = part.free if names <= part.free else names | part.free
    return names


_NO_NAMES: frozenset[str] = frozenset()
Expr = Num | Var | PlainNode | Bind
AnyExpr = TypeVar("AnyExpr", bound=Expr)


def call(op: str, *args: Expr) -> Call:
    return _form(Call, op, args)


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
    if isinstance(expr, PlainNode):
        return expr.args
    return (expr.body, *expr.args) if isinstance(expr, Bind) else ()


def with_children(expr: Expr, parts: Iterable[Expr]) -> Expr:
    if isinstance(expr, Bind):
        body, *args = parts
        return Bind(expr.op, expr.names, body, tuple(args))
    return type(expr)(expr.op, tuple(parts)) if isinstance(expr, PlainNode) else expr


def walk(expr: Expr) -> Iterator[Expr]:
    """Every node, parents first, left to right."""
    pending = [expr]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, PlainNode):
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
        names |= expr.free
    return names


def fresh_name(stem: str, taken: Iterable[str]) -> str:
    used, k = set(taken), 1
    while (name := f"{stem}_{k}") in used:
        k += 1
    return name


def substitute(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """Replace free variables all at once, renaming a bound one that would capture a value's variable."""
    if expr.free.isdisjoint(values) or isinstance(expr, Num):
        return expr
    if isinstance(expr, Var):
        return values[expr.name]
    if not isinstance(expr, Bind):
        return type(expr)(expr.op, tuple([substitute(part, values) for part in expr.args]))
    free = expr.body.free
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


@lru_cache(maxsize=20_000)
def opened(binder: Bind, *values: Expr) -> Expr:
    """The body, at these values of the bound names."""
    return substitute(binder.body, dict(zip(binder.names, values, strict=True)))


def conjuncts(relation: Expr) -> tuple[Expr, ...]:
    """The links of a chain or the parts of an `and`; any other relation alone."""
    if isinstance(relation, Call) and relation.op == "and":
        return tuple(link for part in relation.args for link in conjuncts(part))
    return (relation,)
