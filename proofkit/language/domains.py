"""The kinds of domain. Each says what its members are, and when it has any."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import ClassVar, cast

from proofkit.language.sorts import NUMBER, UNKNOWN, Array, Family, Function, Sort
from proofkit.language.tree import (
    INFINITE,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Bind,
    Expr,
    Form,
    Var,
    call,
    defined,
    free_names,
    fresh_name,
)


class Domain(Form):
    __slots__ = ()
    countable: ClassVar[bool] = False

    @property
    def sort(self) -> Sort:
        raise NotImplementedError

    @property
    def whole(self) -> bool:
        """Whether the numbers that a member holds are whole."""
        return False

    @property
    def parameters(self) -> list[Expr]:
        """The numbers that fix this domain: its finite ends, sizes and constants."""
        inner = (part.parameters if isinstance(part, Domain) else [part] for part in self.args)
        return [part for parts in inner for part in parts if part not in INFINITE]

    def bounds(self, value: Expr) -> list[Expr]:
        """The relations that put a value between the ends of this domain."""
        return []

    def membership(self, value: Expr) -> list[Expr]:
        """The relations that put a value of the right sort in this domain, apart from its being whole."""
        return self.bounds(value)

    def inhabited_if(self) -> Iterator[Expr]:
        """Relations that together are enough for this domain to have a member."""
        raise NotImplementedError

    def _part(self, position: int) -> Domain:
        return cast(Domain, self.args[position])


def _is_whole(value: Expr) -> Expr:
    return call("==", call("floor", value), value)


def _is_size(value: Expr) -> tuple[Expr, Expr]:
    return _is_whole(value), call(">=", value, ONE)


class Interval(Domain):
    """`op` is the two brackets, and `args` the ends."""

    __slots__ = ()

    def __post_init__(self) -> None:
        low, high = self.args
        brackets = ("(" if low in INFINITE else self.op[0]) + (")" if high in INFINITE else self.op[1])
        object.__setattr__(self, "op", brackets)
        Form.__post_init__(self)

    @property
    def sort(self) -> Sort:
        return NUMBER

    @property
    def span(self) -> Interval:
        return self

    def bounds(self, value: Expr) -> list[Expr]:
        lower = call(">=" if self.op[0] == "[" else ">", value, self.args[0])
        upper = call("<=" if self.op[1] == "]" else "<", value, self.args[1])
        return [bound for bound, end in ((lower, MINUS_INFINITY), (upper, INFINITY)) if bound.args[1] != end]

    def inhabited_if(self) -> Iterator[Expr]:
        if len(ends := self.parameters) == 2:
            yield call("<=" if self.op == "[]" else "<", *ends)
        else:
            yield from map(defined, ends)


class Integers(Domain):
    __slots__ = ()
    countable = True

    @staticmethod
    def between(first: Expr, last: Expr) -> Integers:
        return Integers("int", (Interval("[]", (first, last)),))

    @property
    def sort(self) -> Sort:
        return NUMBER

    @property
    def whole(self) -> bool:
        return True

    @property
    def span(self) -> Interval:
        return cast(Interval, self.args[0])

    def bounds(self, value: Expr) -> list[Expr]:
        return self.span.bounds(value)

    def inhabited_if(self) -> Iterator[Expr]:
        if len(ends := self.parameters) == 2:
            above = call("add", call("floor", ends[0]), ONE)
            first = call("neg", call("floor", call("neg", ends[0]))) if self.span.op[0] == "[" else above
            yield call("<=" if self.span.op[1] == "]" else "<", first, ends[1])
        else:
            yield from map(defined, ends)


class Arrays(Domain):
    __slots__ = ()
    SIZES: ClassVar = {"vector": 1, "matrix": 2, "symmetric": 1, "psd": 1, "pd": 1}

    @property
    def sort(self) -> Array:
        return Array(self.args[0], ONE if self.op == "vector" else self.args[-1])

    @property
    def symmetric(self) -> bool:
        return self.op in ("symmetric", "psd", "pd")

    def membership(self, value: Expr) -> list[Expr]:
        found: list[Expr] = [call("==", call("transpose", value), value)] if self.symmetric else []
        if self.op in ("psd", "pd"):
            found.append(call(">=" if self.op == "psd" else ">", call("lmin", value), ZERO))
        return found

    def inhabited_if(self) -> Iterator[Expr]:
        for size in self.args:
            yield from _is_size(size)


class Sequences(Domain):
    """`seq(first, last, values)`."""

    __slots__ = ()

    @property
    def sort(self) -> Sort:
        return Family(self.values.sort)

    @property
    def whole(self) -> bool:
        return self.values.whole

    @property
    def values(self) -> Domain:
        return self._part(2)

    @property
    def indices(self) -> Integers:
        return Integers.between(*self.args[:2])

    def _each(self, value: Expr, relations_of: Callable[[Expr], list[Expr]]) -> list[Expr]:
        index = fresh_name("j", free_names(value, self))
        relations = relations_of(call("index", value, Var(index)))
        return [Bind("All", (index,), relation, (self.indices,)) for relation in relations]

    def bounds(self, value: Expr) -> list[Expr]:
        return self._each(value, self.values.bounds)

    def membership(self, value: Expr) -> list[Expr]:
        return self._each(value, self.values.membership)

    def inhabited_if(self) -> Iterator[Expr]:
        yield from map(_is_whole, self.indices.parameters)
        yield from self.values.inhabited_if()


class Random(Domain):
    """`random(values)`: a variable with any law on its values."""

    __slots__ = ()

    @property
    def outcomes(self) -> Domain:
        """Where a member lies at one outcome."""
        return self._part(0)

    @property
    def sort(self) -> Sort:
        return self.outcomes.sort

    def inhabited_if(self) -> Iterator[Expr]:
        return self.outcomes.inhabited_if()


class Gaussian(Random):
    """`gaussian(size)`."""

    __slots__ = ()

    @property
    def outcomes(self) -> Domain:
        return Arrays("vector", self.args)


class Copies(Random):
    """`iid(count, values)`."""

    __slots__ = ()

    @property
    def outcomes(self) -> Domain:
        return Sequences("seq", (ONE, *self.args))

    @property
    def values(self) -> Domain:
        return self._part(1)

    def inhabited_if(self) -> Iterator[Expr]:
        yield from _is_size(self.args[0])
        yield from self.values.inhabited_if()


class FunctionClass(Domain):
    """One of the classes that a domain of functions lists, with its constant."""

    __slots__ = ()
    CONSTANTS: ClassVar = {"convex": 0, "smooth": 1, "strongly_convex": 1, "lipschitz": 1}

    def inhabited_if(self) -> Iterator[Expr]:
        """Enough for the zero function to be a member."""
        for constant in self.args:
            yield call("<=" if self.op == "strongly_convex" else ">=", constant, ZERO)


class Functions(Domain):
    """`function(argument, *classes)`: measurable, and defined at every argument."""

    __slots__ = ()

    @property
    def argument(self) -> Domain:
        return self._part(0)

    @property
    def classes(self) -> tuple[FunctionClass, ...]:
        return cast(tuple[FunctionClass, ...], self.args[1:])

    @property
    def sort(self) -> Function:
        return Function((self.argument.sort,), NUMBER, has_gradient=bool(self.classes))

    def inhabited_if(self) -> Iterator[Expr]:
        for part in (self.argument, *self.classes):
            yield from part.inhabited_if()


class Partial(Domain):
    """`partial(*arguments, result)`: measurable functions that need not be defined everywhere. For axioms."""

    __slots__ = ()

    @property
    def sort(self) -> Function:
        *arguments, result = (self._part(k).sort for k in range(len(self.args)))
        return Function(tuple(arguments), result)


class Anything(Domain):
    """`value`: a number, a vector or a matrix of any size. For axioms."""

    __slots__ = ()

    @property
    def sort(self) -> Sort:
        return UNKNOWN


class Ends(Domain):
    """`end(*infinities)`: a number or one of these infinities. For axioms."""

    __slots__ = ()

    @property
    def sort(self) -> Sort:
        return NUMBER


REAL = Interval("()", (MINUS_INFINITY, INFINITY))
Numbers = Interval | Integers
