"""Inner products and traces, read as products of letters."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce

from proofkit.language.tree import Call, Expr, call, children, op_of

Transpose = Callable[[Expr], Expr]


def transposed(letter: Expr) -> Expr:
    return children(letter)[0] if op_of(letter) == "transpose" else call("transpose", letter)


def spelled(term: Expr, transpose: Transpose = transposed) -> list[Expr]:
    """The letters of a product, or of the product whose trace this is."""
    match term:
        case Call("dot", (left, right)):
            return [*_letters(call("transpose", left), transpose), *_letters(right, transpose)]
        case Call("trace", (matrix,)):
            return _letters(matrix, transpose)
    return _letters(term, transpose)


def _letters(word: Expr, transpose: Transpose) -> list[Expr]:
    match word:
        case Call("matmul", (left, right)):
            return [*_letters(left, transpose), *_letters(right, transpose)]
        case Call("transpose", (inner,)):
            return flipped(_letters(inner, transpose), transpose)
    return [word]


def flipped(word: Sequence[Expr], transpose: Transpose = transposed) -> list[Expr]:
    return [*map(transpose, reversed(word))]


def joined(word: Sequence[Expr]) -> Expr:
    return reduce(partial(call, "matmul"), word)


def readings(term: Expr) -> list[list[Expr]]:
    """The products whose trace is this term."""
    word = spelled(term)
    return [word[k:] + word[:k] for k in range(len(word) if op_of(term) == "trace" else 1)]
