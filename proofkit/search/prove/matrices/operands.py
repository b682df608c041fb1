"""The vectors and matrices that a goal speaks of, and their shapes."""

from __future__ import annotations

from proofkit.language.tree import Bind, Call, Expr, call
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.arrays import as_array
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.words import Array

MAX_TERMS = 7


def mentioned(script: Script, *ops: str) -> list[Call | Bind]:
    """Terms as the goal writes them, and as its normal form and the related premises do."""
    related = set(script.related)
    written = [fact for fact, poly in script.stated().items() if related & {poly, -poly}]
    return shapes.terms_of([script.goal.relation, script.gap.expr, *written], *ops)


def under(script: Script, *ops: str) -> list[Expr]:
    """The arrays to which these functions are applied, less those that the first cannot tell apart."""
    distinct: dict[Poly, Expr] = {}
    for term in mentioned(script, *ops):
        if is_array(script, array := term.args[0]):
            distinct.setdefault(script.scalar(call(ops[0], array)), array)
    return list(distinct.values())[:MAX_TERMS]


def is_array(script: Script, expr: Expr) -> bool:
    return isinstance(script.normal(expr), Array)


def is_symmetric(script: Script, matrix: Expr) -> bool:
    return script.normal(matrix) == script.normal(call("transpose", matrix))


def shape(script: Script, expr: Expr) -> dict[str, Expr]:
    """The sizes, under the names that the theorems give them."""
    array = as_array(script.context, script.normal(expr))
    return {"m": array.rows.expr, "n": array.columns.expr}


def offer_square(script: Script, theorem: str, matrix: Expr, **others: Expr | str) -> bool:
    return script.offer(theorem, n=shape(script, matrix)["n"], A=matrix, **others)


def offer_pair(script: Script, theorem: str, left: Expr, right: Expr) -> bool:
    sizes = shape(script, left)
    return sizes == shape(script, right) and script.offer(theorem, **sizes, A=left, B=right)


def is_bounded_above(script: Script, term: Expr) -> bool:
    """Whether the goal asks for an upper bound on the term."""
    line = shapes.linear_in(script.gap, term)
    return line is not None and line[0].lead < 0
