"""Domains of sets, and the domains that a term names."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from proofkit.language.domains.base import Domain, is_size
from proofkit.language.errors import Unhandled
from proofkit.language.sorts import Array, Element, Set, Sort
from proofkit.language.tree import ONE, Bind, Expr, Var, call, defined, opened


class Sets(Domain):
    """`set`: sets that are not empty, each with a σ-algebra."""

    __slots__ = ()

    @property
    def sort(self) -> Sort:
        return Set()

    def inhabited_if(self) -> Iterator[Expr]:
        return iter(())


class ConvexSets(Domain):
    """`convex_set(size)`: closed, and not empty."""

    __slots__ = ()

    @property
    def sort(self) -> Sort:
        return Set(Array(self.args[0], ONE))

    def inhabited_if(self) -> Iterator[Expr]:
        return iter(is_size(self.args[0]))


class Named(Domain):
    """A set or a law in the place of a domain. Elaboration finds out which, and picks a subclass."""

    __slots__ = ()

    @property
    def term(self) -> Expr:
        return self.args[0]

    @property
    def sort(self) -> Sort:
        raise Unhandled("this domain has not been elaborated")

    def membership(self, value: Expr) -> list[Expr]:
        raise Unhandled("this domain has not been elaborated")

    def inhabited_if(self) -> Iterator[Expr]:
        yield defined(self.term)


def named(term: Expr) -> Named:
    return Named("named", (term,))


class Members(Named):
    """Of a `set`."""

    __slots__ = ()

    @property
    def sort(self) -> Sort:
        return Element(self.term)

    def membership(self, value: Expr) -> list[Expr]:
        return []

    def inhabited_if(self) -> Iterator[Expr]:
        return iter(()) if isinstance(self.term, Var) else super().inhabited_if()


class ConvexMembers(Members):
    """Of a `convex_set`. The second argument is its dimension."""

    __slots__ = ()

    @property
    def sort(self) -> Sort:
        return Array(self.args[1], ONE)

    def membership(self, value: Expr) -> list[Expr]:
        return [call("==", call("proj", self.term, value), value)]


class Subset(Domain):
    """The range of a supremum with `where=`: the members of `base` that meet a condition.

    The supremum is undefined unless the condition is defined at every member of `base`.
    """

    __slots__ = ()

    @staticmethod
    def of(base: Domain, name: str, condition: Expr) -> Subset:
        return Subset("subset", (base, Bind("such", (name,), condition, ())))

    @property
    def base(self) -> Domain:
        return self._part(0)

    @property
    def clause(self) -> Bind:
        return cast(Bind, self.args[1])

    def condition(self, value: Expr) -> Expr:
        return opened(self.clause, value)

    @property
    def sort(self) -> Sort:
        return self.base.sort

    @property
    def countable(self) -> bool:
        return self.base.countable

    @property
    def whole(self) -> bool:
        return self.base.whole

    @property
    def random(self) -> bool:
        return self.base.random

    @property
    def outcomes(self) -> Domain:
        if self.random:
            raise Unhandled("a condition on a law says nothing of one outcome")
        return self

    def membership(self, value: Expr) -> list[Expr]:
        return [*self.base.membership(value), self.condition(value)]

    def totality(self, value: Expr) -> list[Expr]:
        return self.base.totality(value)

    def inhabited_if(self) -> Iterator[Expr]:
        yield Bind("Exists", self.clause.names, self.clause.body, (self.base,))
