"""The further kinds of domain over which an axiom or a proof may range."""

from __future__ import annotations

from proofkit.language.domains.base import Domain
from proofkit.language.sorts import INFORMATION, NUMBER, UNKNOWN, FunctionSort, OutcomeSort, Sort


class Partial(Domain):
    """`partial(*arguments, result)`: measurable functions that need not be defined everywhere."""

    __slots__ = ()

    @property
    def values(self) -> Domain:
        return self._part(-1)

    @property
    def random(self) -> bool:
        return self.values.random

    @property
    def outcomes(self) -> Domain:
        return Partial(self.op, (*self.args[:-1], self.values.outcomes))

    @property
    def sort(self) -> FunctionSort:
        *arguments, result = (self._part(k).sort for k in range(len(self.args)))
        return FunctionSort(tuple(arguments), result)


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


class Knowledge(Domain):
    """`information`: a σ-algebra, or any term or tuple for the one that it generates."""

    __slots__ = ()

    @property
    def sort(self) -> Sort:
        return INFORMATION

    @property
    def random(self) -> bool:
        return True


class Outcomes(Domain):
    __slots__ = ()

    @property
    def sort(self) -> Sort:
        return OutcomeSort()
