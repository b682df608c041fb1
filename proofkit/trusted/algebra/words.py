"""A vector or matrix as a sum of words in the matrices, with polynomials for coefficients."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from proofkit.language.tree import Expr, call
from proofkit.trusted.algebra.polynomial import Poly, tidy


@dataclass(frozen=True, order=True)
class Letter:
    key: str
    transposed: bool
    source: Expr = field(compare=False)
    rows: Poly = field(compare=False)
    columns: Poly = field(compare=False)
    symmetric: bool = field(compare=False)
    inverse_of: Array | None = field(compare=False)

    @property
    def flipped(self) -> Letter:
        if self.symmetric:
            return self
        inverse_of = self.inverse_of and self.inverse_of.flipped
        flip = not self.transposed
        return replace(self, transposed=flip, rows=self.columns, columns=self.rows, inverse_of=inverse_of)


Word = tuple[Any, ...]  # letters, none for the identity; or the row and column of a matrix unit


@dataclass(frozen=True)
class Array:
    rows: Poly
    columns: Poly
    terms: dict[Word, Poly]

    @staticmethod
    def sum(rows: Poly, columns: Poly, terms: Iterable[tuple[Word, Poly]]) -> Array:
        grouped: dict[Word, list[Poly]] = {}
        for word, weight in terms:
            grouped.setdefault(word, []).append(weight)
        totals = ((word, tidy(Poly.sum(grouped[word]))) for word in sorted(grouped))
        return Array(rows, columns, {word: weight for word, weight in totals if weight.terms})

    @property
    def is_zero(self) -> bool:
        return all(weight.is_zero for weight in self.terms.values())

    @property
    def flipped(self) -> Array:
        return Array.sum(self.columns, self.rows, ((flip(word), c) for word, c in self.terms.items()))

    def scaled(self, factor: Poly) -> Array:
        return Array.sum(self.rows, self.columns, ((word, c * factor) for word, c in self.terms.items()))


def flip(word: Word) -> Word:
    return tuple(letter if isinstance(letter, int) else letter.flipped for letter in reversed(word))


def word_expr(word: Word, size: Poly) -> Expr:
    letters = [call("transpose", k.source) if k.transposed else k.source for k in word]
    return reduce(lambda a, b: call("matmul", a, b), letters) if word else call("eye", size.expr)


Value = Poly | Array
