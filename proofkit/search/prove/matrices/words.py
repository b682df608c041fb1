"""Inner products and traces, read as products of letters."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce

from proofkit.language.tree import Call, Expr, call


def letters(word: Expr) -> list[Expr]:
    match word:
        case Call("matmul", (left, right)):
            return [*letters(left), right]
    return [word]


def transposed(word: Sequence[Expr]) -> list[Expr]:
    return [call("transpose", letter) for letter in reversed(word)]


def joined(word: Sequence[Expr]) -> Expr:
    return reduce(partial(call, "matmul"), word)


def readings(term: Expr) -> list[list[Expr]]:
    """The products whose trace is this term."""
    match term:
        case Call("dot", (left, right)):
            return [[*transposed(letters(left)), *letters(right)]]
        case Call("trace", (matrix,)):
            word = letters(matrix)
            return [word[k:] + word[:k] for k in range(len(word))]
    return []
