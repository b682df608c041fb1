"""What every kind of domain can say of its members."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from proofkit.language.sorts import Sort
from proofkit.language.tree import INFINITE, ONE, Bind, Expr, PlainNode, call, defined, walk


class Domain(PlainNode):
    __slots__ = ()

    @property
    def sort(self) -> Sort:
        raise NotImplementedError

    @property
    def countable(self) -> bool:
        return False

    @property
    def whole(self) -> bool:
        """Whether the numbers that a member holds are whole."""
        return False

    @property
    def random(self) -> bool:
        """Whether a member depends on the outcome."""
        return False

    @property
    def outcomes(self) -> Domain:
        """Where a member lies at one outcome. Raises Unhandled for σ-algebras, which have no value there."""
        return self

    @property
    def parameters(self) -> list[Expr]:
        """The terms that fix this domain: its finite ends, sizes and constants, and its sets and laws."""
        inner = (part.parameters if isinstance(part, Domain) else [part] for part in self.args)
        return [part for parts in inner for part in parts if part not in INFINITE]

    def bounds(self, value: Expr) -> list[Expr]:
        """The relations that put a value between the ends of this domain."""
        return []

    def membership(self, value: Expr) -> list[Expr]:
        """The relations that put a value of the right sort in this domain, once `totality` holds."""
        return self.bounds(value)

    def totality(self, value: Expr) -> list[Expr]:
        """The relations which say that every part of a value is defined, and whole where it must be."""
        return [is_whole(value) if self.whole else defined(value)]

    def inhabited_if(self) -> Iterator[Expr]:
        """Relations that together are enough for this domain to have a member."""
        raise NotImplementedError

    def _part(self, position: int) -> Domain:
        return cast(Domain, self.args[position])


def is_whole(value: Expr) -> Expr:
    return call("==", call("floor", value), value)


def is_size(value: Expr) -> tuple[Expr, Expr]:
    return is_whole(value), call(">=", value, ONE)


def at_one_outcome(relation: Expr) -> Expr:
    """The relation, with one null set for all the values that its quantifiers range over."""
    ranges = (node.args[0] for node in walk(relation) if isinstance(node, Bind) and node.op == "All")
    if all(cast(Domain, domain).countable for domain in ranges):
        return relation
    return call("==", call("Prob", relation), ONE)
