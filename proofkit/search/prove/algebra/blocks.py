"""A sum of squares with an unknown Gram matrix."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from flint import fmpq

from proofkit.language.tree import Expr, call, joined, num
from proofkit.search.prove.algebra.columns import Column
from proofkit.search.prove.script import Stuck
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import ONE, Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE

Element = dict[Expr | None, Poly]  # a combination of vectors; the key None stands for the number 1


def inner_product(context: Context, left: Expr | None, right: Expr | None) -> Poly:
    if left is None or right is None:
        return ONE
    return context.scalar(call("trace", call("matmul", call("transpose", left), right)))


@dataclass(frozen=True)
class SquaresBlock:
    """`weight` times a sum of squares of combinations of `basis`."""

    weight: Column
    basis: list[Element]
    context: Context

    def inner(self, left: Element, right: Element) -> Poly:
        parts = (a * b * inner_product(self.context, u, v) for u, a in left.items() for v, b in right.items())
        return self.weight.poly * Poly.sum(parts)

    @cached_property
    def entries(self) -> list[tuple[int, int, Poly]]:
        pairs = ((i, j) for j in range(len(self.basis)) for i in range(j + 1))
        return [(i, j, self.inner(self.basis[i], self.basis[j])) for i, j in pairs]

    def combined(self, weights: Sequence[fmpq]) -> Element:
        total: Element = {}
        for weight, element in zip(weights, self.basis, strict=True):
            for vector, poly in element.items() if weight else ():
                total[vector] = total.get(vector, Poly({})) + poly.scaled(weight)
        return total

    def square(self, element: Element) -> Column:
        whole = joined(
            "add", [poly.expr if v is None else call("mul", poly.expr, v) for v, poly in element.items()]
        )
        factor = call("pow", whole if None in element else call("fronorm", whole), num(2))
        return Column(self.inner(element, element), NONNEGATIVE, (*self.weight.factors, factor))

    def only(self, positions: Collection[int]) -> SquaresBlock:
        if len(positions) == len(self.basis):
            return self
        return replace(self, basis=[self.basis[k] for k in sorted(positions)])

    def squares(self, values: Sequence[fmpq]) -> list[tuple[Column, fmpq]]:
        """Weighted squares that add up to the block, given the values of its entries, by elimination."""
        size = range(len(self.basis))
        gram = [[fmpq(0) for _ in size] for _ in size]
        for (i, j, _), value in zip(self.entries, values, strict=True):
            gram[i][j] = gram[j][i] = value
        weighted = []
        for k in size:
            if (pivot := gram[k][k]) <= 0:
                raise Stuck("rounding left the cone")
            row = [entry / pivot for entry in gram[k]]
            weighted.append((self.square(self.combined(row)), pivot))
            gram = [[gram[i][j] - pivot * row[i] * row[j] for j in size] for i in size]
        return weighted
