"""Linearity of sums, means and integrals: each goes through a sum, and past the factors that are fixed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from flint import fmpq

from proofkit.language.tree import Expr, call
from proofkit.trusted.algebra import arrays
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import ONE, Monomial, Poly
from proofkit.trusted.algebra.words import Array, Value, Word, flip, word_expr


class Linear(NamedTuple):
    moves: Callable[[Expr], bool]
    of_number: Callable[[Poly], Poly]  # a product of atoms that move
    of_array: Callable[[Expr], Value]  # such a product, times a word that starts and ends by moving
    # An empty range shows anything, so what does not move is read again, outside it.
    outside: Callable[[Expr], Expr] = lambda expr: expr


def by_moving_part(body: Poly, moves: Callable[[Expr], bool]) -> list[tuple[Poly, Poly]]:
    """Each product of atoms that move, with its coefficient."""
    groups: dict[Monomial, dict[Monomial, fmpq]] = {}
    for monomial, weight in body.terms.items():
        moving = tuple(power for power in monomial if moves(power[0].expr))
        groups.setdefault(moving, {})[tuple(power for power in monomial if power not in moving)] = weight
    return [(Poly({moving: fmpq(1)}), Poly(fixed)) for moving, fixed in groups.items()]


def of_poly(context: Context, body: Poly, linear: Linear) -> Poly:
    return Poly.sum(
        context.scalar(linear.outside(fixed.expr)) * linear.of_number(term)
        for term, fixed in by_moving_part(body, linear.moves)
    )


def of_array(context: Context, body: Array, linear: Linear, rows: Poly, columns: Poly) -> Array:
    parts = [part for item in body.terms.items() for part in _of_word(context, *item, rows, linear)]
    arrays.fit(context, *((part.rows, rows) for part in parts), *((part.columns, columns) for part in parts))
    return Array.sum(rows, columns, (term for part in parts for term in part.terms.items()))


def _of_word(context: Context, word: Word, weight: Poly, rows: Poly, linear: Linear) -> Iterator[Array]:
    def fixed(letters: Word) -> Array:
        return arrays.as_array(context, context.normal(linear.outside(word_expr(letters, rows))))

    moving = [k for k, letter in enumerate(word) if linear.moves(letter.source)]
    if not moving:
        yield fixed(word).scaled(of_poly(context, weight, linear))
        return
    before, core, after = word[: moving[0]], word[moving[0] : moving[-1] + 1], word[moving[-1] + 1 :]
    flipped = core[0].rows == ONE or (core[-1].columns != ONE and flip(core) < core)
    for term, coefficient in by_moving_part(weight, linear.moves):
        inner = word_expr(flip(core) if flipped else core, rows)
        found = arrays.as_array(
            context, linear.of_array(inner if term == ONE else call("mul", term.expr, inner))
        )
        found = found.flipped if flipped else found
        if before:
            found = arrays.as_array(context, arrays.multiply(context, fixed(before), found))
        if after:
            found = arrays.as_array(context, arrays.multiply(context, found, fixed(after)))
        yield found.scaled(context.scalar(linear.outside(coefficient.expr)))
