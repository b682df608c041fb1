"""The semidefinite order, used on the quadratic forms of a goal. No match finds `B - A` inside two forms."""

from __future__ import annotations

from proofkit.language.tree import ONE, Expr, free_names, op_of
from proofkit.search.prove import shapes
from proofkit.search.prove.matrices import operands, words
from proofkit.search.prove.script import Script

_MAX_VECTORS = 4


def add_facts(script: Script) -> bool:
    ends = shapes.terms_of(script.stated(), "lmin", "lmax")
    differences = dict.fromkeys(end.args[0] for end in ends if op_of(end.args[0]) == "add")
    added = False
    for matrix in differences:
        for vector in _vectors(script, matrix)[:_MAX_VECTORS]:
            added |= script.offer(
                "rayleigh", n=operands.shape(script, matrix)["n"], A=matrix, p=ONE, V=vector
            )
    return added


def _vectors(script: Script, matrix: Expr) -> list[Expr]:
    """Those that stand on both sides of a part of the matrix."""
    found = []
    for form in shapes.terms_of([script.goal.relation], "dot", "matmul"):
        if len(word := words.spelled(form)) > 2 and free_names(*word[1:-1]) & free_names(matrix):
            found += [word[-1]] * (word[0] == words.transposed(word[-1]))
    return list(dict.fromkeys(found))
