"""Domains of laws, random variables and σ-algebras."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import ClassVar

from proofkit.language.domains.base import Domain, at_one_outcome, is_size
from proofkit.language.domains.families import Maps, Sequences
from proofkit.language.domains.numbers import REAL, Arrays, Integers, Interval
from proofkit.language.domains.sets import Named, named
from proofkit.language.errors import Unhandled
from proofkit.language.sorts import INFORMATION, Family, LawOf, Sort
from proofkit.language.tree import INFINITY, ONE, ZERO, Bind, Expr, Var, call, defined, free_names, fresh_name

_UNIT = Interval("[]", (ZERO, ONE))


class Laws(Domain):
    """`law(values)`."""

    __slots__ = ()

    @property
    def values(self) -> Domain:
        return self._part(0)

    @property
    def sort(self) -> Sort:
        return LawOf(self.values.sort)

    def membership(self, value: Expr) -> list[Expr]:
        point = Var(fresh_name("j", free_names(value, self)))
        events = [*(self.values.totality(point) if self.values.whole else ()), *self.values.membership(point)]
        chances = (Bind("Mean", (point.name,), call("Indicator", event), (named(value),)) for event in events)
        return [call("==", chance, ONE) for chance in chances]

    def inhabited_if(self) -> Iterator[Expr]:
        return self.values.inhabited_if()


class Distributed(Named):
    """A law, and a domain that holds its values. It stands only in `random`, `iid` and the binder `Mean`."""

    __slots__ = ()

    @property
    def support(self) -> Domain:
        return self._part(1)

    @property
    def sort(self) -> Sort:
        return self.support.sort


def _same_law(value: Expr, values: Domain, other: Callable[[Var], Expr], *avoid: Expr) -> Expr:
    """Laws are equal if every bounded measurable function has the same mean under them."""
    test = Var(fresh_name("h", free_names(value, values, *avoid)))
    means = call("==", call("Expect", call("apply", test, value)), other(test))
    return Bind("All", (test.name,), means, (Maps("map", (values, _UNIT)),))


def _has_law(value: Expr, law: Expr, values: Domain) -> Expr:
    def mean(test: Var) -> Expr:
        point = fresh_name("j", (test.name,))
        return Bind("Mean", (point,), call("apply", test, Var(point)), (named(law),))

    return _same_law(value, values, mean, law)


class Random(Domain):
    """`random(values)`, a variable with any law on its values, or `random(law)`."""

    __slots__ = ()

    @property
    def random(self) -> bool:
        return True

    @property
    def law(self) -> Expr | None:
        """The law of the variable or of each copy, if the domain states one."""
        return last.term if isinstance(last := self.args[-1], Distributed) else None

    @property
    def values(self) -> Domain:
        """Where the values of the variable, or of each copy, lie."""
        return last.support if isinstance(last := self._part(-1), Distributed) else last

    @property
    def outcomes(self) -> Domain:
        return self.values

    @property
    def sort(self) -> Sort:
        return self.outcomes.sort

    @property
    def whole(self) -> bool:
        return self.values.whole

    def distribution(self, value: Expr) -> list[Expr]:
        """The part of `membership` that speaks of the law."""
        return [] if self.law is None else [_has_law(value, self.law, self.values)]

    def membership(self, value: Expr) -> list[Expr]:
        return [*map(at_one_outcome, self.outcomes.membership(value)), *self.distribution(value)]

    def totality(self, value: Expr) -> list[Expr]:
        return [*map(at_one_outcome, self.outcomes.totality(value))]

    def inhabited_if(self) -> Iterator[Expr]:
        return self._part(-1).inhabited_if()


class Gaussian(Random):
    """`gaussian(size)` or `gaussian(rows, columns)`."""

    __slots__ = ()

    @property
    def values(self) -> Arrays:
        return Arrays("vector" if len(self.args) == 1 else "matrix", self.args)

    def distribution(self, value: Expr) -> list[Expr]:
        """Each linear form has the law that it has for independent standard entries."""
        weights = Var(fresh_name("w", free_names(value, self)))
        form = call("trace", call("matmul", call("transpose", weights), value))
        variance = call("trace", call("matmul", call("transpose", weights), weights))
        has_law = _has_law(form, call("normal_law", ZERO, variance), REAL)
        return [Bind("All", (weights.name,), has_law, (self.values,))]

    def inhabited_if(self) -> Iterator[Expr]:
        return self.values.inhabited_if()


class Copies(Random):
    """`iid(count, values)` or `iid(count, law)`."""

    __slots__ = ()

    @property
    def outcomes(self) -> Sequences:
        return Sequences("seq", (ONE, self.args[0], self.values))

    def distribution(self, value: Expr) -> list[Expr]:
        def mean_of_first(test: Var) -> Expr:
            return call("Expect", call("apply", test, call("index", value, ONE)))

        def alike(copy: Expr) -> list[Expr]:
            return Random.distribution(self, copy) or [_same_law(copy, self.values, mean_of_first)]

        return [call("independent_members", value), *self.outcomes.each(value, alike)]

    def inhabited_if(self) -> Iterator[Expr]:
        yield from is_size(self.args[0])
        yield from super().inhabited_if()


class Filtrations(Domain):
    """`filtration`."""

    __slots__ = ()
    TIMES: ClassVar = Integers.between(ZERO, INFINITY)

    @property
    def random(self) -> bool:
        return True

    @property
    def outcomes(self) -> Domain:
        raise Unhandled("a σ-algebra has no value at an outcome")

    @property
    def sort(self) -> Sort:
        return Family(INFORMATION, ZERO, INFINITY)

    def membership(self, value: Expr) -> list[Expr]:
        time = Var(fresh_name("j", free_names(value)))
        grows = call("known", call("index", value, time), call("index", value, call("add", time, ONE)))
        return [Bind("All", (time.name,), grows, (self.TIMES,))]

    def totality(self, value: Expr) -> list[Expr]:
        return [defined(value)]

    def inhabited_if(self) -> Iterator[Expr]:
        return iter(())
