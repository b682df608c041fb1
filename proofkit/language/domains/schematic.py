"""The further kinds of domain over which an axiom may range."""

from __future__ import annotations

from proofkit.language.domains.base import Domain
from proofkit.language.sorts import NUMBER, UNKNOWN, Function, Sort


class Partial(Domain):
    """`partial(*arguments, result)`: measurable functions that need not be defined everywhere."""

    __slots__ = ()

    @property
    def sort(self) -> Function:
        *arguments, result = (self._part(k).sort for k in range(len(self.args)))
        return Function(tuple(arguments), result)


class Anything(Domain):
    """`value`: a number, a vector or a matrix of any size."""

    __slots__ = ()

    @property
    def sort(self) -> Sort:
        return UNKNOWN


class Ends(Domain):
    """`end(*infinities)`: a number or one of these infinities."""

    __slots__ = ()

    @property
    def sort(self) -> Sort:
        return NUMBER
