"""The shapes of vectors and matrices."""

from __future__ import annotations

from proofkit.language.tree import Expr
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.arrays import as_array
from proofkit.trusted.algebra.words import Array


def is_array(script: Script, expr: Expr) -> bool:
    return isinstance(script.normal(expr), Array)


def shape(script: Script, expr: Expr) -> dict[str, Expr]:
    """The sizes, under the names that the theorems give them."""
    array = as_array(script.context, script.normal(expr))
    return {"m": array.rows.expr, "n": array.columns.expr}
