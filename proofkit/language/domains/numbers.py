"""Domains of numbers, vectors and matrices."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar, Self, cast

from proofkit.language.domains.base import Domain, is_size
from proofkit.language.sorts import NUMBER, Array, Sort
from proofkit.language.tree import (
    INFINITE,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Bind,
    Expr,
    Var,
    call,
    defined,
    free_names,
    fresh_name,
)


class Interval(Domain):
    """`op` is the two brackets, and `args` the ends."""

    __slots__ = ()

    def __new__(cls, op: str, args: tuple[Expr, ...]) -> Self:
        low, high = args
        brackets = ("(" if low in INFINITE else op[0]) + (")" if high in INFINITE else op[1])
        return super().__new__(cls, brackets, args)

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

    @staticmethod
    def between(first: Expr, last: Expr) -> Integers:
        return Integers("int", (Interval("[]", (first, last)),))

    @property
    def sort(self) -> Sort:
        return NUMBER

    @property
    def countable(self) -> bool:
        return True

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
    SIZES: ClassVar = {"vector": 1, "simplex": 1, "matrix": 2, "symmetric": 1, "psd": 1, "pd": 1}

    @property
    def sort(self) -> Array:
        return Array(self.args[0], ONE if self.column else self.args[-1])

    @property
    def column(self) -> bool:
        return self.op in ("vector", "simplex")

    @property
    def symmetric(self) -> bool:
        return self.op in ("symmetric", "psd", "pd")

    def membership(self, value: Expr) -> list[Expr]:
        if self.op == "simplex":
            index, ends = fresh_name("j", free_names(value, self)), (ONE, self.args[0])
            entry = call("index", value, Var(index))
            signs = Bind("All", (index,), call(">=", entry, ZERO), (Integers.between(*ends),))
            return [signs, call("==", Bind("Sum", (index,), entry, ends), ONE)]
        found: list[Expr] = [call("==", call("transpose", value), value)] if self.symmetric else []
        if self.op in ("psd", "pd"):
            found.append(call(">=" if self.op == "psd" else ">", call("lmin", value), ZERO))
        return found

    def inhabited_if(self) -> Iterator[Expr]:
        for size in self.args:
            yield from is_size(size)


REAL = Interval("()", (MINUS_INFINITY, INFINITY))
Numbers = Interval | Integers
