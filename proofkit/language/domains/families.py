"""Domains whose members are indexed or applied: sequences, maps and the classes of functions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import ClassVar, cast

from proofkit.language.domains.base import Domain, at_one_outcome, is_whole
from proofkit.language.domains.numbers import REAL, Integers
from proofkit.language.sorts import NUMBER, Family, FunctionSort, Sort, holds_values
from proofkit.language.tree import INFINITY, ONE, ZERO, Bind, Expr, Var, call, free_names, fresh_name


class Indexed(Domain):
    """A member has one part in `values` at each choice of its `arguments`."""

    __slots__ = ()
    ACCESS: ClassVar[str]  # the operator that takes a part

    @property
    def arguments(self) -> tuple[Domain, ...]:
        raise NotImplementedError

    @property
    def values(self) -> Domain:
        return self._part(-1)

    @property
    def whole(self) -> bool:
        return self.values.whole

    @property
    def random(self) -> bool:
        return self.values.random

    @property
    def outcomes(self) -> Domain:
        return type(self)(self.op, (*self.args[:-1], self.values.outcomes)) if self.random else self

    def each(self, value: Expr, relations_of: Callable[[Expr], list[Expr]]) -> list[Expr]:
        names: list[str] = []
        for _ in self.arguments:
            names.append(fresh_name("j", (*free_names(value, self), *names)))
        relations = relations_of(call(self.ACCESS, value, *map(Var, names)))
        for name, domain in reversed(list(zip(names, self.arguments, strict=True))):
            relations = [Bind("All", (name,), relation, (domain,)) for relation in relations]
        return relations

    def bounds(self, value: Expr) -> list[Expr]:
        return self.each(value, self.values.bounds)

    def membership(self, value: Expr) -> list[Expr]:
        return self.each(value, self.values.membership)

    def totality(self, value: Expr) -> list[Expr]:
        return self.each(value, self.values.totality)


class Sequences(Indexed):
    """`seq(first, last, values)`."""

    __slots__ = ()
    ACCESS = "index"

    @property
    def sort(self) -> Sort:
        return Family(self.values.sort, *self.args[:2])

    @property
    def indices(self) -> Integers:
        return Integers.between(*self.args[:2])

    @property
    def arguments(self) -> tuple[Domain, ...]:
        return (self.indices,)

    def inhabited_if(self) -> Iterator[Expr]:
        yield from map(is_whole, self.indices.parameters)
        yield from self.values.inhabited_if()


# `sizes`: one for each of several things that grow, such as the widths of layers.
SIZES = Sequences("seq", (ONE, INFINITY, Integers.between(ONE, INFINITY)))


class Maps(Indexed):
    """`map(*arguments, values)`: jointly measurable, and defined at every argument."""

    __slots__ = ()
    ACCESS = "apply"

    @property
    def arguments(self) -> tuple[Domain, ...]:
        return cast(tuple[Domain, ...], self.args[:-1])

    @property
    def sort(self) -> FunctionSort:
        return FunctionSort(tuple(argument.sort for argument in self.arguments), self.values.sort)

    @property
    def _is_process(self) -> bool:
        """A random map lies in `outcomes` as a whole, which is more than each of its values can say."""
        return self.random and holds_values(self.sort)

    def membership(self, value: Expr) -> list[Expr]:
        jointly = self.outcomes.membership(value) if self._is_process else []
        return [*map(at_one_outcome, jointly), *super().membership(value)]

    def totality(self, value: Expr) -> list[Expr]:
        jointly = self.outcomes.totality(value) if self._is_process else []
        return [*map(at_one_outcome, jointly)] or super().totality(value)

    def inhabited_if(self) -> Iterator[Expr]:
        for part in (*self.arguments, self.values):
            yield from part.inhabited_if()


class FunctionClass(Domain):
    """One of the classes that a domain of functions lists, with its constant."""

    __slots__ = ()
    CONSTANTS: ClassVar = {
        **dict.fromkeys(("convex", "concave", "increasing", "decreasing", "differentiable"), 0),
        **dict.fromkeys(("smooth", "strongly_convex", "lipschitz"), 1),
    }

    @property
    def monotone(self) -> bool:
        return self.op in ("increasing", "decreasing")

    def inhabited_if(self) -> Iterator[Expr]:
        """Enough for the zero function to be a member."""
        for constant in self.args:
            yield call("<=" if self.op == "strongly_convex" else ">=", constant, ZERO)


class Functions(Indexed):
    """`function(argument, *classes)`: measurable, and defined at every argument."""

    __slots__ = ()
    ACCESS = "apply"

    @property
    def argument(self) -> Domain:
        return self._part(0)

    @property
    def arguments(self) -> tuple[Domain, ...]:
        return (self.argument,)

    @property
    def values(self) -> Domain:
        return REAL

    @property
    def classes(self) -> tuple[FunctionClass, ...]:
        return cast(tuple[FunctionClass, ...], self.args[1:])

    @property
    def everywhere(self) -> bool:
        """Whether the argument is a whole space. If not, `grad` is defined only in its interior."""
        return self.argument == REAL or self.argument.op == "vector"

    @property
    def sort(self) -> FunctionSort:
        has_gradient = not all(kind.monotone for kind in self.classes)
        return FunctionSort((self.argument.sort,), NUMBER, has_gradient)

    def membership(self, value: Expr) -> list[Expr]:
        return [call("belongs", value, Functions(self.op, (self.argument, kind))) for kind in self.classes]

    def inhabited_if(self) -> Iterator[Expr]:
        for part in (self.argument, *self.classes):
            yield from part.inhabited_if()
