"""Vectors and matrices that are printed by their entries. They are not opened, but they are no numbers."""

from __future__ import annotations

import re
from collections.abc import Sequence

from proofkit.reader.syntax.parser import Notation
from proofkit.reader.terms import MATRIX, SEALED, VECTOR, Term

_ENVIRONMENT = re.compile(r"(?:[pbB]?(?:small)?matrix\*?|[pbB]?Nice(?:Matrix|Array)|array)(?= |$)")


def is_block(node: Notation) -> bool:
    return node.kind == "BLOB" and bool(_ENVIRONMENT.fullmatch(node.parts[0].text))


def block_shapes(leaf: Term) -> frozenset[str]:
    """The shapes that it may have. Empty if it is no block."""
    if leaf.form != SEALED or not _ENVIRONMENT.match(leaf.name):
        return frozenset()
    # A row counts as a matrix: as a vector, it would commute with a column.
    return frozenset((MATRIX,) if "&" in leaf.name.split() else (VECTOR, MATRIX))


def multiplies_lists(factors: Sequence[Term]) -> bool:
    """In `[a; b] [c, d]` or `(a, b)^T (c, d)`, nothing says which list is a row and which a column."""
    transposed = [factor.args[0] for factor in factors if factor.op == "transpose"]
    plain = [factor for factor in factors if factor.op != "transpose"]
    is_stacked = any(factor.op == "call" and factor.name == "binomial" for factor in transposed)
    return is_stacked or sum(map(_is_list, (*plain, *transposed))) > 1


def _is_list(term: Term) -> bool:
    is_bracketed = term.form == SEALED and re.fullmatch(r"[\[(] .* [,;] .* [\])]", term.name)
    return bool(is_bracketed) or term.name == r"\mathrm{tuple}"
